// SPDX-License-Identifier: MIT
#include "formats/html/schedule_data.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "formats/html/timeline_data.hpp"
#include "support/text.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_causes = 40;

// `describe(item)` makes the band of one turn or wait.
template <class Item>
std::vector<band> thinned_bands(const std::vector<Item>& items, const interval& exact, size_t limit,
                                auto describe) {
  std::vector<band> bands;
  if (items.empty()) return bands;
  const uint64_t resolution =
      items.size() <= limit ? 0 : (items.back().end - items.front().start) / (limit / 2 + 1);
  size_t exact_left = limit;
  const auto stays_exact = [&](const Item& item) {
    return exact_left != 0 && item.end > exact.start && item.start < exact.end;
  };
  for (size_t first = 0, next = 0; first < items.size(); first = next) {
    const Item* longest = &items[first];
    next = first + 1;
    if (stays_exact(*longest)) {
      --exact_left;
    } else {
      for (; next < items.size() && !stays_exact(items[next]) &&
             items[next].end - items[first].start < resolution;
           ++next) {
        if (items[next].end - items[next].start > longest->end - longest->start) {
          longest = &items[next];
        }
      }
    }
    band& added = bands.emplace_back(describe(*longest));
    added.start = items[first].start;
    added.end = items[next - 1].end;
    added.count = next - first;
  }
  return bands;
}

bool is_idle(const trace& source, uint16_t task) {
  const task_facts* facts = facts_of(source, task);
  return facts != nullptr && facts->idle;
}

}  // namespace

std::vector<band_row> schedule_rows(const timeline& axis, size_t trace_index, const schedule& plan,
                                    const interval& exact, size_t limit) {
  if (plan.empty()) return {};
  const trace& source = axis.traces()[trace_index];
  std::vector<band_row> rows;
  rows.push_back({"", thinned_bands(plan.turns(), exact, limit / 2, [&](const turn& ran) {
                    return band{0, 0, task_name(source, ran.task),
                                is_idle(source, ran.task) ? band_tone::idle : band_tone::running};
                  })});
  const size_t share = limit / 2 / plan.tasks().size();
  for (const auto& [task, history] : plan.tasks()) {
    if (history.waits.empty() || is_idle(source, task)) continue;
    const int32_t own = priority_of(source, task);
    const auto describe = [&](const task_wait& wait) {
      const bool held_up = wait.holder >= 0 && priority_of(source, wait.holder) <= own;
      const band_tone blocked = held_up ? band_tone::held_up : band_tone::blocked;
      return band{0, 0, describe_wait(source, wait), wait.blocked ? blocked : band_tone::preempted};
    };
    rows.push_back({task_name(source, task), thinned_bands(history.waits, exact, share, describe)});
  }
  return rows;
}

void write_run_causes(json_writer& json, const timeline& axis, const explained_span& slowest) {
  const occurrence& run = slowest.longest;
  json.field("run", axis.traces()[run.trace_index].runs[run.run].number);
  json.field("duration", run.time.duration());
  json.field("typical", slowest.typical.time.duration());
  json.field("text", printable(explanation_sentence(axis, slowest).substr(0, 1000)));
  std::vector<cause> causes = slowest.causes;
  std::ranges::stable_sort(causes, std::greater{}, [](const cause& item) {
    return std::pair(item.excess(), item.in_longest);
  });
  causes.resize(std::min(causes.size(), max_causes));
  json.key("causes").array([&] {
    for (const cause& item : causes) {
      json.object([&] {
        json.field("kind", name_of(item.kind));
        json.field("name", report_name(item.name));
        json.field("text", report_name(phrase_of(item)));
        json.field("held", !item.holder.empty());
        json.field("time", item.in_longest);
        json.field("typical", item.in_typical);
      });
    }
  });
}

}  // namespace flatring::host
