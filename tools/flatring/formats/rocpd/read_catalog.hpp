// SPDX-License-Identifier: MIT
//
// Reads what the events of one of our databases refer to: its processes, which are the traces, and
// their strings, threads, agents and the rest.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/rocpd/read_extdata.hpp"
#include "support/sqlite.hpp"

namespace flatring::host::rocpd {

// A row that describes a part of the system.
struct stored_part {
  size_t trace_index = 0;
  uint32_t id = 0;  // the firmware's
  string_id name = 0;
  uint16_t task = 0;  // of a track
};

class part_index {
 public:
  explicit part_index(std::string_view table) : table_(table) {}

  void add(int64_t row, const stored_part& part) { parts_.emplace(row, part); }
  // Throws unless the row exists, and belongs to that trace where one is given.
  const stored_part& at(int64_t row, size_t trace_index = SIZE_MAX) const;

 private:
  std::string_view table_;
  std::unordered_map<int64_t, stored_part> parts_;
};

// One set of tables. It appends to `traces`.
class stored_catalog {
 public:
  stored_catalog(sql::database& input, std::string guid, std::vector<trace>& traces);

  // False where another tool wrote any of them. Call it first.
  bool read_processes();
  void read_parts();

  // Calls `visit` for each row. The query may go on with joins after the table, called `item`.
  void each(std::string_view columns, std::string_view name,
            const std::function<void(const sql::statement&)>& visit, std::string_view rest = "");
  std::string table(std::string_view name) const;

  trace& trace_at(size_t index) { return traces_[index]; }
  string_id string(size_t trace_index, int64_t row);

  part_index processes{"info_process"};
  part_index threads{"info_thread"};
  part_index agents{"info_agent"};
  part_index queues{"info_queue"};
  part_index streams{"info_stream"};
  part_index counters{"info_pmc"};
  part_index symbols{"info_kernel_symbol"};
  part_index tracks{"track"};
  extdata_reader extdata;

 private:
  using describer =
      std::function<void(trace&, const part_extras&, string_id name, const sql::statement& row)>;

  void read_table(part_index* index, std::string_view name, std::string_view columns,
                  const describer& describe);
  void read_agents();
  void read_tracks();

  sql::database& input_;
  std::string guid_;
  std::vector<trace>& traces_;
  std::unordered_map<int64_t, std::string> texts_;
};

}  // namespace flatring::host::rocpd
