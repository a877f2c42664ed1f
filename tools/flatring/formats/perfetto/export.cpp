// SPDX-License-Identifier: MIT
#include "formats/export.hpp"
#include "formats/perfetto/perfetto.hpp"
#include "platform/terminal.hpp"

namespace flatring::host {

void export_perfetto(const export_request& request) {
  const timeline axis(request.traces);
  for (const std::string& sentence : axis.warnings()) warn(sentence);
  if (axis.unit() == time_unit::ticks) {
    warn("The clock rate is not known, so Perfetto shows each tick as 1 ns; add --clock-hz.");
  }
  output_file file(request.output);
  write_perfetto(axis, file);
  file.commit();
}

}  // namespace flatring::host
