// SPDX-License-Identifier: MIT
//
// Matches a trace of ExecuTorch with the methods of a program (.pte). A trace does not name its
// method, so each run is matched to those that could have left its spans and tensors.
#include <algorithm>
#include <bitset>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "model/elements.hpp"
#include "runtimes/executorch/macs.hpp"
#include "runtimes/executorch/pte_program.hpp"
#include "runtimes/executorch/span_names.hpp"
#include "runtimes/models.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_methods = 256;
using method_set = std::bitset<max_methods>;
using place = std::pair<int32_t, int32_t>;  // chain, instruction

// The kind of instruction that the runtime gives this span name.
pte_action action_named(std::string_view name) {
  if (name == "OPERATOR_CALL" || name.starts_with(kernel_prefix)) return pte_action::kernel;
  if (name == "DELEGATE_CALL") return pte_action::delegate;
  if (name == "MOVE_CALL") return pte_action::move;
  if (name == "JF_CALL") return pte_action::jump;
  if (name == "FREE_CALL") return pte_action::free;
  return pte_action::unknown;
}

bool is_runtime_span(const trace& source, const event& item) {
  return item.chain >= 0 && item.instruction >= 0 &&
         (item.kind == event_kind::span || item.kind == event_kind::open_span) &&
         action_named(source.strings[item.name]) != pte_action::unknown;
}

// One thing that the trace says of an instruction.
struct clue {
  enum class about : uint8_t { span, tensor, last_of_run };

  place where;
  about subject = about::span;
  string_id name = 0;          // of the span
  std::vector<int64_t> sizes;  // of the tensor

  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 is the compiler's own
  auto operator<=>(const clue&) const = default;
};

// Calls `visit` with each clue and its run.
void find_clues(const trace& source, const std::vector<bool>& chosen,
                const std::function<void(const clue&, uint32_t)>& visit) {
  std::map<uint32_t, place> latest;  // by run
  for (const event& item : source.events) {
    if (item.run >= chosen.size() || !chosen[item.run]) continue;
    const place where{item.chain, item.instruction};
    if (is_runtime_span(source, item)) {
      visit({where, clue::about::span, item.name, {}}, item.run);
      latest[item.run] = where;
    } else if (item.kind == event_kind::value && item.chain >= 0 && item.instruction >= 0) {
      const value_detail& value = source.values[item.detail];
      if (value.delegate.is_set() || value.output) continue;
      for (const tensor& logged : value.tensors) {
        visit({where, clue::about::tensor, 0, logged.sizes}, item.run);
      }
    } else if (item.kind == event_kind::span && source.strings[item.name] == "Method::execute") {
      const auto last = latest.find(item.run);
      if (last != latest.end() && !source.runs[item.run].partial) {
        visit({last->second, clue::about::last_of_run, 0, {}}, item.run);
      }
    }
  }
}

std::string describe(const pte_instruction& instruction) {
  switch (instruction.action) {
    case pte_action::kernel: return instruction.name;
    case pte_action::delegate: return "a call of " + instruction.name;
    case pte_action::move: return "a move";
    case pte_action::jump: return "a jump";
    case pte_action::free: return "a release of memory";
    case pte_action::unknown: break;
  }
  return "of an unknown kind";
}

bool span_fits(const trace& source, std::string_view name, const pte_instruction& instruction) {
  if (action_named(name) != instruction.action) return false;
  if (!name.starts_with(kernel_prefix)) return true;

  // The span has the operator's name without its namespace.
  name.remove_prefix(kernel_prefix.size());
  std::string_view expected = instruction.name;
  if (const size_t colons = expected.rfind("::"); colons != std::string_view::npos) {
    expected.remove_prefix(colons + 2);
  }
  const bool names_were_cut = source.health.counts[static_cast<size_t>(status::name_cut)] != 0;
  return names_were_cut ? expected.starts_with(name) : expected == name;
}

bool tensor_fits(const std::vector<int64_t>& sizes, const pte_instruction& instruction) {
  const auto fits = [&](const pte_shape& shape) {
    return shape.dynamic ? shape.sizes.size() == sizes.size() : shape.sizes == sizes;
  };
  return instruction.more_shapes || std::ranges::any_of(instruction.shapes, fits);
}

// Why the method cannot have left the clue, or nothing if it can.
std::optional<std::string> objection(const trace& source, const clue& seen,
                                     const pte_method& method) {
  const auto [chain, index] = seen.where;
  const size_t count = method.instruction_count(chain);
  const std::string name = chain == 0 ? fmt::format("instruction {}", index)
                                      : fmt::format("instruction {} of chain {}", index, chain);
  const std::optional<pte_instruction> found = method.instruction(chain, index);
  if (!found) return fmt::format("the trace ran {}, but the method has only {}", name, count);

  if (seen.subject == clue::about::span && !span_fits(source, source.strings[seen.name], *found)) {
    return fmt::format("{} is {} in the trace, but {} in the model", name,
                       source.strings[seen.name], describe(*found));
  }
  if (seen.subject == clue::about::tensor && !tensor_fits(seen.sizes, *found)) {
    return fmt::format("{} logged a tensor of shape {}, but {} in the model has no such argument",
                       name, shape_text(seen.sizes), describe(*found));
  }
  if (seen.subject == clue::about::last_of_run) {
    const bool jumps_out =
        found->action == pte_action::jump && std::cmp_greater_equal(found->destination, count);
    if (!jumps_out && std::cmp_less(index + 1, count)) {
      return fmt::format("the run ended after {}, but the method has {}", name, count);
    }
  }
  return std::nullopt;
}

// Names the first objection to the method that fits the run for longest.
[[noreturn]] void refuse(const trace& source, uint32_t run, const clue& seen,
                         const std::vector<pte_method>& methods, const method_set& remaining) {
  size_t nearest = 0;
  while (!remaining[nearest]) ++nearest;
  throw model_mismatch(
      "the model does not match {}: in run {}, {} (method '{}'{}); give --model the file that the "
      "firmware was built with",
      source.source, source.runs[run].number,
      objection(source, seen, methods[nearest]).value_or(""), methods[nearest].name(),
      methods.size() > 1 ? fmt::format(", the nearest of {}", methods.size()) : "");
}

// The methods that fit each run which has clues.
std::map<uint32_t, method_set> match_runs(const trace& source, const std::vector<bool>& chosen,
                                          const std::vector<pte_method>& methods) {
  const method_set all = ~method_set() >> (max_methods - methods.size());
  std::map<clue, method_set> verdicts;  // runs repeat their clues
  std::map<uint32_t, method_set> matches;
  find_clues(source, chosen, [&](const clue& seen, uint32_t run) {
    const auto [verdict, is_new] = verdicts.try_emplace(seen);
    for (size_t index = 0; is_new && index < methods.size(); ++index) {
      verdict->second[index] = !objection(source, seen, methods[index]);
    }
    method_set& remaining = matches.try_emplace(run, all).first->second;
    if ((remaining & verdict->second).none()) refuse(source, run, seen, methods, remaining);
    remaining &= verdict->second;
  });

  // A partial run may fit many methods. One that explains every run is the likelier.
  method_set common = all;
  for (const auto& [run, fitting] : matches) common &= fitting;
  if (common.any()) {
    for (auto& [run, fitting] : matches) fitting = common;
  }
  return matches;
}

instruction_label label_of(const pte_instruction& instruction) {
  instruction_label result;
  (instruction.action == pte_action::delegate ? result.backend : result.operator_name) =
      instruction.name;
  for (const pte_shape& shape : instruction.shapes) result.shapes.push_back(shape.sizes);
  result.macs = pte_macs(instruction);
  // Where there are several results, the last may be an index. The first input then tells more.
  if (!instruction.shapes.empty()) {
    const bool has_indices = instruction.name.find("_with_indices") != std::string::npos;
    const pte_shape& typical = has_indices ? instruction.shapes.front() : instruction.shapes.back();
    result.dtype = dtype_name(static_cast<dtype>(typical.element_type));
  }
  return result;
}

// Keeps what the two agree on. Returns false if that is not everything.
bool keep_common(instruction_label& kept, const instruction_label& other) {
  const bool same_call = kept.operator_name == other.operator_name && kept.backend == other.backend;
  if (same_call && kept.shapes == other.shapes && kept.dtype == other.dtype &&
      kept.macs == other.macs)
    return true;
  if (!same_call) kept = {};
  kept.shapes.clear();
  kept.dtype.clear();
  kept.macs.reset();
  return false;
}

model_match match_pte(const std::vector<pte_method>& methods, const trace& source,
                      const std::vector<bool>& chosen) {
  if (std::ranges::none_of(source.events, [&](const event& item) {
        return item.run < chosen.size() && chosen[item.run] && is_runtime_span(source, item);
      })) {
    return {};
  }
  model_match result;
  const std::map<uint32_t, method_set> matches = match_runs(source, chosen, methods);
  std::map<place, method_set> candidates;
  find_clues(source, chosen,
             [&](const clue& seen, uint32_t run) { candidates[seen.where] |= matches.at(run); });

  size_t ambiguous = 0;
  for (const auto& [where, fitting] : candidates) {
    std::optional<instruction_label> agreed;
    bool certain = true;
    for (size_t index = 0; index < methods.size(); ++index) {
      if (!fitting[index]) continue;
      const instruction_label next = label_of(
          methods[index].instruction(where.first, where.second).value_or(pte_instruction{}));
      if (!agreed) agreed = next;
      certain = keep_common(*agreed, next) && certain;
    }
    if (!certain) ++ambiguous;
    if (agreed && !(agreed->operator_name.empty() && agreed->backend.empty())) {
      result.labels[where] = std::move(*agreed);
    }
  }
  if (ambiguous != 0) {
    result.warnings.push_back(fmt::format(
        "Several methods of the model fit the trace, and they differ at {} of its instructions; "
        "those are labelled only with what the methods share.",
        ambiguous));
  }
  return result;
}

}  // namespace

model_file open_pte(const std::string& path, byte_view bytes) {
  std::vector<pte_method> methods = read_pte_methods(bytes);
  if (methods.empty() || methods.size() > max_methods) {
    throw error("the model has {} methods with instructions; flatring takes from 1 to {}",
                methods.size(), max_methods);
  }
  return {path, "",
          [methods = std::move(methods)](const trace& source, const std::vector<bool>& chosen) {
            return match_pte(methods, source, chosen);
          },
          no_runtime_spans};
}

}  // namespace flatring::host
