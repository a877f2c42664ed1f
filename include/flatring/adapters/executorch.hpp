// SPDX-License-Identifier: MIT
//
// Takes ETDumpGen's place in an ExecuTorch program. See docs/guides/executorch.md.
//
//   flatring::executorch_tracer etdump_gen;          // with memory of its own
//   flatring::executorch_tracer etdump_gen(buffer);  // or all in a Span<uint8_t> of any size
//
// It never allocates or aborts. It needs ExecuTorch's headers and core, but not its etdump library.
#pragma once

#include <executorch/devtools/etdump/etdump_flatcc.h>
#include <executorch/runtime/platform/log.h>

#include "../detail/adapters/executorch/recording.hpp"
#include "../etdump.hpp"
#include "../flatring.hpp"
#include "executorch/platform.hpp"

namespace flatring {

// Derive from it to change a limit.
struct executorch_config : default_config {
  using port = ports::executorch_platform<>;

  // Asked once, at the first event; 0 is unknown. Override it along with the port.
  static uint64_t clock_hz() noexcept { return port::ticks_per_second(); }

  // True for a name whose text never changes, such as one in flash. It is then known by its
  // address, and not compared at each span. By default that is the runtime's commonest name, where
  // the linker has merged its literal with this one.
  static bool is_constant(const char* name) noexcept {
    const char* const commonest = "OPERATOR_CALL";
    return name == commonest;
  }

  // About 230 operators, which take two spans each.
  static constexpr size_t event_bytes = 8192;

  // get_etdump_data() has this many times the ring's size to build in. With write_etdump(), use 0.
  static constexpr size_t dump_factor = 4;

  static constexpr size_t max_names = 96;
  static constexpr size_t max_name_length = 63;
  static constexpr bool extra_short_names = true;
  static constexpr size_t max_metadata_bytes = 64;
  static constexpr size_t max_record_bytes = 480;  // for lists of tensors
};

namespace detail {
template <class Config>
inline constexpr size_t adapter_bytes = enabled
                                            ? storage_bytes<Config> +
                                                  Config::dump_factor*(layout<Config>::total_bytes -
                                                                       layout<Config>::pages_at)
                                            : 0;
}

template <class Config = executorch_config, size_t OwnBytes = detail::adapter_bytes<Config>>
class FLATRING_DETAIL_SWITCHED executorch_tracer final
    : public detail::executorch_recording<Config> {
  using dump = ::executorch::etdump::ETDumpResult;

 public:
  // Neither constructor uses the platform layer, so the object may be a global.
  executorch_tracer() noexcept : executorch_tracer(own_, OwnBytes) {
    static_assert(OwnBytes != 0 || !detail::enabled, "flatring: give this tracer a buffer");
  }

  // The ring and the room for the dump share the buffer, in the config's proportion.
  explicit executorch_tracer(::executorch::runtime::Span<uint8_t> buffer) noexcept
      : executorch_tracer(buffer.data() != nullptr ? buffer.data() : own_,
                          buffer.data() != nullptr ? buffer.size() : OwnBytes) {}

  // Builds an ETDump of all that was recorded since the last one, and frees the ring. The bytes
  // stay the tracer's until the next dump: do not free() them. Where they would not fit, the oldest
  // events are left out and counted. The result is empty if no block has begun.
  FLATRING_DETAIL_INLINE dump get_etdump_data(etdump_mode mode = etdump_mode::inspector) noexcept {
    static_assert(Config::dump_factor != 0, "flatring: raise dump_factor, or use write_etdump()");
    // With a function for each mode, firmware links only the one that it asks for.
    if (!this->dumped()) {
      dump_bytes_ = mode == etdump_mode::exact ? build_dump<etdump_mode::exact>()
                                               : build_dump<etdump_mode::inspector>();
    }
    return {dump_bytes_ != 0 ? dump_room_ : nullptr, dump_bytes_};
  }

  // The same through sinks, with no room needed: flatring::write_etdump() on trace().
  template <class... Arguments>
  etdump_result write_etdump(Arguments&&... arguments) noexcept {
    const etdump_result result = flatring::write_etdump(this->trace(), arguments...);
    if (result.ok()) end_dump(0);
    return result;
  }

  // Forgets the events and the counts of losses. The debug buffer or data sink stays set.
  void reset() noexcept {
    snapshot<Config>(this->trace()).consume();
    end_dump(0);
    this->restart_if_dumped();
  }

  // True: the caller must not free a dump.
  static constexpr bool is_static_etdump() noexcept { return true; }

 private:
  executorch_tracer(uint8_t* memory, size_t size) noexcept
      : detail::executorch_recording<Config>(memory, size - room_in(size)),
        dump_room_(memory + (size - room_in(size))),
        room_bytes_(room_in(size)) {
    const size_t skip =
        detail::smaller<size_t>((0 - detail::address_of(dump_room_)) % 8, room_bytes_);
    dump_room_ += skip;  // FlatBuffers readers want it aligned
    room_bytes_ -= skip;
  }

  static constexpr size_t room_in(size_t size) noexcept {
    constexpr size_t fixed = detail::layout<Config>::pages_at + alignof(storage<Config>) - 1;
    return size > fixed ? (size - fixed) / (Config::dump_factor + 1) * Config::dump_factor : 0;
  }

  void end_dump(size_t bytes) noexcept {
    dump_bytes_ = bytes;
    this->mark_dumped();
  }

  // Returns the size, or 0 if there is none.
  template <etdump_mode Mode>
  size_t build_dump() noexcept {
    if (!detail::enabled || this->get_num_blocks() == 0) return 0;
    snapshot<Config> held(this->trace());
    auto& view = const_cast<detail::snapshot_view&>(detail::snapshot_access::view(held));
    const detail::snapshot_view whole = view;
    while (!write_to_room<Mode>(held)) {
      if (view.pages == 0) {
        ET_LOG(Error, "flatring: no room for a dump; give the tracer a larger buffer");
        return 0;
      }
      leave_out_oldest(view);
    }
    if (view.losses[status::overwritten] != 0 || view.losses[status::ring_full] != 0) {
      ET_LOG(Info, "flatring: events were lost; `flatring summary` says how many");
    }
    view = whole;
    held.consume();
    return dump_bytes_;
  }

  template <etdump_mode Mode>
  bool write_to_room(const snapshot<Config>& held) noexcept {
    const etdump_result result = etdump_writer<Config>(held, Mode).write(dump_room_, room_bytes_);
    if (result.ok()) end_dump(result.dump_bytes);
    return result.ok();
  }

  // Drops an eighth of the pages at a time, so that a large ring is measured only a few times.
  static void leave_out_oldest(detail::snapshot_view& view) noexcept {
    for (uint32_t pages = (view.pages + 7) / 8; pages != 0; --pages, --view.pages) {
      detail::add_saturating(view.losses[status::overwritten], view.page(view.first_page).events);
      view.first_page = view.page_after(view.first_page);
    }
  }

  uint8_t* dump_room_;
  size_t room_bytes_;
  size_t dump_bytes_ = 0;
  alignas(8) uint8_t own_[OwnBytes != 0 ? OwnBytes : 1];
};

// Given a buffer, the tracer carries no memory of its own.
executorch_tracer(::executorch::runtime::Span<uint8_t>)->executorch_tracer<executorch_config, 0>;

}  // namespace flatring
