// SPDX-License-Identifier: MIT
//
// Base64, bare or quoted in a shell command, on one line or wrapped. The command is only text:
// it is never run, and its file name only tells tensors from the dump.
#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "formats/text/scan.hpp"

namespace flatring::host {
namespace {

constexpr std::string_view opener = "echo \"";
constexpr size_t shortest_first_line = 16;
constexpr size_t longest_foreign_word = 24;
constexpr size_t widest_terminal = 512;

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }

// The base64 that the text ends with, padding included.
std::string_view trailing_base64(std::string_view text) {
  size_t start = text.size();
  while (start > 0 && text[start - 1] == '=' && text.size() - start < 2) --start;
  while (start > 0 && base64_digit(text[start - 1]) >= 0) --start;
  return text.substr(start);
}

// Such as "Done" or "HardFault".
bool looks_like_a_word(std::string_view text) {
  const auto both_upper = [](char left, char right) { return is_upper(left) && is_upper(right); };
  return std::ranges::all_of(text, [](char c) { return is_upper(c) || is_lower(c); }) &&
         std::ranges::adjacent_find(text, both_upper) == text.end();
}

struct base64_row {
  std::string_view prefix;
  std::string_view digits;
  bool opens_quote = false;
  bool closes_quote = false;

  explicit base64_row(std::string_view line) {
    if (line.ends_with('\\')) line.remove_suffix(1);
    digits = trailing_base64(line);
    const size_t quote = digits.size() < shortest_first_line ? line.rfind('"') : not_found;
    if (quote != not_found && !line.substr(0, quote + 1).ends_with(opener)) {
      line = line.substr(0, quote);
      digits = trailing_base64(line);
      closes_quote = true;
    }
    prefix = line.substr(0, line.size() - digits.size());
    opens_quote = prefix.ends_with('"');
    if (prefix.ends_with(opener)) prefix.remove_suffix(opener.size());
  }

  bool begins_etdump() const { return digits.size() >= 16 && digits.substr(12, 4) == "RDAw"; }
};

struct base64_dump {
  dump content;
  size_t width = 0;  // of a full row
  size_t rows = 0;
  bool ended = false;
  bool quoted = false;
  std::string tail;  // a short row: the last one, unless a full row shows that it was foreign
  base64_decoder decoder;

  void append(std::string_view digits) {
    decoder.decode(digits, std::back_inserter(content.bytes));
  }

  void add_row(std::string_view digits) {
    tail.clear();
    append(digits);
    ended = digits.size() < width || (digits.size() > widest_terminal && digits.size() % 4 != 0);
    width = digits.size();
    ++rows;
  }

  // 0 where it is no ETDump.
  uint64_t claimed_size() const {
    return begins_etdump(content.bytes) ? 4 + uint64_t{load<uint32_t>(content.bytes)} : 0;
  }

  bool lacks_bytes() const { return content.bytes.size() < claimed_size(); }

  // Greater for the short row that is more likely the dump's last.
  auto likelihood(std::string_view digits) const {
    const size_t size = content.bytes.size() + decoder.size_of(digits);
    return std::tuple(!digits.empty(), size == claimed_size(), !looks_like_a_word(digits),
                      digits.size());
  }

  void close(dump_list& results) {
    append(tail);
    results.add(std::move(content));
  }
};

class base64_reader : public form_reader {
 public:
  explicit base64_reader(dump_list& results) : dumps_(results) {}

  void read(std::string_view line, uint64_t number) override {
    if (line.ends_with("#[RUN THIS]")) tensors_.reset();
    if (line.ends_with("[base64]")) tensors_announced_ = contains(line, "debug_buffer");
    const base64_row row(line);
    if (row.digits.empty() && !row.closes_quote) return;
    const std::string shape = shape_of(row.prefix);
    base64_dump* target = place(row, shape, number);
    if (target == nullptr || !row.closes_quote) return;
    if (target->quoted && (tensors_announced_ || contains(line, "debug_buffer"))) {
      tensors_ = std::exchange(target->content.bytes, {});
    }
    tensors_announced_ = false;
    dumps_.close(shape);
  }

  void interrupt() override { dumps_.close_all(); }
  void finish() override { dumps_.close_all(); }

 private:
  // Returns the dump that took the row, or null.
  base64_dump* place(const base64_row& row, const std::string& shape, uint64_t number) {
    const size_t size = row.digits.size();
    const bool begins = row.opens_quote || row.begins_etdump();
    base64_dump* target =
        begins ? nullptr
               : dumps_.find(shape, number, size >= shortest_first_line || row.closes_quote);
    const bool continues =
        target != nullptr && !target->ended &&
        (size <= target->width || (target->rows == 1 && (target->quoted || target->lacks_bytes())));
    if (!continues) {
      if (!row.opens_quote && size < shortest_first_line) return nullptr;
      target = &dumps_.open(shape, "base64", number);
      target->quoted = row.opens_quote;
      if (begins) target->content.tensors = std::exchange(tensors_, std::nullopt);
    } else if (size < target->width && size <= longest_foreign_word && !row.closes_quote &&
               !row.digits.ends_with('=')) {
      if (target->likelihood(row.digits) > target->likelihood(target->tail)) {
        target->tail = row.digits;
      }
      return target;
    }
    if (size > 0) target->add_row(row.digits);
    if (size == 0) target->append(std::exchange(target->tail, {}));
    return target;
  }

  dumps_by_prefix<base64_dump> dumps_;
  std::optional<byte_buffer> tensors_;  // waits for its dump
  bool tensors_announced_ = false;
};

}  // namespace

std::unique_ptr<form_reader> make_base64_reader(dump_list& results) {
  return std::make_unique<base64_reader>(results);
}

}  // namespace flatring::host
