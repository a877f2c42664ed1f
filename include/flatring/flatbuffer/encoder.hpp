// SPDX-License-Identifier: MIT
//
// Writes a FlatBuffer front to back through a sink, in constant RAM. Knows no schema.
//
// The output is a row of sections, and an offset may lead to any later one. The caller describes
// the whole buffer once to measure it, then once more for each section; each time, only that
// section's bytes leave. So a child can be described before its parent, as with an ordinary
// builder, and the size is known before the first byte is written.
// Cost: 80 bytes of scratch and two words a section.
#pragma once

#include "../ring/memory.hpp"
#include "sink.hpp"

namespace flatring::flatbuffer {

// Where a table keeps its first eight slots: hexadecimal digit n, from the right, is the word that
// holds slot n, or 0 if it is absent. Word 0 of a table leads to its vtable.
using field_words = uint32_t;

inline constexpr size_t vtable_bytes = 20;

constexpr field_words field(unsigned slot, unsigned word) noexcept { return word << (4 * slot); }

// A table being filled, until the next call to its encoder. Set every word after the first.
struct table {
  uint32_t* words;
  size_t position;

  FLATRING_DETAIL_INLINE void set(unsigned word, uint32_t value) const noexcept {
    words[word] = value;
  }
  FLATRING_DETAIL_INLINE void set_signed(unsigned word, int32_t value) const noexcept {
    words[word] = static_cast<uint32_t>(value);
  }
  // The word's position is a multiple of eight.
  FLATRING_DETAIL_INLINE void set_wide(unsigned word, uint64_t value) const noexcept {
    words[word] = static_cast<uint32_t>(value);
    words[word + 1] = static_cast<uint32_t>(value >> 32);
  }
  // `target` is a later position.
  FLATRING_DETAIL_INLINE void link(unsigned word, size_t target) const noexcept {
    words[word] = static_cast<uint32_t>(target - position - size_t{4} * word);
  }
  // Starts a table at `word`.
  FLATRING_DETAIL_INLINE void set_vtable(unsigned word, size_t vtable) const noexcept {
    words[word] = static_cast<uint32_t>(position + size_t{4} * word - vtable);
  }
};

// Each section starts at a multiple of eight bytes.
template <unsigned Sections>
class encoder {
 public:
  static constexpr unsigned max_words = 20;

  void begin_measuring() noexcept {
    detail::zero_words(starts_, sizeof starts_);
    begin_pass(Sections, nullptr);
  }

  void end_measuring() noexcept {
    for (unsigned section = 0; section != Sections; ++section) {
      starts_[section + 1] = starts_[section] + detail::round_up(positions_[section], 8);
    }
  }

  // After measuring. start(Sections) is the size of everything.
  FLATRING_DETAIL_INLINE size_t start(unsigned section) const noexcept { return starts_[section]; }
  FLATRING_DETAIL_INLINE bool is_empty(unsigned section) const noexcept {
    return starts_[section] == starts_[section + 1];
  }

  void begin_pass(unsigned section, const sink* output) noexcept {
    detail::copy_bytes(positions_, starts_, sizeof positions_);
    active_ = section;
    output_ = output;
    filled_ = 0;
  }

  // False if the sink failed, or if the section was described differently when it was measured.
  [[nodiscard]] bool end_pass() noexcept {
    pad(active_, 8);
    return output_ != nullptr && positions_[active_] == starts_[active_ + 1];
  }

  // The section being written, or Sections while measuring.
  FLATRING_DETAIL_INLINE unsigned active() const noexcept { return active_; }
  FLATRING_DETAIL_INLINE size_t position(unsigned section) const noexcept {
    return positions_[section];
  }

  // Accounts for bytes of a section that is not being written, without describing them.
  FLATRING_DETAIL_INLINE void skip(unsigned section, size_t size) noexcept {
    positions_[section] += size;
  }

  // Room for up to max_words words, to be filled before the next call.
  FLATRING_DETAIL_INLINE table claim(unsigned section, unsigned words) noexcept {
    const size_t at = positions_[section];
    return {advance(section, words), at};
  }

  FLATRING_DETAIL_INLINE table begin_table(unsigned section, size_t vtable,
                                           unsigned words) noexcept {
    const table result = claim(section, words);
    result.set_vtable(0, vtable);
    return result;
  }

  void word(unsigned section, size_t value) noexcept {
    *advance(section, 1) = static_cast<uint32_t>(value);
  }

  // An element of a vector of tables or strings.
  void link(unsigned section, size_t target) noexcept {
    word(section, target - positions_[section]);
  }

  // A vector of `count` tables that lie `stride` bytes apart. Returns its position.
  size_t table_vector(unsigned section, size_t count, size_t first, size_t stride) noexcept {
    const size_t at = positions_[section];
    word(section, count);
    if (section != active_) {
      skip(section, 4 * count);
      return at;
    }
    for (size_t offset = first - at - 4; count != 0; --count, offset += stride - 4) {
      word(section, offset);
    }
    return at;
  }

  // Returns its position.
  size_t vtable(unsigned section, field_words fields, unsigned table_words) noexcept {
    const table entries = claim(section, vtable_bytes / 4);
    entries.set(0, vtable_bytes | table_words << 18);
    for (unsigned word = 1; word != vtable_bytes / 4; ++word, fields >>= 8) {
      entries.set(word, (fields & 0x0F) << 2 | (fields & 0xF0) << 14);
    }
    return entries.position;
  }

  // These go straight to the sink. Call pad() before the section's next word.
  void bytes(unsigned section, const void* data, size_t size) noexcept {
    positions_[section] += size;
    if (section != active_) return;
    flush();
    send(data, size);
  }

  // Zeros, up to a multiple of `alignment`, which is 4 or 8.
  void pad(unsigned section, size_t alignment) noexcept {
    bytes(section, zeros, (0 - positions_[section]) & (alignment - 1));
  }

  // Follows the length and the text of a string.
  void end_string(unsigned section) noexcept { bytes(section, zeros, 4 - positions_[section] % 4); }

  // Returns its position.
  size_t byte_vector(unsigned section, const void* data, size_t size) noexcept {
    const size_t at = positions_[section];
    word(section, size);
    bytes(section, data, size);
    pad(section, 4);
    return at;
  }

 private:
  static constexpr uint8_t zeros[8] = {};

  // The words of other sections are written past the filled part of the scratch, and forgotten.
  FLATRING_DETAIL_HOT uint32_t* advance(unsigned section, unsigned words) noexcept {
    positions_[section] += size_t{4} * words;
    if (filled_ + words > max_words) flush();
    uint32_t* const room = scratch_ + filled_;
    if (section == active_) filled_ += words;
    return room;
  }

  void flush() noexcept {
    const size_t size = size_t{4} * filled_;
    filled_ = 0;
    send(scratch_, size);
  }

  // A sink that has failed is not called again.
  void send(const void* data, size_t size) noexcept {
    if (size == 0 || output_ == nullptr) return;
    if (!(*output_)(static_cast<const uint8_t*>(data), size)) output_ = nullptr;
  }

  size_t positions_[Sections];
  unsigned active_;
  unsigned filled_;
  const sink* output_;
  size_t starts_[Sections + 1];
  uint32_t scratch_[max_words];
};

}  // namespace flatring::flatbuffer
