// SPDX-License-Identifier: MIT
//
// The options of every command that reads captures.
#pragma once

#include <vector>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "formats/load.hpp"
#include "model/verdict.hpp"

namespace flatring::host {

struct capture_options : load_options {
  bool strict = false;

  void declare(parameter_list& parameters) {
    parameters.insert(
        parameters.end(),
        {
            {"--elf", &elf, "The firmware's ELF file, for the names that a RAM image lacks"},
            {"--model", &models,
             "A .tflite or .pte, for each layer's operator, shapes and MACs; one for each model"},
            {"--pte", &pte, "The same, for one ExecuTorch model"},
            {"--etrecord", &etrecords, "An ETRecord, for PyTorch's module names and source lines"},
            {"--tensors", &tensors, "An ETDump's debug buffer; by default the .bin beside it"},
            {"--pick", &pick, "Which traces of a file that holds several: 2, 1,3 or all"},
            {"--no-join", &no_join, "Read each dump, image and stream as a trace of its own"},
            {"--clock-hz", &clock_hz, "Ticks in one second, where the trace does not say"},
            {"--delegate-clock-hz", &delegate_clock_hz,
             "The same for delegate events that carry the backend's own times"},
            {"--strict", &strict, "Exit with 1 on lost events, damaged input or any doubt"},
        });
  }

  // gate_failed under --strict where a trace is not sound.
  exit_code outcome_for(const std::vector<trace>& traces) const {
    if (!strict) return exit_code::done;
    const verdict found = verdict_of(traces);
    if (found.sound()) return exit_code::done;
    console.note("flatring: --strict: " + found.headline());
    return exit_code::gate_failed;
  }
};

}  // namespace flatring::host
