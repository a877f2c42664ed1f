// SPDX-License-Identifier: MIT
//
// TensorFlow Lite models, each with a run that has a span for each of its operators.
#include "harness.hpp"
#include "reports/summary/output.hpp"
#include "runtimes/tflite/tflite.hpp"
#include "runtimes/tflite/tflite_model.hpp"

namespace flatring::host {

void fuzz(byte_view input) {
  trace source;
  source.runs.emplace_back();
  const auto model = read_tflite(input).subgraphs;
  for (size_t subgraph = 0; subgraph < model.size(); ++subgraph) {
    for (size_t index = 0; index < model[subgraph].size() && source.events.size() < 256; ++index) {
      const uint64_t start = 100 * source.events.size();
      source.events.push_back({start, start + 1 + index % 90,
                               source.strings.intern(model[subgraph][index].operator_name),
                               static_cast<int32_t>(index), static_cast<int32_t>(subgraph)});
    }
  }
  label_traces({&source, 1}, {open_tflite("model", input)});
  const timeline axis({&source, 1});
  summary_json(axis, summarize(axis));
}

}  // namespace flatring::host
