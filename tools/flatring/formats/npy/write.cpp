// SPDX-License-Identifier: MIT
//
// Writes a folder of NumPy arrays, one for each tensor, and an index of them all. File names are
// made of numbers and fixed words, and of a delegate id's ASCII letters and digits.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/npy/numpy_array.hpp"
#include "formats/npy/numpy_types.hpp"
#include "formats/registry.hpp"
#include "model/event_fields.hpp"
#include "platform/files.hpp"
#include "platform/output_folder.hpp"
#include "support/error.hpp"
#include "support/observer.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_id_characters = 48;

// Lower case, because some file systems ignore case.
std::string plain_letters(std::string_view text) {
  std::string plain;
  for (const char letter : text.substr(0, max_id_characters)) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      plain += letter;
    } else if (letter >= 'A' && letter <= 'Z') {
      plain += static_cast<char>(letter - 'A' + 'a');
    } else if (!plain.ends_with('-')) {
      plain += '-';
    }
  }
  return plain;
}

std::string file_stem(const logged_tensor& item) {
  const tensor_site& site = item.site;
  std::string stem = fmt::format("run{}", site.run);
  if (site.chain != 0) stem += fmt::format("_chain{}", site.chain);
  if (site.is_bare_output()) stem += "_program";
  if (site.instruction >= 0 && !site.is_bare_output())
    stem += fmt::format("_instruction{}", site.instruction);
  if (site.delegate_number != -1) stem += fmt::format("_delegate{}", site.delegate_number);
  if (!site.delegate_text.empty()) stem += "_delegate-" + plain_letters(site.delegate_text);
  if (item.output_index >= 0) stem += fmt::format("_output{}", item.output_index);
  return stem;
}

void write_array(const std::filesystem::path& path, const numpy_array& array) {
  std::string shape;
  for (const int64_t size : array.sizes) shape += fmt::format("{}, ", size);
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}), }}",
                                   numpy_code(array.type), shape);
  constexpr size_t prefix_bytes = 10;
  header.append(63 - (prefix_bytes + header.size()) % 64, ' ') += '\n';
  const uint8_t version_and_length[] = {1, 0, static_cast<uint8_t>(header.size()),
                                        static_cast<uint8_t>(header.size() >> 8)};
  output_file file(path);
  file.write(npy_magic);
  file.write(version_and_length);
  file.write(header);
  file.write(array.bytes);
  file.commit();
}

void describe_digest(json_writer& json, const detail::tensor_digest& digest) {
  json.field("checksum", digest.checksum);
  json.field("nan_count", digest.nan_count);
  json.field("minimum_bits", digest.minimum);
  json.field("maximum_bits", digest.maximum);
  json.field("sum", static_cast<int64_t>(digest.sum));
  json.field("sum_exponent", digest.sum_exponent);
  json.field("infinity_count", digest.infinity_count);
}

void describe(json_writer& json, const logged_tensor& item) {
  const tensor& content = *item.content;
  write_tensor_fields(json, item);
  if (!item.alone) json.field("one_of_several", true);
  if (content.digest) json.key("digest").object([&] { describe_digest(json, *content.digest); });
}

void refuse_foreign_index(const std::filesystem::path& path) {
  if (!is_regular_file(path.string())) return;
  const input_file index(path.string(), input_file::unguarded);
  if (as_text(index.bytes()).find(npy_index_format) == std::string_view::npos) {
    throw error("{}: it is not from an export; remove it, or give -o another folder",
                path.string());
  }
}

// Returns the number of arrays: a tensor without its elements is only in the index.
size_t write_npy_folder(const std::vector<logged_tensor>& tensors, output_folder& output,
                        const std::filesystem::path& folder, observer& watcher) {
  std::string entries;
  std::map<std::string, size_t> uses;
  size_t arrays = 0;
  json_writer json;
  progress_meter meter(watcher, "Writing", tensors.size());
  for (size_t number = 0; number < tensors.size(); ++number) {
    const logged_tensor& item = tensors[number];
    json.clear();
    json.object([&] {
      if (const std::optional<numpy_array> array = as_numpy(*item.content)) {
        const std::string stem = file_stem(item);
        const size_t earlier = uses[stem]++;
        const std::string name =
            stem + (earlier == 0 ? "" : fmt::format("_repeat{}", earlier)) + ".npy";
        write_array(output.add(folder / name), *array);
        json.field("file", name);
        ++arrays;
      }
      describe(json, item);
    });
    (entries += number == 0 ? "\n" : ",\n") += json.text();
    meter.update(number);
  }
  output_file index(output.add(folder / npy_index_name));
  index.write(fmt::format("{{\"format\": \"{}\", \"version\": {}, \"tensors\": [", npy_index_format,
                          npy_index_version));
  index.write(entries);
  index.write("\n]}\n");
  index.commit();
  return arrays;
}

}  // namespace

void export_npy(const export_request& request) {
  if (request.output == "-") throw error("-o -: NumPy arrays go into a folder; give its name");
  const auto has_tensors = [](const trace& source) { return !list_tensors(source).empty(); };
  if (std::ranges::none_of(request.traces, has_tensors)) {
    throw error("{}: it holds no tensors; log them with log_tensor()", request.traces[0].source);
  }
  output_folder output(request.output);
  for (size_t index = 0; index < request.traces.size(); ++index) {
    const std::vector<logged_tensor> tensors = list_tensors(request.traces[index]);
    if (tensors.empty()) continue;
    const std::string folder = request.traces.size() > 1 ? fmt::format("trace{}", index + 1) : "";
    refuse_foreign_index(request.output / folder / npy_index_name);
    const size_t arrays = write_npy_folder(tensors, output, folder, request.watcher);
    if (arrays == tensors.size()) continue;
    request.watcher.warn(
        fmt::format("{}: {} of {} tensors have no elements, and are only listed in index.json.",
                    request.traces[index].source, tensors.size() - arrays, tensors.size()));
  }
  output.commit();
}

}  // namespace flatring::host
