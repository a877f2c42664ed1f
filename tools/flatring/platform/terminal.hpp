// SPDX-License-Identifier: MIT
//
// What the user sees besides results: warnings and progress, on standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace flatring::host {

bool is_terminal(std::FILE* stream);

// True on a terminal, unless NO_COLOR is set.
bool wants_colour(std::FILE* stream);

// Each prints one line, with control codes escaped.
void warn(std::string_view sentence);
void note(std::string_view sentence);

// A percentage on a terminal, for work that turns out to take long. Erased at the end.
class progress {
 public:
  progress(std::string label, uint64_t total);
  ~progress();
  progress(const progress&) = delete;
  progress& operator=(const progress&) = delete;

  // Cheap enough to call for each event.
  void update(uint64_t done) {
    if (done >= next_) show(done);
  }

 private:
  void show(uint64_t done);

  std::string label_;
  uint64_t total_;
  uint64_t next_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace flatring::host
