// SPDX-License-Identifier: MIT
#include "write/perfetto.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "system/console.hpp"
#include "write/perfetto_packets.hpp"

namespace flatring::host {
namespace {

using perfetto::slice_content;
using perfetto::track_id;

// Perfetto keeps one value for each name, so later ones get a number.
void add_argument(std::vector<property>& arguments, property added) {
  const std::string name = added.name.empty() ? "argument" : added.name;
  added.name = name;
  for (size_t copy = arguments.size();
       std::ranges::count(arguments, added.name, &property::name) != 0; ++copy) {
    added.name = fmt::format("{} {}", name, copy);
  }
  arguments.push_back(std::move(added));
}

class perfetto_writer {
 public:
  perfetto_writer(const timeline& axis, output_file& file) : axis_(axis), packets_(file) {}

  void write() {
    for (index_ = 0; index_ < axis_.traces().size(); ++index_) {
      const track_id process =
          packets_.add_process(static_cast<int32_t>(index_ + 1), process_name());
      const lane_layout layout = lay_out_lanes(axis_, index_, nest(axis_, index_));
      write_slices(process, layout);
      write_losses(process, layout);
      for (const series& plotted : collect_series(axis_, index_, layout)) {
        const std::string name = (plotted.is_memory ? "memory: " : "") + plotted.name;
        const track_id track = packets_.add_track(process, name, &plotted);
        for (const series_point& point : plotted.points) packets_.counter(track, point);
      }
    }
    packets_.flush();
  }

 private:
  const trace& source() const { return axis_.traces()[index_]; }

  std::string process_name() const {
    std::string name = core_name(source());
    if (axis_.unit() == time_unit::ticks) name += " (ticks, shown as ns)";
    if (!axis_.aligned()) name += " (not aligned)";
    return name;
  }

  void write_slices(track_id process, const lane_layout& layout) {
    std::vector<track_id> tracks;
    tracks.reserve(layout.lanes.size());
    for (const std::string& name : layout.lanes)
      tracks.push_back(packets_.add_track(process, name));

    std::vector<std::vector<const slice*>> unfinished(tracks.size());
    const auto finish_down_to = [&](size_t lane, size_t depth) {
      for (auto& stack = unfinished[lane]; stack.size() > depth; stack.pop_back()) {
        if (source().events[stack.back()->position].kind == event_kind::open_span) continue;
        packets_.end(tracks[lane], stack.back()->end);
      }
    };
    progress meter("Writing", layout.slices.size());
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
        add_argument(arguments, std::move(detail));
      }
    }
    add_argument(arguments, {"run", source().runs[item.run].number});
    if (item.chain > 0) add_argument(arguments, {"chain", int64_t{item.chain}});
    if (item.instruction >= 0) add_argument(arguments, {"instruction", int64_t{item.instruction}});
    if (axis_.of(index_, drawn.position).place != placement::on_axis) {
      add_argument(arguments, {"recorded_start", item.start});
      add_argument(arguments, {"recorded_ticks", item.end - item.start});
    }
    return content;
  }

  // An arrow between cores that are not aligned could point backwards.
  uint64_t flow_of(uint64_t correlation) {
    const std::pair key(axis_.aligned() ? 0 : index_, correlation);
    return flows_.try_emplace(key, flows_.size() + 1).first->second;
  }

  void write_losses(track_id process, const lane_layout& layout) {
    const std::vector<loss_mark> marks = mark_losses(axis_, index_, layout);
    if (marks.empty()) return;
    const track_id track = packets_.add_track(process, "lost events");
    for (const loss_mark& mark : marks) {
      slice_content content{mark.text, "loss", 0, {{"until", mark.end}}};
      if (mark.events != 0) content.arguments.push_back({"events", mark.events});
      packets_.instant(track, mark.start, content);
    }
  }

  const timeline& axis_;
  perfetto::packet_stream packets_;
  size_t index_ = 0;  // of the trace being written
  std::map<std::pair<size_t, uint64_t>, uint64_t> flows_;
};

}  // namespace

void write_perfetto(const timeline& axis, output_file& file) {
  perfetto_writer(axis, file).write();
}

}  // namespace flatring::host
