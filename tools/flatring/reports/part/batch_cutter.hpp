// SPDX-License-Identifier: MIT
//
// Takes batches off the front of a trace while a reader appends to it.
//
// A span is recorded when it ends, so the cutter stays well behind the reader and looks ahead for
// the spans that are open at a cut. One that ends later still is known only from an earlier
// reading.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "reports/batch.hpp"

namespace flatring::host {

// A span that was open at a cut, and ended too late to be seen there.
struct late_span {
  event item;
  std::string name;
};

// By the number of events before each.
using late_spans = std::map<uint64_t, late_span>;

class batch_cutter {
 public:
  // Without `cuts_spans`, each span stays whole, in the batch where it ends. The cutter adds to
  // `late` what it finds, and uses what an earlier reading of the same trace left there.
  batch_cutter(trace& source, size_t trace_index, bool cuts_spans, late_spans& late)
      : source_(source), cuts_spans_(cuts_spans), late_(late) {
    next_.trace_index = trace_index;
  }

  size_t restated() const { return next_.restated; }
  uint64_t tick() const { return tick_; }  // of the last cut

  // A good end for the next batch, in the third quarter of the events: between runs, and where no
  // span is open, if there is such a place.
  size_t choose_end() const;

  // Hands over the events before `end`, and takes them out of the trace. After the last batch, the
  // trace holds no events and all its gaps.
  void hand_over(size_t end, bool is_last, const batch_consumer& consumer);

  // Shows the events that are still held as if they were the last batch, and keeps them.
  void preview(const batch_consumer& consumer);

  // The spans whose first fragments were missed, so that their self time is too short.
  uint64_t missed_spans() const { return missed_; }

 private:
  uint64_t number_of(size_t position) const {
    return source_.earlier_events + position - next_.restated;
  }
  span_fragment cut_at_start(event& item, uint64_t number, size_t position);
  void add_fragments(const std::vector<event>& rest, uint64_t tick);
  void keep_only(const std::vector<event>& rest, const trace& restated, uint32_t first_run);
  void retire_gaps(size_t end, bool is_last);

  trace& source_;
  bool cuts_spans_;
  late_spans& late_;
  batch next_;
  uint64_t tick_ = 0;
  std::set<uint64_t> open_;            // the spans that have had a fragment, and will have more
  std::vector<size_t> gap_positions_;  // of the earlier gaps, in the whole trace
  uint64_t missed_ = 0;
  bool merged_gaps_ = false;
};

// A list of gaps or of damage is kept to about this length, by merging those in its middle.
inline constexpr size_t max_listed_losses = 100'000;

}  // namespace flatring::host
