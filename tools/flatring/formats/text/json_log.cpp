// SPDX-License-Identifier: MIT
#include "formats/text/json_log.hpp"

#include <rapidjson/document.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace flatring::host {
namespace {

// Docker's, journald's, Go's test runner's, and those of the common logging libraries.
constexpr std::array<std::string_view, 7> message_keys = {"log", "MESSAGE", "Output", "message",
                                                          "msg", "text",    "line"};

// Docker cuts a longer line into records, of which only the last has a line end.
constexpr size_t docker_record_bytes = 16 << 10;

std::string_view view_of(const rapidjson::Value& text) {
  return {text.GetString(), text.GetStringLength()};
}

// Appends the record's message: the string under a known key, or else its longest.
void append_message(const rapidjson::Value& record, std::string& log) {
  if (!record.IsObject()) return;
  std::string_view message;
  for (const auto& member : record.GetObject()) {
    if (!member.value.IsString()) continue;
    const bool known = std::ranges::count(message_keys, view_of(member.name)) != 0;
    if (known || member.value.GetStringLength() > message.size()) message = view_of(member.value);
    if (known) break;
  }
  log += message;
  if (!message.ends_with('\n') && message.size() != docker_record_bytes) log += '\n';
}

bool begins_record(std::string_view text) {
  size_t at = text.find_first_not_of(" \t\r\n");
  if (at != text.npos && text[at] == '[') at = text.find_first_not_of(" \t\r\n", at + 1);
  return at != text.npos && text[at] == '{';
}

}  // namespace

std::optional<std::string> unwrap_json_log(byte_view bytes) {
  std::string_view text = as_text(bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (!begins_record(text)) return std::nullopt;
  std::string log;
  while (!text.empty()) {
    rapidjson::MemoryStream input(text.data(), text.size());
    rapidjson::Document document;
    document.ParseStream<rapidjson::kParseIterativeFlag | rapidjson::kParseStopWhenDoneFlag>(input);
    size_t used = input.Tell();
    if (document.HasParseError() || !begins_record(text)) {
      used = std::min(text.find('\n', used), text.size() - 1) + 1;
      log += text.substr(0, used);
    } else if (document.IsArray()) {
      for (const rapidjson::Value& record : document.GetArray()) append_message(record, log);
    } else {
      append_message(document, log);
    }
    text.remove_prefix(used);
  }
  return log;
}

}  // namespace flatring::host
