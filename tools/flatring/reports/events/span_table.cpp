// SPDX-License-Identifier: MIT
#include "reports/events/span_table.hpp"

#include <map>
#include <tuple>

#include "model/origins.hpp"
#include "model/runs.hpp"
#include "platform/memory.hpp"
#include "reports/layers/layers.hpp"
#include "runtimes/kernels.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "time/nesting.hpp"

namespace flatring::host {
namespace {

int64_t as_signed(uint64_t number) {
  if (number > INT64_MAX) {
    throw error("the time or run {} does not fit a signed 64-bit column; export it as CSV", number);
  }
  return static_cast<int64_t>(number);
}

// Numbers the groups of one trace, and describes each when it first occurs.
class span_groups {
 public:
  span_groups(const timeline& axis, size_t index, const nesting& tree, json_writer& json)
      : source_(axis.traces()[index]),
        unit_(axis.unit()),
        tree_(tree),
        json_(json),
        by_name_(source_.strings.size()) {
    if (!source_.instructions.empty() || !source_.run_instructions.empty()) {
      kernels_ = find_kernels(axis, index, tree);
    }
  }

  // A new group takes the number `count`, and raises it.
  int64_t of(size_t position, int64_t& count) {
    const event& item = source_.events[position];
    const event& site = site_of(source_, tree_, position);
    const delegate_id* id = item.name == 0 ? delegate_of(source_, item) : nullptr;
    const key wanted{site.instruction,
                     site.chain,
                     item.task,
                     item.kind,
                     source_.runs[item.run].name,
                     id != nullptr ? id->number : -1,
                     id != nullptr ? id->text : 0,
                     &source_of(source_, position),
                     tree_.recursive[position],
                     is_labelled(position)};
    const auto [group, is_new] = by_name_[item.name].try_emplace(wanted, count);
    if (is_new) {
      json_.object([&] { describe(position, site); });
      ++count;
    }
    return group->second;
  }

 private:
  // All that describe() reads, but for the event's name.
  using key = std::tuple<int32_t, int32_t, uint16_t, event_kind, string_id, int32_t, string_id,
                         const std::string*, bool, bool>;

  // Only kernels are, as in the layer table, so that a sum by layer counts no time twice.
  bool is_labelled(size_t position) const { return !kernels_.empty() && kernels_[position]; }

  void describe(size_t position, const event& site) {
    const event& item = source_.events[position];
    layer_row layer{source_.strings[source_.runs[item.run].name], label(source_, item), site.chain,
                    site.instruction};
    if (is_labelled(position)) {
      layer.model = kernel_label(source_, item, site.chain, site.instruction);
    }
    for (const layer_cell& cell : cells_of(layer)) {
      visit_cell(cell, [&](const auto& value) { json_.field(cell.key, value); });
    }
    json_.field("source", source_of(source_, position));
    json_.field("kind", traits_of(item.kind).name);
    json_.field("task", item.task);
    json_.field("task_name", task_name(source_, item.task));
    json_.field("recursive", static_cast<bool>(tree_.recursive[position]));
    json_.field("unit", unit_name(unit_));
  }

  const trace& source_;
  time_unit unit_;
  const nesting& tree_;
  json_writer& json_;
  std::vector<bool> kernels_;
  std::vector<std::map<key, int64_t>> by_name_;
};

// Returns how many spans it left out.
uint64_t add_spans(span_table& table, const timeline& axis, size_t index, json_writer& json,
                   int64_t& group_count) {
  const trace& source = axis.traces()[index];
  const nesting tree = nest(axis, index);
  span_groups groups(axis, index, tree, json);
  uint64_t left_out = 0;
  for (size_t position = 0; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (!item.has_duration() || item.context) continue;
    const interval time = axis.of(index, position);
    if (!is_measured(item) || time.place == placement::foreign_ticks) {
      ++left_out;
      continue;
    }
    table.run.push_back(as_signed(source.runs[item.run].number));
    table.start.push_back(time.place == placement::on_axis ? as_signed(time.start)
                                                           : span_table::unplaced);
    table.duration.push_back(as_signed(time.duration()));
    table.self.push_back(as_signed(tree.self[position]));
    table.group.push_back(groups.of(position, group_count));
  }
  return left_out;
}

}  // namespace

span_table tabulate_spans(const timeline& axis, observer& watcher) {
  size_t events = 0;
  for (const trace& source : axis.traces()) events += source.events.size();
  span_table table;
  for (auto* column : {&table.run, &table.start, &table.duration, &table.self, &table.group}) {
    reserve_large(*column, events);
  }
  json_writer json;
  json.array([&] {
    int64_t group_count = 0;
    for (size_t index = 0; index < axis.traces().size(); ++index) {
      const uint64_t left_out = add_spans(table, axis, index, json, group_count);
      if (left_out == 0) continue;
      watcher.warn(fmt::format(
          "{}: the table leaves out {} that crossed a gap, had no time, or ran on a clock of "
          "unknown rate (see --delegate-clock-hz).",
          axis.traces()[index].source, counted(left_out, "span")));
    }
  });
  table.groups = json.text();
  return table;
}

}  // namespace flatring::host
