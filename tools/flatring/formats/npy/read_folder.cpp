// SPDX-License-Identifier: MIT
#include "formats/npy/read_folder.hpp"

#include <rapidjson/document.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "formats/npy/numpy_types.hpp"
#include "platform/files.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

using json_value = rapidjson::Value;

auto with_file(const std::filesystem::path& path, auto work) {
  return about_file(path.string(), [&] { return work(input_file(path.string()).bytes()); });
}

template <class Type>
std::optional<Type> member(const json_value& object, const char* name) {
  if (!object.IsObject()) return std::nullopt;
  const auto found = object.FindMember(name);
  if (found == object.MemberEnd()) return std::nullopt;
  const json_value& value = found->value;
  if constexpr (std::is_same_v<Type, std::string>) {
    if (value.IsString()) return std::string(value.GetString(), value.GetStringLength());
  } else if constexpr (std::is_same_v<Type, double>) {
    if (value.IsNumber()) return value.GetDouble();
  } else if (value.Is<Type>()) {
    return value.Get<Type>();
  }
  return std::nullopt;
}

// The number in "word12" or "word_12", where the word stands at the start or after '_'.
std::optional<int32_t> number_after(std::string_view stem, std::string_view word) {
  for (size_t at = stem.find(word); at != std::string_view::npos; at = stem.find(word, at + 1)) {
    std::string_view rest = stem.substr(at + word.size());
    if (rest.starts_with('_')) rest.remove_prefix(1);
    int32_t number = -1;
    std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (number >= 0 && (at == 0 || stem[at - 1] == '_')) return number;
  }
  return std::nullopt;
}

logged_tensor described_by_name(const std::string& stem) {
  logged_tensor item;
  tensor_site& site = item.site;
  site.run = static_cast<uint64_t>(number_after(stem, "run").value_or(0));
  site.chain = number_after(stem, "chain").value_or(0);
  site.delegate_number = number_after(stem, "delegate").value_or(-1);
  item.output_index = number_after(stem, "output").value_or(-1);
  for (const char* word : {"instruction", "layer"}) {
    site.instruction = number_after(stem, word).value_or(site.instruction);
  }
  if (stem.find_first_not_of("0123456789") == std::string::npos) {
    site.instruction = number_after(stem, "").value_or(-1);
  }
  if (const size_t at = stem.find("delegate-"); at != std::string::npos) {
    const size_t first = stem.find('-', at) + 1;
    site.delegate_text = stem.substr(first, stem.find('_', first) - first);
  }
  if (site.instruction >= 0 || site.has_delegate()) return item;
  site.program_output = item.output_index >= 0;
  if (!site.program_output && !number_after(stem, "run")) site.delegate_text = stem;
  return item;
}

// The first divergence must be the first that ran, so "10.npy" comes after "9.npy", and a program's
// outputs come last.
auto order_of_running(const std::string& file) {
  constexpr size_t padded_digits = 20;
  std::string padded;
  for (size_t at = 0; at < file.size();) {
    const size_t digits = std::min(file.find_first_not_of("0123456789", at), file.size()) - at;
    if (digits != 0) padded.append(padded_digits - std::min(digits, padded_digits), '0');
    padded.append(file, at, std::max<size_t>(digits, 1));
    at += std::max<size_t>(digits, 1);
  }
  const tensor_site site = described_by_name(file.substr(0, file.rfind('.'))).site;
  return std::tuple(site.run, site.program_output, number_after(file, "repeat").value_or(0),
                    site.chain, site.instruction, padded);
}

logged_tensor described_by_index(const json_value& entry) {
  logged_tensor item;
  item.site = {member<uint64_t>(entry, "run").value_or(0),
               member<int32_t>(entry, "chain").value_or(0),
               member<int32_t>(entry, "instruction").value_or(-1),
               member<int32_t>(entry, "delegate_id").value_or(-1),
               member<std::string>(entry, "delegate_id").value_or(""),
               member<bool>(entry, "output").value_or(false)};
  item.output_index = member<int32_t>(entry, "output_index").value_or(-1);
  item.alone = !member<bool>(entry, "one_of_several").value_or(false);
  item.name = member<std::string>(entry, "name").value_or("");
  return item;
}

class folder_reader {
 public:
  folder_reader(const std::filesystem::path& folder, npy_folder& result)
      : folder_(folder), result_(result) {}

  void read() {
    std::error_code failure;
    bool has_index = false;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, failure)) {
      if (!entry.is_regular_file()) continue;
      if (entry.path().extension() == ".npy") unread_.insert(entry.path().filename().string());
      has_index = has_index || entry.path().filename() == npy_index_name;
    }
    if (failure || unread_.empty()) {
      throw error("{}: {}; name a capture, or a folder of .npy files", folder_.string(),
                  failure ? failure.message() : "the folder holds no .npy file");
    }
    rapidjson::Document index;
    if (has_index)
      with_file(folder_ / npy_index_name, [&](byte_view bytes) { parse(index, bytes); });
    if (member<std::string>(index, "format") == npy_index_format) {
      read_listed(index);
    } else {
      read_by_name();
    }
  }

 private:
  static void parse(rapidjson::Document& index, byte_view bytes) {
    constexpr unsigned flags = rapidjson::kParseIterativeFlag | rapidjson::kParseFullPrecisionFlag;
    if (bytes.empty() || index.Parse<flags>(as_text(bytes).data(), bytes.size()).HasParseError()) {
      throw error("it is not valid JSON; export again, or remove it to go by the files' names");
    }
    if (member<std::string>(index, "format") != npy_index_format) return;
    if (member<int32_t>(index, "version") != npy_index_version || !index.HasMember("tensors") ||
        !index["tensors"].IsArray()) {
      throw error("it is damaged, or from a newer flatring; export again");
    }
  }

  tensor& add(const std::string& file, logged_tensor item) {
    item.content = &result_.arrays.emplace_back(with_file(folder_ / file, read_npy));
    result_.tensors.push_back(std::move(item));
    return result_.arrays.back();
  }

  // A name in the index only selects among the folder's files: it is never followed as a path.
  void read_listed(const json_value& index) {
    for (const json_value& entry : index["tensors"].GetArray()) {
      const std::string file = member<std::string>(entry, "file").value_or("");
      if (unread_.erase(file) == 0) continue;
      tensor& array = add(file, described_by_index(entry));
      const std::optional<double> scale = member<double>(entry, "scale");
      if (!scale || detail::format_of(array.type).is_float()) continue;
      array.quantized = {static_cast<float>(*scale),
                         member<int32_t>(entry, "zero_point").value_or(0)};
    }
    if (unread_.empty()) return;
    result_.warnings.push_back(
        fmt::format("{}: {} files that {} does not list were passed over, the first being {}.",
                    folder_.string(), unread_.size(), npy_index_name, *unread_.begin()));
  }

  // Names do not tell a loop's turns from an operator's results, so files that share a site count
  // as the latter.
  void read_by_name() {
    std::vector<std::string> files(unread_.begin(), unread_.end());
    std::ranges::stable_sort(files, {}, order_of_running);
    std::map<tensor_site, size_t> files_of_site;
    for (const std::string& file : files) {
      add(file, described_by_name(result_.stems.emplace_back(file.substr(0, file.rfind('.')))));
      ++files_of_site[result_.tensors.back().site];
    }
    for (logged_tensor& item : result_.tensors) item.alone = files_of_site[item.site] == 1;
  }

  const std::filesystem::path& folder_;
  npy_folder& result_;
  std::set<std::string> unread_;
};

}  // namespace

void read_npy_folder(const std::filesystem::path& folder, npy_folder& result) {
  folder_reader(folder, result).read();
}

}  // namespace flatring::host
