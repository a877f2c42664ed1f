// SPDX-License-Identifier: MIT
//
// A stream of Perfetto packets: tracks, slices, instants and counter values, with interned names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/perfetto/schema.hpp"
#include "model/properties.hpp"
#include "platform/files.hpp"
#include "reports/summary/series.hpp"

namespace flatring::host::perfetto {

using track_id = uint64_t;

struct slice_content {
  std::string name;
  std::string category;
  uint64_t flow = 0;  // 0 is none
  std::vector<property> arguments;
};

// Events with equal times keep the order in which they are written.
class packet_stream {
 public:
  explicit packet_stream(output_file& file);

  // Not a process: the viewer would sort its tracks by name, counters among the tasks.
  track_id add_group(std::string_view name);
  // With `plotted`, a counter track in that unit.
  track_id add_track(track_id parent, std::string_view name, const series* plotted = nullptr);

  void begin(track_id track, uint64_t time, const slice_content& content);
  void end(track_id track, uint64_t time);
  void instant(track_id track, uint64_t time, const slice_content& content);
  void counter(track_id track, const series_point& point);

  void flush();

 private:
  using name_ids = std::unordered_map<std::string, uint64_t>;

  void write_packet(uint32_t flags, auto write_fields);
  void write_event(event_type type, track_id track, uint64_t time, auto write_fields);
  void write_named(event_type type, track_id track, uint64_t time, const slice_content& content);
  uint64_t intern(name_ids& known, interned_data table, const std::string& name);

  output_file& file_;
  std::string pending_;
  std::string new_names_;  // an encoded interned_data message
  name_ids event_names_;
  name_ids argument_names_;
  track_id last_track_ = 0;
};

}  // namespace flatring::host::perfetto
