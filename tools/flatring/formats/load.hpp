// SPDX-License-Identifier: MIT
//
// From file names to traces: finds what each file holds and hands it to its reader.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/npy/read_folder.hpp"
#include "model/trace.hpp"
#include "support/observer.hpp"

namespace flatring::host {

// The options of every command that reads captures.
struct load_options {
  std::string elf;
  std::string pte;
  std::vector<std::string> models;  // each FILE, or NAME=FILE for the runs of that name
  std::vector<std::string> etrecords;
  std::string tensors;
  std::string pick;
  bool no_join = false;
  std::optional<uint64_t> clock_hz;
  std::optional<uint64_t> delegate_clock_hz;
};

// Returns at least one trace, or throws an error that names the file. The pieces of one boot make
// one trace, whichever files they are in.
std::vector<trace> load_captures(const std::vector<std::string>& paths,
                                 const load_options& options = {}, observer& watcher = nobody);

// Warns of the traces' losses, damage and doubts.
void warn_about_health(const std::vector<trace>& traces, observer& watcher);

// The tensors of a capture or of a folder of arrays, with what they point into.
struct loaded_tensors {
  std::vector<trace> traces;
  npy_folder folder;
  std::deque<tensor> scalars;
  std::vector<logged_tensor> tensors;
};

// Throws unless exactly one trace has tensors; the message then names `pick_option`.
loaded_tensors load_tensors(const std::string& path, const load_options& options,
                            std::string_view pick_option, observer& watcher = nobody);

}  // namespace flatring::host
