// SPDX-License-Identifier: MIT
//
// The line reader and every text form.
#include "formats/text/dump.hpp"
#include "formats/text/json_log.hpp"
#include "harness.hpp"

void flatring::host::fuzz(byte_view input) {
  const std::optional<std::string> unwrapped = unwrap_json_log(input);
  expect(!unwrapped || unwrapped->size() <= input.size());
  uint64_t total = 0;
  for (const dump& item : decode_text(input, fuzz_implied_limit)) {
    uint64_t end = 0;
    for (const byte_range hole : item.holes) {
      expect(hole.offset >= end && hole.size > 0);
      end = hole.offset + hole.size;
    }
    expect(end <= item.bytes.size());
    total += item.bytes.size();
  }
  // "0x0," is the densest spelling: four characters for up to eight bytes. A listing may be
  // read in both byte orders, at two characters a byte.
  expect(total <= 3 * input.size() + fuzz_implied_limit);
}
