// SPDX-License-Identifier: MIT
#include "formats/native/page_unpacker.hpp"

#include <cstring>

namespace flatring::host {

// Past the end it gives zeros, and is no longer sound.
class page_unpacker::cursor {
 public:
  explicit cursor(byte_view bytes) : bytes_(bytes) {}

  bool at_end() const { return at_ >= bytes_.size(); }
  bool is_sound() const { return at_ <= bytes_.size(); }

  uint8_t byte() { return at_++ < bytes_.size() ? bytes_[at_ - 1] : 0; }

  uint32_t number() {
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
      const uint8_t part = byte();
      value |= (part & 0x7FU) << shift;
      if (part < 0x80) break;
    }
    return value;
  }
  uint32_t difference() { return detail::unzigzag(number()); }

  // Changes the slot that predicted it into the slot that was sent.
  void update(detail::slot& like) {
    unsigned codes = byte();
    for (uint32_t& word : like.words) {
      switch (static_cast<detail::word_code>(codes & 3)) {
        case detail::word_code::zero: word = 0; break;
        case detail::word_code::same: break;
        case detail::word_code::difference: word += difference(); break;
        case detail::word_code::whole: word = difference(); break;
      }
      codes >>= 2;
    }
  }

 private:
  byte_view bytes_;
  size_t at_ = 0;
};

std::vector<byte_buffer> page_unpacker::unpack(const detail::frame_header& header,
                                               byte_view payload) {
  cursor input(payload);
  const uint32_t distance = input.number();
  const bool follows = last_sequence_ == header.sequence - distance;
  last_sequence_.reset();
  if (distance == 0) {
    capacity_ = input.number();
    memory_ = {};
    sites_.assign(1, {});
    in_page_ = false;
  }
  if ((distance != 0 && !follows) || capacity_ > detail::max_stream_sites) return {};

  const bool counts_down = (header.flags & detail::frame_header::stamps_count_down) != 0;
  std::vector<byte_buffer> pages;
  while (!input.at_end()) {
    if (!read_item(input) || !input.is_sound()) return pages;
    if (in_page_ && slots_.size() == memory_.header.slots) {
      pages.push_back(finished_page(counts_down ? UINT32_MAX : 0));
      in_page_ = false;
    }
  }
  last_sequence_ = header.sequence;
  return pages;
}

bool page_unpacker::read_item(cursor& input) {
  namespace tags = detail::item_tag;
  const uint8_t tag = input.byte();
  if (tag == tags::padding) return true;
  if (!in_page_) {
    return (tag == tags::page || tag == tags::expected_page) &&
           read_header(input, tag == tags::expected_page);
  }
  if (tag == tags::slots) return read_slots(input);
  return (tag <= tags::far_site || tag >= tags::new_site) && read_record(input, tag);
}

bool page_unpacker::read_header(cursor& input, bool is_expected) {
  memory_.header.advance();
  if (!is_expected) {
    input.update(*detail::at_offset<detail::slot>(&memory_.header));
    input.update(*detail::at_offset<detail::slot>(&memory_.header, detail::slot_bytes));
  }
  slots_.clear();
  in_page_ = true;
  return sizeof(detail::page_header) + size_t{memory_.header.slots} * detail::slot_bytes <=
         detail::max_page_bytes;
}

bool page_unpacker::read_slots(cursor& input) {
  const uint32_t count = input.byte();
  if (count > memory_.header.slots - slots_.size()) return false;
  for (uint32_t index = 0; index != count; ++index) {
    input.update(memory_.like(index));
    slots_.push_back(memory_.like(index));
  }
  return true;
}

bool page_unpacker::read_record(cursor& input, uint8_t tag) {
  namespace tags = detail::item_tag;
  detail::packing_position& position = memory_.position;
  uint32_t number = 0;
  detail::packing_site fresh{};
  if (tag >= tags::new_site) {
    position.begin_site(fresh, read_new_words(input, tag),
                        (tag & detail::new_site_bit::is_parent) != 0);
    if (memory_.sites != capacity_) {
      number = ++memory_.sites;
      sites_.push_back(fresh);
    }
  } else {
    number = tag < tags::near_site  ? sites_[position.site].next
             : tag < tags::far_site ? tag - tags::near_site + 1U
                                    : input.number();
    if (number == 0 || number >= sites_.size()) return false;
  }
  if (number != 0) position.move_to(sites_.data(), number);

  detail::packing_site& site = number != 0 ? sites_[number] : fresh;
  detail::site_times times = site.last;
  times.gap += tag < tags::expected_site ? detail::unzigzag(tag) : input.difference();
  times.value += input.difference();
  detail::slot record = {{site.first, site.second, 0, 0}};
  position.apply(site, times, record);
  position.pass(site, site.form, times, record);
  detail::swap_run_words(record);
  slots_.push_back(record);
  return true;
}

detail::slot page_unpacker::read_new_words(cursor& input, uint8_t tag) {
  namespace bits = detail::new_site_bit;
  auto& [first, second] = memory_.new_words[tag & bits::has_head];
  if ((tag & bits::same_first) == 0) {
    first += input.difference() * ((tag & bits::aligned_first) != 0 ? 4 : 1);
  }
  second += (tag & bits::next_second) != 0 ? 1 : input.difference();
  return {{first, second, 0, 0}};
}

byte_buffer page_unpacker::finished_page(uint32_t stamp_mask) const {
  detail::packed_header packed = memory_.header;
  if (!slots_.empty()) packed.early += slots_[0].words[3] ^ stamp_mask;
  auto header = load<detail::page_header>({detail::at_offset<uint8_t>(&packed), sizeof packed});
  header.sequence = packed.sequence;
  header.slots = packed.slots;
  header.events = static_cast<uint8_t>(packed.slots - packed.surplus);
  byte_buffer page(sizeof header + slots_.size() * detail::slot_bytes);
  std::memcpy(page.data(), &header, sizeof header);
  if (!slots_.empty())
    std::memcpy(&page[sizeof header], slots_.data(), page.size() - sizeof header);
  return page;
}

}  // namespace flatring::host
