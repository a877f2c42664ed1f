// SPDX-License-Identifier: MIT
//
// From file names to traces: finds what each file holds and hands it to its reader.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/native/record_names.hpp"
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
  std::optional<uint64_t> batch;   // see long_capture.hpp
  std::optional<byte_view> piped;  // the bytes of the one capture, where they have been read
  std::optional<uint64_t> clock_hz;
  std::optional<uint64_t> delegate_clock_hz;
};

// Returns at least one trace, or throws an error that names the file. The pieces of one boot make
// one trace, whichever files they are in.
std::vector<trace> load_captures(const std::vector<std::string>& paths,
                                 const load_options& options = {}, observer& watcher = nobody);

class loader;

// The ELF file and the models that the options name, for a caller that reads a capture itself.
class side_files {
 public:
  // The arguments must outlive it.
  side_files(const load_options& options, observer& watcher);
  ~side_files();

  const literal_source* firmware() const;
  void name_faults_of(trace& target) const;
  void label(std::span<trace> traces) const;

 private:
  std::unique_ptr<loader> files_;
};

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
