// SPDX-License-Identifier: MIT
//
// Cuts traces down to some runs, a task or a stretch of time, so that every report and every export
// can work on a part as it does on a whole.
//
// A span is inside only if all of it is, and a run that the part cuts counts as partial. What the
// figures inside depend on stays as event::context: the interrupts and task switches during its
// spans, and the memory that was in use before it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/trace.hpp"
#include "support/observer.hpp"

namespace flatring::host {

class part_offer;

// As the user wrote them. An empty one chooses everything.
struct part_options {
  std::string run;   // "3", "3-7" or a name
  std::string task;  // a number or a name
  std::string from;  // a time on the captures' timeline, as in "250ms"
  std::string to;

  bool any() const { return !(run.empty() && task.empty() && from.empty() && to.empty()); }
};

struct part_outcome {
  bool clear_of_losses = false;  // whatever the captures lost, they lost it outside the part
  std::map<std::string, uint64_t> longest_cut;  // by name, of the spans that the part's ends cut
  // For each trace, the tick up to which any task was at work within the part's runs and times.
  std::vector<uint64_t> ends;
};

// Leaves out the traces that have nothing in the part. Throws where none has, or an option is
// wrong. `whole` is for that message, where the traces are only a stretch of the capture.
part_outcome keep_part(std::vector<trace>& traces, const part_options& options,
                       observer& watcher = nobody, const part_offer* whole = nullptr);

}  // namespace flatring::host
