// SPDX-License-Identifier: MIT
//
// Shows warnings, notes and progress on standard error, with control codes escaped.
#pragma once

#include <fmt/core.h>

#include <chrono>
#include <optional>

#include "platform/terminal.hpp"
#include "support/observer.hpp"
#include "support/text.hpp"

namespace flatring::host {

class console_observer : public observer {
 public:
  void warn(std::string_view sentence) override {
    fmt::print(stderr, "warning: {}\n", printable(sentence));
  }
  void note(std::string_view sentence) override { fmt::print(stderr, "{}\n", printable(sentence)); }

  // A percentage on a terminal, for work that turns out to take long. It is erased at the end.
  void progress(std::string_view label, uint64_t done, uint64_t total) override {
    const auto now = std::chrono::steady_clock::now();
    if (!started_) started_ = now;
    if (done == total) {
      if (std::exchange(shown_, false)) std::fputs("\r\x1b[K", stderr);
      started_.reset();
    } else if (now - *started_ >= std::chrono::milliseconds(300) && is_terminal(stderr)) {
      fmt::print(stderr, "\r{} {}%", printable(label), 100 * done / total);
      shown_ = true;
    }
  }

 private:
  std::optional<std::chrono::steady_clock::time_point> started_;
  bool shown_ = false;
};

inline console_observer console;

}  // namespace flatring::host
