// SPDX-License-Identifier: MIT
//
// Sorts the rows of a log: those with addresses by layout, the others by their prefix.
#include <array>
#include <utility>

#include "formats/text/listing.hpp"
#include "formats/text/row.hpp"
#include "formats/text/scan.hpp"

namespace flatring::host {
namespace {

constexpr size_t shortest_first_row = 4;
constexpr size_t widest_number = 8;

struct unaddressed_dump {
  dump content;
  size_t width = 0;       // of the last row
  bool unbroken = false;  // rows are one string of digits, in memory order
  byte_buffer tail;       // a lone number: the last row, unless a full row shows it was foreign

  void add(row& item) {
    byte_buffer& other = content.other_reading;
    other.insert(other.end(), item.bytes.begin(), item.bytes.end());
    if (item.order != group_order::number) {
      reverse_groups(std::span(other).last(item.bytes.size()), item.group_bytes);
    }
    const bool lone = item.groups == 1 && item.order == group_order::unknown;
    if (lone && item.group_bytes > widest_number) unbroken = true;
    if (item.order == group_order::memory || (lone && unbroken)) {
      reverse_groups(item.bytes, item.group_bytes);
    }
    if (item.groups == 1 && !item.has_text && item.bytes.size() < std::min(width, widest_number)) {
      if (item.bytes.size() > tail.size()) tail = item.bytes;
      return;
    }
    tail.clear();
    width = item.bytes.size();
    content.bytes.insert(content.bytes.end(), item.bytes.begin(), item.bytes.end());
  }

  void close(dump_list& results) {
    content.bytes.insert(content.bytes.end(), tail.begin(), tail.end());
    if (content.other_reading == content.bytes) content.other_reading = {};
    results.add(std::move(content));
  }
};

class listing_reader : public form_reader {
 public:
  explicit listing_reader(dump_list& results) : results_(results), unaddressed_(results) {}

  void read(std::string_view line, uint64_t number) override {
    const std::string_view last_word = line.substr(line.find_last_of(" ])>") + 1);
    if (last_word == "*") {
      if (latest_ != nullptr) latest_->repeat_last_row();
      return;
    }
    const bool is_row = records_.parse(line, row_) || parse_row(line, row_);
    if (is_row && row_.layout != row_layout::no_address) {
      latest_ = &of(row_.layout);
      latest_->add(row_, number);
      latest_shape_ = row_.layout == row_layout::space ? shape_of(row_.prefix) : "";
      return;
    }
    if (is_row) add_unaddressed(number);
    if (latest_ == &of(row_layout::space) && last_word.size() >= 6 && last_word.size() <= 8 &&
        all_hex(last_word) &&
        shape_of(line.substr(0, line.size() - last_word.size())) == latest_shape_) {
      latest_->end_at(number_of(last_word), number);
    }
  }

  void interrupt() override { unaddressed_.close_all(); }

  void finish() override {
    unaddressed_.close_all();
    for (size_t layout = 0; layout < listings_.size(); ++layout) {
      listings_[layout].finish(static_cast<row_layout>(layout), results_);
      listings_[layout] = {};
    }
  }

 private:
  listing& of(row_layout layout) { return listings_[static_cast<size_t>(layout)]; }

  bool row_begins_etdump() const {
    if (row_.group_bytes <= widest_number) return begins_etdump(row_.bytes);
    // An unbroken row is still held as one number, last byte first.
    return row_.bytes.size() >= 12 &&
           as_text(row_.bytes).substr(row_.bytes.size() - 12, 4) == "00DE";
  }

  void add_unaddressed(uint64_t number) {
    const std::string shape = shape_of(row_.prefix);
    const bool is_long = row_.bytes.size() >= shortest_first_row;
    unaddressed_dump* target =
        row_begins_etdump() ? nullptr : unaddressed_.find(shape, number, is_long);
    if (target == nullptr && !is_long) return;
    if (target == nullptr) target = &unaddressed_.open(shape, "hex rows", number);
    target->add(row_);
  }

  dump_list& results_;
  std::array<listing, static_cast<size_t>(row_layout::record) + 1> listings_;
  dumps_by_prefix<unaddressed_dump> unaddressed_;
  record_parser records_;
  row row_;
  listing* latest_ = nullptr;
  std::string latest_shape_;
};

}  // namespace

std::unique_ptr<form_reader> make_listing_reader(dump_list& results) {
  return std::make_unique<listing_reader>(results);
}

}  // namespace flatring::host
