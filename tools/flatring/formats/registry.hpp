// SPDX-License-Identifier: MIT
//
// The one list of formats, through which every capture is read and every export is written.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "formats/haystack.hpp"
#include "platform/files.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

struct export_request {
  const std::vector<trace>& traces;
  std::filesystem::path output;
  bool exact = false;  // keep even what the format's viewer cannot open
  observer& watcher = nobody;
};

// A format that is only written, or only read, leaves the other functions null.
struct file_format {
  std::string_view name;
  std::string_view extension;            // of an export
  bool (*probe)(const haystack&);        // quickly false where `read` would find nothing
  void (*read)(haystack&);               // adds each piece that it finds
  void (*write)(const export_request&);  // whole or not at all
};

// The format of that name, or without one, that of the path's extension. Throws where none writes.
const file_format& export_format(std::string_view name, const std::filesystem::path& output);

// As in "etdump, csv or html".
std::string export_format_names();

// Lets each format read the bytes.
std::vector<piece> search_formats(haystack& input);

// At least one piece, known by content alone. Throws an error with the cause where there is none.
std::vector<piece> search_capture(byte_view file, const search_options& options);

// The functions of the list that each format's folder defines.
bool may_hold_rocpd(const haystack& input);
bool may_hold_etdump(const haystack& input);
bool may_hold_native(const haystack& input);
bool may_hold_text(const haystack& input);
void search_rocpd(haystack& input);
void search_etdumps(haystack& input);
void search_native(haystack& input);
void search_text(haystack& input);
void export_etdump(const export_request& request);
void export_rocpd(const export_request& request);
void export_npy(const export_request& request);
void write_csv(const timeline& axis, output_file& file, observer& watcher);
void write_layer_csv(const timeline& axis, output_file& file, observer& watcher);
void write_html(const timeline& axis, output_file& file, observer& watcher);
void write_perfetto(const timeline& axis, output_file& file, observer& watcher);

}  // namespace flatring::host
