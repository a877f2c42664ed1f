// SPDX-License-Identifier: MIT
#include "formats/rocpd/read.hpp"

#include "support/sqlite.hpp"

namespace flatring::host {
namespace {

std::vector<trace> read_any(sql::database input) {
  std::vector<trace> traces = rocpd::read_own(input);
  if (traces.empty()) traces.push_back(rocpd::read_foreign(input));
  return traces;
}

}  // namespace

bool is_sqlite(byte_view bytes) {
  using namespace std::string_view_literals;
  return as_text(bytes).starts_with("SQLite format 3\0"sv);
}

std::vector<trace> read_rocpd(const std::filesystem::path& path) {
  return read_any(sql::database::open_input(path));
}

std::vector<trace> read_rocpd(byte_view bytes) {
  return read_any(sql::database::open_input(bytes));
}

}  // namespace flatring::host
