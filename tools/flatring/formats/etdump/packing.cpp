// SPDX-License-Identifier: MIT
#include "formats/etdump/packing.hpp"

#include <algorithm>
#include <bit>

#include "formats/etdump/packed_fields.hpp"

namespace flatring::host {
namespace {

template <class T>
concept number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <number T>
uint64_t to_stored(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<uint64_t>(double{value});
  } else if constexpr (std::is_signed_v<T>) {
    return (static_cast<uint64_t>(value) << 1) ^ (value < 0 ? UINT64_MAX : 0);
  } else {
    return static_cast<uint64_t>(value);
  }
}

template <number T>
T from_stored(uint64_t stored) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::bit_cast<double>(stored));
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<T>((stored >> 1) ^ (0 - (stored & 1)));
  } else {
    return static_cast<T>(stored);
  }
}

// Takes references that are not const, as the field lists do, and changes nothing.
class packer {
 public:
  static constexpr bool unpacks = false;

  explicit packer(packing_context& context) : context_(context) {}

  void operator()(auto&&... items) { (put(items), ...); }
  void require(bool /*condition*/) {}
  void tensor_data(const tensor& item) {
    (*this)(uint64_t{item.data.size()}, item.data.empty() ? 0 : context_.offset(item));
  }

  byte_buffer bytes;

 private:
  void put_number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<uint8_t>(value | 0x80));
    bytes.push_back(static_cast<uint8_t>(value));
  }

  template <class T>
  void put(T& item) {
    if constexpr (number<T>) {
      put_number(to_stored(item));
    } else {
      packer inner(context_);
      packed::fields(inner, item);
      put(inner.bytes);
    }
  }

  void put(byte_buffer& content) { put_bytes(content); }
  void put(std::string& text) { put_bytes(as_bytes(text)); }
  void put_bytes(byte_view content) {
    put_number(content.size());
    bytes.insert(bytes.end(), content.begin(), content.end());
  }

  void put(packed::name& item) { put_number(context_.reference(item.id)); }
  void put(packed::names<std::vector<string_id>>& list) {
    put_number(list.ids.size());
    for (string_id& id : list.ids) (*this)(packed::name{id});
  }
  void put(packed::names<std::map<uint32_t, string_id>>& map) {
    put_number(map.ids.size());
    for (auto& [key, id] : map.ids) (*this)(key, packed::name{id});
  }

  template <class T>
  void put(std::vector<T>& list) {
    put_number(list.size());
    for (T& item : list) put(item);
  }
  template <class T>
  void put(std::map<uint32_t, T>& map) {
    put_number(map.size());
    for (auto& [key, item] : map) (*this)(key, item);
  }
  template <class T>
  void put(std::optional<T>& item) {
    put_number(item ? 1 : 0);
    if (item) put(*item);
  }
  template <class... T>
  void put(std::variant<T...>& choice) {
    put_number(choice.index());
    std::visit([&](auto& item) { put(item); }, choice);
  }

  packing_context& context_;
};

// Fields that the bytes do not reach keep their defaults.
class unpacker {
 public:
  static constexpr bool unpacks = true;

  unpacker(byte_view bytes, unpacking_context& context) : bytes_(bytes), context_(context) {}

  void operator()(auto&&... items) { ((bytes_.empty() ? void() : take(items)), ...); }
  void require(bool condition) {
    if (!condition) context_.refuse("has a malformed entry");
  }
  void tensor_data(tensor& item) {
    uint64_t size = 0;
    uint64_t offset = 0;
    (*this)(size, offset);
    if (item.contents == tensor_contents::whole) context_.fill(item, offset, size);
  }

 private:
  uint64_t take_number() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(shift < 64 && !bytes_.empty());
      const uint8_t byte = bytes_.front();
      bytes_ = bytes_.subspan(1);
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
  }

  // Each item takes a byte at least.
  size_t take_count(size_t item_bytes) {
    const uint64_t count = take_number();
    require(count <= bytes_.size());
    context_.charge(count * (item_bytes / 8));
    return count;
  }

  byte_view take_bytes() {
    const size_t size = take_count(0);
    return std::exchange(bytes_, bytes_.subspan(size)).first(size);
  }

  template <class T>
  void take(T& item) {
    if constexpr (number<T>) {
      item = from_stored<T>(take_number());
    } else {
      unpacker inner(take_bytes(), context_);
      packed::fields(inner, item);
    }
  }

  void take(byte_buffer& content) {
    const byte_view stored = take_bytes();
    content.assign(stored.begin(), stored.end());
  }
  void take(std::string& text) { text = as_text(take_bytes()); }

  void take(packed::name& item) { item.id = context_.name(take_number()); }
  void take(packed::names<std::vector<string_id>>& list) {
    list.ids.resize(take_count(sizeof(string_id)));
    for (string_id& id : list.ids) id = context_.name(take_number());
  }
  void take(packed::names<std::map<uint32_t, string_id>>& map) {
    for (size_t count = take_count(0); count != 0; --count) {
      string_id& id = map.ids[static_cast<uint32_t>(take_number())];
      id = context_.name(take_number());
    }
  }

  template <class T>
  void take(std::vector<T>& list) {
    list.resize(take_count(sizeof(T)));
    for (T& item : list) take(item);
  }
  template <class T>
  void take(std::map<uint32_t, T>& map) {
    for (size_t count = take_count(sizeof(T)); count != 0; --count) {
      take(map[static_cast<uint32_t>(take_number())]);
    }
  }
  template <class T>
  void take(std::optional<T>& item) {
    if (take_number() != 0) take(item.emplace());
  }
  template <class... T>
  void take(std::variant<T...>& choice) {
    const uint64_t index = take_number();
    require(index < sizeof...(T));
    uint64_t candidate = 0;
    ((candidate++ == index ? take(choice.template emplace<T>()) : void()), ...);
  }

  byte_view bytes_;
  unpacking_context& context_;
};

}  // namespace

byte_buffer pack_description(const trace& source, packing_context& context) {
  packer out(context);
  out(const_cast<trace&>(source));
  return std::move(out.bytes);
}

byte_buffer pack_event(const trace& source, const event& item, packing_context& context) {
  packer out(context);
  out(event(item), item.detail != no_detail);
  visit_detail(source, item, [&]<class Detail>(const Detail& it) { out(const_cast<Detail&>(it)); });
  return std::move(out.bytes);
}

void unpack_description(byte_view bytes, unpacking_context& context, trace& target) {
  unpacker in(bytes, context);
  in(target);
  in.require(std::ranges::is_sorted(target.health.gaps, {}, &gap::position) &&
             std::ranges::is_sorted(target.clock.changes, {}, &clock_change::ticks));
}

void unpack_event(byte_view bytes, unpacking_context& context, trace& target) {
  unpacker in(bytes, context);
  event item;
  bool has_detail = false;
  in(item, has_detail);
  in.require(item.run < target.runs.size());
  visit_row(item.kind,
            [&]<class Detail>(kind_traits kind, std::vector<Detail> event_details::*details) {
              in.require(has_detail || !kind.needs_detail);
              if (!has_detail) return target.events.push_back(item);
              Detail content;
              in(content);
              target.add(item, target.*details, std::move(content));
            });
}

}  // namespace flatring::host
