// SPDX-License-Identifier: MIT
#include <algorithm>

#include "formats/registry.hpp"
#include "formats/rocpd/write.hpp"
#include "platform/files.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

bool holds_elements(const trace& source) {
  return std::ranges::any_of(source.values, [](const value_detail& value) {
    return std::ranges::any_of(value.tensors,
                               [](const tensor& item) { return !item.data.empty(); });
  });
}

// SQLite would apply an earlier database's journal to the new one.
void refuse_if_in_use(const std::filesystem::path& output) {
  for (const char* suffix : {"-wal", "-journal"}) {
    const std::string journal = output.string() + suffix;
    std::error_code absent;
    if (std::filesystem::file_size(journal, absent) > 0 && !absent) {
      throw error("{}: a program has it open, or left it so; close that program, or remove {}",
                  output.string(), journal);
    }
  }
}

}  // namespace

void export_rocpd(const export_request& request) {
  const timeline axis(request.traces);
  refuse_if_in_use(request.output);
  output_file file(request.output);
  const std::filesystem::path& unfinished = file.temporary_path();
  try {
    sql::database target = sql::database::create(unfinished);
    write_rocpd(target, axis, 0, request.traces.size(), request.watcher);
  } catch (const error& problem) {
    throw error("{}: cannot write it: {}; check the free space", request.output.string(),
                problem.what());
  }
  file.commit();
  request.watcher.warn_of_each(rocpd_time_warnings(axis));
  if (std::ranges::any_of(request.traces, holds_elements))
    request.watcher.note("The database holds tensors' shapes; for their elements, use --to npy.");
}

}  // namespace flatring::host
