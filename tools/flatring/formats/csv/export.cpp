// SPDX-License-Identifier: MIT
#include "formats/export.hpp"
#include "formats/csv/csv.hpp"
#include "platform/terminal.hpp"

namespace flatring::host {

void export_csv(const export_request& request) {
  const timeline axis(request.traces);
  for (const std::string& sentence : axis.warnings()) warn(sentence);
  output_file file(request.output);
  write_csv(axis, file);
  file.commit();
}

}  // namespace flatring::host
