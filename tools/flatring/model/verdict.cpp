// SPDX-License-Identifier: MIT
#include "model/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "model/health.hpp"
#include "support/arithmetic.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

// The others leave each span's own length true.
bool bears_on_durations(doubt_code code) {
  return code != doubt_code::cores_ambiguous && code != doubt_code::tasks_overlap &&
         code != doubt_code::no_events;
}

}  // namespace

bool verdict::has(doubt_code code) const {
  return std::ranges::find(doubts, code, &doubt::code) != doubts.end();
}

bool verdict::durations_in_doubt() const {
  return std::ranges::any_of(doubts, bears_on_durations, &doubt::code);
}

std::string verdict::headline() const {
  std::vector<std::string> parts;
  if (lost != 0) {
    parts.push_back(
        fmt::format("{}{} lost", lost_is_lower_bound ? "at least " : "", counted(lost, "event")));
  } else if (damaged != 0) {
    parts.emplace_back("the input is damaged");
  } else if (gaps != 0) {
    parts.emplace_back("the trace has gaps");
  }
  std::vector<std::string_view> codes;
  for (const doubt& item : doubts) {
    const std::string_view name = doubt_name(item.code);
    if (std::ranges::find(codes, name) == codes.end()) codes.push_back(name);
  }
  if (!codes.empty()) {
    parts.push_back(fmt::format("the figures are in doubt ({})", fmt::join(codes, ", ")));
  }
  return parts.empty() ? "no event was lost" : fmt::format("{}", fmt::join(parts, "; "));
}

verdict verdict_of(std::span<const trace> traces) {
  verdict result;
  result.checked = !traces.empty();
  for (const trace& source : traces) {
    const trace_health& health = source.health;
    add_saturating(result.lost, health.lost());
    result.lost_is_lower_bound |= loss_is_lower_bound(health);
    result.gaps += health.gaps.size();
    result.damaged += health.damaged.size();
    result.checked &= health.checked;
    const std::string file = traces.size() > 1 ? source.source + ": " : "";
    for (doubt& item : doubts_of(health)) {
      item.message.insert(0, file);
      result.doubts.push_back(std::move(item));
    }
    for (const std::string& sentence : health_sentences(source)) {
      result.sentences.push_back(file + sentence);
    }
  }
  return result;
}

const char* doubt_name(doubt_code code) {
  switch (code) {
    case doubt_code::clock_stopped: return "clock_stopped";
    case doubt_code::clock_stepped: return "clock_stepped";
    case doubt_code::clock_disagrees: return "clock_disagrees";
    case doubt_code::clock_changes_lost: return "clock_changes_lost";
    case doubt_code::cores_ambiguous: return "cores_ambiguous";
    case doubt_code::tasks_overlap: return "tasks_overlap";
    case doubt_code::misuse: return "misuse";
    case doubt_code::no_events: return "no_events";
  }
  return "unknown";  // stored by a newer flatring
}

void add_doubt(trace_health& health, doubt found) {
  const auto known = std::ranges::find(health.doubts, found.code, &doubt::code);
  if (known == health.doubts.end()) return health.doubts.push_back(std::move(found));
  known->first_run = std::min(known->first_run, found.first_run);
  known->last_run = std::max(known->last_run, found.last_run);
}

std::vector<doubt> doubts_of(const trace_health& health) {
  std::vector<doubt> doubts = health.doubts;
  // The device does not say when, so these bear on every run.
  const auto add_counted = [&](status reason, doubt_code code, std::string_view what) {
    const uint64_t count = health.counts.at(static_cast<size_t>(reason));
    if (count == 0) return;
    std::string message = fmt::format("The device counted {} {}", counted(count, "time"), what);
    const auto known = std::ranges::find(doubts, code, &doubt::code);
    if (known == doubts.end()) return doubts.push_back({code, std::move(message)});
    *known = {code, known->message + " " + message};
  };
  add_counted(status::misuse, doubt_code::misuse,
              "that a span ended twice, before its start, or without having begun (misuse). End "
              "each span once, with what its begin call returned.");
  add_counted(status::clock_taken, doubt_code::clock_stepped,
              "that other code had changed the port's timer (clock_taken), as an RTOS does to "
              "SysTick when it starts. Use a port that shares the timer, or a spare one.");
  return doubts;
}

std::vector<bool> doubted_runs(const trace& source) {
  std::vector<bool> doubted(source.runs.size());
  for (const doubt& item : doubts_of(source.health)) {
    if (!bears_on_durations(item.code)) continue;
    for (size_t index = 0; index < doubted.size(); ++index) {
      const uint64_t number = source.runs[index].number;
      if (number >= item.first_run && number <= item.last_run) doubted[index] = true;
    }
  }
  return doubted;
}

}  // namespace flatring::host
