// SPDX-License-Identifier: MIT
#include "formats/export.hpp"
#include "formats/html/html.hpp"
#include "platform/terminal.hpp"

namespace flatring::host {

void export_html(const export_request& request) {
  const timeline axis(request.traces);
  for (const std::string& sentence : axis.warnings()) warn(sentence);
  output_file file(request.output);
  write_html(axis, file);
  file.commit();
}

}  // namespace flatring::host
