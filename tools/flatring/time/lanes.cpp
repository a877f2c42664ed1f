// SPDX-License-Identifier: MIT
#include "time/lanes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <queue>

#include "support/arithmetic.hpp"
#include "support/paths.hpp"

namespace flatring::host {
namespace {

constexpr uint32_t no_lane = UINT32_MAX;
constexpr size_t max_depth = 128;  // viewers drop deeper slices

enum class owner_kind : uint8_t { task, agent, copies };

// Whose events a group of lanes holds. Lanes are shown in this order.
struct lane_owner {
  owner_kind kind = owner_kind::task;
  uint32_t id = 0;
  uint32_t queue = 0;
  placement place = placement::on_axis;

  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 is the compiler's own
  auto operator<=>(const lane_owner&) const = default;
  bool nests() const { return kind == owner_kind::task && place == placement::on_axis; }
};

lane_owner owner_of(const trace& source, const event& item, placement place) {
  if (item.kind == event_kind::dispatch) {
    const dispatch_detail& dispatch = source.dispatches[item.detail];
    return {owner_kind::agent, dispatch.agent, dispatch.queue, place};
  }
  if (item.kind == event_kind::copy) return {owner_kind::copies, 0, 0, place};
  return {owner_kind::task, item.task, 0, place};
}

std::string name_of(const trace& source, const lane_owner& owner) {
  std::string name = "copies";
  if (owner.kind == owner_kind::task) name = task_name(source, static_cast<uint16_t>(owner.id));
  if (owner.kind == owner_kind::agent) name = agent_name(source, owner.id);
  const auto queue = source.system.queues.find(owner.queue);
  if (owner.kind == owner_kind::agent && queue != source.system.queues.end() &&
      queue->second.name != 0) {
    name += ": " + source.strings[queue->second.name];
  } else if (owner.queue != 0) {
    name += fmt::format(": queue {}", owner.queue);
  }
  if (owner.place == placement::duration_only) name += " (durations only, start unknown)";
  if (owner.place == placement::foreign_ticks) name += " (other clock, order only)";
  return name;
}

class lane_builder {
 public:
  lane_builder(const timeline& axis, size_t trace_index, const nesting& tree)
      : axis_(axis), index_(trace_index), source_(axis.traces()[trace_index]), tree_(tree) {}

  lane_layout build() {
    collect();
    std::ranges::sort(result_.slices, [this](const slice& first, const slice& second) {
      if (first.start != second.start) return first.start < second.start;
      if (reach(first) != reach(second)) return reach(first) > reach(second);
      // Of equal spans the outer ends, and is recorded, later. Points keep their order.
      return reach(first) == first.start ? first.position < second.position
                                         : first.position > second.position;
    });
    lane_of_event_.assign(source_.events.size(), no_lane);
    for (slice& item : result_.slices) place(item);
    name_lanes();
    return std::move(result_);
  }

 private:
  struct lane_state {
    uint32_t group = 0;
    std::vector<const slice*> stack;
  };
  using free_from = std::pair<uint64_t, uint32_t>;  // a time and a lane
  struct lane_group {
    lane_owner owner;
    std::vector<uint32_t> lanes;
    std::priority_queue<free_from, std::vector<free_from>, std::greater<>> further;
  };

  // Nothing may follow an open span in its lane.
  uint64_t reach(const slice& item) const {
    return source_.events[item.position].kind == event_kind::open_span ? UINT64_MAX : item.end;
  }

  // Gives each slice its times. Until place(), slice::lane holds its group.
  void collect() {
    std::map<std::pair<uint32_t, uint32_t>, uint64_t> next_start;  // by parent and group
    std::map<uint32_t, std::vector<size_t>> points;                // by parent
    uint64_t latest = 0;
    for (uint32_t position = 0; position < source_.events.size(); ++position) {
      const event& item = source_.events[position];
      if (!traits_of(item.kind).is_drawn) continue;
      const interval time = axis_.of(index_, position);
      slice drawn{time.start, time.end, position, group_of(owner_of(source_, item, time.place))};
      if (time.place == placement::on_axis) {
        latest = time.end;
      } else {
        const uint32_t parent = axis_.logged_in(index_, position);
        const uint64_t origin = parent == no_parent ? latest : axis_.of(index_, parent).start;
        uint64_t& next = next_start[{parent, drawn.lane}];
        drawn.start = drawn.end = std::max(next, origin);
        if (time.place == placement::duration_only) {
          add_saturating(drawn.end, time.duration());
        } else if (parent != no_parent) {
          points[parent].push_back(result_.slices.size());
        }
        next = drawn.end;
      }
      result_.slices.push_back(drawn);
    }
    for (const auto& [parent, indices] : points) spread_over(axis_.of(index_, parent), indices);
  }

  // So that each point can be seen and picked.
  void spread_over(const interval& parent, const std::vector<size_t>& indices) {
    for (size_t rank = 0; rank < indices.size(); ++rank) {
      slice& point = result_.slices[indices[rank]];
      point.start = point.end = parent.start + parent.duration() / indices.size() * rank;
    }
  }

  uint32_t group_of(const lane_owner& owner) {
    const auto [entry, added] = group_ids_.try_emplace(owner, groups_.size());
    if (added) {
      groups_.push_back({owner, {}, {}});
      add_lane(entry->second);
    }
    return entry->second;
  }

  uint32_t add_lane(uint32_t group) {
    groups_[group].lanes.push_back(static_cast<uint32_t>(lanes_.size()));
    lanes_.push_back({group, {}});
    return groups_[group].lanes.back();
  }

  void place(slice& item) {
    const uint32_t group_id = item.lane;
    lane_group& group = groups_[group_id];
    const uint32_t parent = tree_.parent[item.position];
    const uint32_t parents_lane = parent == no_parent ? no_lane : lane_of_event_[parent];
    const bool may_join_parent = parents_lane != no_lane && lanes_[parents_lane].group == group_id;
    if (may_join_parent && enter(parents_lane, item, true)) return;
    if (enter(group.lanes.front(), item, false)) return;

    uint32_t lane = no_lane;
    if (!group.further.empty() && group.further.top().first <= item.start) {
      lane = group.further.top().second;
      group.further.pop();
      lanes_[lane].stack.clear();
    } else {
      lane = add_lane(group_id);
    }
    enter(lane, item, false);
    group.further.emplace(reach(item), lane);
  }

  bool enter(uint32_t lane, slice& item, bool only_nested) {
    std::vector<const slice*>& stack = lanes_[lane].stack;
    while (!stack.empty() && reach(*stack.back()) <= item.start) stack.pop_back();
    if (stack.empty() && only_nested) return false;
    if (!stack.empty()) {
      const bool is_point = reach(item) == item.start;
      const bool may_nest = groups_[lanes_[lane].group].owner.nests() || is_point;
      if (!may_nest || reach(item) > reach(*stack.back()) || stack.size() >= max_depth) {
        return false;
      }
    }
    item.lane = lane_of_event_[item.position] = lane;
    item.depth = static_cast<uint32_t>(stack.size());
    stack.push_back(&item);
    return true;
  }

  void name_lanes() {
    std::vector<uint32_t> shown_as(lanes_.size());
    for (const auto& [owner, group] : group_ids_) {
      const std::string name = name_of(source_, owner);
      size_t further = 0;
      for (const uint32_t lane : groups_[group].lanes) {
        shown_as[lane] = static_cast<uint32_t>(result_.lanes.size());
        result_.lanes.push_back(further == 0 ? name
                                             : fmt::format("{} (overlap {})", name, further));
        ++further;
      }
    }
    for (slice& item : result_.slices) item.lane = shown_as[item.lane];
  }

  const timeline& axis_;
  size_t index_;
  const trace& source_;
  const nesting& tree_;
  lane_layout result_;
  std::map<lane_owner, uint32_t> group_ids_;
  std::vector<lane_group> groups_;
  std::vector<lane_state> lanes_;
  std::vector<uint32_t> lane_of_event_;
};

}  // namespace

lane_layout lay_out_lanes(const timeline& axis, size_t trace_index, const nesting& tree) {
  return lane_builder(axis, trace_index, tree).build();
}

std::vector<loss_mark> mark_losses(const timeline& axis, size_t trace_index,
                                   const lane_layout& layout) {
  const trace_health& health = axis.traces()[trace_index].health;
  const auto lost = [](uint64_t events) {
    return (events == 0 ? "events" : counted(events, "event")) + " lost";
  };
  uint64_t latest = 0;
  for (const slice& item : layout.slices) latest = std::max(latest, item.end);
  const uint64_t earliest = layout.slices.empty() ? 0 : layout.slices.front().start;

  std::vector<loss_mark> marks;
  uint64_t unplaced = health.lost();
  for (const gap& missing : health.gaps) {
    // What was overwritten may reach back for hours: it would leave the rest a sliver.
    const uint64_t start = std::max(axis.at(trace_index, missing.start), earliest);
    const uint64_t end = std::max(axis.at(trace_index, missing.end), start);
    marks.push_back({start, end, missing.events, lost(missing.events)});
    unplaced -= missing.events == 0 ? unplaced : std::min(unplaced, missing.events);
  }
  if (unplaced != 0) {
    marks.push_back({latest, latest, unplaced, lost(unplaced) + " (time unknown)"});
  }
  return marks;
}

std::string core_name(const trace& source) {
  const std::string& node = source.strings[source.system.node_name];
  const std::string& process = source.strings[source.system.process_name];
  if (!node.empty() && !process.empty()) return node + ": " + process;
  if (!node.empty() || !process.empty()) return node + process;
  return without_folders(source.source);
}

}  // namespace flatring::host
