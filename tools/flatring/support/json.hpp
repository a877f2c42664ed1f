// SPDX-License-Identifier: MIT
//
// Writes JSON into a string. Text is mended to valid UTF-8; NaN and the infinities, which JSON
// lacks, become the strings "nan", "inf" and "-inf".
#pragma once

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace flatring::host {

class json_writer {
 public:
  void value(std::string_view text) {
    const std::string valid = valid_utf8(text);
    writer_.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
  }
  void value(std::nullptr_t) { writer_.Null(); }
  void value(const char* text) { value(std::string_view(text)); }
  void value(bool flag) { writer_.Bool(flag); }
  void value(std::signed_integral auto number) { writer_.Int64(number); }
  void value(std::unsigned_integral auto number) { writer_.Uint64(number); }
  void value(double number) {
    if (std::isfinite(number)) {
      writer_.Double(number);
    } else if (std::isnan(number)) {
      value("nan");
    } else {
      value(number > 0 ? "inf" : "-inf");
    }
  }

  // Names the next value, object or array.
  json_writer& key(std::string_view name) {
    value(name);
    return *this;
  }
  // The same for a key of the program's own, which needs no escapes.
  void plain_key(std::string_view name) {
    writer_.RawValue("\"", 1, rapidjson::kStringType);
    std::ranges::copy(name, buffer_.Push(name.size()));
    buffer_.Put('"');
  }

  void field(std::string_view name, const auto& content) { key(name).value(content); }

  void object(std::invocable auto write_fields) {
    writer_.StartObject();
    write_fields();
    writer_.EndObject();
  }
  void array(std::invocable auto write_items) {
    writer_.StartArray();
    write_items();
    writer_.EndArray();
  }
  void values(const auto& range) {
    array([&] {
      for (const auto& item : range) value(item);
    });
  }

  std::string_view text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

  // Starts another document.
  void clear() {
    buffer_.Clear();
    writer_.Reset(buffer_);
  }

 private:
  rapidjson::StringBuffer buffer_;
  // ASCII output: control codes of any kind leave as escapes.
  rapidjson::Writer<rapidjson::StringBuffer, rapidjson::UTF8<>, rapidjson::ASCII<>> writer_{
      buffer_};
};

}  // namespace flatring::host
