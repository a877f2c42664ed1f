// SPDX-License-Identifier: MIT
//
// The literal names that a stream has met, and which of them it has yet to send.
#pragma once

#include "../../format/records.hpp"

namespace flatring::detail {

// All zero is an empty set.
template <size_t Capacity>
class literal_set {
  static_assert(Capacity >= 64 && Capacity <= 32768 && (Capacity & (Capacity - 1)) == 0,
                "flatring: make stream_names a power of two from 64 to 32768; one page can hold "
                "61 names");

 public:
  // Ignores a name that is not a literal, and every name once the set is full.
  FLATRING_DETAIL_INLINE void add(name_ref name) noexcept {
    const uint32_t home = name * hash_multiplier >> (32 - __builtin_ctz(Capacity));
    if (entries_[home] != name && is_literal(name)) add_from(home, name);
  }

  bool full() const noexcept { return size_ == Capacity - 1; }
  bool any_unsent() const noexcept { return any_unsent_; }

  void clear() noexcept {
    zero_words(entries_, sizeof entries_);
    size_ = 0;
    any_unsent_ = false;
  }

  void mark_all_unsent() noexcept {
    for (name_ref& entry : entries_) entry |= entry != no_name ? unsent : 0;
    any_unsent_ = size_ != 0;
  }

  // Offers each unsent name to send(name), until that returns false.
  template <class Send>
  void send_each(Send send) noexcept {
    for (name_ref& entry : entries_) {
      if ((entry & unsent) == 0) continue;
      if (!send(entry - unsent)) return;
      entry -= unsent;
    }
    any_unsent_ = false;
  }

 private:
  static constexpr name_ref unsent = 1;  // a literal's low bits are free

  // One entry always stays empty, and ends the search.
  FLATRING_DETAIL_OUTLINE void add_from(uint32_t index, name_ref name) noexcept {
    for (; entries_[index] != no_name; index = (index + 1) % Capacity) {
      if ((entries_[index] & ~unsent) == name) return;
    }
    if (full()) return;
    entries_[index] = name | unsent;
    ++size_;
    any_unsent_ = true;
  }

  name_ref entries_[Capacity] = {};
  uint16_t size_ = 0;
  bool any_unsent_ = false;
};

}  // namespace flatring::detail
