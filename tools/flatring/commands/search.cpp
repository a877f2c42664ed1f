// SPDX-License-Identifier: MIT
#include "commands/search.hpp"

#include "read/etdump.hpp"
#include "support/error.hpp"

namespace flatring::host {

search_result search_capture(byte_view file, const search_options& options) {
  if (file.empty()) throw error("it is empty; capture it again");
  search_result result;
  result.findings.push_back({"an ETDump", read_etdump(file, options.tensors)});
  return result;
}

}  // namespace flatring::host
