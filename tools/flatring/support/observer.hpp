// SPDX-License-Identifier: MIT
//
// How the library tells its caller of anything besides results. The library itself never prints.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace flatring::host {

// This base ignores everything. Sentences may hold any bytes from a capture.
class observer {
 public:
  virtual ~observer() = default;

  // Something that may make a result wrong or incomplete.
  virtual void warn(std::string_view /*sentence*/) {}
  // Something that helps to use a result.
  virtual void note(std::string_view /*sentence*/) {}
  // Called about a hundred times for one piece of work, and last with done == total.
  virtual void progress(std::string_view /*label*/, uint64_t /*done*/, uint64_t /*total*/) {}

  void warn_of_each(const std::vector<std::string>& sentences) {
    for (const std::string& sentence : sentences) warn(sentence);
  }
};

inline observer nobody;

// Reports one piece of work. Its end is reported even where the work throws.
class progress_meter {
 public:
  progress_meter(observer& watcher, std::string label, uint64_t total)
      : watcher_(watcher), label_(std::move(label)), total_(total) {}
  ~progress_meter() { watcher_.progress(label_, total_, total_); }
  progress_meter(const progress_meter&) = delete;
  progress_meter& operator=(const progress_meter&) = delete;

  // Cheap enough to call for each event.
  void update(uint64_t done) {
    if (done < next_ || done >= total_) return;
    next_ = done + total_ / 100 + 1;
    watcher_.progress(label_, done, total_);
  }

 private:
  observer& watcher_;
  std::string label_;
  uint64_t total_;
  uint64_t next_ = 0;
};

}  // namespace flatring::host
