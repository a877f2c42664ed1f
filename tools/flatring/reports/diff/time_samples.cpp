// SPDX-License-Identifier: MIT
#include "reports/diff/time_samples.hpp"

#include <set>
#include <utility>

#include "model/runs.hpp"
#include "reports/span_index.hpp"
#include "time/nesting.hpp"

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
std::vector<bool> comparable_runs(const trace& source) {
  std::vector<bool> comparable = complete_runs(source);
  if (source.runs.size() == 1) {
    const std::string& name = source.strings[source.runs.front().name];
    if (name.empty() || name == "Default") comparable.front() = false;
  }
  return comparable;
}

std::string run_group(const std::string& name) {
  return name.substr(0, name.find_last_not_of("0123456789 #") + 1);
}

class sampler {
 public:
  sampler(const timeline& base, const timeline& changed) {
    const auto base_sites = sites_of(base, names_);
    for (const auto& [name, sites] : sites_of(changed, names_)) {
      const auto found = base_sites.find(name);
      if (found != base_sites.end() && found->second == sites) split_names_.insert(name);
    }
    for (size_t index = 0; index < base.traces().size(); ++index) add_trace(0, base, index);
    for (size_t index = 0; index < changed.traces().size(); ++index) add_trace(1, changed, index);
  }

  time_samples take() { return std::move(samples_); }

 private:
  both<operator_samples>& samples_of(const event& item, bool foreign) {
    call_site site{names_.of(item)};
    if (!item.in_interrupt() && split_names_.contains(site.name)) {
      site = {site.name, item.chain, item.instruction};
    }
    both<operator_samples>*& entry = known_[{site, foreign}];
    if (entry == nullptr) {
      entry = &samples_.operators[{names_[site.name], site.chain, site.instruction, foreign}];
    }
    return *entry;
  }

  void add_trace(size_t side, const timeline& axis, size_t index) {
    const trace& source = axis.traces()[index];
    const nesting tree = nest(axis, index);
    const std::vector<bool> comparable = comparable_runs(source);
    std::map<uint32_t, double> run_times;
    names_.select(source);
    for (size_t position = 0; position < source.events.size(); ++position) {
      const event& item = source.events[position];
      if (!is_measured(item)) continue;
      const interval time = axis.of(index, position);
      const bool foreign = time.place == placement::foreign_ticks;
      const auto self = static_cast<double>(foreign ? time.duration() : tree.self[position]);
      operator_samples& samples = samples_of(item, foreign)[side];
      samples.per_call.push_back(self);
      if (!tree.recursive[position]) samples.duration += static_cast<double>(time.duration());

      if (item.in_interrupt() || item.run >= comparable.size() || !comparable[item.run]) continue;
      const uint64_t run = runs_done_ + item.run + 1;
      if (std::exchange(samples.last_run, run) != run) samples.per_run.push_back(0);
      samples.per_run.back() += self;
      ++samples.calls_in_runs;
      if (!foreign) run_times[item.run] += self;
    }
    for (const auto& [run, time] : run_times) {
      samples_.runs[run_group(source.strings[source.runs[run].name])][side].push_back(time);
    }
    runs_done_ += source.runs.size();
  }

  name_index names_;
  std::set<uint32_t> split_names_;
  std::map<std::pair<call_site, bool>, both<operator_samples>*> known_;
  time_samples samples_;
  uint64_t runs_done_ = 0;
};

}  // namespace

time_samples sample_times(const timeline& base, const timeline& changed) {
  return sampler(base, changed).take();
}

}  // namespace flatring::host
