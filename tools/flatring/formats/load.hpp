// SPDX-License-Identifier: MIT
//
// From file names to traces: finds what each file holds and hands it to its reader.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// The options of every command that reads captures.
struct load_options {
  std::string elf;
  std::string pte;
  std::string tensors;
  std::string pick;
  std::optional<uint64_t> clock_hz;
  std::optional<uint64_t> delegate_clock_hz;
  bool strict = false;

  void declare(parameter_list& parameters);
};

// Returns at least one trace for each path, or throws an error that names the file.
std::vector<trace> load_captures(const std::vector<std::string>& paths,
                                 const load_options& options);

// Prints the traces' losses, damage and warnings on standard error.
void warn_about_health(const std::vector<trace>& traces);

// gate_failed under --strict where anything was lost or damaged.
exit_code strict_outcome(const std::vector<trace>& traces, const load_options& options);

}  // namespace flatring::host
