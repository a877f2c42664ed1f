// SPDX-License-Identifier: MIT
//
// What the order of a trace tells about events that its own clock did not time. In raw ticks.
#pragma once

#include <cstdint>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

inline constexpr uint32_t no_parent = UINT32_MAX;

// True where the event was logged as it ended, with readings of the trace's clock. A plain span's
// times are such readings even where the caller gave them.
inline bool timed_here(const event& item) {
  return item.timed &&
         (!item.given_times || (item.kind == event_kind::span && item.detail == no_detail));
}

// The agent whose own clock timed this dispatch, or null.
const agent* clock_owner(const trace& source, const event& item);

class whereabouts {
 public:
  explicit whereabouts(const trace& source);

  // The range of the times that are surely the trace's clock's. 0 and 0 if it has none.
  uint64_t earliest() const { return earliest_; }
  uint64_t latest() const { return latest_; }

  // A time between those of an untimed event's neighbours.
  uint64_t borrowed_time(size_t position) const;

  // For a delegate event or dispatch with given times: the span that it was logged in.
  uint32_t logged_in(size_t position) const {
    return logged_in_.empty() ? no_parent : logged_in_[position];
  }

  // True for a delegate event whose given times cannot be readings of the trace's clock.
  bool is_foreign(size_t position) const { return !foreign_.empty() && foreign_[position]; }

 private:
  struct untimed_stretch {
    size_t position = 0;
    uint64_t ticks = 0;
  };

  void lend_times(const trace& source);
  void place_given_times(const trace& source);

  uint64_t earliest_ = UINT64_MAX;
  uint64_t latest_ = 0;
  std::vector<untimed_stretch> untimed_;
  std::vector<uint32_t> logged_in_;
  std::vector<bool> foreign_;
};

}  // namespace flatring::host
