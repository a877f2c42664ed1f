// SPDX-License-Identifier: MIT
//
// Adds names and descriptions to the catalog, and finds names again through a hash index.
//
// An entry never changes once it is published, so look-ups take no lock, and text is copied with
// interrupts on. Context: any. Cost: linear in the name's length.
#pragma once

#include "../../names.hpp"
#include "disabled_recorder.hpp"

namespace flatring::detail {

// A name's text. A copied name must lie within `catalog_used`: the caller may have passed one
// that another tracer interned.
inline const char* name_text(const tracer_state& state, uint32_t catalog_used,
                             name_ref name) noexcept {
  if (name == no_name) return "";
  if (!is_literal(name)) {
    if (name >= catalog_used) return refused_name_text;
    return at_offset<char>(&state, state.layout.catalog_at + (name - 1) + sizeof(entry_head));
  }
  if constexpr (sizeof(void*) > 4) {
    return reinterpret_cast<const char*>(  // NOLINT(performance-no-int-to-ptr)
        address_of(state.anchor) + static_cast<uintptr_t>(static_cast<int32_t>(name)));
  } else {
    return reinterpret_cast<const char*>(uintptr_t{name});  // NOLINT(performance-no-int-to-ptr)
  }
}

// The length of `text`, or of its longest whole UTF-8 prefix within `limit`.
inline uint32_t bounded_length(const char* text, uint32_t limit) noexcept {
  uint32_t whole = 0;
  for (uint32_t length = 0;; ++length) {
    if (text[length] == 0) return length;
    if ((text[length] & 0xC0) != 0x80 || length + 3 <= limit) whole = length;
    if (length == limit) return whole;
  }
}

// Reserves a pending entry, unless `*count` has reached `limit` or the catalog is full.
template <class Recorder>
FLATRING_DETAIL_INLINE entry_head* reserve_entry(tracer_state& state, uint32_t payload_bytes,
                                                 uint32_t* count, size_t limit) noexcept {
  using sizes = typename Recorder::sizes;
  const typename Recorder::scoped_lock lock;
  const uint32_t used = state.catalog_used;
  if (*count >= limit || entry_bytes(payload_bytes) > sizes::catalog_bytes - used) return nullptr;
  ++*count;
  auto* const entry = at_offset<entry_head>(&state, sizes::catalog_at + used);
  entry->kind = entry_kind::pending;
  entry->bytes = static_cast<uint16_t>(payload_bytes);
  sizes::port::publish(entry, sizeof *entry);
  if (state.catalog_used != used) state.checksum = 0;  // freeze() cut in from an NMI, with names
  state.catalog_used = used + entry_bytes(payload_bytes);
  sizes::port::publish(&state.catalog_used, sizeof state.catalog_used);
  return entry;
}

// Ends a reserved entry's payload with `length` bytes of text and a zero, if given, and makes it
// visible. The padding is zeroed, so that no stale memory leaves the device.
template <class Recorder>
void publish_entry(entry_head* entry, entry_kind kind, const char* text = nullptr,
                   uint32_t length = 0) noexcept {
  const uint32_t bytes = entry_bytes(entry->bytes);
  if (text != nullptr) {
    store_word(entry, bytes - 4, 0);
    // By bytes: it happens once for a name, perhaps in a scheduler's hook, which has little stack.
    volatile char* const to = at_offset<char>(entry + 1, entry->bytes - 1U - length);
    for (uint32_t at = 0; at != length; ++at) to[at] = text[at];
  }
  Recorder::port::publish(entry, bytes);
  entry->kind = kind;
  Recorder::port::publish(entry, sizeof *entry);
}

// A name as the catalog holds it: cut to the config's length.
struct measured_name {
  uint32_t length;
  uint32_t hash;
};

// One pass finds both. The hash leaves out the last few places before `limit`, where a cut may
// fall.
FLATRING_DETAIL_INLINE measured_name measure_name(const char* text, uint32_t limit) noexcept {
  const auto* at = at_offset<uint8_t>(text);
  // A number, since a pointer may not lead past the end of a shorter text.
  const uintptr_t end = reinterpret_cast<uintptr_t>(at) + (limit - 3) / 8 * 8;
  const auto is_at_end = [&]() __attribute__((always_inline)) {
    return reinterpret_cast<uintptr_t>(at) == end;
  };
  uint32_t hash = 0;
  const auto step = [&]() __attribute__((always_inline)) {
    const uint32_t letter = *at;
    if (letter == 0) return false;
    hash = (hash << 7 | hash >> 25) + letter;
    ++at;
    return true;
  };
  while (!is_at_end() && step() && step() && step() && step() && step() && step() && step() &&
         step()) {
  }
  auto length = static_cast<uint32_t>(at - at_offset<uint8_t>(text));
  if (is_at_end()) length += bounded_length(text + length, limit - length);
  if (length != 0) hash += static_cast<uint8_t>(text[length - 1]);
  hash *= hash_multiplier;
  return {length, hash ^ hash >> 16};
}

// The compiler reads this by bytes for a core that has no unaligned loads.
struct __attribute__((packed)) FLATRING_DETAIL_MAY_ALIAS unaligned_word {
  uint32_t value;
};

FLATRING_DETAIL_INLINE bool entry_holds(const entry_head& entry, const char* text,
                                        uint32_t length) noexcept {
  if (entry.bytes != length + 1) return false;
  const char* const stored = at_offset<char>(&entry + 1);
  uint32_t at = 0;
  for (; at != length / 4 * 4; at += 4) {
    if (load_word(stored, at) != at_offset<unaligned_word>(text, at)->value) return false;
  }
  while (at != length && stored[at] == text[at]) ++at;
  return at == length;
}

// At most three quarters of the buckets of the index fill, so each search ends at an empty one.
template <class Sizes>
constexpr size_t bucket_at(uint32_t hash) noexcept {
  return Sizes::index_at + size_t{4} * (hash % Sizes::buckets);
}

// Copies a name into the catalog, and enters it in the first empty bucket from `hash` on.
template <class Recorder>
FLATRING_DETAIL_OUTLINE name_ref add_name(Recorder& recorder, const char* text, uint32_t length,
                                          uint32_t hash) noexcept {
  using sizes = typename Recorder::sizes;
  tracer_state& state = *recorder.state();
  entry_head* const entry =
      reserve_entry<Recorder>(state, length + 1, &state.names, sizes::most_names);
  if (entry == nullptr) {
    recorder.refuse(status::name_table_full);
    return refused_name;
  }
  publish_entry<Recorder>(entry, entry_kind::name, text, length);
  if (text[length] != 0) recorder.refuse(status::name_cut);
  const auto added =
      static_cast<name_ref>(address_of(entry) - address_of(&state) - sizes::catalog_at + 1);
  for (;; ++hash) {  // an interrupt may have taken the bucket
    const typename Recorder::scoped_lock lock;
    if (load_word_once(&state, bucket_at<sizes>(hash)) != no_name) continue;
    store_word_once(&state, bucket_at<sizes>(hash), added);
    return added;
  }
}

// Finds `text` in the catalog, or copies it there. Returns refused_name where it does not fit.
template <class Recorder>
FLATRING_DETAIL_OUTLINE name_ref intern(Recorder& recorder,
                                        [[maybe_unused]] const char* text) noexcept {
  using sizes = typename Recorder::sizes;
  const tracer_state* const state = recorder.state();
  if (state == nullptr) return refused_name;
  if constexpr (sizes::buckets != 0) {
    const measured_name name = measure_name(text, Recorder::config::max_name_length);
    for (uint32_t hash = name.hash;; ++hash) {
      const name_ref known = load_word_once(state, bucket_at<sizes>(hash));
      if (known == no_name) return add_name(recorder, text, name.length, hash);
      keep_order();
      const auto& entry = *at_offset<entry_head>(state, sizes::catalog_at + known - 1);
      if (entry_holds(entry, text, name.length)) return known;
    }
  } else {
    recorder.refuse(status::name_table_full);
    return refused_name;
  }
}

// What a record stores for a name. For a literal on a 32-bit target, a link-time constant.
template <class Recorder>
FLATRING_DETAIL_INLINE name_ref resolve(Recorder& recorder, event_name name) noexcept {
  const char* const text = name_access::text(name);
  if constexpr (!enabled) return no_name;
  if (name_access::is_literal(name)) {
    if constexpr (sizeof(void*) <= 4) {
      return static_cast<name_ref>(address_of(text));
    } else if (const tracer_state* state = recorder.state()) {
      const auto distance = static_cast<intptr_t>(address_of(text) - address_of(state->anchor));
      if (distance == static_cast<int32_t>(distance)) return static_cast<name_ref>(distance);
    }
  } else if (!name_access::needs_copy(name)) {
    return name_access::ref(name);
  }
  return intern(recorder, text);
}

// The status of a call, given what became of its record and the name that the record holds.
constexpr status with_name(status stored, name_ref name) noexcept {
  return stored == status::ok && name == refused_name ? status::name_table_full : stored;
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status add_description(Recorder& recorder,
                                               const description& item) noexcept {
  using config = typename Recorder::config;
  static_assert(config::max_descriptions != 0,
                "flatring: set max_descriptions to use describe_*()");
  tracer_state* const state = recorder.state();
  if (state == nullptr) return recorder.outcome(false);
  entry_head* const entry =
      reserve_entry<Recorder>(*state, sizeof item, &state->descriptions, config::max_descriptions);
  if (entry == nullptr) return recorder.refuse(status::name_table_full);
  copy_bytes(entry + 1, &item, sizeof item);
  publish_entry<Recorder>(entry, entry_kind::description);
  return with_name(status::ok, item.name);
}

}  // namespace flatring::detail
