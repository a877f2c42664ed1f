// SPDX-License-Identifier: MIT
//
// Gathers the messages of a device's statistics, and makes a trace's `lifetime` of them.
#pragma once

#include <cstdint>
#include <deque>
#include <flatring/format/statistics.hpp>
#include <functional>
#include <map>
#include <optional>

#include "formats/native/record_names.hpp"
#include "model/trace.hpp"

namespace flatring::host {

using name_source = std::function<string_id(detail::name_ref)>;

// An event that the device may not have counted yet when it sent its statistics.
struct recent_event {
  uint32_t number = 0;
  bool is_span = false;  // the rest is of a span, as in lifetime_tally
  bool other_clock = false;
  bool mixed_ticks = false;
  string_id name = 0;
  int32_t instruction = -1;
  uint64_t hz = 0;
  uint64_t duration = 0;
};

class stored_statistics {
 public:
  // The two messages, in the order in which they were sent. Any may be missing or cut.
  void add_report(byte_view message);
  void add_run_part(byte_view message);

  // `memory` starts with the image that has this header. False where the part is cut or corrupt.
  [[nodiscard]] bool add_image(byte_view memory, const detail::image_header& header);

  // Takes in what a later piece of the same boot holds.
  void add_later(const stored_statistics& other);

  // Resolves every name, so that the reader can warn of those that it does not know.
  void for_each_name(const std::function<void(detail::name_ref)>& visit) const;

  // Notes those of the events from `first` on that the messages so far have not counted. Give it
  // each event once. `end_event` is the number after the trace's last event or gap.
  void add_events(trace& source, size_t first, uint32_t end_event);

  // Sets target.lifetime, if there was any message, from the messages and the noted events.
  void finish(trace& target, uint32_t end_event, const detail::image_layout& layout,
              const record_names& names, const name_source& name_of) const;

 private:
  std::optional<detail::statistics_report> latest_;
  std::map<uint32_t, detail::statistics_report> reports_;  // by index
  byte_buffer run_;                                        // the latest that came whole
  byte_buffer arriving_;
  detail::kept_run_part arriving_part_{};
  std::deque<recent_event> recent_;  // in any order
};

// False where the statistics that an image's flags promise do not fit into it, or into `memory`.
bool has_room_for_statistics(byte_view memory, const detail::image_header& header);

// Call it once the trace's clocks are final. `stated_hz` is the rate that its capture stated.
// It gives each tally its rate, and decodes the longest run.
void settle_lifetime(trace& target, uint64_t stated_hz);

}  // namespace flatring::host
