// SPDX-License-Identifier: MIT
//
// Writes a snapshot's names into the supplement, and remembers where, so that most go only once.
#pragma once

#include "../snapshot.hpp"
#include "inspector.hpp"
#include "tables.hpp"

namespace flatring::detail::etdump {

// A hash table from a name to an offset. It forgets a name rather than grow.
template <size_t Slots>
class name_offsets {
  static_assert(Slots >= 1 && Slots <= 65536, "flatring: keep etdump_name_slots from 1 to 65536");

 public:
  FLATRING_DETAIL_INLINE void clear() noexcept { zero_words(keys_, sizeof keys_); }

  // The name's slot, or the one to give it.
  FLATRING_DETAIL_INLINE size_t find(name_ref name) const noexcept {
    size_t index = (name * 0x9E3779B1U >> 16) * Slots >> 16;
    for (size_t probes = max_probes; !holds(index, name) && keys_[index] != 0 && --probes != 0;) {
      index = (index == 0 ? Slots : index) - 1;
    }
    return index;
  }

  FLATRING_DETAIL_INLINE bool holds(size_t index, name_ref name) const noexcept {
    return keys_[index] == ~name;
  }
  FLATRING_DETAIL_INLINE uint32_t offset(size_t index) const noexcept { return 4U * words_[index]; }

  // Does not keep an offset of 256 KiB or more.
  FLATRING_DETAIL_INLINE void set(size_t index, name_ref name, uint32_t offset) noexcept {
    if (offset / 4 > UINT16_MAX) return;
    keys_[index] = ~name;
    words_[index] = static_cast<uint16_t>(offset / 4);
  }

 private:
  static constexpr size_t max_probes = smaller<size_t>(Slots, 20);

  uint32_t keys_[Slots];  // the name's complement, which is never 0
  uint16_t words_[Slots];
};

template <size_t Slots>
class name_writer : public table_writer {
 protected:
  // Writes the tables that only the exact mode has. Null in the other.
  using exact_writer = void (*)(table_writer&, const slot* record);

  FLATRING_DETAIL_INLINE name_writer(const snapshot_view& view, exact_writer exact) noexcept
      : view_(view), exact_(exact) {}

  FLATRING_DETAIL_INLINE const snapshot_view& view() const noexcept { return view_; }

  // True where the tables are to suit the Inspector.
  FLATRING_DETAIL_INLINE bool mends() const noexcept { return exact_ == nullptr; }
  FLATRING_DETAIL_INLINE void write_only_if_exact(const slot* record) noexcept {
    exact_(*this, record);
  }

  FLATRING_DETAIL_INLINE void forget_names() noexcept { known_.clear(); }

  // The position of the name's string.
  FLATRING_DETAIL_HOT link name(name_ref reference) noexcept {
    const size_t index = known_.find(reference);
    if (!known_.holds(index, reference)) return write_name(reference, index);
    return static_cast<link>(start(section::supplement)) + known_.offset(index);
  }

  // How much of the text the tables show.
  FLATRING_DETAIL_INLINE size_t shown_length(const char* text) const noexcept {
    return text_length(text, mends());
  }

 private:
  // Where the text has to be cut, a second entry gives the reader all of it.
  FLATRING_DETAIL_OUTLINE link write_name(name_ref reference, size_t index) noexcept {
    const link position = next(section::supplement) + name_entry_head;
    known_.set(index, reference, position - static_cast<link>(start(section::supplement)));
    const char* const text = view_.text(reference);
    const size_t length = shown_length(text);
    name_entry(reference, text, length);
    if (text[length] != 0) name_entry(reference, text, text_length(text, false));
    return position;
  }

  const snapshot_view& view_;
  exact_writer exact_;
  name_offsets<Slots> known_;
};

}  // namespace flatring::detail::etdump
