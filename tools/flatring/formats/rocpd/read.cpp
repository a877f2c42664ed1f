// SPDX-License-Identifier: MIT
#include "formats/rocpd/read.hpp"

#include "formats/registry.hpp"
#include "support/sqlite.hpp"

namespace flatring::host {
namespace {

std::vector<trace> read_any(sql::database input, observer& watcher) {
  std::vector<trace> traces = rocpd::read_own(input, watcher);
  if (traces.empty()) traces.push_back(rocpd::read_foreign(input));
  return traces;
}

}  // namespace

bool is_sqlite(byte_view bytes) {
  using namespace std::string_view_literals;
  return as_text(bytes).starts_with("SQLite format 3\0"sv);
}

std::vector<trace> read_rocpd(byte_view bytes, observer& watcher) {
  return read_any(sql::database::open_input(bytes), watcher);
}

bool may_hold_rocpd(const haystack& input) {
  return input.decoded == nullptr && is_sqlite(input.bytes);
}

// SQLite finds a database's journal by the file's name.
void search_rocpd(haystack& input) {
  const search_options& options = input.options;
  std::vector<trace> traces =
      options.on_disk.empty()
          ? read_rocpd(input.bytes, *options.watcher)
          : read_any(sql::database::open_input(options.on_disk), *options.watcher);
  for (trace& item : traces) {
    input.attempt("", {}, [&] { return std::move(item); }).joins_previous = &item != traces.data();
  }
  input.unclaimed.clear();
}

}  // namespace flatring::host
