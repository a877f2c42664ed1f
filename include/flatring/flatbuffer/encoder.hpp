// SPDX-License-Identifier: MIT
//
// Writes a FlatBuffer front to back through a sink, in constant RAM. Knows no schema.
//
// The output is a row of sections, and an offset may lead to any later one. The caller describes
// the whole buffer once to measure it, then once more for each section; each time, only that
// section's bytes leave. So a child can be described before its parent, as with an ordinary
// builder, and the size is known before the first byte is written.
// Cost: two words a section.
#pragma once

#include "../ring/memory.hpp"
#include "sink.hpp"
#include "table_layout.hpp"

namespace flatring::detail::flatbuffer {

// Each section starts at a multiple of eight bytes.
template <unsigned Sections>
class encoder {
 public:
  static constexpr unsigned measuring = Sections;

  // Comes first; then pass(measuring, ...), and then pass() for each section, in order.
  FLATRING_DETAIL_INLINE void reset() noexcept { zero_words(starts_, sizeof starts_); }

  // Writes one section. describe() must describe the same buffer every time. False if the sink
  // failed, or if the section came out at another size than was measured.
  template <class Describe>
  FLATRING_DETAIL_INLINE bool pass(unsigned section, const sink* output,
                                   Describe describe) noexcept {
    if (section != measuring && starts_[section] == starts_[section + 1]) return true;
    copy_bytes(positions_, starts_, sizeof positions_);
    active_ = section;
    output_ = output;
    describe();
    if (active_ != measuring) {
      pad(active_);
      return output_ != nullptr && positions_[active_] == starts_[active_ + 1];
    }
    for (unsigned index = 0; index != Sections; ++index) {
      starts_[index + 1] = starts_[index] + round_up(positions_[index], 8);
    }
    return true;
  }

  // 0 while measuring. start(Sections) is the size of everything.
  FLATRING_DETAIL_INLINE size_t start(unsigned section) const noexcept { return starts_[section]; }

  // The section being written, or `measuring`.
  FLATRING_DETAIL_INLINE unsigned active() const noexcept { return active_; }
  FLATRING_DETAIL_INLINE size_t position(unsigned section) const noexcept {
    return positions_[section];
  }

  // Accounts for bytes of a section that is not being written, without describing them.
  FLATRING_DETAIL_INLINE void skip(unsigned section, size_t size) noexcept {
    positions_[section] += size;
  }

  // A sink that has failed is not called again.
  FLATRING_DETAIL_HOT void bytes(unsigned section, const void* data, size_t size) noexcept {
    positions_[section] += size;
    if (section != active_ || size == 0 || output_ == nullptr) return;
    if (!(*output_)(static_cast<const uint8_t*>(data), size)) output_ = nullptr;
  }

  FLATRING_DETAIL_HOT void word(unsigned section, size_t value) noexcept {
    word_ = static_cast<uint32_t>(value);
    bytes(section, &word_, sizeof word_);
  }

  // Zeros, up to a multiple of eight bytes.
  FLATRING_DETAIL_OUTLINE void pad(unsigned section) noexcept {
    bytes(section, zeros, (0 - positions_[section]) % 8);
  }

  // Follows the length and the text of a string.
  FLATRING_DETAIL_HOT void end_string(unsigned section) noexcept {
    bytes(section, zeros, 4 - positions_[section] % 4);
  }

  // An element of a vector of tables or strings.
  FLATRING_DETAIL_INLINE void offset_to(unsigned section, size_t target) noexcept {
    word(section, target - positions_[section]);
  }

  // A vector of the `count` tables that lie `stride` bytes apart and end at `end`. Its elements
  // reach the sink in batches, through `scratch`. Returns its position.
  template <size_t Words>
  FLATRING_DETAIL_HOT size_t table_vector(unsigned section, size_t count, size_t end, size_t stride,
                                          any_word (&scratch)[Words]) noexcept {
    const size_t at = positions_[section];
    word(section, count);
    if (section != active_) {
      skip(section, 4 * count);
      return at;
    }
    for (size_t offset = end - count * stride - at - 4; count != 0;) {
      size_t filled = 0;
      for (; filled != Words && count != 0; --count, offset += stride - 4) {
        scratch[filled++] = static_cast<uint32_t>(offset);
      }
      bytes(section, scratch, 4 * filled);
    }
    return at;
  }

  FLATRING_DETAIL_INLINE void vtable(unsigned section, const table_layout& layout) noexcept {
    word(section, vtable_bytes | size_t{layout.words()} << 18);
    for (const uint8_t pair : layout.fields)
      word(section, (pair & 0x0FU) << 2 | (pair & 0xF0U) << 14);
  }

  // Writes a table from its words, in which links are given as positions; see place().
  // Returns its position.
  FLATRING_DETAIL_INLINE size_t table(unsigned section, any_word* words, const table_layout& layout,
                                      size_t vtable) noexcept {
    const size_t at = positions_[section];
    place(words, layout, vtable, at);
    bytes(section, words, size_t{4} * layout.words());
    return at;
  }

 private:
  static constexpr uint8_t zeros[8] = {};

  size_t positions_[Sections];
  unsigned active_;
  const sink* output_;
  uint32_t word_;  // here, so that word() needs no stack frame
  size_t starts_[Sections + 1];
};

}  // namespace flatring::detail::flatbuffer
