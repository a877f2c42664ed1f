// SPDX-License-Identifier: MIT
//
// Takes tflite::MicroInterpreter's place, and traces it. See docs/guides/tflite-micro.md.
//
//   flatring::tflite_micro_interpreter interpreter(trace, "kws", model, resolver, arena, size);
//
// Each Invoke() becomes a run and a span with that name, and each operator a span with its type as
// the name, its subgraph as the chain and its index as the instruction. No member is overridden, so
// the object also traces through a pointer to MicroInterpreter.
// The config's kinds need runs and tasks. With allocations, the arena's least size is recorded;
// with system, its parts and a count by which the host checks a --model. max_names needs room for
// each type of operator, and for two more names for each model. Context: one model at a time runs
// on a tracer. It never allocates, in the arena or elsewhere.
#pragma once

#include "../detail/adapters/tflite_micro/resolver.hpp"
#include "../flatring.hpp"

namespace flatring {

// An arena for models that share one, or that have resource variables. Its allocator() takes the
// place of MicroAllocator::Create(). Its use() has the sizes that the trace gets.
using tflite_micro_arena = detail::tflm::watched_arena;

namespace detail::tflm {

// A base class, since these must be built before the interpreter and outlast it.
template <class Config, size_t OperatorTypes>
struct FLATRING_DETAIL_SWITCHED interpreter_parts {
#if FLATRING_ENABLED
  interpreter_parts(tracer<Config>& owner, const char* model_name, const Model* loaded,
                    const MicroOpResolver& original, uint8_t* room, size_t size,
                    const watched_arena* shared) noexcept
      : own_arena(room, size),
        resolver(owner, model_name, loaded, original, room != nullptr ? &own_arena : shared,
                 kernels, OperatorTypes) {}

  MicroAllocator* allocator_in(uint8_t* /*memory*/, size_t /*size*/) noexcept {
    return own_arena.allocator();
  }

  watched_arena own_arena;
  typename traced_resolver<Config>::kernel kernels[OperatorTypes];
  traced_resolver<Config> resolver;
#else
  interpreter_parts(tracer<Config>&, const char*, const Model*, const MicroOpResolver& original,
                    uint8_t*, size_t, const watched_arena*) noexcept
      : resolver(original) {}

  static MicroAllocator* allocator_in(uint8_t* memory, size_t size) noexcept {
    return MicroAllocator::Create(memory, size);
  }

  const MicroOpResolver& resolver;
#endif
};

}  // namespace detail::tflm

// OperatorTypes is taken from a MicroMutableOpResolver. A model with more types runs untraced, and
// invalid_argument is counted. The name, the tracer and the resolver must outlast the interpreter.
template <class Config, size_t OperatorTypes = 32>
class FLATRING_DETAIL_SWITCHED tflite_micro_interpreter
    : private detail::tflm::interpreter_parts<Config, OperatorTypes>,
      public detail::tflm::MicroInterpreter {
  using parts = detail::tflm::interpreter_parts<Config, OperatorTypes>;
  using interpreter = detail::tflm::MicroInterpreter;
  using model_type = detail::tflm::Model;
  using resolver_type = detail::tflm::MicroOpResolver;
  using variables_type = detail::tflm::MicroResourceVariables;
  using profiler_type = detail::tflm::MicroProfilerInterface;

 public:
  tflite_micro_interpreter(tracer<Config>& owner, const char* model_name, const model_type* loaded,
                           const resolver_type& operators, uint8_t* room, size_t room_bytes,
                           variables_type* variables = nullptr,
                           profiler_type* profiler = nullptr) noexcept
      : parts(owner, model_name, loaded, operators, room, room_bytes, nullptr),
        interpreter(loaded, parts::resolver, parts::allocator_in(room, room_bytes), variables,
                    profiler) {}

  tflite_micro_interpreter(tracer<Config>& owner, const char* model_name, const model_type* loaded,
                           const resolver_type& operators, tflite_micro_arena& room,
                           variables_type* variables = nullptr,
                           profiler_type* profiler = nullptr) noexcept
      : parts(owner, model_name, loaded, operators, nullptr, 0, &room),
        interpreter(loaded, parts::resolver, room.allocator(), variables, profiler) {}

  // With any other allocator, the arena is not recorded.
  tflite_micro_interpreter(tracer<Config>& owner, const char* model_name, const model_type* loaded,
                           const resolver_type& operators, detail::tflm::MicroAllocator* room,
                           variables_type* variables = nullptr,
                           profiler_type* profiler = nullptr) noexcept
      : parts(owner, model_name, loaded, operators, nullptr, 0, nullptr),
        interpreter(loaded, parts::resolver, room, variables, profiler) {}

  // Logs each operator's outputs after its span: as tensors, or as digests where the config has
  // tensor_digests and no room for them.
  void log_outputs([[maybe_unused]] bool wanted = true) noexcept {
    static_assert(Config::tensor_bytes != 0 || Config::tensor_digests,
                  "flatring: set tensor_bytes or tensor_digests to use log_outputs()");
    if constexpr (detail::enabled) parts::resolver.log_outputs(wanted);
  }
};

template <class Config, template <unsigned> class Resolver, unsigned Types, class... Rest>
tflite_micro_interpreter(tracer<Config>&, const char*, const detail::tflm::Model*,
                         const Resolver<Types>&, Rest&&...)
    -> tflite_micro_interpreter<Config, Types>;

}  // namespace flatring
