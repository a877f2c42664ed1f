// SPDX-License-Identifier: MIT
#include "formats/registry.hpp"

#include "formats/harm.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

// For a format that is one file, with its times on the traces' common timeline.
template <void (*Write)(const timeline&, output_file&, observer&)>
void export_timeline(const export_request& request) {
  const timeline axis(request.traces);
  request.watcher.warn_of_each(axis.warnings());
  output_file file(request.output);
  Write(axis, file, request.watcher);
  file.commit();
}

// Readers take their turns in this order. A container comes before what it may hold copies of.
constexpr file_format formats[] = {
    {"rocpd", ".db", may_hold_rocpd, search_rocpd, export_rocpd},
    {"etdump", ".etdp", may_hold_etdump, search_etdumps, export_etdump},
    {"native", "", may_hold_native, search_native, nullptr},
    {"text", "", may_hold_text, search_text, nullptr},
    {"perfetto", ".pftrace", nullptr, nullptr, export_timeline<write_perfetto>},
    {"csv", ".csv", nullptr, nullptr, export_timeline<write_csv>},
    {"layers", ".csv", nullptr, nullptr, export_timeline<write_layer_csv>},
    {"npy", ".npy", nullptr, nullptr, export_npy},
    {"html", ".html", nullptr, nullptr, export_timeline<write_html>},
};

[[noreturn]] void refuse_capture(const haystack& input) {
  const std::string_view text = as_text(input.bytes);
  if (text.empty()) throw error("it is empty; check that the firmware wrote the trace");
  if (text.starts_with("\177ELF")) {
    throw error("it is an ELF file, not a capture; give it with --elf, beside a RAM image");
  }
  if (text.size() >= 8 && text.substr(4, 4) == "TFL3") {
    throw error("it is a TFLite model, not a capture; give it with --model, beside a trace");
  }
  if (text.size() >= 8 && text.substr(4, 3) == "ET1") {
    throw error("it is an ExecuTorch model, not a capture; give it with --pte, beside a trace");
  }
  if (text.starts_with("\x1f\x8b") || text.starts_with("PK\3\4")) {
    throw error("it is compressed; unpack it first");
  }
  if (!input.why_empty.empty()) throw error("{}", input.why_empty);
  throw error(
      "no trace found in its {} bytes: it is truncated, or not an ETDump, stream, RAM image or "
      "database, nor a log of one; capture it again",
      text.size());
}

}  // namespace

const file_format& export_format(std::string_view name, const std::filesystem::path& output) {
  for (const file_format& format : formats) {
    if (format.write == nullptr) continue;
    if (name.empty() ? output.extension() == format.extension : format.name == name) return format;
  }
  if (!name.empty()) throw error("--to {}: no such format; use {}", name, export_format_names());
  throw error("{}: the extension names no format; add --to with {}", output.string(),
              export_format_names());
}

std::string export_format_names() {
  std::string names;
  for (const file_format& format : formats) {
    if (format.write != nullptr)
      names += fmt::format("{}{}", names.empty() ? "" : ", ", format.name);
  }
  return names.replace(names.rfind(','), 1, " or");
}

std::vector<piece> search_formats(haystack& input) {
  for (const file_format& format : formats) {
    if (format.read != nullptr && !input.unclaimed.empty() && format.probe(input))
      format.read(input);
  }
  return input.take_pieces();
}

std::vector<piece> search_capture(byte_view file, const search_options& options) {
  haystack input(file, options);
  std::vector<piece> found = search_formats(input);
  undo_added_returns(file, options, found);
  if (!reads_better(found, {})) refuse_if_harmed(file);
  if (found.empty()) refuse_capture(input);
  return found;
}

}  // namespace flatring::host
