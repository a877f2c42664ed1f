// SPDX-License-Identifier: MIT
//
// Fills the records of formats/rocpd/extdata.hpp from JSON, which may be anything at all.
#pragma once

#include <rapidjson/document.h>

#include <charconv>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "formats/rocpd/extdata.hpp"
#include "support/error.hpp"

namespace flatring::host::rocpd {

class extdata_reader {
 public:
  // Names go into `strings`. A string_view in the record lasts until the next call.
  template <class Record>
  Record decode(std::string_view text, string_pool& strings) {
    pool_.Clear();
    rapidjson::Document document(&pool_);
    document.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseFullPrecisionFlag>(
        text.data(), text.size());
    strings_ = &strings;
    key_ = "extdata";
    require(!document.HasParseError());
    Record record;
    take(document, record);
    return record;
  }

  void always(const char* key, auto& value) {
    const auto found = object_->FindMember(key);
    key_ = key;
    if (found != object_->MemberEnd()) take(found->value, value);
  }
  void operator()(const char* key, auto& value, int /*usual*/ = 0) { always(key, value); }
  void address(const char* key, uint64_t& value) { always(key, value); }
  void name(const char* key, string_id& id) {
    std::string_view text;
    always(key, text);
    if (!text.empty()) id = strings_->intern(text);
  }
  void names(const char* key, std::vector<string_id>& ids) {
    std::vector<std::string_view> texts;
    always(key, texts);
    for (const std::string_view text : texts) ids.push_back(strings_->intern(text));
  }

 private:
  void require(bool holds) const {
    if (!holds)
      throw error("a row's {} is not as flatring wrote it; export the capture again", key_);
  }

  void take_hex(const rapidjson::Value& json, byte_buffer& bytes) {
    std::string_view digits;
    take(json, digits);
    require(digits.size() % 2 == 0);
    for (size_t index = 0; index < digits.size(); index += 2) {
      const char* pair = digits.data() + index;
      require(std::from_chars(pair, pair + 2, bytes.emplace_back(), 16).ptr == pair + 2);
    }
  }

  template <class T>
  void take(const rapidjson::Value& json, T& value) {
    if constexpr (std::same_as<T, bool>) {
      require(json.IsBool());
      value = json.GetBool();
    } else if constexpr (std::is_enum_v<T>) {
      std::underlying_type_t<T> number{};
      take(json, number);
      value = static_cast<T>(number);
    } else if constexpr (std::unsigned_integral<T>) {
      require(json.IsUint64() && std::in_range<T>(json.GetUint64()));
      value = static_cast<T>(json.GetUint64());
    } else if constexpr (std::signed_integral<T>) {
      require(json.IsInt64() && std::in_range<T>(json.GetInt64()));
      value = static_cast<T>(json.GetInt64());
    } else if constexpr (std::floating_point<T>) {
      require(json.IsNumber() || json.IsString());  // "nan", "inf" or "-inf"
      value = json.IsNumber() ? json.GetDouble() : std::strtod(json.GetString(), nullptr);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      require(json.IsString());
      value = std::string_view(json.GetString(), json.GetStringLength());
    } else if constexpr (is_optional<T>) {
      take(json, value.emplace());
    } else if constexpr (std::same_as<T, byte_buffer>) {
      take_hex(json, value);
    } else if constexpr (std::same_as<T, decltype(trace_health::counts)>) {
      std::vector<uint64_t> counts;  // other versions know more or fewer statuses
      take(json, counts);
      std::copy_n(counts.begin(), std::min(counts.size(), value.size()), value.begin());
    } else if constexpr (std::ranges::range<T>) {
      require(json.IsArray());
      for (const rapidjson::Value& item : json.GetArray()) take(item, value.emplace_back());
    } else {
      require(json.IsObject());
      const rapidjson::Value* outer = std::exchange(object_, &json);
      fields(*this, value);
      object_ = outer;
    }
  }

  std::vector<uint64_t> space_ = std::vector<uint64_t>(512);  // enough for most rows
  rapidjson::MemoryPoolAllocator<> pool_{space_.data(), space_.size() * sizeof(uint64_t)};
  const rapidjson::Value* object_ = nullptr;
  string_pool* strings_ = nullptr;
  const char* key_ = "";
};

}  // namespace flatring::host::rocpd
