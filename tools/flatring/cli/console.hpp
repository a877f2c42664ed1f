// SPDX-License-Identifier: MIT
//
// Shows results on standard output, and warnings, notes and progress on standard error with control
// codes escaped.
#pragma once

#include <fmt/core.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "platform/process.hpp"
#include "platform/terminal.hpp"
#include "support/observer.hpp"
#include "support/text.hpp"

namespace flatring::host {

inline void write_to_standard_error(std::string_view text) { write_if_possible(stderr, text); }

// What a command said, for a program that runs it in its own process.
struct transcript {
  std::string output;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

class console_observer : public observer {
 public:
  // While this is set, the thread's words go there and nothing is shown.
  static inline thread_local transcript* diverted = nullptr;

  void print(std::string_view result) {
    if (diverted != nullptr) {
      diverted->output += result;
    } else {
      fmt::print("{}", result);
    }
  }

  void warn(std::string_view sentence) override {
    if (diverted != nullptr) return diverted->warnings.push_back(printable(sentence));
    write_to_standard_error(fmt::format("warning: {}\n", printable(sentence)));
  }
  void note(std::string_view sentence) override {
    if (diverted != nullptr) return diverted->notes.push_back(printable(sentence));
    write_to_standard_error(fmt::format("{}\n", printable(sentence)));
  }

  // A bar on a terminal, for work that turns out to take long. It is erased at the end.
  void progress(std::string_view label, uint64_t done, uint64_t total) override {
    if (diverted != nullptr) return;
    const auto now = std::chrono::steady_clock::now();
    if (!started_) started_ = now;
    if (done == total) {
      if (std::exchange(shown_, false)) write_to_standard_error("\r\x1b[K");
      started_.reset();
    } else if (now - *started_ >= std::chrono::milliseconds(300) && is_terminal(stderr)) {
      constexpr uint64_t width = 30;
      write_to_standard_error(fmt::format("\r{} [{:#<{}}{:<{}}] {}%", printable(label), "",
                                          width * done / total, "", width - width * done / total,
                                          100 * done / total));
      shown_ = true;
    }
  }

 private:
  std::optional<std::chrono::steady_clock::time_point> started_;
  bool shown_ = false;
};

inline console_observer console;

}  // namespace flatring::host
