// SPDX-License-Identifier: MIT
//
// Labels the instructions of traces from the files that describe their models.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/trace.hpp"
#include "support/error.hpp"

namespace flatring::host {

// What a model says of some runs of a trace.
struct model_match {
  instruction_labels labels;  // none where those runs hold no span of the model's runtime
  std::vector<std::string> warnings;
};

// A sound model cannot have left those runs. Any other error means that the file is at fault.
class model_mismatch : public error {
 public:
  using error::error;
};

// `chosen` has an entry for each of the trace's runs.
using model_matcher = std::function<model_match(const trace&, const std::vector<bool>& chosen)>;

struct model_file {
  std::string path;
  std::string run_name;  // the only runs that it is for; empty for any
  model_matcher match;
  std::string no_spans;       // the message for traces that hold nothing to match it with
  bool adds_origins = false;  // it only adds to what other files say
};

// A .tflite or a .pte, known by content. The result points into `bytes`.
model_file open_model(const std::string& path, byte_view bytes);
model_file open_pte(const std::string& path, byte_view bytes);
model_file open_etrecord(const std::string& path, byte_view bytes);

// Holds each model against the runs of each name, and labels those that it fits. Throws, with the
// file's name and the reason, where a model fits none.
void label_traces(std::span<trace> traces, const std::vector<model_file>& models);

}  // namespace flatring::host
