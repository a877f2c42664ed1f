// SPDX-License-Identifier: MIT
#include "formats/text/dump.hpp"

#include <algorithm>
#include <array>

#include "formats/text/forms.hpp"
#include "formats/text/lines.hpp"

namespace flatring::host {

std::vector<dump> decode_text(byte_view text, uint64_t implied_limit) {
  dump_list results(implied_limit);
  const std::array readers = {make_base64_reader(results), make_listing_reader(results),
                              make_array_reader(results)};
  line_reader lines(text);
  while (const auto line = lines.next()) {
    const bool lines_were_lost = line->ends_with("messages dropped ---");  // Zephyr
    for (const auto& reader : readers) {
      if (lines_were_lost) reader->interrupt();
      reader->read(*line, lines.number());
    }
  }
  for (const auto& reader : readers) reader->finish();
  std::vector<dump> dumps = results.take();
  std::ranges::stable_sort(dumps, {}, &dump::line);
  return dumps;
}

}  // namespace flatring::host
