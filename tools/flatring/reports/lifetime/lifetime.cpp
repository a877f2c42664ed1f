// SPDX-License-Identifier: MIT
#include "reports/lifetime/lifetime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "model/runs.hpp"
#include "time/clock_map.hpp"
#include "time/run_extents.hpp"

namespace flatring::host {
namespace {

using row_key = std::pair<std::string, int32_t>;
using by_rate = std::map<uint64_t, duration_statistics>;  // 0 stands for ticks that stay ticks

// Histograms of several clock rates do not merge. The percentile of all lies between theirs.
ranked_duration percentile_over(const by_rate& parts, unsigned percentage) {
  ranked_duration result{0, UINT64_MAX, 0};
  uint64_t largest = 0;
  for (const auto& [hz, part] : parts) {
    const slope rate = hz == 0 ? slope{} : slope::reduced(ns_per_second, hz);
    const ranked_duration found = part.percentile(percentage);
    result.low = std::min(result.low, rate.scale(found.low));
    result.high = std::max(result.high, rate.scale(found.high));
    if (part.count() > largest) result.value = rate.scale(found.value);
    largest = std::max(largest, part.count());
  }
  return result;
}

std::vector<lifetime_row> rows_of(const std::map<row_key, by_rate>& gathered) {
  std::vector<lifetime_row> rows;
  for (const auto& [key, parts] : gathered) {
    lifetime_row& row = rows.emplace_back(lifetime_row{key.first, key.second, 0, 0, UINT64_MAX});
    for (const auto& [hz, part] : parts) {
      const slope rate = hz == 0 ? slope{} : slope::reduced(ns_per_second, hz);
      row.count += part.count();
      add_saturating(row.total, rate.scale(part.total()));
      row.min = std::min(row.min, rate.scale(part.min()));
      row.max = std::max(row.max, rate.scale(part.max()));
    }
    row.p50 = percentile_over(parts, 50);
    row.p90 = percentile_over(parts, 90);
    row.p99 = percentile_over(parts, 99);
  }
  std::ranges::stable_sort(rows, std::greater{}, &lifetime_row::total);
  return rows;
}

class lifetime_gatherer {
 public:
  lifetime_gatherer(const timeline& axis, lifetime_key key) : axis_(axis), key_(key) {}

  lifetime_report run() && {
    const auto has_table = [](const trace& it) {
      return it.lifetime && it.lifetime->capacity != 0;
    };
    report_.counted = !axis_.traces().empty() && std::ranges::all_of(axis_.traces(), has_table);
    const bool any_table = std::ranges::any_of(axis_.traces(), has_table);
    for (const trace& source : axis_.traces()) {
      file_ = axis_.traces().size() > 1 ? source.source + ": " : "";
      if (has_table(source)) {
        add_table(source, *source.lifetime);
      } else if (any_table) {
        report_.flaws.push_back(file_ + "It has no such statistics.");
      }
      if (source.lifetime) add_run(*source.lifetime);
    }
    report_.rows = rows_of(own_);
    report_.foreign_rows = rows_of(foreign_);
    for (lifetime_row& row : report_.rows) {
      const auto found = in_longest_.find({row.name, row.instruction});
      if (found != in_longest_.end()) row.in_longest_run = found->second;
    }
    return std::move(report_);
  }

 private:
  row_key key_of(std::string name, int32_t instruction) const {
    return {std::move(name), key_ == lifetime_key::name ? -1 : instruction};
  }

  void note(uint64_t count, std::string_view noun, std::string_view rest) {
    if (count == 0) return;
    report_.flaws.push_back(
        fmt::format("{}They leave out {} {}", file_, counted(count, noun), rest));
  }

  void add_table(const trace& source, const lifetime_statistics& stored) {
    uint64_t mixed = 0;
    uint64_t unread = stored.unread;
    for (const lifetime_tally& tally : stored.tallies) {
      duration_statistics part;
      if (!part.merge({tally.total, tally.min, tally.max, tally.shift, tally.counts})) ++unread;
      if (tally.mixed_ticks) mixed += part.count();
      if (tally.mixed_ticks || part.count() == 0) continue;
      const bool scales = axis_.unit() == time_unit::ns && !tally.other_clock;
      const bool is_foreign = tally.other_clock || (scales && tally.hz == 0);
      auto& rows = is_foreign ? foreign_ : own_;
      rows[key_of(source.strings[tally.name], tally.instruction)][scales ? tally.hz : 0].merge(
          part);
    }
    add_saturating(report_.missed, stored.missed);
    add_saturating(report_.unplaced, stored.unplaced);
    note(stored.missed, "event",
         "that fold() did not get to see. Call it more often, or raise event_bytes.");
    note(stored.unplaced, "span",
         fmt::format("that found the table full. Raise max_statistics from {}.", stored.capacity));
    note(mixed, "span", "that crossed a sleep or a clock change, or ran at an unknown rate.");
    note(unread, "key", "that the capture lacks, or that changed while it was copied.");
    uint64_t refused = 0;
    for (const status reason : {status::not_attached, status::invalid_argument,
                                status::bad_delegate_id, status::wrong_span_kind}) {
      add_saturating(refused, source.health.counts.at(static_cast<size_t>(reason)));
    }
    note(refused, "event", "that the tracer refused.");
    note(source.health.counts.at(static_cast<size_t>(status::frozen)), "event",
         "that came while the trace was frozen.");
    // A stream's statistics come in checked frames, and those that are missing are counted above.
    if (!source.health.damaged.empty() && source.format != trace_format::stream) {
      report_.flaws.push_back(file_ + "The input is damaged.");
    }
  }

  void add_run(const lifetime_statistics& stored) {
    if (stored.run_needs != 0) {
      report_.run_flaws.push_back(fmt::format(
          "{}Only the beginning of the longest run was kept. Raise worst_run_bytes to {}.", file_,
          stored.run_needs));
    } else if (stored.run_has_gap) {
      report_.run_flaws.push_back(
          file_ + "A part of the longest run was gone before fold() saw it. Raise event_bytes.");
    }
    if (!stored.longest_run) return;
    const auto has_other_ticks = [&](const lifetime_tally& tally) {
      return !tally.other_clock && (tally.mixed_ticks || tally.hz != stored.run_hz);
    };
    if (std::ranges::any_of(stored.tallies, has_other_ticks)) {
      report_.run_flaws.push_back(
          file_ +
          "The run that was kept took the most ticks. With a sleep or at a slower clock, "
          "another may have taken longer.");
    }
    const trace& kept = *stored.longest_run;
    const timeline own_axis({&kept, 1});
    if (own_axis.unit() != axis_.unit()) return;
    const host::run& about = kept.runs.front();
    longest_run_row row{kept.strings[about.name], about.number, {}};
    const std::optional<run_extent> extent =
        run_extents(own_axis, 0, schedule(own_axis, 0)).front();
    if (extent && !about.partial) row.duration = extent->time.duration();
    if (report_.longest_run && row.duration <= report_.longest_run->duration) return;
    report_.longest_run = row;
    in_longest_.clear();
    for (size_t position = 0; position < kept.events.size(); ++position) {
      const event& item = kept.events[position];
      if (!item.has_duration()) continue;
      add_saturating(in_longest_[key_of(label(kept, item), item.instruction)],
                     own_axis.of(0, position).duration());
    }
  }

  const timeline& axis_;
  lifetime_key key_;
  lifetime_report report_;
  std::string file_;  // begins each sentence, where there are several
  std::map<row_key, by_rate> own_;
  std::map<row_key, by_rate> foreign_;
  std::map<row_key, uint64_t> in_longest_;
};

// A trace cannot be copied, because of its strings. A kept run has no more than these parts.
trace copy_of_run(const trace& kept) {
  trace copy;
  static_cast<event_details&>(copy) = kept;
  for (string_id id = 0; id < kept.strings.size(); ++id) copy.strings.intern(kept.strings[id]);
  copy.source = kept.source;
  copy.clock = kept.clock;
  copy.system = kept.system;
  copy.runs = kept.runs;
  copy.events = kept.events;
  return copy;
}

bool holds_whole(const trace& source, const run& wanted) {
  const std::vector<bool> complete = complete_runs(source);
  for (size_t index = 0; index < source.runs.size(); ++index) {
    if (complete[index] && source.runs[index].number == wanted.number) return true;
  }
  return false;
}

}  // namespace

double lifetime_row::error_percent() const {
  return std::max({p50.error_percent(), p90.error_percent(), p99.error_percent()});
}

lifetime_report lifetime_of(const timeline& axis, lifetime_key key) {
  return lifetime_gatherer(axis, key).run();
}

void add_longest_runs(std::vector<trace>& traces) {
  for (size_t index = 0, count = traces.size(); index < count; ++index) {
    const trace& source = traces[index];
    const trace* const kept = source.lifetime ? source.lifetime->longest_run.get() : nullptr;
    if (kept == nullptr || holds_whole(source, kept->runs.front())) continue;
    trace copy = copy_of_run(*kept);
    copy.health.checked = source.health.checked;
    traces.push_back(std::move(copy));
  }
}

std::vector<std::string> longer_than_kept(const timeline& axis, const std::string& name,
                                          uint64_t longest) {
  lifetime_report report = lifetime_of(axis, lifetime_key::name);
  const auto row = std::ranges::find(report.rows, name, &lifetime_row::name);
  // Each reading was rounded to a nanosecond.
  if (row != report.rows.end() && row->max > longest + 1) {
    report.run_flaws.push_back(fmt::format(
        "The device measured a longer {}, of {}, whose events the capture does not hold.{}", name,
        time_scale(axis.unit(), static_cast<double>(row->max))(row->max),
        report.longest_run ? "" : " Set worst_run_bytes to keep the longest run."));
  }
  return std::move(report.run_flaws);
}

}  // namespace flatring::host
