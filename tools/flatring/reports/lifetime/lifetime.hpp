// SPDX-License-Identifier: MIT
//
// The statistics that devices kept themselves, which go back to attach() whatever the ring lost.
// Times are in the timeline's unit. Names are as recorded: escape them before showing them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/statistics.hpp"
#include "support/json.hpp"
#include "support/text_page.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

struct lifetime_row {
  std::string name;
  int32_t instruction = -1;
  uint64_t count = 0;
  uint64_t total = 0;  // a span inside another of its name adds too
  uint64_t min = 0;
  uint64_t max = 0;
  ranked_duration p50 = {};
  ranked_duration p90 = {};
  ranked_duration p99 = {};
  std::optional<uint64_t> in_longest_run = {};  // the total there

  double mean() const { return static_cast<double>(total) / static_cast<double>(count); }
  // The largest of the three percentiles'.
  double error_percent() const;
};

struct longest_run_row {
  std::string name;
  uint64_t number = 0;
  std::optional<uint64_t> duration;  // none where only its beginning was kept
};

struct lifetime_report {
  bool counted = false;                    // every trace has a table
  std::vector<lifetime_row> rows;          // largest total first
  std::vector<lifetime_row> foreign_rows;  // in ticks of unknown clocks
  uint64_t missed = 0;                     // see lifetime_statistics
  uint64_t unplaced = 0;
  std::vector<std::string> flaws;  // whole sentences: what the rows leave out, and the fix
  std::optional<longest_run_row> longest_run;
  std::vector<std::string> run_flaws;  // the same for the runs that were kept

  bool whole() const { return counted && flaws.empty(); }
};

enum class lifetime_key : uint8_t { name, name_and_instruction };

lifetime_report lifetime_of(const timeline& axis,
                            lifetime_key key = lifetime_key::name_and_instruction);

// Adds each longest run that the events no longer hold whole, as a trace of its own.
void add_longest_runs(std::vector<trace>& traces);

// Whole sentences, where the devices measured a span of that name that took longer than `longest`,
// or could not keep their longest run.
std::vector<std::string> longer_than_kept(const timeline& axis, const std::string& name,
                                          uint64_t longest);

// The summary's section. Nothing where there are no such statistics.
void add_lifetime_section(text_page& page, const timeline& axis);

// Adds the summary's keys to the open object. A list that is cut says by how much.
void write_lifetime_fields(json_writer& out, const timeline& axis, size_t max_rows = SIZE_MAX,
                           std::string (*shown_name)(std::string_view) = nullptr);

}  // namespace flatring::host
