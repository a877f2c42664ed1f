// SPDX-License-Identifier: MIT
//
// Reads another tool's database as perfxpert does: through the views' names and columns alone.
// Columns that it lacks read as NULL.
#include <rapidjson/document.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "formats/rocpd/read.hpp"
#include "formats/rocpd/read_values.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace flatring::host::rocpd {
namespace {

using row = const sql::statement&;
using row_key = std::pair<std::string, int64_t>;  // ids repeat between a file's captures

// Gives small ids, from `first` up, to whatever tells a file's threads or agents apart.
template <class Key>
uint32_t number_of(std::map<Key, uint32_t>& known, const Key& key, uint32_t first = 1) {
  return known.try_emplace(key, static_cast<uint32_t>(known.size()) + first).first->second;
}

class foreign_reader {
 public:
  explicit foreign_reader(sql::database& input) : input_(input) {
    for (const std::string& name : input.relations()) relations_.insert(sql::folded(name));
    target_.format = trace_format::rocpd;
    target_.clock.hz = ns_per_second;
    target_.runs.emplace_back();
  }

  trace read() && {
    read_attachments();
    read_regions();
    read_kernels();
    read_copies();
    read_allocations();
    read_samples();
    if (!found_events_) {
      throw error(
          "it is an SQLite database, but has no kernels, memory_copies or regions with a start and "
          "an end; name a rocpd database of schema 3");
    }
    if (impossible_ > 0) {
      target_.health.damaged.push_back(
          {0, 0, fmt::format("{} rows have no time, or end before they start", impossible_)});
    }
    // Children first, as a tracer records them.
    std::ranges::stable_sort(target_.events, [](const event& left, const event& right) {
      return std::tie(left.end, right.start) < std::tie(right.end, left.start);
    });
    return std::move(target_);
  }

 private:
  // Each query for events begins with these columns; a view's own follow.
  enum column { start, end, guid, process, thread, name, correlation, stack, extdata, own };

  // Returns how many rows there were. A view that lacks one of the first two columns is passed
  // over.
  uint64_t each(const std::string& view, std::string_view columns,
                const std::function<void(row)>& visit) {
    if (!relations_.contains(view)) return 0;
    std::set<std::string, std::less<>> present;
    for (const std::string& label : input_.columns(view)) present.insert(sql::folded(label));
    const std::vector<std::string_view> wanted = split_words(columns);
    if (!present.contains(wanted[0]) || !present.contains(wanted[1])) {
      target_.health.warnings.push_back(
          fmt::format("{} lacks {} or {}, and is left out.", view, wanted[0], wanted[1]));
      return 0;
    }
    std::string list;
    for (const std::string_view label : wanted) {
      list += fmt::format(",{}", present.contains(label) ? sql::quoted_name(label) : "NULL");
    }
    found_events_ = found_events_ || wanted[0] == "start";
    uint64_t count = 0;
    sql::statement rows(input_, fmt::format("SELECT {} FROM {}", list.substr(1), view));
    for (; rows.step(); ++count) visit(rows);
    return count;
  }

  void each_event(const std::string& view, const std::string& table, event_kind kind,
                  std::string_view columns, const std::function<void(event, row)>& visit) {
    const char* times = kind == event_kind::instant ? "timestamp timestamp" : "start end";
    const uint64_t shown =
        each(view, fmt::format("{} guid pid tid name corr_id stack_id extdata {}", times, columns),
             [&](row cells) {
               if (cells.is_null(start) || cells.integer(start) < 0 ||
                   cells.integer(end) < cells.integer(start)) {
                 ++impossible_;
                 return;
               }
               event item{cells.bits(start), cells.bits(end), label_of(cells)};
               item.task = task_of(cells);
               item.kind = kind;
               item.given_times = kind == event_kind::dispatch || kind == event_kind::copy;
               visit(item, cells);
             });
    warn_of_hidden_rows(view, table, shown);
  }

  void warn_of_hidden_rows(const std::string& view, const std::string& table, uint64_t shown) {
    if (!relations_.contains(table)) return;
    sql::statement count(input_, "SELECT count(*) FROM " + table);
    if (!count.step() || count.bits(0) <= shown) return;
    target_.health.warnings.push_back(
        fmt::format("{} rows of {} are not in {}, which drops a row that lacks its event, thread "
                    "or agent. They are left out.",
                    count.bits(0) - shown, table, view));
  }

  string_id intern(row cells, int column) { return target_.strings.intern(cells.text(column)); }

  // rocprofv3 names a ROCTx range after the call that made it, and keeps the label in the event.
  string_id label_of(row cells) {
    const std::string_view text = cells.text(extdata);
    if (text.find("\"message\"") == std::string_view::npos) return intern(cells, name);
    rapidjson::Document about;
    about.Parse<rapidjson::kParseIterativeFlag>(text.data(), text.size());
    if (!about.IsObject() || !about.HasMember("message") || !about["message"].IsString()) {
      return intern(cells, name);
    }
    return target_.strings.intern(about["message"].GetString());
  }

  // What ties a kernel or a copy to its launch. rocprofv3 leaves corr_id for the program to set.
  static uint64_t link_of(row cells) {
    return cells.bits(cells.bits(correlation) != 0 ? correlation : stack);
  }

  static row_key key_of(row cells, int column, int guid_column = guid) {
    return {std::string(cells.text(guid_column)), cells.integer(column)};
  }

  uint16_t task_of(row cells) {
    const size_t known = tasks_.size();
    const auto task = static_cast<uint16_t>(
        std::min<uint32_t>(number_of(tasks_, {cells.integer(process), cells.integer(thread)}, 0),
                           detail::first_interrupt_task - 1));
    if (tasks_.size() > known && !cells.is_null(thread)) {
      target_.system.threads[task] =
          target_.strings.intern(fmt::format("thread {}", cells.integer(thread)));
    }
    return task;
  }

  // From an agent's index and, in the next column, its type.
  uint32_t agent_at(row cells, int column) {
    const uint32_t id = number_of(agents_, cells.integer(column));
    if (!target_.system.agents.contains(id)) {
      const bool host = cells.text(column + 1) == "CPU";
      target_.system.agents[id] = {
          target_.strings.intern(fmt::format("{} {}", host ? "CPU" : "GPU", cells.integer(column))),
          host ? agent_kind::cpu : agent_kind::gpu};
    }
    return id;
  }

  // From an id and, in the next column, a name.
  uint32_t queue_at(row cells, int column, uint32_t agent) {
    if (cells.is_null(column)) return 0;
    const uint32_t id = number_of(queues_, key_of(cells, column));
    target_.system.queues.try_emplace(id, queue{intern(cells, column + 1), agent});
    return id;
  }
  uint32_t stream_at(row cells, int column) {
    if (cells.is_null(column)) return 0;
    const uint32_t id = number_of(streams_, key_of(cells, column));
    target_.system.streams.try_emplace(id, intern(cells, column + 1));
    return id;
  }

  counter_sample sample_of(string_id label, row cells, int value_column) {
    const uint32_t id = number_of(counter_ids_, label);
    target_.system.counters[id].name = label;
    return {id, 0, counter_value(cells, value_column, {})};
  }

  void read_attachments() {
    each("region_args", "id name guid type value", [&](row cells) {
      arguments_[key_of(cells, 0, 2)].push_back(
          parse_argument(target_.strings, cells.text(1), cells.text(3), cells.text(4)));
    });
    each("pmc_events", "dispatch_id counter_name guid counter_value", [&](row cells) {
      counters_[key_of(cells, 0, 2)].push_back(sample_of(intern(cells, 1), cells, 3));
    });
    // No view has the values of counters that belong to no dispatch.
    if (!relations_.contains("samples")) return;
    std::map<row_key, string_id> names;
    each("rocpd_info_pmc", "id name guid",
         [&](row cells) { names[key_of(cells, 0, 2)] = intern(cells, 1); });
    each("rocpd_pmc_event", "event_id pmc_id guid value", [&](row cells) {
      const string_id label = names[key_of(cells, 1, 2)];
      sampled_[key_of(cells, 0, 2)].push_back(sample_of(label, cells, 3));
    });
  }

  template <class Item>
  static std::vector<Item> take(std::map<row_key, std::vector<Item>>& lists, const row_key& key) {
    auto found = lists.extract(key);
    return found ? std::move(found.mapped()) : std::vector<Item>();
  }

  void read_regions() {
    each_event(
        "regions", "rocpd_region", event_kind::span, "category id", [&](event item, row cells) {
          target_.add(
              item, target_.annotations,
              {intern(cells, own), link_of(cells), take(arguments_, key_of(cells, own + 1))});
        });
  }

  void read_kernels() {
    each_event("kernels", "rocpd_kernel_dispatch", event_kind::dispatch,
               "agent_abs_index agent_type queue_id queue stream_id stream grid_x grid_y grid_z "
               "workgroup_x workgroup_y workgroup_z dispatch_id",
               [&](event item, row cells) {
                 const uint32_t agent = agent_at(cells, own);
                 target_.add(item, target_.dispatches,
                             {agent, queue_at(cells, own + 2, agent), stream_at(cells, own + 4), 0,
                              extent_at(cells, own + 6), extent_at(cells, own + 9), link_of(cells),
                              take(counters_, key_of(cells, own + 12))});
               });
  }

  void read_copies() {
    each_event("memory_copies", "rocpd_memory_copy", event_kind::copy,
               "src_agent_abs_index src_agent_type dst_agent_abs_index dst_agent_type queue_id "
               "queue_name stream_id stream_name src_address dst_address size",
               [&](event item, row cells) {
                 target_.add(
                     item, target_.copies,
                     {agent_at(cells, own), agent_at(cells, own + 2), queue_at(cells, own + 4, 0),
                      stream_at(cells, own + 6), cells.bits(own + 8), cells.bits(own + 9),
                      cells.bits(own + 10), link_of(cells)});
               });
  }

  // A free often names no agent, so the allocator is the level of memory.
  void read_allocations() {
    each_event("memory_allocations", "rocpd_memory_allocate", event_kind::allocation,
               "agent_abs_index agent_type type level size address", [&](event item, row cells) {
                 const std::string_view type = cells.text(own + 2);
                 if (type == "FREE" || type == "RECLAIM") item.kind = event_kind::deallocation;
                 item.end = item.start;
                 item.name = intern(cells, own + 3);
                 const uint32_t allocator = number_of(allocators_, item.name);
                 std::vector<string_id>& listed = target_.runs[0].allocators;
                 if (allocator > listed.size()) listed.push_back(item.name);
                 allocation_detail block{static_cast<int32_t>(allocator),
                                         cells.is_null(own) ? 0 : agent_at(cells, own),
                                         cells.bits(own + 4), std::nullopt};
                 if (!cells.is_null(own + 5)) block.address = cells.bits(own + 5);
                 target_.add(item, target_.allocations, block);
               });
  }

  void read_samples() {
    each_event("samples", "rocpd_sample", event_kind::instant, "category event_id",
               [&](event item, row cells) {
                 const std::vector<counter_sample> values = take(sampled_, key_of(cells, own + 1));
                 if (values.empty()) {
                   target_.add(item, target_.annotations, {intern(cells, own), link_of(cells), {}});
                 }
                 item.kind = event_kind::counter;
                 for (const counter_sample& value : values) {
                   item.name = target_.system.counters[value.counter].name;
                   target_.add(item, target_.samples, value);
                 }
               });
  }

  sql::database& input_;
  trace target_;
  std::set<std::string> relations_;
  bool found_events_ = false;
  uint64_t impossible_ = 0;
  std::map<std::pair<int64_t, int64_t>, uint32_t> tasks_;
  std::map<int64_t, uint32_t> agents_;
  std::map<row_key, uint32_t> queues_, streams_;
  std::map<string_id, uint32_t> counter_ids_, allocators_;
  std::map<row_key, std::vector<argument>> arguments_;       // by region
  std::map<row_key, std::vector<counter_sample>> counters_;  // by dispatch
  std::map<row_key, std::vector<counter_sample>> sampled_;   // by event
};

}  // namespace

trace read_foreign(sql::database& input) { return foreign_reader(input).read(); }

}  // namespace flatring::host::rocpd
