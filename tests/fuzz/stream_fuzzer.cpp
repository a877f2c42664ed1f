// SPDX-License-Identifier: MIT
//
// Frames, the text form and listen's counter, and the analysis of what they hold. Checksums are
// mended first, or no mutation would get past them.
#include <algorithm>
#include <cstring>
#include <flatring/format/frames.hpp>
#include <string>

#include "formats/native/frames.hpp"
#include "harness.hpp"
#include "support/bytes.hpp"

namespace flatring::host {
namespace {

constexpr size_t not_found = std::string::npos;

void seal_frames(std::string& bytes) {
  const std::string_view marker = as_text(detail::frame_marker);
  for (size_t start = bytes.find(marker); start != not_found;
       start = bytes.find(marker, start + 1)) {
    const byte_view rest = as_bytes(bytes).subspan(start);
    if (rest.size() < sizeof(detail::frame_header)) return;
    const size_t checked =
        sizeof(detail::frame_header) + load<detail::frame_header>(rest).payload_bytes;
    if (checked + detail::frame_crc_bytes > rest.size()) continue;
    const uint32_t crc = crc32_of(rest.first(checked));
    std::memcpy(&bytes[start + checked], &crc, sizeof crc);
    start += checked;
  }
}

void seal_lines(std::string& text) {
  for (size_t start = text.find(detail::line_marker); start != not_found;
       start = text.find(detail::line_marker, start + 1)) {
    const std::string_view rest = std::string_view(text).substr(start, 128);
    const size_t colon = rest.rfind(':', rest.find('\n'));
    if (colon == not_found) continue;
    text.replace(start + colon + 1, 8,
                 fmt::format("{:08x}", crc32_of(as_bytes(rest.substr(0, colon)))));
  }
}

// The same frames must come out, however the bytes are cut.
std::vector<uint64_t> frame_offsets(byte_view bytes, size_t cut) {
  frame_decoder decoder;
  std::vector<uint64_t> offsets;
  const auto add = [&](const frame& item, const frame_context&) { offsets.push_back(item.offset); };
  for (size_t start = 0; start < bytes.size(); start += cut) {
    decoder.feed(bytes.subspan(start, std::min(cut, bytes.size() - start)), add);
  }
  decoder.finish(add);
  expect(decoder.fed() == bytes.size());
  return offsets;
}

}  // namespace

void fuzz(byte_view input) {
  std::string sealed(as_text(input));
  seal_frames(sealed);
  seal_lines(sealed);
  const byte_buffer exact(sealed.begin(), sealed.end());  // so that reading past the end shows
  expect(frame_offsets(exact, 33) == frame_offsets(exact, exact.size()));
  search_options options;
  if (input.size() % 2 != 0) options.firmware = any_firmware();
  read_and_analyse(exact, options);
}

}  // namespace flatring::host
