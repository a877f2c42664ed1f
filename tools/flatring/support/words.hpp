// SPDX-License-Identifier: MIT
//
// Splits the lists in which table and view columns are written down.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace flatring::host {

inline std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const size_t length = std::min(text.find(' '), text.size());
    if (length > 0) words.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return words;
}

}  // namespace flatring::host
