// SPDX-License-Identifier: MIT
//
// How long each place in the firmware usually takes, in raw ticks. The checks of the clock hold an
// odd span against this.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

// The spans of one name and instruction.
struct site_length {
  uint64_t key = 0;
  uint64_t count = 0;  // of those that took any time
  uint64_t min = UINT64_MAX;
  uint64_t max = 0;

  void add(uint64_t ticks) {
    ++count;
    min = std::min(min, ticks);
    max = std::max(max, ticks);
  }
};

// Keeps the first few thousand sites, so its size and its cost for each span are bounded.
class site_lengths {
 public:
  using index = uint32_t;
  static constexpr index none = UINT32_MAX;

  explicit site_lengths(size_t expected_spans)
      : table_(2 * std::bit_ceil(std::clamp<size_t>(expected_spans, 8, max_sites))) {}

  // `none` for a new site that there is no room for.
  index find(const event& item) {
    const uint64_t key =
        key_of(item.name != 0 ? item.name : ~item.detail | 1U << 31, item.instruction);
    const index at = place_of(key);
    if (table_[at].key == key) return at;
    if (2 * used_ == table_.size()) return none;
    ++used_;
    table_[at].key = key;
    return at;
  }

  // Its count is 0 where there is no such site.
  site_length named(string_id name, int32_t instruction) const {
    return table_[place_of(key_of(name, instruction))];
  }

  void add(index site, uint64_t ticks) {
    if (site != none) table_[site].add(ticks);
  }

  site_length operator[](index site) const { return site == none ? site_length{} : table_[site]; }

 private:
  static constexpr size_t max_sites = 4096;
  static constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;

  static uint64_t key_of(uint64_t name, int32_t instruction) {
    return name << 32 | static_cast<uint32_t>(instruction);
  }

  // The key's entry, or the free one that it would get.
  index place_of(uint64_t key) const {
    for (size_t at = key * golden_ratio >> 40;; ++at) {
      at &= table_.size() - 1;
      if (table_[at].key == key || table_[at].key == 0) return static_cast<index>(at);
    }
  }

  std::vector<site_length> table_;
  size_t used_ = 0;
};

// The run::number of an event.
inline uint64_t run_number(const trace& source, const event& item) {
  return item.run < source.runs.size() ? source.runs[item.run].number : 0;
}

}  // namespace flatring::host
