// SPDX-License-Identifier: MIT
//
// What `listen` shows on a terminal: the firmware's text, and below it figures that refresh.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "formats/console_text.hpp"
#include "formats/live_reading.hpp"
#include "formats/recording.hpp"
#include "platform/link.hpp"

namespace flatring::host {

// It draws on standard error. Nothing that goes wrong in it ends the capture.
class live_view {
 public:
  using seconds = std::chrono::duration<double>;

  // Both must outlive it.
  live_view(recording& capture, const link_options& link);
  ~live_view();
  live_view(const live_view&) = delete;
  live_view& operator=(const live_view&) = delete;

  void refresh(seconds elapsed);

  // Before anything else is printed.
  static void erase();

  // Prints the final figures so that they stay.
  void finish();

 private:
  struct link_sample {
    seconds time;
    uint64_t bytes;
    uint64_t events;
  };

  std::string describe_link(seconds elapsed);
  std::vector<std::string> figures(size_t most);
  std::string take_console_lines();

  recording& capture_;
  const link_options& link_;
  console_text console_;
  std::optional<live_reading> reading_{std::in_place};
  std::string problem_;  // why there is no reading any more
  std::deque<link_sample> samples_;
};

}  // namespace flatring::host
