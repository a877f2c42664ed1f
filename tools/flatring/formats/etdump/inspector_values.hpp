// SPDX-License-Identifier: MIT
//
// Logged values as ExecuTorch's Inspector can open and compare them.
#pragma once

#include <optional>

#include "model/events.hpp"

namespace flatring::host {

struct value_changes {
  size_t converted = 0;
  size_t reordered = 0;
  size_t missing = 0;
  size_t not_finite = 0;
};

// Returns what to show in the value's place, or nothing where it can stand as it is.
std::optional<value_detail> mend_for_inspector(const value_detail& value, value_changes& changes);

// Tells whether the Inspector would find the values of two runs equal.
class value_fingerprint {
 public:
  void add(const event& item, string_id delegate_name, const value_detail& mended);

  uint64_t hash() const { return hash_; }

  // False after NaN, and after a tensor list as an output, which it fails to compare.
  bool can_be_equal() const { return can_be_equal_; }

 private:
  void mix(uint64_t number);

  uint64_t hash_ = 0;
  bool can_be_equal_ = true;
};

}  // namespace flatring::host
