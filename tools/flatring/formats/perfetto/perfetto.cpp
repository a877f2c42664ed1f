// SPDX-License-Identifier: MIT
//
// Writes Perfetto's protobuf trace: a group of tracks for each trace: who ran, its lanes
// and its series.
// Perfetto knows only nanoseconds. With no clock rate each tick is stored as one, and the
// groups' names say so.

#include <fmt/core.h>

#include <map>
#include <set>

#include "formats/perfetto/packets.hpp"
#include "formats/registry.hpp"

namespace flatring::host {
namespace {

using perfetto::slice_content;
using perfetto::track_id;

// Perfetto keeps one value for each name, so later ones get a number.
void make_names_unique(std::vector<property>& arguments) {
  std::set<std::string_view> taken;
  for (property& argument : arguments) {
    while (argument.name.empty() || !taken.insert(argument.name).second) {
      argument.name += fmt::format("#{}", taken.size());
    }
  }
}

class perfetto_writer {
 public:
  perfetto_writer(const timeline& axis, output_file& file, observer& watcher)
      : axis_(axis), watcher_(watcher), packets_(file) {}

  void write() {
    for (index_ = 0; index_ < axis_.traces().size(); ++index_) {
      const track_id group = packets_.add_group(group_name());
      const nesting tree = nest(axis_, index_);
      const lane_layout layout = lay_out_lanes(axis_, index_, tree);
      write_turns(group, tree.tasks);
      write_slices(group, layout, tree.tasks);
      write_losses(group, layout);
      for (const series& plotted : collect_series(axis_, index_, layout)) {
        const std::string name = (plotted.is_memory ? "memory: " : "") + plotted.name;
        const track_id track = packets_.add_track(group, name, &plotted);
        for (const series_point& point : plotted.points) packets_.counter(track, point);
      }
    }
    packets_.flush();
  }

 private:
  const trace& source() const { return axis_.traces()[index_]; }

  std::string group_name() const {
    std::string name = core_name(source());
    if (axis_.unit() == time_unit::ticks) name += " (ticks, shown as ns)";
    if (!axis_.aligned()) name += " (not aligned)";
    return name;
  }

  void write_turns(track_id group, const schedule& plan) {
    if (plan.empty()) return;
    const track_id track = packets_.add_track(group, "running");
    for (const turn& ran : plan.turns()) {
      packets_.begin(track, ran.start, {task_name(source(), ran.task), "running", 0, {}});
      packets_.end(track, ran.end);
    }
  }

  void write_waits(track_id group, const std::string& task, const std::vector<task_wait>& waits) {
    const track_id track = packets_.add_track(group, task + " waits");
    for (const task_wait& wait : waits) {
      slice_content content{
          describe_wait(source(), wait), wait.blocked ? "blocked" : "preempted", 0, {}};
      if (wait.object != 0) content.arguments.push_back({"object", source().strings[wait.object]});
      if (wait.holder >= 0) {
        content.arguments.push_back(
            {"holder", task_name(source(), static_cast<uint16_t>(wait.holder))});
      }
      packets_.begin(track, wait.start, content);
      packets_.end(track, wait.end);
    }
  }

  // A track for each lane. That of a task's waits follows the task's own.
  std::vector<track_id> add_tracks(track_id group, const lane_layout& layout,
                                   const schedule& plan) {
    std::multimap<std::string, const std::vector<task_wait>*> waits;
    for (const auto& [task, history] : plan.tasks()) {
      const task_facts* facts = facts_of(source(), task);
      if (history.waits.empty() || (facts != nullptr && facts->idle)) continue;
      waits.emplace(task_name(source(), task), &history.waits);
    }
    std::vector<track_id> tracks;
    tracks.reserve(layout.lanes.size());
    for (const std::string& name : layout.lanes) {
      tracks.push_back(packets_.add_track(group, name));
      if (const auto own = waits.extract(name)) write_waits(group, name, *own.mapped());
    }
    for (const auto& [name, own] : waits) write_waits(group, name, *own);
    return tracks;
  }

  void write_slices(track_id group, const lane_layout& layout, const schedule& plan) {
    const std::vector<track_id> tracks = add_tracks(group, layout, plan);
    std::vector<std::vector<const slice*>> unfinished(tracks.size());
    const auto finish_down_to = [&](size_t lane, size_t depth) {
      for (auto& stack = unfinished[lane]; stack.size() > depth; stack.pop_back()) {
        if (source().events[stack.back()->position].kind == event_kind::open_span) continue;
        packets_.end(tracks[lane], stack.back()->end);
      }
    };
    progress_meter meter(watcher_, "Writing", layout.slices.size());
    for (const slice& item : layout.slices) {
      finish_down_to(item.lane, item.depth);
      if (item.start == item.end && source().events[item.position].kind != event_kind::open_span) {
        packets_.instant(tracks[item.lane], item.start, content_of(item));
      } else {
        packets_.begin(tracks[item.lane], item.start, content_of(item));
        unfinished[item.lane].push_back(&item);
      }
      meter.update(static_cast<uint64_t>(&item - layout.slices.data()));
    }
    for (size_t lane = 0; lane < tracks.size(); ++lane) finish_down_to(lane, 0);
  }

  slice_content content_of(const slice& drawn) {
    const event& item = source().events[drawn.position];
    slice_content content{label(source(), item), {}, 0, {}};
    std::vector<property>& arguments = content.arguments;
    for (property& detail : properties_of(source(), item)) {
      if (detail.is("correlation")) content.flow = flow_of(std::get<uint64_t>(detail.value));
      if (detail.is("category")) {
        content.category = std::get<std::string>(detail.value);
      } else {
        arguments.push_back(std::move(detail));
      }
    }
    arguments.push_back({"run", source().runs[item.run].number});
    if (item.chain > 0) arguments.push_back({"chain", int64_t{item.chain}});
    if (item.instruction >= 0) arguments.push_back({"instruction", int64_t{item.instruction}});
    if (axis_.of(index_, drawn.position).place != placement::on_axis) {
      arguments.push_back({"recorded_start", item.start});
      arguments.push_back({"recorded_ticks", item.end - item.start});
    }
    make_names_unique(arguments);
    return content;
  }

  // An arrow between cores that are not aligned could point backwards.
  uint64_t flow_of(uint64_t correlation) {
    const std::pair key(axis_.aligned() ? 0 : index_, correlation);
    return flows_.try_emplace(key, flows_.size() + 1).first->second;
  }

  void write_losses(track_id group, const lane_layout& layout) {
    const std::vector<loss_mark> marks = mark_losses(axis_, index_, layout);
    if (marks.empty()) return;
    const track_id track = packets_.add_track(group, "lost events");
    for (const loss_mark& mark : marks) {
      slice_content content{mark.text, "loss", 0, {{"until", mark.end}}};
      if (mark.events != 0) content.arguments.push_back({"events", mark.events});
      packets_.instant(track, mark.start, content);
    }
  }

  const timeline& axis_;
  observer& watcher_;
  perfetto::packet_stream packets_;
  size_t index_ = 0;  // of the trace being written
  std::map<std::pair<size_t, uint64_t>, uint64_t> flows_;
};

}  // namespace

void write_perfetto(const timeline& axis, output_file& file, observer& watcher) {
  if (axis.unit() == time_unit::ticks) {
    watcher.warn(
        "The clock rate is not known, so Perfetto shows each tick as 1 ns; add --clock-hz.");
  }
  perfetto_writer(axis, file, watcher).write();
}

}  // namespace flatring::host
