// SPDX-License-Identifier: MIT
#include "reports/part/part_collector.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "model/slow_link.hpp"
#include "reports/part/choice.hpp"
#include "time/timeline.hpp"

namespace flatring::host {
namespace {

// Appends those that are later than all of `to`.
template <class Item>
void append_later(std::vector<Item>& to, const std::vector<Item>& from) {
  const bool all = to.empty();
  const uint64_t last = all ? 0 : to.back().ticks;
  for (const Item& item : from) {
    if (all || item.ticks > last) to.push_back(item);
  }
}

}  // namespace

void part_collector::append(const trace& source, const batch& facts, bool follows) {
  if (!follows) {
    kept_.events.clear();
    kept_.runs.clear();
    static_cast<event_details&>(kept_) = {};
    kept_.clock = source.clock;
    earlier_events_ = source.earlier_events;
    restated_ = facts.restated;
  }
  if (follows && last_run_goes_on_) kept_.runs.pop_back();
  last_run_goes_on_ = facts.last_run_goes_on;
  const auto first_run = static_cast<uint32_t>(kept_.runs.size());
  kept_.runs.insert(kept_.runs.end(), source.runs.begin(), source.runs.end());
  for (event item : std::span(source.events).subspan(follows ? facts.restated : 0)) {
    item.run += first_run;
    copy_event(source, item, kept_);
  }
  append_later(kept_.clock.changes, source.clock.changes);
  append_later(kept_.clock.agent_syncs, source.clock.agent_syncs);
  append_later(kept_.clock.core_syncs, source.clock.core_syncs);
}

void part_collector::add(const trace& source, const batch& facts) {
  if (stage_ == stage::after || source.runs.empty()) return;
  const timeline axis({&source, 1});
  const part_choice choice(options_, axis, 0);
  const auto last = std::find_if(
      source.events.rbegin(), source.events.rend(),
      [](const event& item) { return item.timed && !item.given_times && !item.context; });
  const uint64_t reached = last == source.events.rend() ? 0 : axis.at(0, last->end);
  const bool has_run = std::find(choice.runs.begin(), choice.runs.end(), true) != choice.runs.end();
  const bool is_past = reached > choice.to ||
                       (choice.run_range && source.runs.back().number > choice.run_range->second);

  const bool follows =
      !kept_.runs.empty() && (stage_ != stage::before || (has_run && reached >= choice.from));
  append(source, facts, follows);
  if (stage_ == stage::just_after) {
    stage_ = stage::after;
  } else if (is_past) {
    stage_ = stage::just_after;
  } else if (has_run && reached >= choice.from) {
    stage_ = stage::inside;
  }
}

void part_collector::finish(trace& target) && {
  if (kept_.runs.empty()) return;
  keep_link_of_whole(target);
  // What became of a run that went on past the kept batches is not known here.
  if (last_run_goes_on_) kept_.runs.back().partial = true;
  if (earlier_events_ != 0) kept_.runs.front().partial = true;
  for (gap& hole : target.health.gaps) {
    const bool is_earlier = hole.position < earlier_events_;
    hole.position = is_earlier ? 0
                               : std::min<size_t>(hole.position - earlier_events_ + restated_,
                                                  kept_.events.size());
  }
  target.earlier_events = 0;
  target.events = std::move(kept_.events);
  target.runs = std::move(kept_.runs);
  target.clock = std::move(kept_.clock);
  static_cast<event_details&>(target) = std::move(static_cast<event_details&>(kept_));
}

}  // namespace flatring::host
