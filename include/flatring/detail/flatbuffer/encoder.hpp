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

#include "../../format/checksum.hpp"
#include "sink.hpp"
#include "table_layout.hpp"

namespace flatring::detail::flatbuffer {

// Each section starts at a multiple of eight bytes. The first Summed sections have a checksum.
template <unsigned Sections, unsigned Summed>
class encoder {
 public:
  static constexpr unsigned measuring = Sections;

  // Call this first, then pass(measuring, ...), and then pass() for each section in order.
  FLATRING_DETAIL_INLINE void reset() noexcept { zero_words(starts_, sizeof starts_); }

  // Writes one section. describe() must describe the same buffer every time. False if the sink
  // failed, or if the section came out at another size than was measured.
  template <class Describe>
  FLATRING_DETAIL_INLINE bool pass(unsigned section, const sink* output,
                                   Describe describe) noexcept {
    if (section != measuring && starts_[section] == starts_[section + 1]) return true;
    for (unsigned index = 0; index != Sections; ++index) {
      positions_[index] = starts_[index];
      keep_order();  // or the loop becomes a call to memcpy
    }
    active_ = section;
    output_ = output;
    if (section == 0) checksum_ = checksum_seed;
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

  // Where a section begins, or 0 while measuring. start(Sections) is the size of everything.
  FLATRING_DETAIL_INLINE size_t start(unsigned section) const noexcept { return starts_[section]; }

  // The section being written, or `measuring`.
  FLATRING_DETAIL_INLINE unsigned active() const noexcept { return active_; }
  FLATRING_DETAIL_INLINE bool is_measuring() const noexcept { return active_ == measuring; }

  // Where the next bytes of a section will stand, as a number and as a link.
  FLATRING_DETAIL_INLINE size_t position(unsigned section) const noexcept {
    return positions_[section];
  }
  FLATRING_DETAIL_INLINE link next(unsigned section) const noexcept {
    return static_cast<link>(positions_[section]);
  }

  // Accounts for bytes of a section that is not being written, without describing them.
  FLATRING_DETAIL_INLINE void skip(unsigned section, size_t size) noexcept {
    positions_[section] += size;
  }

  // Of all that has left so far, from section 0 on.
  FLATRING_DETAIL_INLINE uint32_t checksum() const noexcept { return checksum_; }

  // Every byte of the output leaves through here, in order. A sink that has failed is not called
  // again. In a summed section, `data` is whole, aligned words that nothing changes meanwhile.
  FLATRING_DETAIL_HOT void bytes(unsigned section, const void* data, size_t size) noexcept {
    positions_[section] += size;
    if (section == active_) send(data, size);
  }

  // The same in a summed section, and faster, for the size that most of the output has.
  template <size_t Size>
  FLATRING_DETAIL_INLINE void bytes(unsigned section, const void* data) noexcept {
#ifdef __OPTIMIZE_SIZE__
    bytes(section, data, Size);
#else
    positions_[section] += Size;
    if (section == active_ && output_ != nullptr) send<Size>(data);
#endif
  }

  // The same for text, and for memory that an interrupt or the sink may change: it reads each byte
  // once. Only more of the same, or end_string(), may follow a part of a word.
  FLATRING_DETAIL_OUTLINE void copy(unsigned section, const void* data, size_t size) noexcept {
    if (section != active_) return skip(section, size);
    for (const uint8_t* next = at_offset<uint8_t>(data); size != 0; --size) {
      word_ = word_ >> 8 | uint32_t{*next++} << 24;
      if (++positions_[section] % 4 == 0) send(&word_, sizeof word_);
    }
  }

  // A whole text that nothing changes, and then one to four zeros.
  FLATRING_DETAIL_INLINE void text(unsigned section, const void* data, size_t size) noexcept {
#ifndef __OPTIMIZE_SIZE__
    if (section != active_) return skip(section, size - size % 4 + 4);
    if (address_of(data) % 4 == 0) {
      bytes(section, data, size - size % 4);
      uint32_t last = 0;
      while (size % 4 != 0) last = last << 8 | *at_offset<uint8_t>(data, --size);
      return word(section, last);
    }
#endif
    copy(section, data, size);
    end_string(section);
  }

  FLATRING_DETAIL_HOT void word(unsigned section, size_t value) noexcept {
    word_ = static_cast<uint32_t>(value);
    bytes(section, &word_, sizeof word_);
  }

  // Writes zeros, up to a multiple of eight bytes.
  FLATRING_DETAIL_OUTLINE void pad(unsigned section) noexcept {
    bytes(section, zeros, (0 - positions_[section]) % 8);
  }

  // Ends a string with one to four zeros, after its length and its text have been written.
  FLATRING_DETAIL_INLINE void end_string(unsigned section) noexcept {
    copy(section, zeros, 4 - positions_[section] % 4);
  }

  // An element of a vector of tables or strings.
  FLATRING_DETAIL_INLINE void offset_to(unsigned section, size_t target) noexcept {
    word(section, target - positions_[section]);
  }

  // A vector of the `count` tables that lie `stride` bytes apart and end at `end`. Its elements
  // reach the sink in batches, through `scratch`. Returns a link to it.
  template <size_t Words>
  FLATRING_DETAIL_HOT link table_vector(unsigned section, size_t count, size_t end, size_t stride,
                                        uint32_t (&scratch)[Words]) noexcept {
    const link at = next(section);
    skip(section, 4 + 4 * count);
    if (section != active_) return at;
    // The length, and then each element's distance from itself to its table.
    scratch[0] = static_cast<uint32_t>(count);
    size_t offset = end - count * stride - at - 4;
    for (size_t filled = 1; filled != 0 || count != 0; filled = 0) {
      for (; filled != Words && count != 0; --count, offset += stride - 4) {
        scratch[filled++] = static_cast<uint32_t>(offset);
      }
      send(scratch, 4 * filled);
    }
    return at;
  }

  FLATRING_DETAIL_INLINE void vtable(unsigned section, const table_layout& layout) noexcept {
    word(section, vtable_pair(vtable_bytes, layout.bytes()));
    for (unsigned field = 0; field != table_layout::max_fields; field += 2) {
      word(section, vtable_pair(layout.offset_of(field), layout.offset_of(field + 1)));
    }
  }

  // Finishes the table in `words` with place(), and writes it. Returns a link to it.
  FLATRING_DETAIL_INLINE link table(unsigned section, void* words, const table_layout& layout,
                                    size_t vtable) noexcept {
    const size_t at = positions_[section];
    place(words, layout, vtable, at);
    bytes(section, words, layout.bytes());
    return static_cast<link>(at);
  }

 private:
  alignas(4) static constexpr uint8_t zeros[8] = {};

  FLATRING_DETAIL_OUTLINE void send(const void* data, size_t size) noexcept {
    if (size == 0 || output_ == nullptr) return;
    if (active_ < Summed) checksum_ = checksum_words(checksum_, data, size);
    if (!(*output_)(static_cast<const uint8_t*>(data), size)) output_ = nullptr;
  }

  template <size_t Size>
  FLATRING_DETAIL_OUTLINE void send(const void* data) noexcept {
    checksum_ = checksum_words<Size>(checksum_, data);
    if (!(*output_)(static_cast<const uint8_t*>(data), Size)) output_ = nullptr;
  }

  size_t positions_[Sections];
  unsigned active_;
  const sink* output_;
  uint32_t word_;  // here, so that word() needs no stack frame
  uint32_t checksum_;
  size_t starts_[Sections + 1];
};

}  // namespace flatring::detail::flatbuffer
