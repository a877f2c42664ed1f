// SPDX-License-Identifier: MIT
//
// The tracer: everything that firmware logs goes through one of these. See docs/reference/api.md.
//
// No call allocates, blocks or aborts. A call that returns anything but status::ok has counted it.
// Context: one core. Any task or maskable interrupt may log; attach() only while none does.
// A fault or NMI handler calls freeze() first.
// Cost: 32 bytes on a 32-bit target, besides its memory.
#pragma once

#include "config.hpp"
#include "detail/recording/flight_recorder.hpp"
#include "detail/recording/open_spans.hpp"
#include "detail/recording/run_writer.hpp"
#include "detail/recording/shaped_writer.hpp"
#include "detail/recording/system_writer.hpp"
#include "detail/recording/value_writer.hpp"
#include "names.hpp"
#include "storage.hpp"
#include "system.hpp"
#include "tasks.hpp"
#include "values.hpp"

namespace flatring {

namespace detail {
// For the ways out and the adapters.
struct tracer_access {
  template <class Tracer>
  FLATRING_DETAIL_INLINE static auto& recorder(Tracer& trace) noexcept {
    return trace.recorder_;
  }
};
}  // namespace detail

template <class Config>
class FLATRING_DETAIL_SWITCHED tracer : public task_calls<Config> {
  using recorder_type = detail::recorder_for<Config>;
  using sizes = detail::layout<Config>;
  using task_calls<Config>::recorder_;
  using task_calls<Config>::ref;

 public:
  using config = Config;

  // A span that has begun. Copy it freely; end it once.
  using span = detail::span_state<typename recorder_type::start_time>;

  constexpr tracer() noexcept = default;
  tracer(const tracer&) = delete;
  tracer& operator=(const tracer&) = delete;

  // Set-up

  // Starts an empty trace. The clock must be running. A rate of 0 is unknown: times stay ticks.
  FLATRING_DETAIL_INLINE status attach(storage<Config>& memory, uint64_t clock_hz = 0) noexcept {
    recorder_.attach(&memory, sizes::total_bytes - sizes::pages_at, clock_hz);
    return status::ok;
  }

  // The same in any memory. The event ring takes all that the rest leaves. With less than two
  // pages for it, the tracer stays detached and counts what it is given. The rate has no default
  // here, or attach(buffer, rate) would take the rate for a size.
  status attach(void* memory, size_t size, uint64_t clock_hz) noexcept {
    const size_t skip = (0 - detail::address_of(memory)) % alignof(detail::tracer_state);
    if (memory == nullptr || size < skip + sizes::pages_at + 2 * sizes::page_bytes) {
      recorder_.detach();
      return recorder_.outcome(false);
    }
    const size_t ring = detail::smaller<size_t>(size - skip - sizes::pages_at, size_t{1} << 30);
    recorder_.attach(detail::at_offset<uint8_t>(memory, skip),
                     static_cast<uint32_t>(ring - ring % sizes::page_bytes), clock_hz);
    return status::ok;
  }

  // Lets the host tell whether an ELF belongs to this trace. The first 20 bytes are kept.
  void set_build_id(const void* id, size_t size) noexcept {
    detail::tracer_state* const state = recorder_.state();
    if (state == nullptr || id == nullptr) return;
    size = detail::smaller<size_t>(size, detail::max_build_id_bytes);
    detail::copy_bytes(state->build_id, id, size);
    state->build_id_bytes = static_cast<uint8_t>(size);
    recorder_.publish_header();
  }

  // Looks a name up once, for use many times.
  FLATRING_DETAIL_INLINE event_name intern(event_name name) noexcept {
    return detail::name_access::stored(ref(name));
  }

  // Time

  // Ticks, extended to 64 bits.
  FLATRING_DETAIL_INLINE uint64_t now() noexcept { return recorder_.now(); }

  // Call at least once in each half wrap of the counter. A 64-bit counter needs none.
  void tick() noexcept {
    const typename recorder_type::scoped_lock lock;
    recorder_.keep_time();
  }

  // The clock runs at this rate from now on.
  status change_clock(uint64_t hz) noexcept {
    return detail::record_clock_change(recorder_, hz, 0);
  }

  // Call on waking: the clock has stood still for this long.
  status log_sleep(uint64_t nanoseconds) noexcept {
    return detail::record_clock_change(recorder_, 0, nanoseconds);
  }

  // Marks with the same id, in the traces of different cores, are the same moment.
  status sync_cores(uint32_t id, uint64_t time = current_time) noexcept {
    return detail::record_sync(recorder_, 0, id, or_now(time), 0);
  }

  // The agent's own clock shows `agent_time` at this moment.
  status sync_agent(uint32_t agent, uint64_t agent_time, uint64_t time = current_time) noexcept {
    return detail::record_sync(recorder_, detail::sync_is_agent, agent, or_now(time), agent_time);
  }

  // Context. set_task() and the hooks for a scheduler are in tasks.hpp.

  // Begins a run, such as one inference: an ETDump's event block. It also does what tick() does.
  FLATRING_DETAIL_INLINE status begin_run(event_name name, int32_t bundled_input = -1) noexcept {
    require<kinds::runs>();
    return detail::record_run(recorder_, ref(name), bundled_input);
  }

  // The chain of later events, from -32768 to 32767. At first 0.
  status set_chain(int32_t chain) noexcept {
    require<kinds::tasks>();
    if (chain < INT16_MIN || chain > INT16_MAX) return recorder_.refuse(status::invalid_argument);
    detail::record_chain(recorder_, chain);
    return status::ok;
  }

  // Spans

  FLATRING_DETAIL_INLINE span begin_span(event_name name, int32_t instruction = -1) noexcept {
    return detail::begin_span(recorder_, ref(name), instruction, 0);
  }
  FLATRING_DETAIL_INLINE status end_span(const span& begun) noexcept {
    return detail::end_span(recorder_, begun, false, {});
  }

  FLATRING_DETAIL_INLINE span begin_delegate(const delegate_id& id,
                                             int32_t instruction = -1) noexcept {
    require<kinds::delegate_spans>();
    return detail::begin_span(recorder_, detail::identity_of(recorder_, id), instruction,
                              detail::flags_of(id));
  }
  FLATRING_DETAIL_INLINE status end_delegate(const span& begun, bytes_view metadata = {}) noexcept {
    return detail::end_span(recorder_, begun, true, metadata);
  }

  // A span between two readings of now(), of any length.
  FLATRING_DETAIL_INLINE status log_span(event_name name, uint64_t start, uint64_t end,
                                         int32_t instruction = -1,
                                         int32_t chain = detail::current_chain) noexcept {
    require<kinds::long_spans>();
    return detail::record_long_span(recorder_, detail::given_times, ref(name), instruction, chain,
                                    start, or_now(end), {});
  }

  // A delegate span with the backend's own times, on any clock.
  FLATRING_DETAIL_INLINE status log_delegate(const delegate_id& id, uint64_t start, uint64_t end,
                                             int32_t instruction = -1, bytes_view metadata = {},
                                             int32_t chain = detail::current_chain) noexcept {
    require<kinds::long_spans>();
    return detail::record_long_span(recorder_, detail::flags_of(id) | detail::given_times,
                                    detail::identity_of(recorder_, id), instruction, chain, start,
                                    or_now(end), metadata);
  }

  // Memory

  FLATRING_DETAIL_INLINE allocator add_allocator(event_name name) noexcept {
    require<kinds::allocations>();
    return detail::record_allocator(recorder_, ref(name));
  }

  FLATRING_DETAIL_INLINE status log_allocation(const allocator& pool, uint64_t size) noexcept {
    require<kinds::allocations>();
    if (size > UINT32_MAX) return detail::record_memory(recorder_, pool, 0, size, 0, current_time);
    return log_short(pool.stored_kind | uint32_t{pool.id} << 16, pool.stored_name,
                     static_cast<uint32_t>(size));
  }
  status log_allocation(const allocator& pool, uint64_t size, uint64_t address,
                        uint64_t time = current_time) noexcept {
    require<kinds::allocations>();
    return detail::record_memory(recorder_, pool, detail::memory_record::has_address, size, address,
                                 time);
  }
  status log_free(const allocator& pool, uint64_t address, uint64_t time = current_time) noexcept {
    require<kinds::allocations>();
    return detail::record_memory(
        recorder_, pool, detail::memory_record::has_address | detail::memory_record::is_free, 0,
        address, time);
  }

  // Values

  FLATRING_DETAIL_INLINE status log_value(const origin& from, scalar value) noexcept {
    require<kinds::scalars>();
    return detail::record_scalar(
        recorder_, detail::source_of(recorder_, from, detail::scalar_access::type(value)),
        detail::scalar_access::bits(value));
  }

  // The elements are copied before this returns. One that does not fit keeps its shape.
  FLATRING_DETAIL_INLINE status log_tensor(const origin& from, const tensor_view& view) noexcept {
    require<kinds::tensors>();
    return detail::record_tensor(
        recorder_, detail::source_of(recorder_, from, detail::value_type::tensor), view, store());
  }
  template <size_t Rank, bool Strided>
  FLATRING_DETAIL_INLINE status
  log_tensor(const origin& from, const detail::shaped_tensor<Rank, Strided>& shaped) noexcept {
    static_assert(Rank <= Config::max_tensor_rank, "flatring: raise max_tensor_rank");
    require<kinds::tensors>();
    if constexpr (Strided) {
      return log_tensor(from, shaped.view());
    } else {
      return detail::record_shaped_tensor(
          recorder_, detail::source_of(recorder_, from, detail::value_type::tensor), shaped);
    }
  }

  // list[index] converts to a tensor_view, for each index below `length`. A list that exceeds
  // max_record_bytes becomes several, each with the output index of its first tensor.
  template <class List>
  status log_tensor_list(const origin& from, const List& list, size_t length) noexcept {
    require<kinds::tensor_lists>();
    return detail::record_tensor_list(
        recorder_, detail::source_of(recorder_, from, detail::value_type::tensor_list), list,
        length, store());
  }

  // The whole system. Times may come in any order, and `end` may be current_time.

  FLATRING_DETAIL_INLINE status log_instant(event_name name, int32_t instruction = -1) noexcept {
    require<kinds::instants>();
    return log_short(detail::instant_head, ref(name), static_cast<uint32_t>(instruction));
  }
  status log_instant(event_name name, const annotation& notes,
                     uint64_t time = current_time) noexcept {
    require<kinds::system>();
    return detail::record_region(recorder_, detail::region_is_instant, name, time, time, notes);
  }
  status log_region(event_name name, const annotation& notes, uint64_t start,
                    uint64_t end = current_time) noexcept {
    require<kinds::system>();
    return detail::record_region(recorder_, 0, name, start, end, notes);
  }
  // On the agent's own clock, if it was described with one.
  status log_dispatch(const kernel_dispatch& work, uint64_t start,
                      uint64_t end = current_time) noexcept {
    require<kinds::system>();
    return detail::record_dispatch(recorder_, work, start, end);
  }
  status log_copy(const memory_copy& work, uint64_t start, uint64_t end = current_time) noexcept {
    require<kinds::system>();
    return detail::record_copy(recorder_, work, start, end);
  }
  status log_counter(event_name counter, scalar value, uint64_t time = current_time,
                     event_name track = {}) noexcept {
    require<kinds::system>();
    return detail::record_counter(recorder_, counter, value, track, time);
  }

  status describe_node(uint32_t id, event_name name) noexcept {
    return describe(subject::node, id, name);
  }
  status describe_process(uint32_t id, event_name name) noexcept {
    return describe(subject::process, id, name);
  }
  status describe_task(uint32_t task, event_name name) noexcept {
    static_assert(Config::max_descriptions != 0,
                  "flatring: set max_descriptions to use describe_*()");
    const detail::name_ref stored = ref(name);
    if (detail::describe_task(recorder_, task, stored, subject::thread)) {
      return detail::with_name(status::ok, stored);
    }
    return recorder_.state() == nullptr ? status::not_attached : status::name_table_full;
  }
  status describe_agent(uint32_t id, event_name name, agent_kind kind) noexcept {
    return describe(subject::agent, id, name, static_cast<uint32_t>(kind));
  }
  // An agent with its own clock. A rate of 0 is unknown.
  status describe_agent(uint32_t id, event_name name, agent_kind kind, uint64_t clock_hz) noexcept {
    return describe(subject::agent, id, name, static_cast<uint32_t>(kind), 1, clock_hz);
  }
  status describe_queue(uint32_t id, event_name name, uint32_t agent = 0) noexcept {
    return describe(subject::queue, id, name, agent);
  }
  status describe_stream(uint32_t id, event_name name) noexcept {
    return describe(subject::stream, id, name);
  }
  status describe_code_object(uint32_t id, event_name name, uint32_t agent = 0,
                              uint64_t address = 0, uint64_t size = 0) noexcept {
    return describe(subject::code_object, id, name, agent, address, size);
  }
  status describe_kernel(event_name name, uint32_t code_object, uint64_t address = 0) noexcept {
    return describe(subject::kernel, 0, name, code_object, address);
  }
  status describe_counter(event_name name, event_name unit, uint32_t agent = 0) noexcept {
    return describe(subject::counter, 0, name, agent, 0, 0, unit);
  }
  status describe_track(event_name name, uint32_t task) noexcept {
    return describe(subject::track, 0, name, task);
  }

  // Statistics

  // Takes the new records into the statistics and the longest run. Call it in idle time, before the
  // ring has turned once. The ring keeps its events. See docs/guides/long-run.md.
  void fold() noexcept {
    static_assert(sizes::statistics::exists,
                  "flatring: set max_statistics or worst_run_bytes to use fold()");
    if constexpr (detail::enabled) {
      if (recorder_.state() != nullptr) detail::folder<Config>::fold(*recorder_.state());
    }
  }

  // Flight recorder

  // Stops recording, and copies literal names into the catalog, so that a RAM image needs no
  // ELF. Safe in a fault handler. Returns name_table_full where some did not fit.
  status freeze() noexcept { return detail::freeze(recorder_); }

  // The same, after log_fault(). Returns the first status that is not ok.
  status freeze(const fault& what) noexcept {
    const status logged = log_fault(what);
    const status kept = freeze();
    return logged != status::ok ? logged : kept;
  }
  status log_fault(const fault& what) noexcept { return detail::record_fault(recorder_, what); }

  // Records again after freeze() or a trigger.
  void resume() noexcept { detail::resume(recorder_); }

  // False while detached or frozen.
  bool recording() const noexcept { return recorder_.recording(); }

  // Logs an instant, records `after` more events and stops. It stops sooner rather than overwrite
  // the `before` events ahead of it.
  FLATRING_DETAIL_INLINE status trigger(event_name name, uint32_t before, uint32_t after) noexcept {
    return detail::record_trigger(recorder_, ref(name), before, after);
  }

  // True if any of these category bits is on. A constant, without runtime_categories.
  FLATRING_DETAIL_INLINE bool enabled(uint32_t categories) const noexcept {
    const uint32_t built = detail::enabled ? categories & Config::categories : 0;
    if constexpr (Config::runtime_categories) {
      return (built & ~recorder_.masked_categories()) != 0;
    } else {
      return built != 0;
    }
  }
  void set_categories(uint32_t categories) noexcept {
    static_assert(Config::runtime_categories,
                  "flatring: set runtime_categories = true to use set_categories()");
    recorder_.mask_categories(~categories);
  }

  // How often this status has occurred since attach(), or since a snapshot was last consumed.
  uint32_t count(status reason) const noexcept {
    if (recorder_.state() == nullptr)
      return reason == status::not_attached ? recorder_.unattached_events() : 0;
    return reason == status::ok ? 0 : recorder_.state()->losses[reason];
  }

 private:
  friend struct detail::tracer_access;
  using subject = detail::subject;

  template <uint32_t Kind>
  static constexpr void require() noexcept {
    detail::require_kind<Config::kinds, Kind>();
  }

  FLATRING_DETAIL_INLINE uint64_t or_now(uint64_t time) noexcept {
    return time != current_time ? time : now();
  }
  FLATRING_DETAIL_INLINE detail::ring_store<recorder_type> store() noexcept {
    return detail::ring_store<recorder_type>(recorder_);
  }

  FLATRING_DETAIL_INLINE status log_short(uint32_t head, detail::name_ref name,
                                          uint32_t number) noexcept {
    return detail::with_name(recorder_.outcome(recorder_.append_short(head, name, number)), name);
  }

  FLATRING_DETAIL_INLINE status describe(subject what, uint32_t id, event_name name,
                                         uint32_t owner = 0, uint64_t first = 0,
                                         uint64_t second = 0, event_name unit = {}) noexcept {
    return detail::add_description(recorder_,
                                   {what, id, ref(name), ref(unit), owner, 0, first, second});
  }
};

}  // namespace flatring
