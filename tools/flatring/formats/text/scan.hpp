// SPDX-License-Identifier: MIT
//
// What the readers of the text forms share: digits, log prefixes and the list of results.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <memory>
#include "formats/text/dump.hpp"
#include "support/error.hpp"

namespace flatring::host {

inline constexpr size_t not_found = std::string_view::npos;

inline bool is_decimal(char letter) { return letter >= '0' && letter <= '9'; }

inline bool is_hex(char letter) {
  return is_decimal(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'f');
}

inline bool all_hex(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_hex);
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != not_found;
}

// Of digits that the caller has checked.
inline uint64_t number_of(std::string_view digits, uint64_t radix = 16) {
  uint64_t value = 0;
  for (const char digit : digits) {
    const int worth = is_decimal(digit) ? digit - '0' : (digit | 0x20) - 'a' + 10;
    value = value * radix + static_cast<uint64_t>(worth);
  }
  return value;
}

inline void append_little_endian(byte_buffer& bytes, uint64_t value, size_t size) {
  for (size_t byte = 0; byte < size; ++byte) {
    bytes.push_back(static_cast<uint8_t>(value >> 8 * byte));
  }
}

// Two digits a byte, in memory order.
inline void append_hex(byte_buffer& bytes, std::string_view digits) {
  for (size_t index = 0; index + 1 < digits.size(); index += 2) {
    bytes.push_back(static_cast<uint8_t>(number_of(digits.substr(index, 2))));
  }
}

// -1 for a letter that is no digit of base64.
inline int base64_digit(char letter) {
  if (letter >= 'A' && letter <= 'Z') return letter - 'A';
  if (letter >= 'a' && letter <= 'z') return letter - 'a' + 26;
  if (is_decimal(letter)) return letter - '0' + 52;
  if (letter == '+') return 62;
  return letter == '/' ? 63 : -1;
}

// Decodes base64 that comes in rows of any length, each of which may end with its own padding.
class base64_decoder {
 public:
  // Takes digits that the caller has checked, and writes their bytes to the iterator.
  void decode(std::string_view digits, auto output) {
    for (const char letter : digits) {
      if (letter == '=') {
        bit_count_ = 0;
        continue;
      }
      bits_ = bits_ << 6 | static_cast<uint32_t>(base64_digit(letter));
      bit_count_ += 6;
      if (bit_count_ >= 8) {
        bit_count_ -= 8;
        *output++ = static_cast<uint8_t>(bits_ >> bit_count_);
      }
    }
  }

  // How many bytes these digits would give, if they have no padding.
  size_t size_of(std::string_view digits) const { return (bit_count_ + 6 * digits.size()) / 8; }

 private:
  uint32_t bits_ = 0;
  uint32_t bit_count_ = 0;
};

// Rows without addresses have no other sign that one dump ended and the next began.
inline bool begins_etdump(byte_view bytes) {
  return bytes.size() >= 12 && as_text(bytes.subspan(8, 4)) == "ED00";
}

// A log prefix without the digits and spaces that differ from line to line.
inline std::string shape_of(std::string_view prefix) {
  std::string shape;
  for (const char letter : prefix.substr(0, 256)) {
    if (!is_decimal(letter) && letter != ' ') shape += letter;
  }
  return shape;
}

class dump_list {
 public:
  explicit dump_list(uint64_t implied_limit) : implied_limit_(implied_limit) {}

  void add(dump&& item) {
    constexpr size_t smallest_trace_bytes = 16;
    if (item.bytes.size() >= smallest_trace_bytes) dumps_.push_back(std::move(item));
  }

  // Call before making bytes that the text does not spell out.
  void imply(uint64_t bytes, uint64_t line) {
    if (bytes > implied_limit_ - implied_) {
      throw error("line {}: repeats and gaps stand for more than {} MiB; save the memory as binary",
                  line, implied_limit_ >> 20);
    }
    implied_ += bytes;
  }

  std::vector<dump> take() { return std::move(dumps_); }

 private:
  std::vector<dump> dumps_;
  uint64_t implied_limit_;
  uint64_t implied_ = 0;
};

// The unfinished dumps whose rows have no addresses. Rows belong together when their prefixes
// have the same shape, which keeps foreign lines out. A State has `content` and close(dump_list&).
template <class State>
class dumps_by_prefix {
 public:
  explicit dumps_by_prefix(dump_list& results) : results_(results) {}

  // The dump that a row with this prefix continues, or null.
  State* find(const std::string& shape, uint64_t line, bool is_long) {
    auto found = std::ranges::find(open_, shape, &entry::shape);
    // A first row may have a title after the prefix, or be the only one with a prefix.
    if (is_long && found != open_.begin() && open_.front().state.content.line + 2 >= line &&
        open_.front().shape.starts_with(shape) &&
        (found == open_.end() || begins_etdump(open_.front().state.content.bytes))) {
      if (found != open_.end()) close(found);
      found = open_.begin();
      found->shape = shape;
    }
    if (found == open_.end()) return nullptr;
    open_.splice(open_.begin(), open_, found);
    return &found->state;
  }

  // Closes the dump that had this prefix.
  State& open(const std::string& shape, std::string_view form, uint64_t line) {
    close(shape);
    if (open_.size() == max_open) close(std::prev(open_.end()));
    State& state = open_.emplace_front(entry{shape, {}}).state;
    state.content.form = form;
    state.content.line = line;
    state.content.may_shift = true;
    return state;
  }

  void close(const std::string& shape) {
    const auto found = std::ranges::find(open_, shape, &entry::shape);
    if (found != open_.end()) close(found);
  }

  void close_all() {
    while (!open_.empty()) close(open_.begin());
  }

 private:
  static constexpr size_t max_open = 32;

  struct entry {
    std::string shape;
    State state;
  };

  void close(typename std::list<entry>::iterator position) {
    position->state.close(results_);
    open_.erase(position);
  }

  dump_list& results_;
  std::list<entry> open_;  // the one last used first
};

// Reads one family of text forms. It is given every line, foreign ones too.
class form_reader {
 public:
  virtual ~form_reader() = default;
  virtual void read(std::string_view line, uint64_t number) = 0;
  // The log says that it lost lines here.
  virtual void interrupt() {}
  virtual void finish() = 0;
};

// The families of text forms. Each reader adds its dumps to `results`.

// Plain base64, and the three console layouts of ExecuTorch's Arm runner.
std::unique_ptr<form_reader> make_base64_reader(dump_list& results);

// Rows of hex bytes or words, with or without addresses; Intel HEX and S-records.
std::unique_ptr<form_reader> make_listing_reader(dump_list& results);

// C arrays, and gdb's `p/x`.
std::unique_ptr<form_reader> make_array_reader(dump_list& results);

}  // namespace flatring::host
