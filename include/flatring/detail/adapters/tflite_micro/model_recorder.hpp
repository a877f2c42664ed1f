// SPDX-License-Identifier: MIT
//
// Records what belongs to a whole inference of one model: its run, its span and its sizes.
//
// Context: the task that invokes the model.
#pragma once

#include "../../../macros.hpp"
#include "arena.hpp"

namespace flatring::detail::tflm {

// Modulo 2^32. The host tells by it two models apart that differ only in their shapes.
inline uint32_t elements_in(const SubGraph& subgraph) noexcept {
  const auto* const tensors = subgraph.tensors();
  uint32_t total = 0;
  for (uint32_t index = 0; tensors != nullptr && index != tensors->size(); ++index) {
    const auto* const shape = tensors->Get(index)->shape();
    uint32_t elements = 1;
    for (uint32_t axis = 0; shape != nullptr && axis != shape->size(); ++axis) {
      elements *= static_cast<uint32_t>(shape->Get(axis));
    }
    total += elements;
  }
  return total;
}

template <class Config>
class model_recorder {
  static constexpr bool has_allocations = has_any(Config::kinds, kinds::allocations);
  static constexpr bool has_counters = has_any(Config::kinds, kinds::system);

 public:
  // `watched` may be null.
  model_recorder(tracer<Config>& owner, const char* model_name,
                 const watched_arena* watched) noexcept
      : trace_(owner),
        arena_(watched),
        text_(model_name != nullptr ? model_name : "model"),
        length_(bounded_length(text_, Config::max_name_length)) {}

  FLATRING_DETAIL_INLINE tracer<Config>& trace() const noexcept { return trace_; }

  // Once, before the first inference.
  void measure(const SubGraph& main) noexcept {
    if constexpr (has_counters) elements_ = elements_in(main);
  }

  // Copies the model's names into the tracer.
  void store_names() noexcept {
    name_ = name_access::ref(trace_.intern(text_));
    sizes_recorded_ = false;
    if (!has_allocations || arena_ == nullptr) return;
    constexpr char suffix[] = " arena";
    char text[Config::max_name_length + sizeof suffix];
    copy_bytes(text, text_, length_);
    copy_bytes(text + length_, suffix, sizeof suffix);
    arena_name_ = name_access::ref(trace_.intern(text));
  }

  // False where the tracer was attached since store_names(), which makes stored names void.
  bool names_are_stored() const noexcept {
    const tracer_state* const state = tracer_access::recorder(trace_).state();
    if (state == nullptr) return true;  // there is nowhere to store them
    if (name_ >= state->catalog_used || state->catalog_used - name_ < length_ + 4) return false;
    return entry_holds(*at_offset<entry_head>(state, layout<Config>::catalog_at + name_ - 1), text_,
                       length_);
  }

  void begin_inference() noexcept {
    trace_.set_chain(0);
    trace_.begin_run(name_access::stored(name_));
    sizes_are_due_ = !sizes_recorded_ || half_of_ring_is_new();
    if constexpr (has_allocations) {
      if (sizes_are_due_ && arena_ != nullptr) {
        pool_ = trace_.add_allocator(name_access::stored(arena_name_));
      }
    }
    inference_ = trace_.begin_span(name_access::stored(name_));
  }

  void end_inference() noexcept {
    trace_.end_span(inference_);
    if (sizes_are_due_) record_sizes();
  }

 private:
  // The sizes are recorded again at such times, so that a ring that overwrites always has them.
  bool half_of_ring_is_new() const noexcept {
    const tracer_state* const state = tracer_access::recorder(trace_).state();
    if (state == nullptr) return false;
    const uint32_t pages = static_cast<uint16_t>(state->next.sequence - sizes_page_);
    return 2 * pages * layout<Config>::page_bytes >= state->events.bytes;
  }

  void record_sizes() noexcept {
    if (arena_ != nullptr) record_arena(arena_->use());
    record_size(FLATRING_NAME("model elements"), elements_);
    const auto& recorder = tracer_access::recorder(trace_);
    sizes_recorded_ = recorder.recording();
    if (sizes_recorded_) sizes_page_ = recorder.state()->next.sequence;
  }

  // The allocations add up to the size that is needed, which the host shows as the peak.
  void record_arena(const arena_use& use) noexcept {
    if constexpr (has_allocations) {
      trace_.log_allocation(pool_, use.planned);
      trace_.log_allocation(pool_, use.persistent);
      const size_t held = use.planned + use.persistent;
      if (use.needed > held) trace_.log_allocation(pool_, use.needed - held);
    }
    record_size(FLATRING_NAME("arena capacity"), use.capacity);
    record_size(FLATRING_NAME("arena planned"), use.planned);
    record_size(FLATRING_NAME("arena persistent"), use.persistent);
  }

  FLATRING_DETAIL_OUTLINE void record_size([[maybe_unused]] event_name counter,
                                           [[maybe_unused]] size_t size) noexcept {
    if constexpr (has_counters) {
      trace_.log_counter(counter, size, current_time, name_access::stored(name_));
    }
  }

  tracer<Config>& trace_;
  const watched_arena* arena_;
  const char* text_;
  uint32_t length_;  // of the text as the catalog keeps it
  name_ref name_ = refused_name;
  name_ref arena_name_ = refused_name;
  allocator pool_;
  typename tracer<Config>::span inference_{};
  uint32_t elements_ = 0;
  uint16_t sizes_page_ = 0;
  bool sizes_recorded_ = false;
  bool sizes_are_due_ = false;
};

}  // namespace flatring::detail::tflm
