// SPDX-License-Identifier: MIT
//
// The names of one trace, each stored once. They are the bytes as recorded, not always UTF-8.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace flatring::host {

// Dense, so it can index a vector. 0 is the empty string, which stands for "none".
using string_id = uint32_t;

class string_pool {
 public:
  string_pool() { intern(""); }
  string_pool(string_pool&&) = default;
  string_pool& operator=(string_pool&&) = default;

  string_id intern(std::string_view text) {
    if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
    const auto id = static_cast<string_id>(texts_.size());
    ids_.emplace(texts_.emplace_back(text), id);
    return id;
  }

  const std::string& operator[](string_id id) const { return texts_[id]; }
  size_t size() const { return texts_.size(); }

 private:
  std::deque<std::string> texts_;  // never moves its strings, so the keys below stay valid
  std::unordered_map<std::string_view, string_id> ids_;
};

}  // namespace flatring::host
