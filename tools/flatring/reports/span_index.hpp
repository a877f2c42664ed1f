// SPDX-License-Identifier: MIT
//
// Dense numbers for span names and for call sites, the same in every trace, so that statistics
// can live in vectors.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

// Numbers what label() returns.
class name_index {
 public:
  // The trace whose events come next.
  void select(const trace& source) {
    source_ = &source;
    by_string_.assign(source.strings.size(), unseen);
    by_delegate_number_.clear();
  }

  [[gnu::always_inline]] uint32_t of(const event& item) {
    const uint32_t known = by_string_[item.name];
    return known != unseen ? known : look_up(item);
  }

  const std::string& operator[](uint32_t number) const { return names_[number]; }

 private:
  static constexpr uint32_t unseen = 0;  // a label is never empty

  uint32_t look_up(const event& item) {
    uint32_t& number = item.name != 0 ? by_string_[item.name] : entry_of_unnamed(item);
    if (number == unseen) number = names_.intern(label(*source_, item));
    return number;
  }

  uint32_t& entry_of_unnamed(const event& item) {
    const delegate_id* id = delegate_of(*source_, item);
    if (id == nullptr) return uncached_ = unseen;
    return id->text != 0 ? by_string_[id->text] : by_delegate_number_[id->number];
  }

  const trace* source_ = nullptr;
  string_pool names_;
  std::vector<uint32_t> by_string_;
  std::unordered_map<int32_t, uint32_t> by_delegate_number_;
  uint32_t uncached_ = unseen;
};

struct call_site {
  uint32_t name = 0;  // from a name_index
  int32_t chain = -1;
  int32_t instruction = -1;

  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 is the compiler's own
  auto operator<=>(const call_site&) const = default;
};

// Firmware may use a span's id as a serial number. Past a limit, ids are taken to be that.
class site_index {
 public:
  static constexpr uint32_t max_sites = 1 << 14;
  static constexpr uint32_t too_many = UINT32_MAX;

  [[gnu::always_inline]] uint32_t of(const call_site& site) {
    if (overflowed_) return too_many;
    // A model calls its layers in the same order each time.
    if (++latest_ < sites_.size() && sites_[latest_] == site) return latest_;
    return latest_ = look_up(site);
  }

  bool overflowed() const { return overflowed_; }
  const std::vector<call_site>& sites() const { return sites_; }

 private:
  static constexpr size_t bucket_count = size_t{2} * max_sites;

  uint32_t look_up(call_site site) {
    const uint32_t hash =
        (site.name * 0x85EBCA6BU + static_cast<uint32_t>(site.chain) * 0xC2B2AE35U +
         static_cast<uint32_t>(site.instruction)) *
        0x9E3779B1U;
    size_t bucket = hash >> 17;
    for (; buckets_[bucket] != 0; bucket = (bucket + 1) % bucket_count) {
      if (sites_[buckets_[bucket] - 1] == site) return buckets_[bucket] - 1U;
    }
    overflowed_ = sites_.size() == max_sites;
    if (overflowed_) return too_many;
    sites_.push_back(site);
    buckets_[bucket] = static_cast<uint16_t>(sites_.size());
    return buckets_[bucket] - 1U;
  }

  std::vector<call_site> sites_;
  std::vector<uint16_t> buckets_ = std::vector<uint16_t>(bucket_count);  // a site's number plus 1
  uint32_t latest_ = 0;
  bool overflowed_ = false;
};

// The element, after growing the vector to hold it.
template <class Element>
[[gnu::always_inline]] inline Element& grown_to(std::vector<Element>& elements, size_t index) {
  if (index >= elements.size()) [[unlikely]]
    elements.resize(index + 1);
  return elements[index];
}

}  // namespace flatring::host
