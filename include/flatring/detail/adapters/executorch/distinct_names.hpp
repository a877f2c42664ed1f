// SPDX-License-Identifier: MIT
//
// Keeps names apart that a tracer cannot hold whole. Backends make up a name for each node of
// their graphs, and Vulkan's are hundreds of bytes that differ only near the end.
//
// A hash of the whole text stands for what is left out, so a name is the same in every trace.
#pragma once

#include "../../../tracer.hpp"

namespace flatring::detail {

inline uint32_t hash_of_text(const char* text) noexcept {
  uint32_t hash = 0;
  for (; *text != 0; ++text) hash = checksum_step(hash, static_cast<uint8_t>(*text));
  return hash;
}

// The delegate's number for a name that has no room in the catalog. It is 2^30 or more, far above
// those that backends count from 0.
inline int32_t number_for_name(const char* text) noexcept {
  return static_cast<int32_t>(hash_of_text(text) >> 2 | uint32_t{1} << 30);
}

// As tracer::intern(), but a name that is cut ends in a tilde and eight digits of its hash.
template <class Config>
name_ref intern_distinctly(tracer<Config>& trace, const char* text) noexcept {
  constexpr uint32_t limit = Config::max_name_length;
  constexpr uint32_t mark_length = 9;
  if constexpr (limit > mark_length) {
    if (text != nullptr && text[bounded_length(text, limit)] != 0) {
      char marked[limit + 1];
      uint32_t length = bounded_length(text, limit - mark_length);
      copy_bytes(marked, text, length);
      marked[length++] = '~';
      uint32_t hash = hash_of_text(text);
      for (uint32_t digit = 1; digit != mark_length; ++digit, hash <<= 4) {
        marked[length++] = "0123456789abcdef"[hash >> 28];
      }
      marked[length] = 0;

      auto& recorder = tracer_access::recorder(trace);
      if (recorder.state() == nullptr) return refused_name;
      const uint32_t names_before = recorder.state()->names;
      const name_ref stored = intern(recorder, marked);
      if (recorder.state()->names != names_before) recorder.refuse(status::name_cut);
      return stored;
    }
  }
  return name_access::ref(trace.intern(text));
}

}  // namespace flatring::detail
