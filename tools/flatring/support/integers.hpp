// SPDX-License-Identifier: MIT
//
// Integers that come as text.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace flatring::host {

// None unless all of the text is one decimal number that fits the type.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  Integer number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace flatring::host
