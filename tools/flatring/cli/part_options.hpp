// SPDX-License-Identifier: MIT
//
// The options of the commands that can work on a part of a trace.
#pragma once

#include "cli/command.hpp"
#include "formats/load.hpp"
#include "reports/part/part.hpp"

namespace flatring::host {

// A command that has a --to of its own leaves that out, and fills `part.to` itself.
inline void declare_part(part_options& part, parameter_list& parameters, bool with_to = true) {
  parameters.insert(
      parameters.end(),
      {
          {"--run", &part.run, "Only these runs: 3, 3-7 or a name"},
          {"--task", &part.task, "Only this task: its number or its name"},
          {"--from", &part.from, "Only from this time on, as `events` shows it: 250ms"},
      });
  if (with_to) parameters.push_back({"--to", &part.to, "Only up to this time"});
}

// For the commands that can read a long stream in batches.
inline void declare_batch(load_options& options, parameter_list& parameters) {
  parameters.push_back({"--batch", &options.batch,
                        "Hold only so many events of a stream at a time; by default 262144, and "
                        "only of a long one"});
}

}  // namespace flatring::host
