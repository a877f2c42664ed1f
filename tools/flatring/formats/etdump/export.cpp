// SPDX-License-Identifier: MIT
#include <algorithm>
#include <functional>
#include <optional>

#include "formats/etdump/read.hpp"
#include "formats/etdump/shown_tables.hpp"
#include "formats/registry.hpp"
#include "model/logged_tensors.hpp"
#include "platform/files.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

// How many of the dump's tensors get their bytes from this debug buffer.
ptrdiff_t tensors_found(byte_view dump, byte_view buffer) {
  ptrdiff_t count = 0;
  for (const trace& source : read_etdump_traces(dump, buffer)) {
    count += std::ranges::count_if(list_tensors(source), [](const logged_tensor& item) {
      return !item.content->data.empty();
    });
  }
  return count;
}

// True where the checksums in the dump vouch for the file, so that replacing the one loses nothing
// by replacing the other. Any other file of that name may be the firmware.
bool is_debug_buffer_of(const std::string& dump_path, const std::string& path) try {
  if (!is_regular_file(dump_path)) return false;
  const input_file dump(dump_path, input_file::unguarded);
  const input_file buffer(path, input_file::unguarded);
  // Zeros stand in for tensors that were logged without their elements.
  if (std::ranges::all_of(buffer.bytes(), std::logical_not())) return true;
  byte_buffer other(buffer.bytes().size());
  std::ranges::transform(buffer.bytes(), other.begin(), std::bit_not<uint8_t>());
  return tensors_found(dump.bytes(), buffer.bytes()) > tensors_found(dump.bytes(), other);
} catch (const error&) {
  return false;
}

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
  if (path == request.output || (is_regular_file(path.string()) &&
                                 !is_debug_buffer_of(request.output.string(), path.string()))) {
    throw error(
        "{}: the tensors would overwrite it; remove it, or give -o another name, ending in .etdp",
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
