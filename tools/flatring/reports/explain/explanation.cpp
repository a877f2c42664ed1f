// SPDX-License-Identifier: MIT
#include "reports/explain/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "model/runs.hpp"
#include "model/verdict.hpp"
#include "reports/span_index.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/units.hpp"
#include "time/nesting.hpp"
#include "time/run_extents.hpp"

namespace flatring::host {
namespace {

using cause_key = std::tuple<cause_kind, std::string, std::string>;
using cause_times = std::map<cause_key, uint64_t>;

// Divides the time of spans or runs of one trace among its causes.
class accountant {
 public:
  accountant(const timeline& axis, size_t trace_index)
      : axis_(axis),
        index_(trace_index),
        source_(axis.traces()[trace_index]),
        tree_(nest(axis, trace_index)),
        turns_(who_ran(axis, trace_index, tree_.tasks)) {}

  bool has_switches() const { return !tree_.tasks.empty(); }

  cause_times divide(const occurrence& whole, const std::string& name) const {
    cause_times times;
    add_other_work(times, whole);
    add_children(times, whole);
    uint64_t rest = whole.time.duration();
    for (const auto& [key, time] : times) rest -= std::min(rest, time);
    times[{cause_kind::own, name, ""}] = rest;
    return times;
  }

 private:
  // Whoever ran while the task was blocked is not to blame for it, so that time is the object's.
  void add_other_work(cause_times& times, const occurrence& whole) const {
    if (whole.time.place != placement::on_axis) return;
    event subject;
    subject.task = whole.task;
    if (whole.position != no_parent) subject = source_.events[whole.position];
    const schedule::task_history* history = tree_.tasks.history_of(subject);
    const auto add_turns = [&](uint64_t start, uint64_t end) {
      for_each_within(turns_, {start, end}, [&](const turn& ran, uint64_t from, uint64_t to) {
        if (ran.task == whole.task) return;
        if (ran.task >= detail::first_interrupt_task) {
          const std::string name =
              ran.handler != 0 ? source_.strings[ran.handler] : task_name(source_, ran.task);
          times[{cause_kind::interrupt, name, ""}] += to - from;
        } else if (history != nullptr) {
          times[{cause_kind::task, task_name(source_, ran.task), ""}] += to - from;
        }
      });
    };
    uint64_t now = whole.time.start;
    if (history != nullptr) {
      for_each_within(history->waits, whole.time,
                      [&](const task_wait& wait, uint64_t from, uint64_t to) {
                        if (!wait.blocked) return;
                        add_turns(std::exchange(now, to), from);
                        times[key_of(wait)] += to - from;
                      });
    }
    add_turns(now, whole.time.end);
  }

  cause_key key_of(const task_wait& wait) const {
    const char* unnamed = wait.holder < 0 ? "delay" : "(unnamed)";
    return {cause_kind::blocked, wait.object != 0 ? source_.strings[wait.object] : unnamed,
            wait.holder < 0 ? "" : task_name(source_, static_cast<uint16_t>(wait.holder))};
  }

  // By self time at any depth, so that a wrapper does not hide the kernel inside it.
  void add_children(cause_times& times, const occurrence& whole) const {
    std::vector<inside> known(source_.events.size(), inside::unknown);
    for (uint32_t position = 0; position < source_.events.size(); ++position) {
      const event& item = source_.events[position];
      if (!item.has_duration() || item.task != whole.task || position == whole.position) continue;
      // Work with given times went on while the task waited, which is counted already.
      if (item.given_times && has_switches()) continue;
      if (!lies_in(whole, position, known) || tree_.self[position] == 0) continue;
      add_saturating(times[{cause_kind::child, label(source_, item), ""}], tree_.self[position]);
    }
  }

  enum class inside : uint8_t { unknown, no, yes };

  bool lies_in(const occurrence& whole, uint32_t position, std::vector<inside>& known) const {
    if (whole.position == no_parent) {
      const interval time = axis_.of(index_, position);
      return source_.events[position].run == whole.run &&
             (time.place != placement::on_axis || time.start >= whole.time.start);
    }
    known[whole.position] = inside::yes;
    uint32_t top = position;
    while (top != no_parent && known[top] == inside::unknown) top = tree_.parent[top];
    const inside answer = top == no_parent ? inside::no : known[top];
    for (uint32_t at = position; at != top; at = tree_.parent[at]) known[at] = answer;
    return answer == inside::yes;
  }

  const timeline& axis_;
  size_t index_;
  const trace& source_;
  nesting tree_;
  std::vector<turn> turns_;
};

std::vector<occurrence> spans_named(const timeline& axis, const std::string& name) {
  std::vector<occurrence> found;
  name_index names;
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    const trace& source = axis.traces()[index];
    names.select(source);
    for (uint32_t position = 0; position < source.events.size(); ++position) {
      const event& item = source.events[position];
      if (!is_measured(item) || names[names.of(item)] != name) continue;
      const interval time = axis.of(index, position);
      if (time.place == placement::foreign_ticks) continue;
      found.push_back({index, item.run, position, item.task, time});
    }
  }
  return found;
}

// True for a last run that lacks only its end, as when the firmware froze the trace on seeing it
// late.
bool lacks_only_its_end(const trace& source, uint32_t run) {
  return run + size_t{1} == source.runs.size() &&
         std::ranges::none_of(source.health.gaps, [&](const gap& hole) {
           return hole.position < source.events.size() && source.events[hole.position].run == run;
         });
}

// Those that are complete, and one that is not but is longer than all of them already.
std::vector<occurrence> whole_runs(const timeline& axis) {
  std::vector<occurrence> found;
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    const trace& source = axis.traces()[index];
    const std::vector<bool> complete = complete_runs(source);
    const auto extents = run_extents(axis, index, schedule(axis, index));
    std::map<string_id, uint64_t> longest;  // by name
    for (uint32_t run = 0; run < extents.size(); ++run) {
      const std::optional<run_extent>& extent = extents[run];
      if (!extent) continue;
      uint64_t& most = longest[source.runs[run].name];
      if (complete[run] || (extent->time.duration() > most && lacks_only_its_end(source, run))) {
        found.push_back({index, run, no_parent, extent->task, extent->time});
        most = std::max(most, extent->time.duration());
      }
    }
  }
  return found;
}

const std::string& run_name(const timeline& axis, const occurrence& item) {
  const trace& source = axis.traces()[item.trace_index];
  return source.strings[source.runs[item.run].name];
}

void drop_doubted(const timeline& axis, std::vector<occurrence>& found) {
  std::vector<std::vector<bool>> doubted;
  for (const trace& source : axis.traces()) doubted.push_back(doubted_runs(source));
  const auto is_doubted = [&](const occurrence& item) {
    return item.run < doubted[item.trace_index].size() && doubted[item.trace_index][item.run];
  };
  if (!std::ranges::all_of(found, is_doubted)) std::erase_if(found, is_doubted);
}

uint64_t duration_of(const occurrence& item) { return item.time.duration(); }

explained_span compare_with_typical(const timeline& axis, const std::string& name,
                                    std::vector<occurrence> found) {
  explained_span report{name, found.size(), std::ranges::max(found, {}, duration_of), {}, {}};
  std::ranges::stable_sort(found, {}, duration_of);
  report.typical = found[(found.size() - 1) / 2];

  std::optional<accountant> books(std::in_place, axis, report.longest.trace_index);
  report.has_switches = books->has_switches();
  cause_times longest = books->divide(report.longest, name);
  if (report.typical.trace_index != report.longest.trace_index) {
    books.emplace(axis, report.typical.trace_index);
  }
  cause_times typical = books->divide(report.typical, name);
  for (const auto& [key, time] : typical) longest.try_emplace(key, 0);
  for (const auto& [key, time] : longest) {
    const auto& [kind, what, holder] = key;
    if (time != 0 || typical[key] != 0)
      report.causes.push_back({kind, what, holder, time, typical[key]});
  }
  std::ranges::stable_sort(report.causes, std::greater{}, [](const cause& item) {
    return std::pair(wide_int{item.in_longest} - item.in_typical, item.in_longest);
  });
  return report;
}

}  // namespace

explained_span explain(const timeline& axis, const std::string& name) {
  std::vector<occurrence> found = spans_named(axis, name);
  if (found.empty()) {
    found = whole_runs(axis);
    std::erase_if(found, [&](const occurrence& item) { return run_name(axis, item) != name; });
  }
  if (found.empty()) {
    throw error("no whole span or run is named '{}'; `flatring summary` lists the names", name);
  }
  drop_doubted(axis, found);
  return compare_with_typical(axis, name, std::move(found));
}

std::vector<std::string> open_for_longer(const timeline& axis, const explained_span& report) {
  std::vector<std::string> sentences;
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    const trace& source = axis.traces()[index];
    for (size_t position = 0; position < source.events.size(); ++position) {
      const event& item = source.events[position];
      if (item.kind != event_kind::open_span || label(source, item) != report.name) continue;
      const uint64_t age = axis.of(index, position).duration();
      if (age <= duration_of(report.longest)) continue;
      sentences.push_back(fmt::format(
          "{}: {} is still open after {}, which is longer than any that ended.", source.source,
          report.name, time_scale(axis.unit(), static_cast<double>(age))(age)));
    }
  }
  return sentences;
}

std::optional<explained_span> explain_slowest_run(const timeline& axis) {
  std::vector<occurrence> found = whole_runs(axis);
  std::erase_if(found, [&](const occurrence& item) {
    return axis.traces()[item.trace_index].runs.size() < 2 || item.time.duration() == 0;
  });
  // What came before the first begin_run() is start-up, and no run of the firmware's.
  const auto is_start_up = [&](const occurrence& item) {
    return item.run == 0 && run_name(axis, item) == "Default";
  };
  if (!std::ranges::all_of(found, is_start_up)) std::erase_if(found, is_start_up);
  if (found.empty()) return std::nullopt;
  drop_doubted(axis, found);
  const std::string name = run_name(axis, std::ranges::max(found, {}, duration_of));
  std::erase_if(found, [&](const occurrence& item) { return run_name(axis, item) != name; });
  return compare_with_typical(axis, name, std::move(found));
}

}  // namespace flatring::host
