// SPDX-License-Identifier: MIT
//
// Limits and features. Derive from default_config, name a port, and override what differs.
// A feature that is off costs no memory and no time.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "format/kinds.hpp"
#include "format/vocabulary.hpp"

namespace flatring {

enum class when_full : uint8_t { overwrite_oldest, drop_newest };

namespace detail {
struct no_port;
}

struct default_config {
  // The clock and the lock: one of flatring/ports, or your own.
  using port = detail::no_port;

  // The kinds of event that the firmware logs, as in `flatring::kinds::runs | ...`. Naming fewer
  // makes the ETDump writer, the stream and freeze() smaller.
  static constexpr uint32_t kinds = flatring::kinds::all;

  // The rings. A span takes about 17 bytes. Without a tensor ring, tensors keep only their shapes.
  static constexpr size_t event_bytes = 4096;
  static constexpr size_t tensor_bytes = 0;
  static constexpr when_full overflow = when_full::overwrite_oldest;

  // Names that are copied. Those given to the macros cost nothing here until freeze().
  static constexpr size_t max_names = 16;
  static constexpr size_t max_name_length = 47;
  // Lets further names use the room that short ones leave: at least half as many again, if they
  // fit. It has no effect with max_descriptions, whose room they would take.
  static constexpr bool extra_short_names = false;

  static constexpr size_t max_tensor_rank = 6;
  static constexpr size_t max_metadata_bytes = 32;

  // Bounds the stack that a call uses and the time that it masks interrupts. A page may be less.
  static constexpr size_t max_record_bytes = 192;

  // Log a digest in place of a tensor that does not fit.
  static constexpr bool tensor_digests = false;

  // Calls to describe_*(). If there are any, task_created() and task_is_idle() take one too.
  static constexpr size_t max_descriptions = 0;

  // Spans in progress that a crash dump shows.
  static constexpr size_t max_open_spans = 0;

  // Handlers that enter_interrupt() can have open at once. FLATRING_INTERRUPT needs none.
  static constexpr size_t max_nested_interrupts = 0;

  // The latest clock changes and sync marks, which outlast overwriting.
  static constexpr size_t max_clock_changes = 0;
  static constexpr size_t max_sync_marks = 0;

  static constexpr bool triggers = false;

  // Names and instructions that fold() counts for the whole life of the trace, at up to 176 bytes.
  static constexpr size_t max_statistics = 0;
  // Room for the longest run that fold() has seen, at 16 bytes a span. It takes twice this much.
  static constexpr size_t worst_run_bytes = 0;

  // A bit for each category that is compiled in, and whether set_categories() can mask them.
  static constexpr uint32_t categories = UINT32_MAX;
  static constexpr bool runtime_categories = false;

  // Literal names that the ETDump writer remembers, at 7 bytes of stack each. It writes any
  // others again at each use.
  static constexpr size_t etdump_name_slots = 64;

  // Streams. The large CRC look-up takes 1 KiB of flash in place of 64 bytes, and half the time.
  static constexpr bool large_crc_table = false;
  // Literal names that a stream remembers having sent: a power of two, 4 bytes each.
  static constexpr size_t stream_names = 64;
  // Frames of events or tensors between repeats of the clock and names, for a late listener.
  static constexpr size_t stream_repeat_frames = 64;
  // Places that log which a packed stream remembers, at about 30 bytes each. With 0, a stream
  // sends plain pages, which take four times the bytes.
  static constexpr size_t stream_sites = 0;
  // A packed stream starts afresh after so many frames. Damage or a late start costs up to that.
  static constexpr size_t stream_reset_frames = 8;
  // How long a packed stream may hold events back to fill a frame.
  static constexpr size_t stream_hold_ms = 250;

  // Called for each status but `ok` and `overwritten`, perhaps with the lock held. It must not
  // log. A debug build can trap here.
  static void on_refusal(status /*reason*/) noexcept {}
};

}  // namespace flatring
