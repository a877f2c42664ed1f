// SPDX-License-Identifier: MIT
#include "runtimes/executorch/etrecord_file.hpp"

#include <rapidjson/document.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "runtimes/executorch/zip_archive.hpp"
#include "support/error.hpp"
#include "support/integers.hpp"

namespace flatring::host {
namespace {

constexpr uint64_t max_json_bytes = 256 << 20;  // of all members that are read
constexpr uint64_t max_expansion = 200;         // of the file's size
// Any number of instructions may name one node, and each gets a copy of its texts.
constexpr size_t max_origin_bytes = 64 << 20;
constexpr size_t max_text_bytes = 4096;

using json_node = rapidjson::Value;

[[noreturn]] void refuse_record(std::string_view cause) {
  throw error("the ETRecord is cut short or damaged ({}); export or copy it again", cause);
}

class json_archive {
 public:
  explicit json_archive(byte_view file)
      : archive_(file),
        bytes_left_(std::min<uint64_t>(max_json_bytes, max_expansion * file.size())) {
    if (!archive_.is_whole()) refuse_record("it is not a whole zip file");
  }

  bool has(const std::string& name) const { return archive_.size_of(name).has_value(); }

  // An object; an empty one where the archive lacks the member.
  rapidjson::Document read(const std::string& name) {
    rapidjson::Document document(rapidjson::kObjectType);
    const std::optional<uint64_t> size = archive_.size_of(name);
    if (!size) return document;
    if (*size > bytes_left_) {
      throw error(
          "the ETRecord is past the size limit: its JSON unpacks to over {} MiB, or to over "
          "{} times the file",
          max_json_bytes >> 20, max_expansion);
    }
    bytes_left_ -= *size;
    const std::optional<std::string> text = archive_.unpack(name);
    if (!text) refuse_record(name + " cannot be unpacked");
    constexpr unsigned flags = rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag |
                               rapidjson::kParseNumbersAsStringsFlag;
    if (document.Parse<flags>(text->c_str()).HasParseError() || !document.IsObject()) {
      refuse_record(name + " is not a JSON object");
    }
    return document;
  }

 private:
  zip_archive archive_;
  uint64_t bytes_left_;
};

// Null where there is none.
const json_node& child(const json_node& object, const char* key) {
  static const json_node none;
  if (!object.IsObject()) return none;
  const auto found = object.FindMember(key);
  return found == object.MemberEnd() ? none : found->value;
}

// Numbers were read as text too.
std::string_view text_in(const json_node& value) {
  return value.IsString() ? std::string_view(value.GetString(), value.GetStringLength()) : "";
}

std::optional<int32_t> number_in(const json_node& value) {
  return parse_integer<int32_t>(text_in(value));
}

// The path in the last of the entries "key,path,class", which are joined by ';'.
std::string_view innermost_module(std::string_view stack) {
  stack.remove_prefix(stack.rfind(';') + 1);
  const size_t first = stack.find(',');
  const size_t last = stack.rfind(',');
  return first == last ? "" : stack.substr(first + 1, last - first - 1);
}

// The innermost frame of the user's own code; failing that, of any package but PyTorch; or of that.
std::string users_line(std::string_view stack) {
  constexpr std::string_view opening = "File \"";
  constexpr std::string_view middle = "\", line ";
  std::string best;
  int best_rank = 0;
  while (!stack.empty()) {
    std::string_view line = stack.substr(0, stack.find('\n'));
    stack.remove_prefix(std::min(line.size() + 1, stack.size()));
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    if (!line.starts_with(opening)) continue;
    line.remove_prefix(opening.size());
    const size_t end = line.find(middle);
    if (end == line.npos) continue;
    const std::string_view file = line.substr(0, end);
    const std::string_view number = line.substr(end + middle.size());
    const auto has = [&](std::string_view part) { return file.find(part) != file.npos; };
    const bool of_torch = has("-packages/torch/") || has("-packages\\torch\\");
    const int rank = of_torch ? 0 : has("site-packages") || has("dist-packages") ? 1 : 2;
    if (rank < best_rank) continue;
    best_rank = rank;
    best = fmt::format("{}:{}", file.substr(0, max_text_bytes),
                       number.substr(0, std::min<size_t>(number.find(','), 20)));
  }
  return best;
}

// The nodes of one method's graph, by their debug handles.
class handle_table {
 public:
  handle_table(const json_node& program, size_t& origin_bytes_left)
      : origin_bytes_left_(origin_bytes_left) {
    const json_node& nodes = child(child(child(program, "graph_module"), "graph"), "nodes");
    if (!nodes.IsArray()) refuse_record("it has no graph");
    for (const json_node& node : nodes.GetArray()) {
      const json_node& metadata = child(node, "metadata");
      const std::optional<int32_t> handle = number_in(child(metadata, "debug_handle"));
      if (!handle) continue;
      std::string_view name = text_in(child(node, "target"));
      if (const size_t at = name.find("ops."); at != name.npos) name.remove_prefix(at + 4);
      const std::string_view module = innermost_module(text_in(child(metadata, "nn_module_stack")));
      by_handle_[*handle].push_back(nodes_.size());
      nodes_.push_back({std::string(name.substr(0, max_text_bytes)),
                        std::string(module.substr(0, max_text_bytes)),
                        users_line(text_in(child(metadata, "stack_trace")))});
    }
  }

  // `handles` is one number or a list of them.
  std::vector<source_operator> origins_of(const json_node& handles) {
    std::set<size_t> found;
    const auto add = [&](const json_node& handle) {
      const std::optional<int32_t> number = number_in(handle);
      const auto known = number ? by_handle_.find(*number) : by_handle_.end();
      if (known == by_handle_.end()) return;
      for (const size_t index : known->second) pay_for(nodes_[index]);
      found.insert(known->second.begin(), known->second.end());
    };
    add(handles);
    if (handles.IsArray()) std::ranges::for_each(handles.GetArray(), add);
    std::vector<source_operator> origins;
    origins.reserve(found.size());
    for (const size_t index : found) origins.push_back(nodes_[index]);
    return origins;
  }

 private:
  void pay_for(const source_operator& node) {
    const size_t bytes =
        sizeof node + node.name.size() + node.module.size() + node.source_line.size();
    if (bytes > origin_bytes_left_) {
      throw error("the ETRecord is past the size limit: its operators' names take over {} MiB",
                  max_origin_bytes >> 20);
    }
    origin_bytes_left_ -= bytes;
  }

  std::vector<source_operator> nodes_;
  std::map<int32_t, std::vector<size_t>> by_handle_;
  size_t& origin_bytes_left_;
};

void for_each_member(const json_node& object, auto visit) {
  if (!object.IsObject()) return;
  for (const auto& member : object.GetObject()) visit(member.name, member.value);
}

etrecord_method read_method(handle_table table, const json_node& handles,
                            const json_node& delegates) {
  etrecord_method method;
  for_each_member(handles, [&](const json_node& key, const json_node& own) {
    if (const auto instruction = number_in(key))
      method[*instruction].origins = table.origins_of(own);
  });
  for_each_member(delegates, [&](const json_node& key, const json_node& delegate) {
    const auto instruction = number_in(key);
    if (!instruction) return;
    instruction_label& label = method[*instruction];
    label.backend = text_in(child(delegate, "name")).substr(0, max_text_bytes);
    for_each_member(child(delegate, "delegate_map"),
                    [&](const json_node& id, const json_node& own) {
                      label.delegated[std::string(text_in(id))] = table.origins_of(own);
                    });
  });
  return method;
}

}  // namespace

std::map<std::string, etrecord_method> read_etrecord(byte_view file) {
  constexpr size_t max_recorded_methods = 256;
  if (!as_text(file).starts_with("PK")) {
    throw error("this is not an ETRecord; give the file that generate_etrecord() wrote");
  }
  json_archive archive(file);
  const rapidjson::Document handles = archive.read("debug_handle_map");
  const rapidjson::Document delegates = archive.read("delegate_map");
  if (handles.MemberCount() > max_recorded_methods) {
    throw error("the ETRecord is past the size limit: it has over {} methods",
                max_recorded_methods);
  }
  std::map<std::string, etrecord_method> methods;
  size_t origin_bytes_left = max_origin_bytes;
  for_each_member(handles, [&](const json_node& key, const json_node& own) {
    const std::string name(text_in(key));
    std::string member = "edge_dialect_exported_program";
    // Older files have only the graph of `forward`, and do not name it.
    if (name != "forward" || !archive.has(member)) member += "/" + name;
    if (!archive.has(member)) return;
    methods[name] = read_method(handle_table(archive.read(member), origin_bytes_left), own,
                                child(delegates, name.c_str()));
  });
  if (methods.empty()) {
    throw error(
        "this zip file has no edge program with debug handles; give the file that "
        "generate_etrecord() wrote after to_executorch()");
  }
  return methods;
}

}  // namespace flatring::host
