// SPDX-License-Identifier: MIT
//
// Matches a trace of ExecuTorch with the methods of an ETRecord.
#include <algorithm>
#include <optional>
#include <set>

#include "runtimes/executorch/etrecord_file.hpp"
#include "runtimes/executorch/span_names.hpp"
#include "runtimes/models.hpp"

namespace flatring::host {
namespace {

// What some runs did at each instruction.
struct executed_steps {
  std::map<int32_t, std::set<std::string>> kernels;  // as in "convolution"; none if not named
  std::set<int32_t> delegate_calls;
  std::map<int32_t, std::map<std::string, std::string>>
      delegated;  // from label() to the id as text
  bool has_whole_run = false;
  bool jumps = false;

  executed_steps(const trace& source, const std::vector<bool>& chosen) {
    const std::vector<runtime_role> roles = roles_of(source.strings);
    for (const event& item : source.events) {
      if (item.run >= chosen.size() || !chosen[item.run] || item.in_interrupt()) continue;
      const std::string& name = source.strings[item.name];
      has_whole_run |= item.kind == event_kind::span && name == "Method::execute" &&
                       !source.runs[item.run].partial;
      jumps |= name == "JF_CALL";
      if (item.chain != 0 || item.instruction < 0) continue;
      if (const delegate_id* id = delegate_of(source, item)) {
        delegated[item.instruction][label(source, item)] =
            id->text != 0 ? source.strings[id->text] : std::to_string(id->number);
      }
      if (roles[item.name] == runtime_role::delegate_call) delegate_calls.insert(item.instruction);
      if (roles[item.name] == runtime_role::operator_call) kernels[item.instruction];
      if (roles[item.name] != runtime_role::kernel) continue;
      const std::string_view kernel = std::string_view(name).substr(kernel_prefix.size());
      kernels[item.instruction].emplace(kernel.substr(0, kernel.find('.')));
    }
  }

  int32_t last() const {
    return std::max(kernels.empty() ? -1 : kernels.rbegin()->first,
                    delegate_calls.empty() ? -1 : *delegate_calls.rbegin());
  }
};

// Passes that run after the graph was recorded replace some kernels, so only most must agree.
std::optional<std::string> objection_to_kernels(const executed_steps& steps,
                                                const etrecord_method& method) {
  std::optional<std::string> first;
  int64_t balance = 0;
  for (const auto& [instruction, names] : steps.kernels) {
    const auto found = method.find(instruction);
    if (found != method.end() && !found->second.backend.empty()) {
      return fmt::format("instruction {} is a kernel in the trace, but a call of {} in the record",
                         instruction, found->second.backend);
    }
    if (found == method.end() || found->second.origins.empty()) continue;
    const std::vector<source_operator>& origins = found->second.origins;
    for (const std::string& name : names) {
      if (name.find("quantize") != name.npos) continue;
      const bool agrees = std::ranges::any_of(origins, [&](const source_operator& origin) {
        return origin.name.find("." + name + ".") != name.npos;
      });
      balance += agrees ? 1 : -1;
      if (agrees || first) continue;
      first = fmt::format("instruction {} is {} in the trace, but {} in the record", instruction,
                          name, origins.front().name);
    }
  }
  return balance > 0 ? std::nullopt : first;
}

// Why the method cannot have made those steps, or nothing if it can.
std::optional<std::string> objection_to(const executed_steps& steps,
                                        const etrecord_method& method) {
  for (const int32_t instruction : steps.delegate_calls) {
    const auto found = method.find(instruction);
    if (found != method.end() && !found->second.backend.empty()) continue;
    return fmt::format("instruction {} is a delegate call only in the trace", instruction);
  }
  if (auto reason = objection_to_kernels(steps, method)) return reason;
  // The instructions of a branch or a loop are in no map, and need not run.
  const int32_t last = method.empty() ? -1 : method.rbegin()->first;
  if (steps.jumps || steps.last() == last || (steps.last() < last && !steps.has_whole_run))
    return {};
  if (steps.last() > last && 2 * (int64_t{steps.last()} - last) <= last)
    return {};  // added kernels
  return fmt::format("the trace ends at instruction {}, but the record at {}", steps.last(), last);
}

// A backend may log more than the key that it exported, so as in the Inspector, a key may be a part
// of a text id. The longest such key counts.
const std::vector<source_operator>* origins_of_id(const instruction_label& call,
                                                  const std::string& id) {
  if (const auto same = call.delegated.find(id); same != call.delegated.end()) return &same->second;
  if (id.find_first_not_of("-0123456789") == id.npos) return nullptr;
  const std::vector<source_operator>* best = nullptr;
  size_t longest = 0;
  for (const auto& [key, origins] : call.delegated) {
    if (key.size() <= longest || id.find(key) == id.npos) continue;
    best = &origins;
    longest = key.size();
  }
  return best;
}

instruction_labels labels_for(const executed_steps& steps, const etrecord_method& method) {
  instruction_labels labels;
  for (const auto& [instruction, known] : method) {
    instruction_label& label = labels[{0, instruction}];
    label.origins = known.origins;
    label.backend = known.backend;
    const auto logged = steps.delegated.find(instruction);
    if (logged == steps.delegated.end()) continue;
    for (const auto& [name, id] : logged->second) {
      if (const auto* origins = origins_of_id(known, id)) label.delegated[name] = *origins;
    }
  }
  return labels;
}

model_match match_etrecord(const std::map<std::string, etrecord_method>& methods,
                           const trace& source, const std::vector<bool>& chosen) {
  const executed_steps steps(source, chosen);
  if (steps.last() < 0) return {};
  std::vector<std::string> fitting;
  std::string reason;
  for (const auto& [name, method] : methods) {
    const std::optional<std::string> objection = objection_to(steps, method);
    if (!objection) fitting.push_back(name);
    if (objection && reason.empty()) reason = fmt::format("{} (method '{}')", *objection, name);
  }
  if (fitting.empty()) {
    throw model_mismatch(
        "the ETRecord does not match {}: {}; give the one that was written with the firmware's "
        ".pte",
        source.source, reason);
  }
  if (methods.at(fitting.front()).empty()) {
    return {{},
            {"The ETRecord names no module: it has none for what is inside a loop or a branch."}};
  }
  if (fitting.size() == 1) return {labels_for(steps, methods.at(fitting.front())), {}};
  return {
      {},
      {fmt::format(
          "The methods '{}' and '{}' of the ETRecord both fit the trace, so no module is named.",
          fitting[0], fitting[1])}};
}

}  // namespace

model_file open_etrecord(const std::string& path, byte_view bytes) {
  return {path, "",
          [methods = read_etrecord(bytes)](const trace& source, const std::vector<bool>& chosen) {
            return match_etrecord(methods, source, chosen);
          },
          no_runtime_spans, true};
}

}  // namespace flatring::host
