// SPDX-License-Identifier: MIT
//
// Reads the events of our own databases from their tables. Event ids give the recorded order.
#include <algorithm>
#include <numeric>

#include "formats/rocpd/read.hpp"
#include "formats/rocpd/read_catalog.hpp"
#include "formats/rocpd/read_values.hpp"
#include "formats/rocpd/schema.hpp"
#include "support/observer.hpp"

namespace flatring::host::rocpd {
namespace {

using row = const sql::statement&;

tensor restore_tensor(tensor_extras stored) {
  tensor content;
  content.type = stored.type;
  const bool empty = std::ranges::count(stored.sizes, 0) > 0;
  content.contents = empty ? tensor_contents::whole : tensor_contents::dropped;
  content.sizes = std::move(stored.sizes);
  content.strides = std::move(stored.strides);
  content.strides.resize(content.sizes.size());
  if (stored.scale != 0) content.quantized = {static_cast<float>(stored.scale), stored.zero_point};
  if (stored.digest.size() == sizeof(detail::tensor_digest)) {
    content.digest = load<detail::tensor_digest>(stored.digest);
  }
  return content;
}

value_detail restore_value(event_extras& stored) {
  value_detail value{stored.value_type,
                     stored.output,
                     stored.output_index,
                     stored.delegate,
                     stored.integer,
                     stored.real,
                     {}};
  for (tensor_extras& item : stored.tensors)
    value.tensors.push_back(restore_tensor(std::move(item)));
  if (!is_known(value.kind) || (value.kind == value_kind::tensor && value.tensors.size() != 1)) {
    value.kind = value_kind::null;
  }
  return value;
}

class event_reader {
 public:
  event_reader(stored_catalog& rows, observer& watcher) : rows_(rows), watcher_(watcher) {}

  void read() {
    read_attachments();
    read_regions();
    read_kernels();
    read_copies();
    read_allocations();
    read_samples();
    for (auto& [trace_index, state] : states_) finish(rows_.trace_at(trace_index), state.event_ids);
  }

 private:
  struct stored_argument {
    std::string name, type, value;
  };
  struct trace_state {
    std::vector<int64_t> event_ids;               // one for each event
    std::unordered_map<uint64_t, uint32_t> runs;  // number to index
  };
  // The row being read.
  struct pending {
    size_t trace_index;
    trace& target;
    int64_t event_id;
    int64_t category;
    uint64_t correlation;
    std::string_view extdata;
    event_extras extras;
    event item{};
  };

  // Each query begins with these columns; a table's own follow.
  enum column { event_id, category, correlation, extdata, start, end, thread, own };

  void each_event(std::string_view table, std::string_view columns,
                  const std::function<void(row)>& visit) {
    rows_.each(
        fmt::format("event_id, category_id, correlation_id, item.extdata, {}", columns), table,
        [&](row cells) {
          meter_->update(++done_);
          visit(cells);
        },
        fmt::format("CROSS JOIN {} event ON event.id = event_id", rows_.table("event")));
  }

  pending begin(row cells, size_t trace_index, uint32_t task, event_kind usual) {
    trace& target = rows_.trace_at(trace_index);
    pending next{trace_index,
                 target,
                 cells.integer(event_id),
                 cells.integer(category),
                 cells.bits(correlation),
                 cells.text(extdata),
                 rows_.extdata.decode<event_extras>(cells.text(extdata), target.strings)};
    const event_extras& extras = next.extras;
    const bool off_axis = extras.off_axis.size() == 2;
    next.item.kind = kind_named(extras.kind).value_or(usual);
    next.item.start = off_axis ? extras.off_axis[0] : cells.bits(start);
    next.item.end = std::max(next.item.start, off_axis ? extras.off_axis[1] : cells.bits(end));
    next.item.instruction = extras.instruction;
    next.item.chain = extras.chain;
    next.item.run = run_index(trace_index, extras.run);
    next.item.task = static_cast<uint16_t>(task);
    next.item.timed = !extras.untimed;
    next.item.given_times = extras.given_times;
    next.item.crosses_gap = extras.crosses_gap;
    if (extras.untimed) next.item.start = next.item.end = 0;
    states_[trace_index].event_ids.push_back(next.event_id);
    return next;
  }

  pending begin(row cells, event_kind usual) {
    const stored_part& owner = rows_.threads.at(cells.integer(thread));
    return begin(cells, owner.trace_index, owner.id, usual);
  }

  uint32_t run_index(size_t trace_index, uint64_t number) {
    std::vector<run>& runs = rows_.trace_at(trace_index).runs;
    auto& known = states_[trace_index].runs;
    if (known.empty()) {
      for (uint32_t index = 0; index < runs.size(); ++index)
        known.emplace(runs[index].number, index);
    }
    const auto [found, added] = known.try_emplace(number, static_cast<uint32_t>(runs.size()));
    if (added) runs.emplace_back().number = number;
    return found->second;
  }

  static uint32_t id_of(const part_index& parts, const pending& next, row cells, int column) {
    return parts.at(cells.integer(column), next.trace_index).id;
  }

  static void name(pending& next, string_id shown) {
    next.item.name = next.extras.unnamed ? 0 : shown;
  }

  // False, and adds nothing, for a kind whose detail has columns.
  bool add_by_fields(pending& next) {
    bool added = false;
    visit_row(next.item.kind,
              [&]<class Detail>(kind_traits, std::vector<Detail> event_details::*details) {
                if constexpr (!has_columns<Detail>) {
                  auto stored = rows_.extdata.decode<detailed_extras<Detail>>(next.extdata,
                                                                              next.target.strings);
                  next.target.add(next.item, next.target.*details, std::move(stored.detail));
                  added = true;
                }
              });
    return added;
  }

  // A row whose kind its table cannot hold is read as a plain span or instant.
  void add_plain(pending& next, event_kind usual) {
    if (add_by_fields(next)) return;
    event& item = next.item;
    if (usual == event_kind::span &&
        (item.kind == event_kind::delegate || item.kind == event_kind::open_span)) {
      if (item.kind == event_kind::open_span && !next.extras.delegate.is_set()) {
        next.target.events.push_back(item);
      } else {
        next.target.add(item, next.target.delegates,
                        {next.extras.delegate, std::move(next.extras.metadata)});
      }
      return;
    }
    const kind_traits& kind = traits_of(item.kind);
    bool annotated = false;
    visit_row(item.kind, [&]<class Detail>(kind_traits, std::vector<Detail> event_details::*) {
      annotated = is<Detail, annotation>;
    });
    if (!annotated || kind.has_duration != traits_of(usual).has_duration) item.kind = usual;
    annotation notes{rows_.string(next.trace_index, next.category), next.correlation, {}};
    if (const auto given = arguments_.extract(next.event_id)) {
      for (const auto& [label, type, value] : given.mapped()) {
        notes.arguments.push_back(parse_argument(next.target.strings, label, type, value));
      }
    }
    if (notes.category == 0 && notes.correlation == 0 && notes.arguments.empty() &&
        !next.extras.annotated) {
      next.target.events.push_back(item);
    } else {
      next.target.add(item, next.target.annotations, std::move(notes));
    }
  }

  std::vector<counter_sample> take_counters(const pending& next) {
    auto found = counters_.extract(next.event_id);
    return found ? std::move(found.mapped()) : std::vector<counter_sample>();
  }

  void read_attachments() {
    uint64_t total = 0;
    rows_.each("max(id)", "event", [&](row cells) { total = cells.bits(0); });
    meter_.emplace(watcher_, "Reading the database", std::min<uint64_t>(total, UINT32_MAX));
    rows_.each("event_id, name, type, value", "arg", [&](row cells) {
      arguments_[cells.integer(0)].push_back(
          {std::string(cells.text(1)), std::string(cells.text(2)), std::string(cells.text(3))});
    });
    string_pool no_names;
    rows_.each("event_id, pmc_id, value, extdata", "pmc_event", [&](row cells) {
      const auto extras = rows_.extdata.decode<counter_extras>(cells.text(3), no_names);
      counters_[cells.integer(0)].push_back(
          {rows_.counters.at(cells.integer(1)).id, 0, counter_value(cells, 2, extras)});
    });
  }

  void read_regions() {
    each_event("region", "start, item.end, tid, name_id", [&](row cells) {
      pending next = begin(cells, event_kind::span);
      name(next, rows_.string(next.trace_index, cells.integer(own)));
      add_plain(next, event_kind::span);
    });
  }

  void read_kernels() {
    each_event(
        "kernel_dispatch",
        "start, item.end, tid, kernel_id, agent_id, queue_id, stream_id, grid_size_x, "
        "grid_size_y, grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z",
        [&](row cells) {
          pending next = begin(cells, event_kind::dispatch);
          const stored_part& symbol = rows_.symbols.at(cells.integer(own), next.trace_index);
          name(next, symbol.name);
          if (next.item.kind != event_kind::dispatch) return add_plain(next, event_kind::span);
          next.target.add(
              next.item, next.target.dispatches,
              {id_of(rows_.agents, next, cells, own + 1), id_of(rows_.queues, next, cells, own + 2),
               id_of(rows_.streams, next, cells, own + 3), symbol.id, extent_at(cells, own + 4),
               extent_at(cells, own + 7), next.correlation, take_counters(next)});
        });
  }

  void read_copies() {
    each_event("memory_copy",
               "start, item.end, tid, name_id, src_agent_id, dst_agent_id, queue_id, stream_id, "
               "src_address, dst_address, size",
               [&](row cells) {
                 pending next = begin(cells, event_kind::copy);
                 next.item.kind = event_kind::copy;
                 name(next, rows_.string(next.trace_index, cells.integer(own)));
                 next.target.add(next.item, next.target.copies,
                                 {id_of(rows_.agents, next, cells, own + 1),
                                  id_of(rows_.agents, next, cells, own + 2),
                                  id_of(rows_.queues, next, cells, own + 3),
                                  id_of(rows_.streams, next, cells, own + 4), cells.bits(own + 5),
                                  cells.bits(own + 6), cells.bits(own + 7), next.correlation});
               });
  }

  void read_allocations() {
    each_event(
        "memory_allocate", "start, start, tid, type, agent_id, size, address", [&](row cells) {
          pending next = begin(cells, event_kind::allocation);
          next.item.kind =
              cells.text(own) == "FREE" ? event_kind::deallocation : event_kind::allocation;
          name(next, rows_.string(next.trace_index, next.category));
          allocation_detail block{next.extras.allocator, id_of(rows_.agents, next, cells, own + 1),
                                  cells.bits(own + 2), std::nullopt};
          if (!cells.is_null(own + 3)) block.address = cells.bits(own + 3);
          next.target.add(next.item, next.target.allocations, block);
        });
  }

  void read_samples() {
    each_event("sample", "timestamp, timestamp, track_id", [&](row cells) {
      const stored_part& track = rows_.tracks.at(cells.integer(thread));
      pending next = begin(cells, track.trace_index, track.task, event_kind::instant);
      name(next, track.name);
      const std::vector<counter_sample> values = take_counters(next);
      if (next.item.kind == event_kind::value) {
        next.target.add(next.item, next.target.values, restore_value(next.extras));
      } else if (next.item.kind == event_kind::counter && !values.empty()) {
        next.target.add(next.item, next.target.samples,
                        {values[0].counter, track.id, values[0].value});
      } else {
        add_plain(next, event_kind::instant);
      }
    });
  }

  static void finish(trace& target, const std::vector<int64_t>& event_ids) {
    std::vector<uint32_t> order(event_ids.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t index) { return event_ids[index]; });
    std::vector<event> events;
    events.reserve(order.size());
    for (const uint32_t index : order) events.push_back(target.events[index]);
    target.events = std::move(events);
  }

  stored_catalog& rows_;
  observer& watcher_;
  std::map<size_t, trace_state> states_;
  std::unordered_map<int64_t, std::vector<stored_argument>> arguments_;  // by event id
  std::unordered_map<int64_t, std::vector<counter_sample>> counters_;
  std::optional<progress_meter> meter_;
  uint64_t done_ = 0;
};

}  // namespace

std::vector<trace> read_own(sql::database& input, observer& watcher, bool events) {
  const std::string prefix = table_name("info_process", "");
  std::vector<trace> traces;
  for (const std::string& relation : input.relations()) {
    if (!relation.starts_with(prefix)) continue;
    stored_catalog rows(input, relation.substr(prefix.size()), traces);
    if (!rows.read_processes()) return {};
    if (!events) continue;
    rows.read_parts();
    event_reader(rows, watcher).read();
  }
  for (trace& target : traces) {  // rows may have been deleted since
    size_t previous = 0;
    for (gap& missing : target.health.gaps) {
      previous = missing.position = std::clamp(missing.position, previous, target.events.size());
    }
  }
  return traces;
}

}  // namespace flatring::host::rocpd
