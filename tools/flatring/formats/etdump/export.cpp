// SPDX-License-Identifier: MIT
#include <optional>

#include "formats/etdump/read.hpp"
#include "formats/etdump/shown_tables.hpp"
#include "formats/registry.hpp"
#include "platform/files.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

std::filesystem::path debug_buffer_path(const export_request& request) {
  std::filesystem::path path = request.output;
  std::error_code absent;
  const bool is_device =
      std::filesystem::exists(path, absent) && !std::filesystem::is_regular_file(path, absent);
  if (path == "-" || is_device) {
    throw error("{}: the trace has tensors, which need a second file; give -o a file name",
                path.string());
  }
  path = debug_buffer_beside(path);
  // Without a dump beside it, it is no debug buffer; it may be the firmware.
  bool taken = path == request.output || (std::filesystem::is_regular_file(path, absent) &&
                                          !std::filesystem::exists(request.output, absent));
  for (const std::string& input : request.inputs) {
    taken = taken || std::filesystem::equivalent(input, path, absent);
  }
  if (taken) {
    throw error("{}: the tensors would overwrite it; give -o another name, ending in .etdp",
                path.string());
  }
  return path;
}

std::string time_scale_options(uint64_t hz) {
  const char* source = "cycles";
  if (hz == 1'000'000'000) source = "ns";
  if (hz == 1'000'000) source = "us";
  if (hz == 1'000) source = "ms";
  if (hz == 1) source = "s";
  return fmt::format("--source_time_scale {} --target_time_scale {}", source,
                     std::string_view(source) == "cycles" ? source : "ms");
}

}  // namespace

void export_etdump(const export_request& request) {
  shown_tables tables =
      request.exact ? show_exactly(request.traces) : show_for_inspector(request.traces);
  output_file dump(request.output);
  std::optional<output_file> tensors;
  std::string tensor_option;
  write_etdump(
      request.traces, tables, [&](byte_view bytes) { dump.write(bytes); },
      [&](byte_view bytes) {
        if (!tensors) {
          const std::filesystem::path path = debug_buffer_path(request);
          tensor_option = fmt::format(" --debug_buffer_path {}", path.string());
          tensors.emplace(path);
        }
        tensors->write(bytes);
      });
  dump.flush();
  if (tensors) tensors->commit();
  dump.commit();

  for (const std::string& change : tables.changes) request.watcher.note(change);
  if (!tables.changes.empty()) {
    request.watcher.note(
        "These changes are for the Inspector: flatring reads the file as recorded, and --exact "
        "makes none.");
  }
  const std::string rate =
      tables.clock_hz == 0 ? "" : fmt::format(" ({} Hz)", grouped(tables.clock_hz));
  request.watcher.note(fmt::format("Inspector options{}: --etdump_path {}{} {}", rate,
                                   request.output.string(), tensor_option,
                                   time_scale_options(tables.clock_hz)));
}

}  // namespace flatring::host
