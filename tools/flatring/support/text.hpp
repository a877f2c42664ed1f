// SPDX-License-Identifier: MIT
//
// Makes text from a capture safe to show. Names are arbitrary bytes until they pass through here.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <algorithm>
#include <vector>
#include "support/bytes.hpp"

namespace flatring::host {

// Replaces each byte that is not part of a well-formed UTF-8 character with U+FFFD.
std::string valid_utf8(std::string_view text);

// As valid_utf8(), with control codes and direction overrides written as escapes.
std::string printable(std::string_view text);

// Characters in valid UTF-8.
size_t character_count(std::string_view text);

// Lower case, two digits a byte.
std::string to_hex(byte_view bytes);

inline std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t at = 0; (at = text.find_first_not_of(' ', at)) != text.npos;
       at += words.back().size()) {
    words.push_back(text.substr(at, text.find(' ', at) - at));
  }
  return words;
}

}  // namespace flatring::host
