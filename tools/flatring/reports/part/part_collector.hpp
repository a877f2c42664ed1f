// SPDX-License-Identifier: MIT
//
// Keeps, of a trace that comes in batches, the stretch around a part. keep_part() then cuts that as
// it would the whole trace.
#pragma once

#include <cstdint>

#include "reports/batch.hpp"
#include "reports/part/part.hpp"

namespace flatring::host {

// It keeps from the batch before the part to the batch after it, so a part that is chosen only by a
// run's name or by task lasts to the end of the trace. The batches' spans must be whole.
class part_collector {
 public:
  explicit part_collector(const part_options& options) : options_(options) {}

  // Throws where an option is wrong.
  void add(const trace& source, const batch& facts);

  // Puts what it kept into the trace, once that has handed over its last batch.
  void finish(trace& target) &&;

 private:
  enum class stage : uint8_t { before, inside, just_after, after };

  void append(const trace& source, const batch& facts, bool follows);

  const part_options& options_;
  stage stage_ = stage::before;
  trace kept_;
  bool last_run_goes_on_ = false;
  uint64_t earlier_events_ = 0;
  size_t restated_ = 0;
};

}  // namespace flatring::host
