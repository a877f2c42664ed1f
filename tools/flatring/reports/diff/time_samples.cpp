// SPDX-License-Identifier: MIT
#include "reports/diff/time_samples.hpp"

#include <algorithm>
#include <utility>

#include "model/runs.hpp"
#include "model/verdict.hpp"
#include "reports/span_index.hpp"
#include "time/nesting.hpp"
#include "time/run_extents.hpp"

namespace flatring::host {
namespace {

// By name.
std::map<uint32_t, std::set<call_site>> sites_of(const timeline& axis, name_index& names) {
  site_index index;
  for (const trace& source : axis.traces()) {
    names.select(source);
    for (const event& item : source.events) {
      if (!is_measured(item) || item.in_interrupt()) continue;
      index.of({names.of(item), item.chain, item.instruction});
    }
  }
  std::map<uint32_t, std::set<call_site>> sites;
  if (index.overflowed()) return sites;
  for (const call_site& site : index.sites()) sites[site.name].insert(site);
  return sites;
}

// A run that nobody began lasts as long as the capture, so its length means nothing.
bool has_own_runs(const trace& source) {
  return std::ranges::any_of(source.runs, [&](const run& block) {
    const std::string& name = source.strings[block.name];
    return source.runs.size() > 1 || (!name.empty() && name != "Default");
  });
}

// An ETDump of another writer and a capture of format version 1 do not say when a run began.
bool has_run_starts(const timeline& axis) {
  return std::ranges::all_of(axis.traces(), [](const trace& source) {
    return std::ranges::any_of(source.runs, [](const run& one) { return one.start.has_value(); });
  });
}

std::string kind_of_run(const std::string& name) {
  return name.substr(0, name.find_last_not_of("0123456789 #") + 1);
}

struct run_tally {
  uint32_t input = 0;
  bool has_spans = false;
  double self = 0;
  double interrupts = 0;
};

class sampler {
 public:
  sampler(const timeline& base, const timeline& changed)
      : from_run_starts_(has_run_starts(base) && has_run_starts(changed)) {
    const auto base_sites = sites_of(base, names_);
    for (const auto& [name, sites] : sites_of(changed, names_)) {
      const auto found = base_sites.find(name);
      if (found != base_sites.end() && found->second == sites) split_names_.insert(name);
    }
    for (const timeline* axis : {&base, &changed}) {
      for (const trace& source : axis->traces()) note_open_names(source);
    }
    add_side(0, base);
    add_side(1, changed);
  }

  time_samples take() { return std::move(samples_); }

 private:
  // What is known of an operator while the traces are read.
  struct operator_state {
    both<operator_samples>* sides = nullptr;
    both<open_samples>* open = nullptr;
    size_t last_trace = 0;  // these count from 1
    size_t last_trace_with_run = 0;
    uint64_t last_run = 0;
  };

  void note_open_names(const trace& source) {
    for (const event& item : source.events) {
      if (item.kind == event_kind::open_span) samples_.open[label(source, item)];
    }
  }

  operator_state& state_of(const event& item, bool foreign) {
    call_site site{names_.of(item)};
    if (!item.in_interrupt() && split_names_.contains(site.name)) {
      site = {site.name, item.chain, item.instruction};
    }
    operator_state& state = known_[{site, foreign}];
    if (state.sides == nullptr) {
      const std::string& name = names_[site.name];
      state.sides = &samples_.operators[{name, site.chain, site.instruction, foreign}];
      const auto open = samples_.open.find(name);
      if (open != samples_.open.end() && !foreign) state.open = &open->second;
    }
    return state;
  }

  void add_side(size_t side, const timeline& axis) {
    covered_ = in_interrupts_ = 0;
    for (size_t index = 0; index < axis.traces().size(); ++index) add_trace(side, axis, index);
    samples_.interrupt_share.at(side) = covered_ > 0 ? in_interrupts_ / covered_ : 0;
  }

  // Runs had the same input if they have the same bundled input, or else the same whole name.
  std::vector<run_tally> start_tallies(const trace& source) {
    std::vector<run_tally> tallies;
    for (const run& block : source.runs) {
      const std::string& name = source.strings[block.name];
      const std::pair input(block.bundled_input < 0 ? name : kind_of_run(name),
                            block.bundled_input);
      tallies.push_back({inputs_.try_emplace(input, inputs_.size()).first->second});
    }
    return tallies;
  }

  void add_trace(size_t side, const timeline& axis, size_t index) {
    const trace& source = axis.traces()[index];
    const nesting tree = nest(axis, index);
    const std::vector<bool> complete = complete_runs(source);
    const bool own_runs = has_own_runs(source);
    std::vector<bool> left_out = doubted_runs(source);
    if (is_mostly_doubted(source)) left_out.assign(left_out.size(), false);
    std::vector<run_tally> tallies = start_tallies(source);
    std::vector<bool> holds_any(source.events.size());
    std::set<std::pair<string_id, uint32_t>> names_in_runs;
    std::optional<uint16_t> last_task;
    interval covered{UINT64_MAX, 0};
    names_.select(source);
    ++traces_begun_;

    for (size_t position = 0; position < source.events.size(); ++position) {
      const event& item = source.events[position];
      if (item.run >= tallies.size()) continue;
      if (item.kind == event_kind::open_span) {
        raise(samples_.open[label(source, item)].at(side).longest_open, axis.of(index, position));
      }
      if (!is_measured(item)) continue;
      const uint32_t parent = tree.parent[position];
      if (parent != no_parent) holds_any[parent] = true;
      if (left_out[item.run]) continue;

      const interval time = axis.of(index, position);
      const bool foreign = time.place == placement::foreign_ticks;
      const auto duration = static_cast<double>(time.duration());
      const double self = foreign ? duration : static_cast<double>(tree.self[position]);
      run_tally& tally = tallies[item.run];
      operator_state& state = state_of(item, foreign);
      operator_samples& own = state.sides->at(side);
      // Only the calls of a task have the input of the run that they end in.
      const sample call{self, source.runs[item.run].number,
                        own_runs && !item.in_interrupt() ? tally.input : 0,
                        std::exchange(state.last_trace, traces_begun_) != traces_begun_};
      own.per_call.push_back(call);
      own.has_children |= holds_any[position];
      if (!tree.recursive[position]) own.duration += duration;
      if (state.open != nullptr) raise(state.open->at(side).longest_ended, time);
      const bool placed = time.place == placement::on_axis;
      if (placed) covered = {std::min(covered.start, time.start), std::max(covered.end, time.end)};
      if (item.in_interrupt()) {
        own.in_interrupt = true;
        if (!foreign) tally.interrupts += self;
        continue;
      }

      samples_.several_tasks |=
          std::exchange(last_task, item.task).value_or(item.task) != item.task;
      if (parent == no_parent && !foreign) {
        own.outermost.push_back({duration, call.run, call.input, call.first});
      }
      if (!own_runs) continue;
      if (complete[item.run]) add_to_run(state, own, call, runs_done_ + item.run + 1);
      if (foreign) continue;
      tally.has_spans = true;
      tally.self += self;
      names_in_runs.emplace(source.runs[item.run].name, names_.of(item));
    }

    add_runs(side, source, tallies, run_extents(axis, index, tree.tasks), complete);
    for (const auto& [run_name, name] : names_in_runs) {
      kind_samples& kind = samples_.kinds[kind_of_run(source.strings[run_name])].at(side);
      kind.complete.span_names.insert(names_[name]);
    }
    if (covered.start < covered.end) covered_ += static_cast<double>(covered.duration());
    runs_done_ += source.runs.size();
  }

  void add_to_run(operator_state& state, operator_samples& own, const sample& call, uint64_t run) {
    if (std::exchange(state.last_run, run) != run) {
      const bool first = std::exchange(state.last_trace_with_run, traces_begun_) != traces_begun_;
      own.per_run.push_back({0, call.run, call.input, first});
    }
    own.per_run.back().value += call.value;
    ++own.calls_in_runs;
  }

  void add_runs(size_t side, const trace& source, const std::vector<run_tally>& tallies,
                const std::vector<std::optional<run_extent>>& extents,
                const std::vector<bool>& complete) {
    std::set<std::string> begun;
    for (size_t position = 0; position < tallies.size(); ++position) {
      const run_tally& tally = tallies[position];
      in_interrupts_ += tally.interrupts;
      if (!tally.has_spans) continue;
      const run& block = source.runs[position];
      const std::string name = kind_of_run(source.strings[block.name]);
      kind_samples& kind = samples_.kinds[name].at(side);
      kind.last_name = source.strings[block.name];
      run_samples& target = complete[position] ? kind.complete : kind.partial;
      const bool first = begun.insert(name).second;
      const auto add = [&](samples& list, double value) {
        list.push_back({value, block.number, tally.input, first});
      };
      add(target.self, tally.self);
      add(target.interrupts, tally.interrupts);
      if (const std::optional<run_extent>& extent = extents[position]) {
        const uint64_t start = from_run_starts_ ? extent->time.start : extent->first_span;
        add(target.whole, static_cast<double>(extent->time.end - start));
      }
    }
  }

  static void raise(std::optional<double>& longest, const interval& time) {
    longest = std::max(longest.value_or(0), static_cast<double>(time.duration()));
  }

  bool from_run_starts_;
  name_index names_;
  std::set<uint32_t> split_names_;
  std::map<std::pair<call_site, bool>, operator_state> known_;
  std::map<std::pair<std::string, int32_t>, uint32_t> inputs_;
  time_samples samples_;
  size_t traces_begun_ = 0;
  uint64_t runs_done_ = 0;
  double covered_ = 0;
  double in_interrupts_ = 0;
};

}  // namespace

bool is_mostly_doubted(const trace& source) {
  const std::vector<bool> doubted = doubted_runs(source);
  return 2 * std::count(doubted.begin(), doubted.end(), true) > std::ssize(doubted);
}

time_samples sample_times(const timeline& base, const timeline& changed) {
  return sampler(base, changed).take();
}

}  // namespace flatring::host
