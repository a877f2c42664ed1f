// SPDX-License-Identifier: MIT
//
// Defines the functions of c.h. Include it in exactly one C++ file, after the tracer:
//
//   flatring::tracer<config> trace;
//   #define FLATRING_C_TRACER trace
//   #include <flatring/adapters/c_functions.hpp>
//
// C and C++ then log into the same trace. --gc-sections drops the functions that nothing calls.
#pragma once

#include "../detail/adapters/c/stream_functions.hpp"
#include "../detail/adapters/c/system_functions.hpp"
#include "../detail/adapters/quick_span.hpp"
#include "../etdump.hpp"
#include "../tracer.hpp"
#include "c.h"

#ifndef FLATRING_C_TRACER
#error "flatring: define FLATRING_C_TRACER as your tracer before including c_functions.hpp"
#elif FLATRING_ENABLED

namespace flatring::detail::c {

constexpr bool has_common_spans = sizeof(void*) <= 4 && c_config::max_open_spans == 0;

struct tensor {
  tensor_view view;
  origin from;
};

struct sink {
  bool operator()(const void* data, size_t size) const { return write(context, data, size) == 0; }

  flatring_sink write;
  void* context;
};

static_assert(code(status::clock_taken) == FLATRING_CLOCK_TAKEN &&
                  FLATRING_CLOCK_TAKEN + 1 == status_count,
              "flatring: c.h must list every status");

FLATRING_DETAIL_OUTLINE flatring_status end_in_full(const flatring_span* room) noexcept {
  return code(flatring_detail_c_tracer().end_span(load(room)));
}

// The names have C linkage, so they are those of c.h in any namespace.
// NOLINTBEGIN(misc-definitions-in-headers)
extern "C" {

flatring_status flatring_attach(void* memory, size_t size, uint64_t clock_hz) {
  return code(flatring_detail_c_tracer().attach(memory, size, clock_hz));
}

flatring_status flatring_set_build_id(const void* id, size_t size) {
  flatring_detail_c_tracer().set_build_id(id, size);
  return FLATRING_OK;
}

uint64_t flatring_now() { return flatring_detail_c_tracer().now(); }

flatring_status flatring_tick() {
  flatring_detail_c_tracer().tick();
  return FLATRING_OK;
}

uint32_t flatring_count(flatring_status reason) {
  if (static_cast<size_t>(reason) >= status_count) return 0;
  return flatring_detail_c_tracer().count(static_cast<status>(reason));
}

flatring_status flatring_freeze() { return code(flatring_detail_c_tracer().freeze()); }

flatring_status flatring_begin_run(const char* name, int32_t bundled_input) {
  return if_configured<has_kind<kinds::runs> >(
      [&](auto& trace) { return trace.begin_run(name, bundled_input); });
}

uint16_t flatring_set_task(uint16_t task) {
  if constexpr (!has_kind<kinds::tasks>) {
    c_recorder().refuse(status::invalid_argument);
    return 0;
  }
  // Built for size, the hot path is a call of its own, whose frame every task's stack would bear.
  return for_size ? record_task_in_full(c_recorder(), task) : record_task(c_recorder(), task);
}

flatring_span* flatring_detail_begin_literal_span(flatring_span* room, const char* aligned_literal,
                                                  int32_t instruction) {
  auto& trace = flatring_detail_c_tracer();
  const event_name name = name_access::literal(aligned_literal);
  if (!has_common_spans) return store(room, trace.begin_span(name, instruction));
  span& state = content_of<stored_span>(room).state;
  state.identity = name_access::ref(trace.intern(name));
  state.instruction = instruction;
  keep_order();  // the clock is read last
  state.start = tracer_access::recorder(trace).span_start();
  return room;
}

flatring_span* flatring_begin_span(flatring_span* room, const char* name, int32_t instruction) {
  return store(room, flatring_detail_c_tracer().begin_span(name, instruction));
}

flatring_status flatring_end_span(const flatring_span* room) {
  const auto fetch = [room](span& plain) {
    plain = content_of<stored_span>(room).state;
    return plain.identity != no_name;
  };
  const bool ended = try_end_span(tracer_access::recorder(flatring_detail_c_tracer()), fetch);
  return __builtin_expect(ended, 1) ? FLATRING_OK : end_in_full(room);
}

flatring_span* flatring_begin_delegate(flatring_span* room, const char* name, int32_t number,
                                       int32_t instruction) {
  if_configured<has_kind<kinds::delegate_spans> >([&](auto& trace) {
    store(room, trace.begin_delegate({name, number}, instruction));
    return status::ok;
  });
  return room;
}

flatring_status flatring_end_delegate(const flatring_span* room, const void* metadata,
                                      size_t metadata_size) {
  return if_configured<has_kind<kinds::delegate_spans> >([&](auto& trace) {
    return trace.end_delegate(load(room), {metadata, metadata_size});
  });
}

flatring_status flatring_log_delegate(const char* name, int32_t number, int32_t instruction,
                                      uint64_t start, uint64_t end, const void* metadata,
                                      size_t metadata_size) {
  return if_configured<has_kind<kinds::long_spans> >([&](auto& trace) {
    return trace.log_delegate({name, number}, start, end, instruction, {metadata, metadata_size});
  });
}

flatring_status flatring_add_allocator(flatring_allocator* room, const char* name) {
  return if_configured<has_kind<kinds::allocations> >([&](auto& trace) {
    content_of<allocator>(room) = trace.add_allocator(name);
    return content_of<allocator>(room).outcome;
  });
}

flatring_status flatring_log_allocation(const flatring_allocator* room, uint64_t size) {
  return if_configured<has_kind<kinds::allocations> >(
      [&](auto& trace) { return trace.log_allocation(content_of<allocator>(room), size); });
}

flatring_status flatring_log_integer(int32_t instruction, int64_t value) {
  return if_configured<has_kind<kinds::scalars> >(
      [&](auto& trace) { return trace.log_value(instruction, value); });
}

flatring_status flatring_log_double(int32_t instruction, double value) {
  return if_configured<has_kind<kinds::scalars> >(
      [&](auto& trace) { return trace.log_value(instruction, value); });
}

flatring_status flatring_log_bool(int32_t instruction, int value) {
  return if_configured<has_kind<kinds::scalars> >(
      [&](auto& trace) { return trace.log_value(instruction, value != 0); });
}

flatring_tensor* flatring_tensor_init(flatring_tensor* room, const void* data, flatring_dtype type,
                                      size_t rank, const int32_t* sizes) {
  content_of<tensor>(room) = {{data, static_cast<dtype>(type), rank, sizes}, {}};
  return room;
}

flatring_tensor* flatring_tensor_set_strides(flatring_tensor* room, const int32_t* strides) {
  content_of<tensor>(room).view.strides = strides;
  return room;
}

flatring_tensor* flatring_tensor_set_quantization(flatring_tensor* room, float scale,
                                                  int32_t zero_point) {
  tensor_view& view = content_of<tensor>(room).view;
  view.quantized = true;
  view.scale = scale;
  view.zero_point = zero_point;
  return room;
}

flatring_tensor* flatring_tensor_set_delegate(flatring_tensor* room, const char* name,
                                              int32_t number) {
  origin& from = content_of<tensor>(room).from;
  from = from.in({name, number});
  return room;
}

flatring_tensor* flatring_tensor_set_result(flatring_tensor* room, int32_t index) {
  content_of<tensor>(room).from.index = index;
  return room;
}

flatring_tensor* flatring_tensor_set_program_output(flatring_tensor* room) {
  content_of<tensor>(room).from.is_output = true;
  return room;
}

flatring_status flatring_log_tensor(int32_t instruction, const flatring_tensor* room) {
  origin from = content_of<tensor>(room).from;
  from.instruction = instruction;
  return if_configured<has_kind<kinds::tensors> >(
      [&](auto& trace) { return trace.log_tensor(from, content_of<tensor>(room).view); });
}

size_t flatring_write_etdump(flatring_sink dump, void* dump_context, flatring_sink tensors,
                             void* tensors_context, uint32_t options) {
  if ((options & ~uint32_t{FLATRING_DUMP_EXACT | FLATRING_DUMP_KEEP}) != 0) return 0;
  snapshot held(flatring_detail_c_tracer());
  etdump_writer writer(
      held, (options & FLATRING_DUMP_EXACT) != 0 ? etdump_mode::exact : etdump_mode::inspector);
  if (dump == nullptr) return writer.dump_bytes();
  if (!writer.write(sink{dump, dump_context}).ok()) return 0;
  if (tensors != nullptr && !writer.write_tensors(sink{tensors, tensors_context}).ok()) return 0;
  if ((options & FLATRING_DUMP_KEEP) == 0) held.consume();
  return writer.dump_bytes();
}

}  // extern "C"
// NOLINTEND(misc-definitions-in-headers)

}  // namespace flatring::detail::c

#endif
