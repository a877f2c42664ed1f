// SPDX-License-Identifier: MIT
//
// Sends a trace as checked frames while recording goes on. See docs/reference/streaming.md.
//
// A frame waits in the stream's own buffer, so a slow or dead sink never holds the rings.
// Context: one stream for a tracer, and one caller at a time, in a task or an interrupt handler;
// not while attach() runs. Cost: a page (256 bytes or more), 4 * stream_names, and 112 bytes.
// With stream_sites, it packs events, and holds them for up to stream_hold_ms to fill a frame.
#pragma once

#include "detail/stream/offer.hpp"
#include "detail/stream/scheduler.hpp"
#include "stream/surviving_trace.hpp"
#include "stream/text_sink.hpp"
#include "tracer.hpp"

namespace flatring {

namespace detail {

struct disabled_scheduler {
  static constexpr void flush() noexcept {}
};

}  // namespace detail

template <class Config>
class FLATRING_DETAIL_SWITCHED stream {
 public:
  constexpr stream() noexcept = default;
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;

  // Calls sink(data, size) until it takes nothing, or until all that was recorded before this call
  // is sent. Returns true for the latter. The sink returns how many bytes it took, a bool for all
  // or none, or nothing if it always takes all. It may log. What it refuses is offered again in
  // smaller parts, so its buffer may have any size.
  template <class Sink>
  bool drain(tracer<Config>& trace, Sink&& sink) noexcept {
    if constexpr (detail::enabled) {
      auto& recorder = detail::tracer_access::recorder(trace);
      for (bool has_goal = false;; has_goal = true) {
        while (unsent_ != 0) {
          const size_t taken = offers_.make(sink, next_byte(), unsent_);
          if (taken == 0) return false;
          advance(taken);
        }
        const detail::build_result result = build(recorder, has_goal);
        if (result != detail::build_result::built) return result == detail::build_result::nothing;
      }
    }
    return true;
  }

  // For DMA: the next bytes to send, or none. They lie in this object, cleaned from the data cache,
  // and stay as they are until advance() has passed them.
  bytes_view peek(tracer<Config>& trace) noexcept {
    if constexpr (detail::enabled) {
      if (unsent_ == 0) build(detail::tracer_access::recorder(trace), false);
      return {next_byte(), unsent_};
    }
    return {};
  }

  // This many bytes from peek() have been sent.
  void advance([[maybe_unused]] size_t sent) noexcept {
    if constexpr (detail::enabled) unsent_ -= detail::smaller(sent, unsent_);
  }

  // Asks for a complete capture: what has been recorded, all names once more, open spans and the
  // final counts. Then drain until that returns true. Freezing the trace asks for the same.
  void flush() noexcept { scheduler_.flush(); }

 private:
  detail::build_result build(detail::recorder<Config>& recorder, bool has_goal) noexcept {
    if (recorder.state() == nullptr) return detail::build_result::nothing;
    if (!has_goal) scheduler_.set_goal(recorder);
    const detail::build_result result = scheduler_.next(recorder);
    if (result == detail::build_result::built) unsent_ = scheduler_.frame().size();
    return result;
  }

  const uint8_t* next_byte() const noexcept {
    return scheduler_.frame().data() + (scheduler_.frame().size() - unsent_);
  }

  typename detail::choose<detail::enabled, detail::scheduler<Config>,
                          detail::disabled_scheduler>::type scheduler_;
  size_t unsent_ = 0;
  detail::offers offers_;
};

}  // namespace flatring
