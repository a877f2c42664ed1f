// SPDX-License-Identifier: MIT
//
// ETRecords. A mutation seldom passes a zip file's CRC, so an input that is no zip file is taken
// for three JSON members, with a zero byte between them, and is packed first.
#include <zlib.h>

#include <string>

#include "harness.hpp"
#include "reports/summary/output.hpp"
#include "runtimes/executorch/etrecord_file.hpp"
#include "runtimes/models.hpp"

namespace flatring::host {
namespace {

std::string little_endian(uint64_t number, size_t bytes) {
  std::string text;
  for (; bytes != 0; --bytes, number >>= 8) text += static_cast<char>(number);
  return text;
}

std::string zipped(std::string_view members) {
  std::string entries;
  std::string directory;
  for (const std::string name :
       {"debug_handle_map", "delegate_map", "edge_dialect_exported_program/forward"}) {
    const std::string_view content = members.substr(0, members.find('\0'));
    members.remove_prefix(std::min(content.size() + 1, members.size()));
    const uLong sum = crc32(0, as_bytes(content).data(), static_cast<uInt>(content.size()));
    const std::string facts = little_endian(10, 10) + little_endian(sum, 4) +
                              little_endian(content.size(), 4) + little_endian(content.size(), 4) +
                              little_endian(name.size(), 4);
    directory.append("PK\1\2").append(little_endian(10, 2)).append(facts).append(10, '\0');
    directory.append(little_endian(entries.size(), 4)).append(name);
    entries.append("PK\3\4").append(facts).append(name).append(content);
  }
  return entries + directory + "PK\5\6" + little_endian(0, 4) + little_endian(3, 2) +
         little_endian(3, 2) + little_endian(directory.size(), 4) +
         little_endian(entries.size(), 4) + little_endian(0, 2);
}

}  // namespace

void fuzz(byte_view input) {
  const std::string packed =
      as_text(input).starts_with("PK") ? std::string(as_text(input)) : zipped(as_text(input));
  trace source;
  source.runs.emplace_back();
  const auto methods = read_etrecord(as_bytes(packed));
  for (const auto& [instruction, label] : methods.begin()->second) {
    const uint64_t start = 100 * source.events.size();
    event call{start, start + 50, 0, instruction, 0};
    if (!label.backend.empty()) {
      event inner = call;
      inner.kind = event_kind::delegate;
      source.add(inner, source.delegates, {{-1, source.strings.intern("fused 7")}, {}});
    }
    call.name = source.strings.intern(label.backend.empty() ? "OPERATOR_CALL" : "DELEGATE_CALL");
    source.events.push_back(call);
  }
  label_traces({&source, 1}, {open_etrecord("record", as_bytes(packed))});
  const timeline axis({&source, 1});
  summary_json(axis, summarize(axis));
}

}  // namespace flatring::host
