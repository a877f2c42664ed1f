// SPDX-License-Identifier: MIT
//
// Fills the records of formats/rocpd/extdata.hpp and turns them into JSON.
#pragma once

#include <charconv>
#include <cmath>
#include <cstring>
#include <ranges>
#include <vector>

#include "formats/rocpd/extdata.hpp"
#include "support/json.hpp"
#include "time/timeline.hpp"

namespace flatring::host::rocpd {

// The event's annotation, or null.
inline const annotation* annotation_of(const trace& source, const event& item) {
  const bool may_have = item.kind == event_kind::span || item.kind == event_kind::instant;
  return may_have && item.detail != no_detail ? &source.annotations[item.detail] : nullptr;
}

trace_extras extras_of(const timeline& axis, size_t trace_index);

// It runs once for each event, so it appends keys and whole numbers itself and leaves only text
// and fractions to json_writer.
class extdata_writer {
 public:
  explicit extdata_writer(const trace& source) : source_(source) {}

  // The text lasts until the next call.
  std::string_view encode(const auto& record) {
    size_ = 0;
    last_event_ = nullptr;
    append(record);
    return {space_.data(), size_};
  }

  // `usual` is the kind that the event's table stands for.
  std::string_view encode_event(const event& item, const interval& time, event_kind usual);

  void always(std::string_view key, const auto& value) {
    append_key(key);
    append(value);
  }
  template <class T>
  void operator()(std::string_view key, const T& value, const std::type_identity_t<T>& usual = {}) {
    bool is_usual = false;
    if constexpr (std::ranges::range<T>) {
      is_usual = value.empty();
    } else if constexpr (std::floating_point<T>) {
      is_usual = value == usual && !std::signbit(value);
    } else {
      is_usual = value == usual;
    }
    if (!is_usual) always(key, value);
  }
  void name(std::string_view key, string_id id) {
    if (id != 0) always(key, source_.strings[id]);
  }
  void names(std::string_view key, const std::vector<string_id>& ids) {
    std::vector<std::string_view> texts;
    texts.reserve(ids.size());
    for (const string_id id : ids) texts.emplace_back(source_.strings[id]);
    (*this)(key, texts);
  }

 private:
  // Unlike std::string's append, these become a few stores for a literal.
  char* room(size_t bytes) {
    if (space_.size() - size_ < bytes) space_.resize(2 * (size_ + bytes));
    return space_.data() + size_;
  }
  [[gnu::always_inline]] void put(std::string_view text) {
    std::memcpy(room(text.size()), text.data(), text.size());
    size_ += text.size();
  }
  void separate() {
    if (space_[size_ - 1] != '{' && space_[size_ - 1] != '[') put(",");
  }
  [[gnu::always_inline]] void append_key(std::string_view key) {
    separate();
    put("\"");
    put(key);
    put("\":");
  }

  template <class T>
  void append(const T& value) {
    if constexpr (std::same_as<T, bool>) {
      put(value ? "true" : "false");
    } else if constexpr (std::is_enum_v<T>) {
      append(static_cast<unsigned>(value));
    } else if constexpr (std::integral<T>) {
      constexpr size_t most_digits = 20;
      char* const first = room(most_digits);
      size_ += static_cast<size_t>(std::to_chars(first, first + most_digits, value).ptr - first);
    } else if constexpr (std::floating_point<T> || std::convertible_to<T, std::string_view>) {
      json_.clear();
      json_.value(value);
      put(json_.text());
    } else if constexpr (std::same_as<T, byte_buffer>) {
      append(to_hex(value));
    } else if constexpr (std::ranges::range<T>) {
      put("[");
      for (const auto& item : value) {
        separate();
        append(item);
      }
      put("]");
    } else {
      put("{");
      fields(*this, value);
      put("}");
    }
  }

  const trace& source_;
  const event* last_event_ = nullptr;  // what the text is of, if no detail went into it
  std::vector<char> space_;
  size_t size_ = 0;
  json_writer json_;
};

}  // namespace flatring::host::rocpd
