// SPDX-License-Identifier: MIT
//
// The rows that events refer to: strings, threads, agents and the rest. AMD's views drop an event
// whose reference is missing, so each look-up makes its row where the firmware described none.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/rocpd/write_extdata.hpp"
#include "support/observer.hpp"
#include "support/sqlite.hpp"
#include "time/timeline.hpp"

namespace flatring::host::rocpd {

using row_id = int64_t;

// Rows that wait for the end of the export. Their ids count from 1.
class pending_table {
 public:
  pending_table(std::string_view name, std::string_view columns) : name_(name), columns_(columns) {}

  row_id add(std::initializer_list<sql::cell> cells);
  row_id size() const { return rows_; }
  void write(sql::database& target, std::string_view guid) const;

 private:
  std::string_view name_;
  std::string_view columns_;
  std::vector<sql::cell> cells_;
  std::deque<std::string> texts_;
  row_id rows_ = 0;
};

// What the traces of one database share.
class catalog {
 public:
  row_id string(std::string_view text);
  void write(sql::database& target, std::string_view guid) const;

 private:
  friend class process_catalog;

  string_pool strings_;  // a string's row is its id plus 1
  std::map<std::string, row_id> node_rows_;
  std::set<uint64_t> process_ids_;
  pending_table nodes_{"info_node", "hash machine_id system_name='flatring' hostname"};
  pending_table processes_{"info_process", "nid pid init fini start end command extdata"};
  pending_table threads_{"info_thread", "nid pid tid name extdata"};
  pending_table agents_{"info_agent",
                        "nid pid type absolute_index logical_index type_index uuid=0 name "
                        "model_name user_name"};
  pending_table queues_{"info_queue", "nid pid name extdata"};
  pending_table streams_{"info_stream", "nid pid name extdata"};
  pending_table counters_{"info_pmc",
                          "nid pid agent_id target_arch name symbol units value_type='ABS' "
                          "is_constant=0 is_derived=0 extdata"};
  pending_table code_objects_{"info_code_object",
                              "nid pid agent_id uri load_base load_size load_delta=0 "
                              "storage_type='MEMORY' extdata"};
  pending_table symbols_{"info_kernel_symbol",
                         "nid pid code_object_id kernel_name display_name kernel_object extdata"};
  pending_table tracks_{"track", "nid pid tid name_id extdata"};
};

// One trace's part of the catalog. Look-ups take the firmware's ids and give row ids.
class process_catalog {
 public:
  process_catalog(catalog& shared, const trace& source);

  row_id node() const { return node_; }
  row_id process() const { return process_; }
  bool is_host(uint32_t agent_id) const;

  row_id string(string_id id);
  row_id label_of(const event& item);
  row_id thread(uint32_t task);
  row_id agent(uint32_t id);
  row_id queue(uint32_t id, uint32_t agent_id);
  row_id stream(uint32_t id);
  row_id counter(uint32_t id);
  row_id symbol(uint32_t id, row_id name);
  row_id track(uint32_t id, uint16_t task, row_id name);

  // Adds the process's own row. Call it once, after the last event.
  void finish(const timeline& axis, size_t trace_index, interval lifetime);

 private:
  using row_index = std::unordered_map<uint64_t, row_id>;

  row_id code_object(uint32_t id);
  std::string name_or(string_id name, std::string_view kind, uint32_t id) const;
  std::string_view part(uint32_t id, bool described, uint32_t parent = 0);

  catalog& shared_;
  const trace& source_;
  const system_description& system_;
  extdata_writer extdata_;
  row_id node_ = 0;
  row_id process_ = 0;
  std::vector<row_id> strings_;  // 0 until first used
  std::pair<uint32_t, row_id> last_thread_{0, 0};
  std::array<uint32_t, 2> agents_of_type_{};
  row_index threads_, agents_, queues_, streams_, counters_, code_objects_, symbols_;
  std::map<std::array<uint64_t, 3>, row_id> tracks_;
};

// A database being written. Event rows are numbered through all its traces, in recorded order.
struct output {
  sql::database& database;
  std::string guid;
  progress_meter meter;
  catalog shared{};
  uint64_t events = 0;
  uint64_t dispatches = 0;
};

void write_trace(output& target, const timeline& axis, size_t trace_index);

}  // namespace flatring::host::rocpd
