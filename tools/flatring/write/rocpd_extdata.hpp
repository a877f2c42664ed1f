// SPDX-License-Identifier: MIT
//
// Fills the records of schemas/rocpd_extdata.hpp and turns them into JSON.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <ranges>
#include <string>

#include "schemas/rocpd_extdata.hpp"
#include "support/json.hpp"
#include "trace/timeline.hpp"

namespace flatring::host::rocpd {

// The event's annotation, or null.
inline const annotation* annotation_of(const trace& source, const event& item) {
  const bool may_have = item.kind == event_kind::span || item.kind == event_kind::instant;
  return may_have && item.detail != no_detail ? &source.annotations[item.detail] : nullptr;
}

// `usual` is the kind that the event's table stands for.
event_extras extras_of(const trace& source, const event& item, const interval& time,
                       event_kind usual);
trace_extras extras_of(const timeline& axis, size_t trace_index);

// It runs once for each event, so it appends keys and whole numbers itself and leaves only text
// and fractions to json_writer.
class extdata_writer {
 public:
  explicit extdata_writer(const string_table& strings) : strings_(strings) {}

  // The text lasts until the next call.
  std::string_view encode(const auto& record) {
    text_.clear();
    append(record);
    return text_;
  }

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
    if (id != 0) always(key, strings_[id]);
  }
  void names(std::string_view key, const std::vector<string_id>& ids) {
    std::vector<std::string_view> texts;
    texts.reserve(ids.size());
    for (const string_id id : ids) texts.emplace_back(strings_[id]);
    (*this)(key, texts);
  }

 private:
  void separate() {
    if (text_.back() != '{' && text_.back() != '[') text_ += ',';
  }
  void append_key(std::string_view key) {
    separate();
    text_ += '"';
    text_ += key;
    text_ += '"';
    text_ += ':';
  }

  template <class T>
  void append(const T& value) {
    if constexpr (std::same_as<T, bool>) {
      text_ += value ? "true" : "false";
    } else if constexpr (std::is_enum_v<T>) {
      append(static_cast<unsigned>(value));
    } else if constexpr (std::integral<T>) {
      std::array<char, 24> digits{};
      const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
      text_.append(digits.data(), static_cast<size_t>(end - digits.data()));
    } else if constexpr (std::floating_point<T> || std::convertible_to<T, std::string_view>) {
      json_.clear();
      json_.value(value);
      text_ += json_.text();
    } else if constexpr (std::same_as<T, byte_buffer>) {
      append(to_hex(value));
    } else if constexpr (std::ranges::range<T>) {
      text_ += '[';
      for (const auto& item : value) {
        separate();
        append(item);
      }
      text_ += ']';
    } else {
      text_ += '{';
      fields(*this, value);
      text_ += '}';
    }
  }

  const string_table& strings_;
  std::string text_;
  json_writer json_;
};

}  // namespace flatring::host::rocpd
