// SPDX-License-Identifier: MIT
//
// Chooses a suffix for each run's name, so that the Inspector merges only the runs that it can.
//
// The Inspector merges runs of one name, and fails if their values or their numbers of outputs
// differ. It would also take a run that lost events for the pattern of all the others.
#pragma once

#include "table_writer.hpp"

namespace flatring::detail::etdump {

// What has been seen of the run that is being written. All zero is a run of which nothing has.
struct run_facts {
  uint32_t outputs;
  bool began;       // its own record is in the snapshot
  bool is_partial;  // some of its events were lost
  bool has_values;
};

// All zero is the state before the first run.
class run_namer {
 public:
  // Call this once for each run that has events, in order. `number` is the run's own.
  FLATRING_DETAIL_INLINE run_suffix suffix_for(const run_facts& run, uint32_t number) noexcept {
    if (run.is_partial) return {partial, sizeof partial - 1, number};
    if (!run.has_values) {
      // These share the number 0, so that they still merge with each other.
      return {numbered, plain_name_has_outputs_ ? sizeof numbered - 1 : 0, 0};
    }
    if (plain_name_has_values_) return {numbered, sizeof numbered - 1, number};
    plain_name_has_values_ = true;
    plain_name_has_outputs_ = run.outputs != 0;
    return {numbered, 0, 0};
  }

 private:
  static constexpr char partial[] = " (partial) #";
  static constexpr char numbered[] = " #";

  // The first run that has values keeps its plain name. These say what it had.
  bool plain_name_has_values_;
  bool plain_name_has_outputs_;
};

}  // namespace flatring::detail::etdump
