// SPDX-License-Identifier: MIT
#include "formats/rocpd/write_catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/rocpd/schema.hpp"
#include "runtimes/kernels.hpp"
#include "support/text.hpp"
#include "time/off_axis.hpp"

namespace flatring::host::rocpd {
namespace {

// An event's argument, or its counter's value.
struct attachment {
  uint32_t position;
  uint32_t index;
};

class trace_writer {
 public:
  trace_writer(output& target, const timeline& axis, size_t trace_index)
      : target_(target),
        axis_(axis),
        trace_index_(trace_index),
        source_(axis.traces()[trace_index]),
        rows_(target.shared, source_),
        tree_(nest(axis, trace_index)),
        stand_ins_(place_off_axis(axis, trace_index)),
        extdata_(source_),
        owner_(fmt::format("nid={} pid={} tid event_id extdata start end ", rows_.node(),
                           rows_.process())) {}

  void write() {
    sort_into_tables();
    write_event_rows();
    write_regions();
    write_kernels();
    write_copies();
    write_allocations();
    write_samples();
    write_arguments();
    write_counter_values();
    rows_.finish(axis_, trace_index_, lifetime_.start <= lifetime_.end ? lifetime_ : interval{});
    target_.events += source_.events.size();
  }

 private:
  void sort_into_tables() {
    const std::vector<bool> is_kernel = find_kernels(axis_, trace_index_, tree_);
    for (uint32_t position = 0; position < source_.events.size(); ++position) {
      const event& item = source_.events[position];
      table_of(item, is_kernel[position]).push_back(position);
      size_t counters = item.kind == event_kind::counter ? 1 : 0;
      if (const annotation* notes = detail_of<annotation>(source_, item)) {
        for (uint32_t index = 0; index < notes->arguments.size(); ++index) {
          arguments_.push_back({position, index});
        }
        if (notes->correlation != 0) flow_starts_.emplace(notes->correlation, position);
      } else if (item.kind == event_kind::dispatch) {
        counters = source_.dispatches[item.detail].counters.size();
      }
      for (uint32_t index = 0; index < counters; ++index) counters_.push_back({position, index});
    }
  }

  std::vector<uint32_t>& table_of(const event& item, bool is_kernel) {
    if (is_kernel) return kernels_;
    if (item.kind == event_kind::copy) return copies_;
    if (detail_of<allocation_detail>(source_, item) != nullptr) return allocations_;
    return item.has_duration() || item.kind == event_kind::open_span ? regions_ : samples_;
  }

  uint64_t event_id(uint32_t position) const { return target_.events + position + 1; }

  // Each event has two rows, so each row is half an event's progress.
  void count_row() { target_.meter.update(target_.events + ++rows_written_ / 2); }

  void insert(std::string_view table, std::string_view columns, size_t count,
              const sql::row_source& fill) {
    sql::insert_rows(target_.database, table_name(table, target_.guid), columns, count, fill);
  }

  interval place(uint32_t position, const interval& recorded) {
    if (recorded.place != placement::on_axis) return stand_ins_.at(position);
    lifetime_ = {std::min(lifetime_.start, recorded.start), std::max(lifetime_.end, recorded.end)};
    return recorded;
  }

  // Fills the columns of owner_, and then `others`.
  void set(sql::row& row, uint32_t position, event_kind usual, const auto&... others) {
    count_row();
    const event& item = source_.events[position];
    const interval recorded = axis_.of(trace_index_, position);
    const interval time = place(position, recorded);
    row.set(rows_.thread(item.task), event_id(position),
            extdata_.encode_event(item, recorded, usual), time.start, time.end, others...);
  }

  // perfxpert reads a copy's direction from its category.
  row_id category_of(const event& item) {
    if (detail_of<allocation_detail>(source_, item) != nullptr) return rows_.label_of(item);
    if (const auto* notes = detail_of<annotation>(source_, item))
      return rows_.string(notes->category);
    if (item.kind == event_kind::span || item.kind == event_kind::instant) return rows_.string(0);
    if (item.kind == event_kind::copy) {
      const copy_detail& copy = source_.copies[item.detail];
      constexpr const char* directions[] = {"DeviceToDevice", "DeviceToHost", "HostToDevice",
                                            "HostToHost"};
      const int direction = (rows_.is_host(copy.source_agent) ? 2 : 0) +
                            (rows_.is_host(copy.destination_agent) ? 1 : 0);
      return fixed_string(directions[direction]);
    }
    return fixed_string(traits_of(item.kind).name);
  }

  row_id fixed_string(std::string_view literal) {
    row_id& known = literals_[literal.data()];
    if (known == 0) known = target_.shared.string(literal);
    return known;
  }

  // Optiq draws a flow between events with one stack id. A dispatch or copy takes that of the
  // first event with its correlation id; regions keep their own, so a child has one parent.
  void write_event_rows() {
    insert("event", "category_id stack_id parent_stack_id correlation_id", source_.events.size(),
           [&](size_t index, sql::row& row) {
             count_row();
             const auto position = static_cast<uint32_t>(index);
             const event& item = source_.events[position];
             uint64_t correlation = 0;
             uint32_t stack = position;
             if (const annotation* notes = detail_of<annotation>(source_, item)) {
               correlation = notes->correlation;
             } else if (item.kind == event_kind::dispatch || item.kind == event_kind::copy) {
               correlation = item.kind == event_kind::copy
                                 ? source_.copies[item.detail].correlation
                                 : source_.dispatches[item.detail].correlation;
               if (correlation != 0)
                 stack = flow_starts_.emplace(correlation, position).first->second;
             }
             const uint32_t parent = tree_.parent[position];
             row.set(category_of(item), event_id(stack), parent == no_parent ? 0 : event_id(parent),
                     correlation);
           });
  }

  row_id region_around(uint32_t position) {
    const uint32_t parent = tree_.parent[position];
    return parent == no_parent ? rows_.string(0) : rows_.label_of(source_.events[parent]);
  }

  void write_regions() {
    insert("region", owner_ + "name_id", regions_.size(), [&](size_t index, sql::row& row) {
      set(row, regions_[index], event_kind::span, rows_.label_of(source_.events[regions_[index]]));
    });
  }

  void write_kernels() {
    const dispatch_detail on_this_core;
    insert("kernel_dispatch",
           owner_ +
               "agent_id kernel_id dispatch_id queue_id stream_id workgroup_size_x "
               "workgroup_size_y workgroup_size_z grid_size_x grid_size_y grid_size_z "
               "region_name_id",
           kernels_.size(), [&](size_t index, sql::row& row) {
             const uint32_t position = kernels_[index];
             const event& item = source_.events[position];
             const dispatch_detail& work =
                 item.kind == event_kind::dispatch ? source_.dispatches[item.detail] : on_this_core;
             set(row, position, event_kind::dispatch, rows_.agent(work.agent),
                 rows_.symbol(work.kernel_symbol, rows_.label_of(item)), ++target_.dispatches,
                 rows_.queue(work.queue, work.agent), rows_.stream(work.stream), work.workgroup.x,
                 work.workgroup.y, work.workgroup.z, work.grid.x, work.grid.y, work.grid.z,
                 region_around(position));
           });
  }

  void write_copies() {
    insert("memory_copy",
           owner_ +
               "name_id dst_agent_id dst_address src_agent_id src_address size queue_id stream_id "
               "region_name_id",
           copies_.size(), [&](size_t index, sql::row& row) {
             const uint32_t position = copies_[index];
             const event& item = source_.events[position];
             const copy_detail& copy = source_.copies[item.detail];
             set(row, position, event_kind::copy, rows_.label_of(item),
                 rows_.agent(copy.destination_agent), copy.destination_address,
                 rows_.agent(copy.source_agent), copy.source_address, copy.size,
                 rows_.queue(copy.queue, 0), rows_.stream(copy.stream), region_around(position));
           });
  }

  void write_allocations() {
    insert("memory_allocate", owner_ + "agent_id type level='REAL' address size",
           allocations_.size(), [&](size_t index, sql::row& row) {
             const event& item = source_.events[allocations_[index]];
             const allocation_detail& block = source_.allocations[item.detail];
             set(row, allocations_[index], item.kind, rows_.agent(block.agent),
                 item.kind == event_kind::allocation ? "ALLOC" : "FREE", block.address, block.size);
           });
  }

  void write_samples() {
    insert("sample", "track_id timestamp event_id extdata", samples_.size(),
           [&](size_t index, sql::row& row) {
             count_row();
             const uint32_t position = samples_[index];
             const event& item = source_.events[position];
             const uint32_t track =
                 item.kind == event_kind::counter ? source_.samples[item.detail].track : 0;
             const interval recorded = axis_.of(trace_index_, position);
             row.set(rows_.track(track, item.task, rows_.label_of(item)),
                     place(position, recorded).start, event_id(position),
                     extdata_.encode_event(item, recorded, event_kind::instant));
           });
  }

  void write_arguments() {
    std::string name;
    std::string text;
    insert("arg", "event_id position type name value", arguments_.size(),
           [&](size_t index, sql::row& row) {
             const auto [position, which] = arguments_[index];
             const argument& given =
                 detail_of<annotation>(source_, source_.events[position])->arguments[which];
             name = valid_utf8(source_.strings[given.name]);
             text = std::visit(
                 [&]<class Value>(const Value& value) {
                   if constexpr (std::same_as<Value, text_value>) {
                     return valid_utf8(source_.strings[value.text]);
                   } else {
                     return fmt::format("{}", value);
                   }
                 },
                 given.value);
             row.set(event_id(position), which, argument_types[given.value.index()], name, text);
           });
  }

  void write_counter_values() {
    insert("pmc_event", "event_id pmc_id value extdata", counters_.size(),
           [&](size_t index, sql::row& row) {
             const auto [position, which] = counters_[index];
             const event& item = source_.events[position];
             const counter_sample& sample = item.kind == event_kind::counter
                                                ? source_.samples[item.detail]
                                                : source_.dispatches[item.detail].counters[which];
             const double value =
                 std::visit([](auto number) { return static_cast<double>(number); }, sample.value);
             counter_extras extras{.real = std::holds_alternative<double>(sample.value)};
             if (!extras.real && std::abs(value) >= 0x1p53) {
               extras.integer = std::get<int64_t>(sample.value);
             }
             row.set(event_id(position), rows_.counter(sample.counter), value,
                     extdata_.encode(extras));
           });
  }

  output& target_;
  const timeline& axis_;
  size_t trace_index_;
  const trace& source_;
  process_catalog rows_;
  nesting tree_;
  std::unordered_map<uint32_t, interval> stand_ins_;
  extdata_writer extdata_;
  std::string owner_;  // the columns that begin each table of timed events

  std::vector<uint32_t> regions_, kernels_, copies_, allocations_, samples_;  // positions
  std::vector<attachment> arguments_, counters_;
  std::unordered_map<uint64_t, uint32_t> flow_starts_;  // by correlation id
  std::unordered_map<const char*, row_id> literals_;
  interval lifetime_{UINT64_MAX, 0};
  uint64_t rows_written_ = 0;
};

}  // namespace

void write_trace(output& target, const timeline& axis, size_t trace_index) {
  trace_writer(target, axis, trace_index).write();
}

}  // namespace flatring::host::rocpd
