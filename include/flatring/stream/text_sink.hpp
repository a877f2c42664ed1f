// SPDX-License-Identifier: MIT
//
// Sinks that turn any bytes into short, checked lines of text, for a console that printf and a
// logger share. See docs/reference/streaming.md.
//
// Context: one caller at a time.
#pragma once

#include "../detail/stream/line_encoder.hpp"
#include "../detail/stream/offer.hpp"

namespace flatring {

// For a console that takes every line, and waits if it must.
// Cost: 112 bytes, and 108 of stack for a line.
class FLATRING_DETAIL_SWITCHED text_sink {
  using goal = detail::line_encoder::goal;

 public:
  // Gets each line zero-terminated, with no line end, and of 104 characters at most.
  using printer = void (*)(const char* line);

  // Sinks that print to one console at the same time need different ids.
  constexpr explicit text_sink(printer print, uint16_t id = 0) noexcept
      : print_(print), lines_(id) {}

  // Takes all the bytes, and prints the lines that they fill.
  void operator()(const void* data, size_t size) noexcept {
    if constexpr (!detail::enabled) return;
    for (size_t index = 0; index != size; ++index) {
      if (lines_.add(static_cast<const uint8_t*>(data)[index])) print_until(goal::full_lines);
    }
  }

  // Prints the bytes that wait for a full line.
  void flush() noexcept { print_until(goal::all_bytes); }

  // Ends the dump. More bytes begin another.
  void close() noexcept { print_until(goal::end_of_dump); }

 private:
  void print_until(goal wanted) noexcept {
    if constexpr (!detail::enabled) return;
    detail::line_buffer line;
    while (lines_.next_line(wanted, line) != 0) print_(line.text);
  }

  printer print_;
  detail::line_encoder lines_;
};

// For a stream on a console that does not wait, such as RTT. A line that finds no room stays here,
// and holds the stream back, where text_sink would lose it. Cost: 228 bytes.
class FLATRING_DETAIL_SWITCHED nonblocking_text_sink {
  using goal = detail::line_encoder::goal;

 public:
  // Gets text with its line ends, and returns how many bytes it took. It may take all or none.
  using writer = size_t (*)(const void* text, size_t size);

  constexpr explicit nonblocking_text_sink(writer write, uint16_t id = 0) noexcept
      : write_(write), lines_(id) {}

  // Returns how many of the bytes it took.
  size_t operator()(const void* data, size_t size) noexcept {
    if constexpr (!detail::enabled) return size;
    size_t taken = 0;
    while (write_until(goal::full_lines) && taken != size) {
      while (!lines_.add(static_cast<const uint8_t*>(data)[taken++]) && taken != size) {
      }
    }
    return taken;
  }

  // These two do what text_sink's do. Call them until they return true.
  [[nodiscard]] bool flush() noexcept { return write_until(goal::all_bytes); }
  [[nodiscard]] bool close() noexcept { return write_until(goal::end_of_dump); }

 private:
  bool write_until(goal wanted) noexcept {
    while (detail::enabled) {
      if (sent_ >= length_) {
        const uint32_t length = lines_.next_line(wanted, line_);
        if (length == 0) break;
        line_.text[length] = '\n';
        length_ = static_cast<uint16_t>(length + 1);
        sent_ = 0;
      }
      const size_t taken =
          offers_.make(write_, detail::at_offset<uint8_t>(&line_, sent_), size_t{length_} - sent_);
      if (taken == 0) return false;
      sent_ = static_cast<uint16_t>(sent_ + taken);
    }
    return true;
  }

  writer write_;
  detail::line_encoder lines_;
  detail::line_buffer line_ = {};
  uint16_t length_ = 0;
  uint16_t sent_ = 0;
  detail::offers offers_;
};

}  // namespace flatring
