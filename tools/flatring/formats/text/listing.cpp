// SPDX-License-Identifier: MIT
#include "formats/text/listing.hpp"

#include <algorithm>
#include <list>
#include <utility>

namespace flatring::host {
namespace {

// A longer jump in address starts another dump.
constexpr uint64_t largest_hole = 64 << 10;

// Reads the hex digits of `written` in another radix, if it has them all.
std::optional<uint64_t> in_radix(uint64_t written, uint64_t radix) {
  if (radix == 16) return written;
  uint64_t value = 0;
  for (uint64_t worth = 1; written != 0; written >>= 4, worth *= radix) {
    if ((written & 15) >= radix) return std::nullopt;
    value += (written & 15) * worth;
  }
  return value;
}

// Gives each row to the dump that it continues. A few stay open, so that a foreign line that
// looks like a row does not end one.
class assembler {
 public:
  assembler(std::string_view form, dump_list& results) : form_(form), results_(results) {}

  void add(uint64_t address, byte_view bytes, uint64_t line) {
    if (open_.empty() && bytes.empty()) return;
    if (!repeated_.empty() && address > end_of(open_.front())) fill_repeats(address, line);
    repeated_ = {};
    if (bytes.empty()) return cut_padding(address);
    auto target = std::ranges::find(open_, address, end_of);
    if (target == open_.end()) {
      target = std::ranges::find_if(
          open_, [&](const dump& item) { return can_take(item, address, bytes); });
    }
    if (target == open_.end()) {
      if (open_.size() == max_open) close(std::prev(open_.end()));
      open_.push_front({form_, line, address, {}, {}, {}});
    } else {
      open_.splice(open_.begin(), open_, target);
    }
    append(open_.front(), address, bytes, line);
    if (open_.front().line != line) close_superseded();
  }

  void repeat(byte_view bytes) { repeated_ = bytes; }

  void finish() {
    while (!open_.empty()) close(open_.begin());
  }

 private:
  static constexpr size_t max_open = 16;

  static uint64_t end_of(const dump& item) { return *item.address + item.bytes.size(); }

  // After a hole, or where the row says again what the dump has. A row at the dump's own start
  // begins the same memory anew.
  static bool can_take(const dump& item, uint64_t address, byte_view bytes) {
    if (address > end_of(item)) return address - end_of(item) <= largest_hole;
    if (address < *item.address) return false;
    const byte_view known = byte_view(item.bytes).subspan(address - *item.address);
    if (address == *item.address && known.size() > bytes.size()) return false;
    const size_t shared = std::min(known.size(), bytes.size());
    return std::ranges::equal(known.first(shared), bytes.first(shared));
  }

  void append(dump& item, uint64_t address, byte_view bytes, uint64_t line) {
    if (address > end_of(item)) {
      const uint64_t missing = address - end_of(item);
      results_.imply(missing, line);
      item.holes.push_back({item.bytes.size(), missing});
      item.bytes.resize(item.bytes.size() + missing);
    }
    bytes = bytes.subspan(std::min<uint64_t>(end_of(item) - address, bytes.size()));
    item.bytes.insert(item.bytes.end(), bytes.begin(), bytes.end());
  }

  void fill_repeats(uint64_t address, uint64_t line) {
    dump& item = open_.front();
    const uint64_t size = address - end_of(item);
    results_.imply(size, line);
    for (uint64_t index = 0; index < size; ++index) {
      item.bytes.push_back(repeated_[index % repeated_.size()]);
    }
  }

  // hexdump and od pad their last word with zeros.
  void cut_padding(uint64_t length) {
    dump& item = open_.front();
    const uint64_t padding = end_of(item) - length;
    const uint64_t last_piece = item.holes.empty() ? 0 : item.holes.back().end();
    if (padding < std::min<uint64_t>(8, item.bytes.size() - last_piece)) {
      item.bytes.resize(item.bytes.size() - padding);
    }
  }

  // Once the same memory is being listed again, its earlier dump takes no more rows. One row is
  // not enough to tell: it may be foreign.
  void close_superseded() {
    const dump& latest = open_.front();
    for (auto other = std::next(open_.begin()); other != open_.end();) {
      const bool overlaps = *other->address < end_of(latest) && *latest.address < end_of(*other);
      if (overlaps) {
        close(other++);
      } else {
        ++other;
      }
    }
  }

  void close(std::list<dump>::iterator position) {
    results_.add(std::move(*position));
    open_.erase(position);
  }

  std::string_view form_;
  dump_list& results_;
  std::list<dump> open_;  // the one last used first
  byte_view repeated_;
};

}  // namespace

void listing::add(const row& item, uint64_t line) {
  // A line cut inside its first number would read as a narrower one.
  if (item.groups == 1 && !item.has_text && !rows_.empty() &&
      item.group_bytes < rows_.back().group_bytes) {
    return;
  }
  rows_.push_back({item.address, bytes_.size(), static_cast<uint32_t>(item.bytes.size()),
                   static_cast<uint32_t>(line), static_cast<uint8_t>(item.group_bytes), item.order,
                   false});
  bytes_.insert(bytes_.end(), item.bytes.begin(), item.bytes.end());
}

void listing::repeat_last_row() {
  if (!rows_.empty()) rows_.back().repeats = true;
}

void listing::end_at(uint64_t address, uint64_t line) {
  if (rows_.empty() || rows_.back().size == 0 || address <= rows_.back().address) return;
  rows_.push_back({address, 0, 0, static_cast<uint32_t>(line), 1, group_order::number, false});
}

// A row whose text column does not tell goes with the last one that did. Returns false if none
// does, and leaves the groups as numbers.
bool listing::settle_group_order() {
  const auto tells = [](const stored_row& item) {
    return item.order != group_order::unknown && item.group_bytes > 1;
  };
  const auto first = std::ranges::find_if(rows_, tells);
  if (first == rows_.end()) {
    // A few such rows among rows of bytes are foreign lines.
    const auto open = std::ranges::count(rows_, group_order::unknown, &stored_row::order);
    return 2 * open <= std::ssize(rows_);
  }
  group_order latest = first->order;
  for (const stored_row& item : rows_) {
    if (tells(item)) latest = item.order;
    if ((item.order == group_order::unknown ? latest : item.order) == group_order::memory) {
      reverse_row(item);
    }
  }
  return true;
}

void listing::reverse_row(const stored_row& item) {
  reverse_groups(std::span(bytes_).subspan(item.offset, item.size), item.group_bytes);
}

// The radix in which most rows start where the one before ended. Nothing where the numbers are no
// addresses but times.
std::optional<uint64_t> listing::address_radix() const {
  uint64_t best = 16;
  size_t most_steps = 0;
  for (const uint64_t radix : {16U, 8U, 10U}) {
    size_t steps = 0;
    for (size_t index = 1; index < rows_.size(); ++index) {
      const auto before = in_radix(rows_[index - 1].address, radix);
      if (before && in_radix(rows_[index].address, radix) == *before + rows_[index - 1].size) {
        ++steps;
      }
    }
    if (steps > most_steps) best = radix;
    most_steps = std::max(most_steps, steps);
  }
  const auto may_be_time = [](const stored_row& item) {
    return in_radix(item.address, 10) && !item.repeats;
  };
  if (most_steps * 4 + 4 < rows_.size() && std::ranges::all_of(rows_, may_be_time)) return {};
  return best;
}

void listing::finish(row_layout layout, dump_list& results) {
  if (rows_.empty()) return;
  const bool settled = settle_group_order();
  assemble(layout, results);
  if (settled) return;
  // xxd prints groups in memory order, and debuggers print numbers. Only one way holds a trace.
  for (const stored_row& item : rows_) reverse_row(item);
  assemble(layout, results);
}

void listing::assemble(row_layout layout, dump_list& results) const {
  const bool always_hex = layout == row_layout::debugger || layout == row_layout::record;
  const std::optional<uint64_t> radix = always_hex ? 16 : address_radix();
  if (!radix) return results.add({"hex rows", rows_.front().line, {}, bytes_, {}, {}, true});

  assembler dumps(layout == row_layout::record ? "hex records" : "a memory listing", results);
  for (const stored_row& item : rows_) {
    const std::optional<uint64_t> address = in_radix(item.address, *radix);
    if (!address || *address > UINT64_MAX - item.size) continue;
    const byte_view bytes = byte_view(bytes_).subspan(item.offset, item.size);
    dumps.add(*address, bytes, item.line);
    if (item.repeats) dumps.repeat(bytes);
  }
  dumps.finish();
}

}  // namespace flatring::host
