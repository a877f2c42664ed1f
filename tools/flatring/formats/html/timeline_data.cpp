// SPDX-License-Identifier: MIT
#include "formats/html/timeline_data.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "formats/html/schedule_data.hpp"
#include "reports/explain/explanation.hpp"
#include "reports/summary/series.hpp"

namespace flatring::host {
namespace {

// Limits for the whole report, which its traces share.
constexpr size_t max_blocks = 40'000;
constexpr size_t exact_slices = 4'000;  // at the start, at the end and in the slowest run, each
constexpr size_t max_rows = 200;
constexpr size_t max_points = 20'000;
constexpr size_t max_names = 4'000;
constexpr size_t max_losses = 1'000;
constexpr size_t max_bands = 10'000;

struct row_slice {
  const slice* drawn;
  bool exact;
};

struct core_view {
  lane_layout layout;
  std::map<std::pair<uint32_t, uint32_t>, std::vector<row_slice>> rows;  // by lane and depth
  std::vector<loss_mark> losses;
  std::vector<series> plots;
  std::vector<band_row> bands;
};

// Calls emit(first, last, longest, count) for each run of slices that fits in `resolution`.
void merge_slices(const std::vector<row_slice>& row, uint64_t resolution, auto emit) {
  for (size_t first = 0, next = 0; first < row.size(); first = next) {
    const slice* longest = row[first].drawn;
    for (next = first + 1; next < row.size() && !row[first].exact && !row[next].exact; ++next) {
      const slice* added = row[next].drawn;
      if (added->end - row[first].drawn->start >= resolution) break;
      if (added->end - added->start > longest->end - longest->start) longest = added;
    }
    emit(*row[first].drawn, *row[next - 1].drawn, *longest, next - first);
  }
}

double number_of(const series_point& point) {
  return std::visit([](auto value) { return static_cast<double>(value); }, point.value);
}

// Keeps the least, the greatest and the last of each group of points, so no peak is lost.
std::vector<series_point> thinned(std::vector<series_point> points, size_t limit) {
  std::erase_if(points, [](const series_point& point) { return !std::isfinite(number_of(point)); });
  if (points.size() <= limit) return points;
  std::vector<series_point> kept;
  const size_t group = 3 * points.size() / limit + 1;
  for (size_t first = 0; first < points.size(); first += group) {
    const auto part = std::span(points).subspan(first, std::min(group, points.size() - first));
    const auto [least, greatest] = std::ranges::minmax_element(part, {}, number_of);
    kept.insert(kept.end(), {*std::min(least, greatest), *std::max(least, greatest), part.back()});
  }
  return kept;
}

class timeline_writer {
 public:
  timeline_writer(json_writer& json, const timeline& axis)
      : json_(json), axis_(axis), slowest_(explain_slowest_run(axis)) {}

  size_t write() {
    for (size_t index = 0; index < axis_.traces().size(); ++index) add_core(index);
    for (size_t index = 0; index < cores_.size(); ++index) fill_rows(index);
    origin_ = std::min(origin_, latest_);
    while (count_blocks() > max_blocks && resolution_ < UINT64_MAX / 2) {
      resolution_ = std::max<uint64_t>(resolution_ * 2, (latest_ - origin_) / (4 * max_blocks) + 1);
    }
    json_.field("length", latest_ - origin_);
    json_.field("merged_below", resolution_);
    if (slowest_) json_.key("slowest_run").object([&] { write_slowest(*slowest_); });
    json_.key("cores").array([&] {
      for (size_t index = 0; index < std::min(cores_.size(), shown_cores_); ++index) {
        json_.object([&] { write_core(index); });
      }
    });
    json_.key("names").array([&] {
      for (string_id id = 0; id < names_.size(); ++id) json_.value(names_[id]);
    });
    return omitted_rows_;
  }

 private:
  void cover(uint64_t start, uint64_t end) {
    origin_ = std::min(origin_, start);
    latest_ = std::max(latest_, end);
  }

  bool take_row() {
    const bool room = rows_ < max_rows;
    ++(room ? rows_ : omitted_rows_);
    return room;
  }

  void add_core(size_t index) {
    core_view& core = cores_.emplace_back();
    const nesting tree = nest(axis_, index);
    core.layout = lay_out_lanes(axis_, index, tree);
    core.losses = mark_losses(axis_, index, core.layout);
    core.plots = collect_series(axis_, index, core.layout);
    for (const loss_mark& mark : core.losses) cover(mark.start, mark.end);
    for (const series& plot : core.plots) cover(plot.points.front().time, plot.points.back().time);
    for (const slice& item : core.layout.slices) cover(item.start, item.end);

    const interval exact = holds_slowest(index) ? slowest_->longest.time : interval{};
    if (holds_slowest(index)) cover(exact.start, exact.end);
    core.bands = schedule_rows(axis_, index, tree.tasks, exact, max_bands / axis_.traces().size());
    for (const band_row& row : core.bands) cover(row.bands.front().start, row.bands.back().end);
  }

  bool holds_slowest(size_t index) const {
    return slowest_ && slowest_->longest.trace_index == index;
  }

  void fill_rows(size_t index) {
    core_view& core = cores_[index];
    const std::vector<slice>& slices = core.layout.slices;
    const std::vector<event>& events = axis_.traces()[index].events;
    const size_t edge = exact_slices / cores_.size();
    size_t of_slowest = 0;
    for (size_t number = 0; number < slices.size(); ++number) {
      const slice& item = slices[number];
      const bool in_slowest =
          holds_slowest(index) && slowest_->longest.run == events[item.position].run;
      const bool exact = number < edge || slices.size() - number <= edge ||
                         (in_slowest && of_slowest++ < exact_slices);
      core.rows[{item.lane, item.depth}].push_back({&item, exact});
    }
    if (rows_ < max_rows) shown_cores_ = index + 1;
    if (core.rows.empty()) take_row();  // its heading
    std::erase_if(core.rows, [&](const auto&) { return !take_row(); });
    std::erase_if(core.plots, [&](const series&) { return !take_row(); });
    std::erase_if(core.bands, [&](const band_row&) { return !take_row(); });
    plots_ += core.plots.size();
  }

  size_t count_blocks() const {
    size_t blocks = 0;
    for (const core_view& core : cores_) {
      for (const auto& [place, row] : core.rows)
        merge_slices(row, resolution_, [&](auto&&...) { ++blocks; });
    }
    return blocks;
  }

  void write_extent(uint64_t start, uint64_t end) {
    json_.field("start", start - origin_);
    json_.field("end", end - origin_);
  }

  void write_slowest(const explained_span& slowest) {
    const occurrence& run = slowest.longest;
    write_extent(run.time.start, run.time.end);
    write_run_causes(json_, axis_, slowest);
  }

  // Five numbers a band, as page/tasks.js reads them.
  void write_bands(const band_row& row) {
    if (!row.task.empty()) json_.field("task", report_name(row.task));
    json_.key("bands").array([&] {
      uint64_t previous = origin_;
      for (const band& item : row.bands) {
        json_.value(item.start - std::exchange(previous, item.start));
        json_.value(item.end - item.start);
        json_.value(name_id(item.text));
        json_.value(item.count);
        json_.value(static_cast<unsigned>(item.tone));
      }
    });
  }

  void write_core(size_t index) {
    const trace& source = axis_.traces()[index];
    core_view& core = cores_[index];
    json_.field("name", report_name(core_name(source)) + (axis_.aligned() ? "" : " (not aligned)"));
    json_.key("rows").array([&] {
      for (const auto& entry : core.rows) {
        json_.object([&] {
          json_.field("lane", report_name(core.layout.lanes[entry.first.first]));
          json_.field("depth", entry.first.second);
          json_.key("blocks").array([&] { write_blocks(index, entry.second); });
        });
      }
    });
    json_.key("schedule").array([&] {
      for (const band_row& row : core.bands) json_.object([&] { write_bands(row); });
    });
    json_.key("losses").array([&] { write_losses(core.losses); });
    json_.key("series").array([&] {
      for (series& plot : core.plots) write_series(plot);
    });
  }

  // In place of a count: 1 is a plain span, 0 an open one, -1 only a duration, -2 foreign ticks.
  int64_t single_code(size_t index, uint32_t position) const {
    if (axis_.traces()[index].events[position].kind == event_kind::open_span) return 0;
    const placement place = axis_.of(index, position).place;
    return place == placement::on_axis ? 1 : place == placement::duration_only ? -1 : -2;
  }

  // Six numbers a block, as page/timeline.js reads them.
  void write_blocks(size_t index, const std::vector<row_slice>& row) {
    const trace& source = axis_.traces()[index];
    uint64_t previous = origin_;
    merge_slices(row, resolution_,
                 [&](const slice& first, const slice& last, const slice& longest, size_t count) {
                   const event& item = source.events[longest.position];
                   json_.value(first.start - std::exchange(previous, first.start));
                   json_.value(last.end - first.start);
                   json_.value(name_id(label(source, item)));
                   json_.value(count > 1 ? static_cast<int64_t>(count)
                                         : single_code(index, longest.position));
                   json_.value(source.runs[item.run].number);
                   json_.value(item.instruction);
                 });
  }

  string_id name_id(const std::string& name) {
    const std::string shown = report_name(name);
    const auto known = name_ids_.find(shown);
    if (known != name_ids_.end()) return known->second;
    if (names_.size() > max_names) return names_.intern("(one of many names)");
    return name_ids_[shown] = names_.intern(shown);
  }

  void write_losses(const std::vector<loss_mark>& marks) {
    const size_t group = marks.size() * shown_cores_ / max_losses + 1;
    for (size_t first = 0; first < marks.size(); first += group) {
      const size_t count = std::min(group, marks.size() - first);
      json_.object([&] {
        write_extent(marks[first].start, marks[first + count - 1].end);
        json_.field("text", count == 1 ? marks[first].text : counted(count, "gap"));
      });
    }
  }

  void write_series(series& plot) {
    const std::vector<series_point> points = thinned(std::move(plot.points), max_points / plots_);
    if (points.empty()) return;
    const auto [least, greatest] = std::ranges::minmax(points, {}, number_of);
    const double low = std::min(number_of(least), 0.0);
    const double peak = number_of(greatest);
    json_.object([&] {
      json_.field("name", report_name(plot.name));
      json_.field("unit", report_name(plot.unit));
      json_.field("memory", plot.is_memory);
      json_.field("low", low);
      json_.field("high", std::max(peak, 0.0));
      json_.field("peak", peak);
      json_.key("points").array([&] {
        for (const series_point& point : points) {
          json_.array([&] {
            json_.value(point.time - origin_);
            std::visit([&](auto value) { json_.value(value); }, point.value);
          });
        }
      });
    });
  }

  json_writer& json_;
  const timeline& axis_;
  std::optional<explained_span> slowest_;
  std::vector<core_view> cores_;
  uint64_t origin_ = UINT64_MAX;
  uint64_t latest_ = 0;
  uint64_t resolution_ = 0;
  size_t rows_ = 0;
  size_t omitted_rows_ = 0;
  size_t shown_cores_ = 0;
  size_t plots_ = 0;
  string_pool names_;
  std::map<std::string, string_id> name_ids_;
};

}  // namespace

std::string report_name(std::string_view name) {
  constexpr size_t max_bytes = 200;
  if (name.size() <= max_bytes) return printable(name);
  size_t cut = max_bytes;
  while (cut != 0 && (static_cast<uint8_t>(name[cut]) & 0xC0) == 0x80) --cut;
  return printable(name.substr(0, cut)) + "...";
}

size_t write_timeline_fields(json_writer& json, const timeline& axis) {
  return timeline_writer(json, axis).write();
}

}  // namespace flatring::host
