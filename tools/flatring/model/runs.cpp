// SPDX-License-Identifier: MIT
#include "model/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace flatring::host {
namespace {

// A firmware that dumps when its ring is full does so in the middle of runs.
bool dumps_between_runs(const trace& source) {
  return source.format == trace_format::etdump &&
         std::ranges::none_of(source.pieces, [&](const trace_piece& piece) {
           return piece.position != 0 && piece.position < source.events.size() &&
                  source.events[piece.position].run == source.events[piece.position - 1].run;
         });
}

// The file of a piece, or nothing for a trace that is a whole file.
std::string_view file_of(std::string_view source) {
  for (size_t at = source.find('#'); at != std::string_view::npos && at + 1 < source.size();
       at = source.find('#', at + 1)) {
    if (source[at + 1] >= '1' && source[at + 1] <= '9') return source.substr(0, at);
  }
  return {};
}

// The task that ran the latest layer. Other tasks go on after a run, so their spans say nothing.
std::optional<uint16_t> task_with_layers(const trace& source) {
  for (size_t position = source.events.size(); position-- > 0;) {
    const event& item = source.events[position];
    if (item.run + size_t{3} < source.runs.size()) break;
    if (item.has_duration() && !item.in_interrupt() && item.instruction >= 0) return item.task;
  }
  return std::nullopt;
}

bool last_run_was_cut_short(const trace& source) {
  const std::optional<uint16_t> own = task_with_layers(source);
  const size_t last = source.runs.size() - 1;
  std::array<size_t, 3> spans{};  // of the last run and the two before it
  for (size_t position = source.events.size(); position-- > 0;) {
    const event& item = source.events[position];
    const bool counts = item.task == own.value_or(item.task);
    if (item.kind == event_kind::open_span) {
      if (item.run == last && (counts || item.in_interrupt())) return true;
      continue;
    }
    if (last < 2 || last - item.run >= spans.size()) break;
    if (counts && item.has_duration() && !item.in_interrupt()) ++spans[last - item.run];
  }
  // An ETDump is written when the firmware chooses; the other forms can end at any moment.
  if (last < 2 || dumps_between_runs(source)) return false;
  const string_id name = source.runs[last].name;
  return source.runs[last - 1].name == name && source.runs[last - 2].name == name &&
         spans[1] == spans[2] && spans[0] < spans[1];
}

}  // namespace

std::vector<bool> complete_runs(const trace& source) {
  std::vector<bool> complete;
  complete.reserve(source.runs.size());
  for (const run& block : source.runs) complete.push_back(!block.partial);
  if (!complete.empty() && last_run_was_cut_short(source)) complete.back() = false;
  return complete;
}

run_counts count_runs(std::span<const trace> traces) {
  run_counts counts;
  std::string_view last_file;  // of the trace counted last, and the number after its runs
  uint64_t next_number = 0;
  for (const trace& source : traces) {
    if (source.runs.empty()) continue;
    const std::vector<bool> complete = complete_runs(source);
    const auto whole = static_cast<uint64_t>(std::count(complete.begin(), complete.end(), true));
    const uint64_t held = source.runs.size();
    counts.complete += whole;
    counts.partial += held - whole;
    // Dumps that were not joined, as in an export of the first release, go on counting.
    const std::string_view file = file_of(source.source);
    const bool goes_on =
        !file.empty() && file == last_file && source.runs.front().number + 1 >= next_number;
    const uint64_t expected = goes_on ? std::min(next_number, source.runs.front().number) : 0;
    next_number = source.runs.back().number + 1;
    last_file = file;
    counts.absent += std::max(next_number, expected + held) - (expected + held);
  }
  return counts;
}

std::string describe_runs(const run_counts& counts) {
  std::string complete = counted(counts.complete, "complete run");
  if (counts.partial == 0) return complete;
  return fmt::format("{} and part of {} more", complete, grouped(counts.partial));
}

}  // namespace flatring::host
