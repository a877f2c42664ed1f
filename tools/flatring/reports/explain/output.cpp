// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>

#include "model/verdict.hpp"
#include "reports/explain/explanation.hpp"
#include "support/arithmetic.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_causes_in_sentence = 3;

uint64_t number_of_run(const timeline& axis, const occurrence& item) {
  const std::vector<run>& runs = axis.traces()[item.trace_index].runs;
  return item.run < runs.size() ? runs[item.run].number : 0;
}

time_scale scale_for(const timeline& axis, const explained_span& report) {
  return {axis.unit(), static_cast<double>(report.longest.time.duration())};
}

}  // namespace

const char* name_of(cause_kind kind) {
  switch (kind) {
    case cause_kind::own: return "own";
    case cause_kind::child: return "child";
    case cause_kind::task: return "task";
    case cause_kind::interrupt: return "interrupt";
    case cause_kind::blocked: return "blocked";
  }
  return "";
}

std::string phrase_of(const cause& item) {
  switch (item.kind) {
    case cause_kind::own: return "in its own code";
    case cause_kind::child: return "in " + item.name;
    case cause_kind::task: return "lost to task " + item.name;
    case cause_kind::interrupt: return "lost to interrupt " + item.name;
    case cause_kind::blocked: break;
  }
  if (item.holder.empty()) return item.name == "delay" ? "in a delay" : "waiting for " + item.name;
  return fmt::format("waiting for {} (held by {})", item.name, item.holder);
}

std::string explanation_sentence(const timeline& axis, const explained_span& report) {
  const trace& source = axis.traces()[report.longest.trace_index];
  const time_scale scale = scale_for(axis, report);
  const uint64_t duration = report.longest.time.duration();
  const uint64_t excess = duration - report.typical.time.duration();
  const uint64_t run = number_of_run(axis, report.longest);
  std::string text = fmt::format("Run {} ({}) took {}", run, report.name, scale(duration));
  if (report.longest.position != no_parent) {
    const event& item = source.events[report.longest.position];
    text = fmt::format("{} took {} in run {}", site_text(report.name, item.chain, item.instruction),
                       scale(duration), run);
  }
  if (axis.traces().size() > 1) text += " of " + source.source;
  if (report.count == 1) return text + ". There is no other to compare it with.";
  if (excess == 0) return fmt::format("{}, as did most of the {}.", text, grouped(report.count));
  text += fmt::format(", {} more than the median of {}", scale(excess), grouped(report.count));
  for (size_t index = 0; index < std::min(report.causes.size(), max_causes_in_sentence); ++index) {
    const cause& item = report.causes[index];
    if (item.excess() <= excess / 50) break;
    text += fmt::format("{} {} {}", index == 0 ? ":" : ",", scale(item.excess()), phrase_of(item));
  }
  const bool overlap = verdict_of(source).has(doubt_code::tasks_overlap);
  return text +
         (overlap ? ". But that may be other tasks' time, for the trace has no switches." : ".");
}

std::string explanation_text(const timeline& axis, const explained_span& report, text_page page) {
  const time_scale scale = scale_for(axis, report);
  const occurrence& longest = report.longest;
  const trace& source = axis.traces()[longest.trace_index];
  page.sentence(explanation_sentence(axis, report), "");
  const uint64_t whole_excess = longest.time.duration() - report.typical.time.duration();
  page.section(
      fmt::format("Where the time went ({})", scale.name()), report.causes,
      {left("time"), {"longest"}, {"typical"}, {"excess"}, left("")}, [&](const cause& item) {
        const std::string change = item.in_longest >= item.in_typical
                                       ? "+" + scale.number(item.excess())
                                       : "-" + scale.number(item.in_typical - item.in_longest);
        return cells{phrase_of(item), scale.number(item.in_longest), scale.number(item.in_typical),
                     change, share_bar(std::min(100.0, percent(item.excess(), whole_excess)))};
      });
  page.sentence(fmt::format("The longest began at {} in {}. The typical one took {}, in run {}.",
                            scale(longest.time.start), task_name(source, longest.task),
                            scale(report.typical.time.duration()),
                            number_of_run(axis, report.typical)));
  if (!report.has_switches) {
    page.sentence("The trace has no task switches, so it cannot show time lost to other tasks.");
  }
  return page.text();
}

std::string explanation_json(const timeline& axis, const explained_span& report) {
  const occurrence& longest = report.longest;
  const trace& source = axis.traces()[longest.trace_index];
  json_writer out;
  const auto write_cause = [&](const cause& item) {
    out.field("kind", name_of(item.kind));
    out.field("name", item.name);
    out.field("excess", item.excess());
    if (!item.holder.empty()) out.field("holder", item.holder);
    out.field("time", item.in_longest);
    out.field("typical", item.in_typical);
  };
  out.object([&] {
    out.field("name", report.name);
    out.field("unit", unit_name(axis.unit()));
    out.field("count", report.count);
    out.field("duration", longest.time.duration());
    out.field("typical", report.typical.time.duration());
    out.field("run", number_of_run(axis, longest));
    out.field("start", longest.time.start);
    out.field("task_name", task_name(source, longest.task));
    out.field("source", source.source);
    out.key("causes").array([&] {
      for (const cause& item : report.causes) {
        if (item.excess() != 0) out.object([&] { write_cause(item); });
      }
    });
  });
  return std::string(out.text()) + '\n';
}

}  // namespace flatring::host
