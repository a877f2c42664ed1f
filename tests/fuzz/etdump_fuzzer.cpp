// SPDX-License-Identifier: MIT
//
// ETDumps with our extension, and the analysis of them. The input is its own debug buffer.
// The checksum is mended first, or no mutation would get past it.
#include <algorithm>
#include <flatring/format/checksum.hpp>

#include "formats/etdump/read.hpp"
#include "harness.hpp"

void flatring::host::fuzz(byte_view input) {
  byte_buffer sealed(input.begin(), input.end());
  const size_t size = std::min(etdump_size(input).value_or(0), input.size());
  if (size % 4 == 0 && as_text(input).substr(0, size).find("checksum") != std::string_view::npos) {
    detail::store_word(sealed.data(), size - 4,
                       detail::checksum_words(detail::checksum_seed, sealed.data(), size - 4));
  }
  search_options options;
  options.tensors = input;
  read_and_analyse(sealed, options);
}
