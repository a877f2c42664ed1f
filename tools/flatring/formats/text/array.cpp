// SPDX-License-Identifier: MIT
//
// Hex numbers between commas: C arrays, and what gdb's `p/x` prints.
#include <algorithm>
#include <bit>
#include <deque>
#include <string>

#include "formats/text/scan.hpp"

namespace flatring::host {
namespace {

// Takes the leading letters that `belongs` accepts off the text.
std::string_view take_while(std::string_view& text, bool (*belongs)(char)) {
  const auto length = std::ranges::find_if_not(text, belongs) - text.begin();
  const std::string_view taken = text.substr(0, static_cast<size_t>(length));
  text.remove_prefix(taken.size());
  return taken;
}

// Takes `word`, and the spaces after it, off the text.
bool take(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  take_while(text, [](char letter) { return letter == ' '; });
  return true;
}

class array_reader : public form_reader {
 public:
  explicit array_reader(dump_list& results) : results_(results) {}

  void read(std::string_view line, uint64_t number) override {
    size_t start = line.find("0x");
    if (start != not_found && line.substr(0, start).ends_with("/* ")) {
      start = line.find("0x", line.find("*/", start));  // past an offset
    }
    if (start == not_found) {
      if (line.ends_with('{') || line.ends_with("};")) finish();
      return;
    }
    const std::string_view prefix = line.substr(0, start);
    if (prefix.ends_with('{') || prefix.ends_with("{ ")) finish();
    std::string_view rest = line.substr(start);
    const size_t before = elements_.size();
    const bool has_comma = take_elements(rest);
    const bool ends = rest.starts_with('}') || rest.starts_with("...");
    const std::string shape = shape_of(prefix.substr(0, prefix.find("/*")));
    const bool whole = ends || rest.empty() || rest.starts_with('/');
    // One number alone is the last element only if it has the prefix of the rows before.
    if (!whole || (!has_comma && (before == 0 || (!ends && shape != shape_)))) {
      return elements_.resize(before);
    }
    if (before == 0) line_ = number;
    shape_ = shape;
    if (ends) finish();
  }

  void interrupt() override { finish(); }

  // The elements are as wide as the largest needs.
  void finish() override {
    size_t width = 1;
    for (const element& item : elements_) {
      width = std::max<size_t>(width, item.width);
    }
    dump content{"an array", line_, {}, {}, {}, {}, true};
    for (const element& item : elements_) {
      results_.imply(uint64_t{item.count - 1} * width, line_);
      for (uint32_t copy = 0; copy < item.count; ++copy) {
        append_little_endian(content.bytes, item.value, width);
      }
    }
    results_.add(std::move(content));
    elements_.clear();
  }

 private:
  struct element {
    uint64_t value = 0;
    uint32_t count = 1;
    uint32_t width = 1;
  };

  // Returns whether there was a comma.
  bool take_elements(std::string_view& text) {
    for (bool has_comma = false;; has_comma = true) {
      if (!take(text, "0x")) return has_comma;
      const std::string_view digits = take_while(text, is_hex).substr(0, 16);
      element item{number_of(digits), 1,
                   std::bit_ceil(static_cast<uint32_t>(digits.size() + 1) / 2)};
      take(text, " ");
      if (take(text, "<repeats")) {
        const uint64_t count = number_of(take_while(text, is_decimal).substr(0, 18), 10);
        item.count = static_cast<uint32_t>(std::clamp<uint64_t>(count, 1, UINT32_MAX));
        take(text, " times>");
      }
      elements_.push_back(item);
      if (!take(text, ",")) return has_comma;
    }
  }

  dump_list& results_;
  std::deque<element> elements_;
  uint64_t line_ = 0;
  std::string shape_;
};

}  // namespace

std::unique_ptr<form_reader> make_array_reader(dump_list& results) {
  return std::make_unique<array_reader>(results);
}

}  // namespace flatring::host
