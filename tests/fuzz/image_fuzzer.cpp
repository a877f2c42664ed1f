// SPDX-License-Identifier: MIT
//
// RAM images and their records, whole and with a hole, and the analysis of them.
#include <cstring>
#include <flatring/format/image.hpp>

#include "formats/native/image.hpp"
#include "harness.hpp"

void flatring::host::fuzz(byte_view input) {
  if (input.size() < sizeof(detail::image_header)) return;
  // A mutation of the layout would otherwise never get past the header's check.
  auto header = load<detail::image_header>(input);
  header.check = detail::image_check(header.layout, header.events.bytes, header.address);
  byte_buffer image(input.begin(), input.end());
  std::memcpy(image.data(), &header, sizeof header);

  search_options options;
  if (input.size() % 2 != 0) options.firmware = any_firmware();
  read_and_analyse(image, options);

  // Any two bytes will do, as long as the fuzzer can change them.
  const byte_range hole{uint64_t{32} * header.build_id[0], header.build_id[1]};
  if (hole.size != 0) read_image(image, 0, {&hole, 1});
}
