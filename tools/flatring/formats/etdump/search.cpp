// SPDX-License-Identifier: MIT
//
// Finds the ETDumps among other bytes.
#include <algorithm>

#include "formats/etdump/read.hpp"
#include "formats/native/records.hpp"
#include "formats/registry.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace flatring::host {
namespace {

// An ETDump needs no ELF file, but whoever gives one means the two to match.
void check_build(const haystack& input, byte_view id) {
  if (!input.is_other_build(id)) return;
  throw error("it is from build {}, but the ELF file is build {}; leave --elf out", to_hex(id),
              to_hex(input.options.firmware->build_id));
}

etdump_content read_at(haystack& input, byte_range range, uint64_t base) {
  const auto hole = std::ranges::upper_bound(input.holes(), range.offset, {}, &byte_range::end);
  if (hole != input.holes().end() && hole->offset < range.end()) {
    throw error("the listing lacks {} bytes of the ETDump at {:#x}; list that memory again",
                hole->size, base + hole->offset);
  }
  std::optional<byte_view> tensors = input.options.tensors;
  if (!tensors && range.offset == 0) {
    tensors = input.decoded != nullptr ? input.decoded->tensors : input.options.tensors_beside;
  }
  input.spend_patience(range);
  etdump_content content = read_etdump(input.bytes.subspan(range.offset), tensors);
  if (content.records) check_build(input, build_id_of(content.records->header));
  if (content.traces.size() == 1) check_build(input, content.traces.front().build_id);
  return content;
}

bool add_etdump(haystack& input, byte_range range) {
  const bool addressed = input.decoded != nullptr && input.decoded->address;
  const uint64_t base = addressed ? *input.decoded->address : 0;
  const std::string kind =
      addressed ? fmt::format("ETDump at {:#x}", base + range.offset) : "ETDump";
  etdump_content content;
  piece& first = input.attempt(kind, range, [&]() -> haystack::finding {
    content = read_at(input, range, base);
    if (content.records) return std::move(*content.records);
    return std::move(content.traces.front());
  });
  first.attached_bytes = content.attached_bytes;
  const bool readable = first.readable();
  for (size_t index = 1; index < content.traces.size(); ++index) {
    input.attempt(kind, range, [&] { return std::move(content.traces[index]); }).joins_previous =
        true;
  }
  ++input.rivals;
  return readable;
}

}  // namespace

bool may_hold_etdump(const haystack& input) { return find_etdump(input.bytes, 0).has_value(); }

void search_etdumps(haystack& input) {
  std::vector<byte_range> rest;
  uint64_t end_of_last = 0;
  uint64_t from = 0;
  while (const std::optional<byte_range> dump = find_etdump(input.bytes, from)) {
    if (add_etdump(input, *dump)) {
      rest.push_back({end_of_last, dump->offset - end_of_last});
      if (end_of_last != 0 && input.has_zeros(end_of_last, dump->offset)) input.in_memory = true;
      end_of_last = dump->end();
    }
    from = std::max(dump->offset + 1, end_of_last);
  }
  rest.push_back({end_of_last, input.bytes.size() - end_of_last});
  input.unclaimed = std::move(rest);
}

}  // namespace flatring::host
