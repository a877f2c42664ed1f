// SPDX-License-Identifier: MIT
//
// Writes a trace as an ETDump, with its tensors in a debug buffer. See docs/reference/etdump.md.
//
// A sink is a function or lambda that takes (const uint8_t* bytes, size_t size) and returns void,
// or a bool that is false on failure. It may block, and it may log.
// Context: as for a snapshot. Interrupts stay enabled. Cost: constant stack, at any trace size.
#pragma once

#include "detail/etdump/transcriber.hpp"

namespace flatring {

enum class etdump_mode : uint8_t {
  inspector,  // leaves out or mends what would make ExecuTorch's Inspector fail
  exact,      // every event that ETDump has a table for, as it was recorded
};

// The counts that it inherits concern the Inspector alone: `flatring` reads every event in full.
struct [[nodiscard]] etdump_result : detail::etdump::changes {
  size_t dump_bytes;    // of the whole dump, even where it was not written
  size_t tensor_bytes;  // of the whole debug buffer, likewise
  bool written;         // false if a sink failed, or the buffer was too small

  constexpr bool ok() const noexcept { return written; }
};

// Measures a snapshot, then writes it as often as it is asked to. The snapshot must outlive it,
// and not be consumed before the last write.
template <class Config>
class FLATRING_DETAIL_SWITCHED etdump_writer {
 public:
  FLATRING_DETAIL_INLINE explicit etdump_writer(const snapshot<Config>& held,
                                                etdump_mode mode = etdump_mode::inspector) noexcept
      : transcriber_(detail::snapshot_access::view(held), mode == etdump_mode::exact) {
    if constexpr (detail::enabled) transcriber_.measure();
  }
  explicit etdump_writer(const snapshot<Config>&&, etdump_mode = {}) = delete;

  // Exact.
  FLATRING_DETAIL_INLINE size_t dump_bytes() const noexcept {
    return detail::enabled ? transcriber_.dump_bytes() : 0;
  }
  FLATRING_DETAIL_INLINE size_t tensor_bytes() const noexcept {
    return detail::enabled ? transcriber_.tensor_bytes() : 0;
  }

  template <class Sink>
  FLATRING_DETAIL_INLINE etdump_result write(Sink&& sink) noexcept {
    return result(send(detail::etdump::section::head, detail::etdump::section::tensors, sink));
  }
  template <class Sink>
  FLATRING_DETAIL_INLINE etdump_result write_tensors(Sink&& sink) noexcept {
    return result(send(detail::etdump::section::tensors, detail::etdump::section::count, sink));
  }

  // At any alignment. A buffer that is too small is not touched.
  FLATRING_DETAIL_INLINE etdump_result write(void* buffer, size_t size) noexcept {
    return size < dump_bytes() ? result(false) : write(buffer_sink(buffer, size));
  }
  FLATRING_DETAIL_INLINE etdump_result write_tensors(void* buffer, size_t size) noexcept {
    return size < tensor_bytes() ? result(false) : write_tensors(buffer_sink(buffer, size));
  }

 private:
  FLATRING_DETAIL_INLINE static auto buffer_sink(void* buffer, size_t room) noexcept {
    return [next = static_cast<uint8_t*>(buffer), room](const uint8_t* bytes, size_t size) mutable {
      if (size > room) return false;
      detail::copy_bytes(next, bytes, size);
      next += size;
      room -= size;
      return true;
    };
  }

  template <class Sink>
  FLATRING_DETAIL_INLINE bool send(unsigned first, unsigned last, Sink& sink) noexcept {
    if constexpr (detail::enabled) {
      const auto output = detail::flatbuffer::sink::of(sink);
      for (; first != last; ++first) {
        if (!transcriber_.pass(first, &output)) return false;
      }
    }
    return true;
  }

  FLATRING_DETAIL_INLINE etdump_result result(bool written) const noexcept {
    if constexpr (!detail::enabled) return {{0, 0, 0}, 0, 0, true};
    const detail::etdump::changes& changes = transcriber_.changed();
    return {{changes.withheld_events, changes.null_values, changes.renamed_runs},
            dump_bytes(),
            tensor_bytes(),
            written};
  }

  detail::etdump::transcriber<Config> transcriber_;
};

// Writes all that the tracer holds: first the whole dump to one sink, then the debug buffer to the
// other. If both succeed and no other snapshot is held, the space is free again; if not, the trace
// stays as it was.
template <class Config, class Sink, class TensorSink>
FLATRING_DETAIL_INLINE etdump_result write_etdump(tracer<Config>& trace, Sink&& sink,
                                                  TensorSink&& tensor_sink,
                                                  etdump_mode mode) noexcept {
  snapshot<Config> held(trace);
  etdump_writer<Config> writer(held, mode);
  etdump_result result = writer.write(sink);
  result.written = result.written && writer.write_tensors(tensor_sink).written;
  if (result.written) held.consume();
  return result;
}

template <class Config, class Sink, class TensorSink>
FLATRING_DETAIL_INLINE etdump_result write_etdump(tracer<Config>& trace, Sink&& sink,
                                                  TensorSink&& tensor_sink) noexcept {
  return write_etdump(trace, sink, tensor_sink, etdump_mode::inspector);
}

// The same with no debug buffer. The bytes of any tensors, which the result counts, are discarded.
template <class Config, class Sink>
FLATRING_DETAIL_INLINE etdump_result write_etdump(
    tracer<Config>& trace, Sink&& sink, etdump_mode mode = etdump_mode::inspector) noexcept {
  snapshot<Config> held(trace);
  const etdump_result result = etdump_writer<Config>(held, mode).write(sink);
  if (result.written) held.consume();
  return result;
}

}  // namespace flatring
