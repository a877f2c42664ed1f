// SPDX-License-Identifier: MIT
//
// Finds the runtime's names in a tracer's catalog without hashing their text.
//
// A name may be a temporary, so its address only suggests which stored name to compare it with,
// unless the config vouches for it. Context: one thread. The tracer must not be attached again.
#pragma once

#include "distinct_names.hpp"

namespace flatring::detail {

class FLATRING_DETAIL_SWITCHED name_cache {
 public:
  // Sets `ref`, which is an entry's event_id. owner.trace() is called for each name that is new.
  template <class Owner>
  FLATRING_DETAIL_INLINE void find(const char* text, int64_t& ref, Owner& owner) noexcept {
    const known_name& guess = known_[place_of(text)];
    ref = guess.ref;
    __asm__("" : "+m"(ref));  // stored now, so that no register has to outlast the comparison
    if (enabled && __builtin_expect(!guess.is(text), 0)) ref = look_further(text, owner);
  }

 private:
  static constexpr unsigned place_bits = 6;

  struct known_name {
    FLATRING_DETAIL_INLINE bool is(const char* other) const noexcept {
      return other == text || (other != nullptr && __builtin_strcmp(other, text) == 0);
    }

    // The catalog's copy, or the name itself if that is constant. At first, it is no UTF-8 name.
    const char* text = "\xFF";
    name_ref ref = no_name;
  };

  FLATRING_DETAIL_INLINE static uint32_t place_of(const char* text) noexcept {
    return static_cast<uint32_t>(address_of(text)) * 2654435761U >> (32 - place_bits);
  }

  // When two names hash to one entry, the earlier one moves to the neighbouring entry.
  template <class Owner>
  FLATRING_DETAIL_OUTLINE name_ref look_further(const char* text, Owner& owner) noexcept {
    known_name& home = known_[place_of(text)];
    known_name& neighbour = known_[place_of(text) ^ 1];
    if (neighbour.is(text)) return neighbour.ref;

    auto& trace = owner.trace();
    const name_ref found = intern_distinctly(trace, text);
    const tracer_state* const state = tracer_access::recorder(trace).state();
    if (state != nullptr && found != no_name && found != refused_name) {
      if (home.ref != no_name) neighbour = home;
      const bool stays = Owner::config::is_constant(text);
      home = {stays ? text : name_text(*state, state->catalog_used, found), found};
    }
    return found;
  }

  known_name known_[size_t{1} << place_bits];
};

}  // namespace flatring::detail
