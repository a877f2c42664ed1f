// SPDX-License-Identifier: MIT
//
// Fills the records of formats/rocpd/extdata.hpp and turns them into JSON.
#pragma once

#include <cmath>
#include <ranges>
#include <vector>

#include "formats/rocpd/extdata.hpp"
#include "support/json.hpp"
#include "time/timeline.hpp"

namespace flatring::host::rocpd {

trace_extras extras_of(const timeline& axis, size_t trace_index);

class extdata_writer {
 public:
  explicit extdata_writer(const trace& source) : source_(source) {}

  // The text lasts until the next call.
  std::string_view encode(const auto& record) {
    json_.clear();
    last_event_ = nullptr;
    append(record);
    return json_.text();
  }

  // `usual` is the kind that the event's table stands for.
  std::string_view encode_event(const event& item, const interval& time, event_kind usual);

  void always(std::string_view key, const auto& value) {
    json_.plain_key(key);
    append(value);
  }
  template <class T>
  void operator()(std::string_view key, const T& value, const std::type_identity_t<T>& usual = {}) {
    bool is_usual = false;
    if constexpr (std::ranges::range<T>) {
      is_usual = value.empty();
    } else if constexpr (is_optional<T>) {
      is_usual = !value;
    } else if constexpr (std::floating_point<T>) {
      is_usual = value == usual && !std::signbit(value);
    } else {
      is_usual = value == usual;
    }
    if (!is_usual) always(key, value);
  }
  void address(std::string_view key, uint64_t value) { always(key, value); }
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
  template <class T>
  void append(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      json_.value(static_cast<unsigned>(value));
    } else if constexpr (std::is_arithmetic_v<T> || std::convertible_to<T, std::string_view>) {
      json_.value(value);
    } else if constexpr (is_optional<T>) {
      if (value) append(*value);
    } else if constexpr (std::same_as<T, byte_buffer>) {
      json_.value(to_hex(value));
    } else if constexpr (std::ranges::range<T>) {
      json_.array([&] {
        for (const auto& item : value) append(item);
      });
    } else {
      json_.object([&] { fields(*this, value); });
    }
  }

  const trace& source_;
  const event* last_event_ = nullptr;  // what the text is of, if no detail went into it
  json_writer json_;
};

}  // namespace flatring::host::rocpd
