// SPDX-License-Identifier: MIT
//
// Nests the spans of one task in a single pass, from the last to end to the first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "time/nesting.hpp"

namespace flatring::host {

// One interval on the two clocks that self time is measured by.
struct net_times {
  interval uninterrupted;  // for spans with given times
  interval running;        // for the others: it also stands still while the task is switched out

  const interval& on_clock_for(bool given_times) const {
    return given_times ? uninterrupted : running;
  }
};

class span_stack {
 public:
  span_stack(const trace& source, nesting& tree) : source_(&source), tree_(&tree) {}

  // False if `time` had to come before one that was added: it ends later, or holds that one.
  bool in_order(const interval& time) const {
    return time.end < last_.end ||
           (time.end == last_.end && (time.start >= last_.start || last_.duration() == 0));
  }

  [[gnu::always_inline]] void add(uint32_t position, const interval& time, const net_times& net) {
    const event& item = source_->events[position];
    if (time.duration() != 0 || time.end != last_.end) last_ = time;
    if (!can_hold(item)) {
      tree_->self[position] = time.duration();
      const auto inner = std::ranges::upper_bound(levels_, time.start, {}, &level::start);
      if (inner != levels_.begin() && !is_other_launch(*(inner - 1), item)) {
        adopt(*(inner - 1), position, net);
      }
      return;
    }
    while (!levels_.empty() && !holds(levels_.back(), item, time)) {
      cover(levels_.back(), net);
      pop();
    }
    if (!levels_.empty()) adopt(levels_.back(), position, net);
    const interval& own = net.on_clock_for(item.given_times);
    tree_->self[position] = own.duration();
    const uint64_t name = name_of(item);
    if (is_open(name)) tree_->recursive[position] = true;
    const bool whole = item.has_duration() && !item.crosses_gap;
    // Filled in place: to copy a level that was just stored field by field stalls the processor.
    level& inner = push(whole ? name : no_name);
    inner.start = time.start;
    inner.net_start = own.start;
    inner.covered_from = own.end;
    inner.given_times = item.given_times;
    inner.position = position;
    inner.empty = time.duration() == 0;
  }

 private:
  static constexpr uint64_t no_name = UINT64_MAX;
  static constexpr size_t shallow = 16;  // names below this depth are searched, the rest hashed

  struct level {
    uint64_t start;
    uint64_t net_start;
    uint64_t covered_from;  // net time; children have claimed what they hold from here on
    uint64_t name;
    uint32_t position;
    bool empty;
    bool given_times;
  };

  // Work with given times ran on another agent, beside whatever the task did meanwhile.
  static bool can_hold(const event& item) {
    if (item.kind == event_kind::dispatch || item.kind == event_kind::copy) {
      return !item.given_times;
    }
    return item.has_duration() || item.kind == event_kind::open_span;
  }

  // Work that one call launched may run while another call is under way.
  bool is_other_launch(const level& outer, const event& work) const {
    const auto link_of = [&](const event& item) -> uint64_t {
      if (item.kind == event_kind::dispatch) return source_->dispatches[item.detail].correlation;
      if (item.kind == event_kind::copy) return source_->copies[item.detail].correlation;
      const annotation* notes = detail_of<annotation>(*source_, item);
      return notes != nullptr ? notes->correlation : 0;
    };
    if (work.kind != event_kind::dispatch && work.kind != event_kind::copy) return false;
    const uint64_t launch = link_of(source_->events[outer.position]);
    return launch != 0 && link_of(work) != 0 && launch != link_of(work);
  }

  bool holds(const level& outer, const event& item, const interval& time) const {
    if (outer.start > time.start) return false;
    if (!outer.empty) return true;
    // Where the clock did not move, only a wrapper of the same instruction is known to be outside.
    const event& wrapper = source_->events[outer.position];
    return item.instruction >= 0 && wrapper.instruction == item.instruction &&
           wrapper.chain == item.chain && wrapper.run == item.run && wrapper.name != item.name;
  }

  void cover(level& outer, const net_times& net) {
    const interval& inner = net.on_clock_for(outer.given_times);
    const uint64_t from = std::max(inner.start, outer.net_start);
    const uint64_t to = std::min(inner.end, outer.covered_from);
    if (from >= to) return;
    tree_->self[outer.position] -= to - from;
    outer.covered_from = from;
  }

  void adopt(level& outer, uint32_t position, const net_times& net) {
    cover(outer, net);
    if (source_->events[outer.position].task == source_->events[position].task) {
      tree_->parent[position] = outer.position;
    }
  }

  uint64_t name_of(const event& item) const {
    const delegate_id* id = item.name == 0 ? delegate_of(*source_, item) : nullptr;
    if (id == nullptr) return item.name;
    return id->text != 0 ? id->text : uint64_t{1} << 32 | static_cast<uint32_t>(id->number);
  }

  bool is_open(uint64_t name) const {
    for (size_t depth = 0; depth < std::min(levels_.size(), shallow); ++depth) {
      if (levels_[depth].name == name) return true;
    }
    return levels_.size() > shallow && deep_names_.contains(name);
  }

  level& push(uint64_t name) {
    if (levels_.size() >= shallow) ++deep_names_[name];
    levels_.emplace_back().name = name;
    return levels_.back();
  }

  void pop() {
    const uint64_t name = levels_.back().name;
    levels_.pop_back();
    if (levels_.size() >= shallow && --deep_names_[name] == 0) deep_names_.erase(name);
  }

  const trace* source_;
  nesting* tree_;
  interval last_{UINT64_MAX, UINT64_MAX};
  std::vector<level> levels_;
  std::unordered_map<uint64_t, uint32_t> deep_names_;
};

}  // namespace flatring::host
