// SPDX-License-Identifier: MIT
#include "support/text.hpp"

#include <fmt/core.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <boost/algorithm/hex.hpp>

namespace flatring::host {
namespace {

// Calls visit(code point, its bytes) for each character, with U+FFFD for each stray byte.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    rapidjson::MemoryStream input(text.data(), text.size());
    unsigned code = 0;
    const bool valid = rapidjson::UTF8<>::Decode(input, &code);
    const size_t length = valid ? input.Tell() : 1;
    visit(valid ? code : 0xFFFDU, valid ? text.substr(0, length) : "\xEF\xBF\xBD");
    text.remove_prefix(length);
  }
}

bool steers_terminal(unsigned code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string result;
  for_each_character(text, [&](unsigned, std::string_view bytes) { result += bytes; });
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  for_each_character(text, [&](unsigned code, std::string_view bytes) {
    if (!steers_terminal(code)) {
      result += bytes;
    } else if (code < 0x100) {
      result += fmt::format("\\x{:02x}", code);
    } else {
      result += fmt::format("\\u{:04x}", code);
    }
  });
  return result;
}

size_t character_count(std::string_view text) {
  return static_cast<size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

std::string to_hex(byte_view bytes) {
  return boost::algorithm::hex_lower(std::string(as_text(bytes)));
}

}  // namespace flatring::host
