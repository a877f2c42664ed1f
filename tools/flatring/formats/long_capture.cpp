// SPDX-License-Identifier: MIT
#include "formats/long_capture.hpp"

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "formats/long_stream.hpp"
#include "reports/part/choice.hpp"
#include "reports/part/part_collector.hpp"
#include "reports/summary/tally.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

// So many durations for each event of a batch are kept, before they become statistics.
constexpr size_t kept_durations = 12;

std::optional<std::vector<trace>> collect_part(long_stream& input, const part_options& part,
                                               part_offer& offer) {
  std::map<size_t, part_collector> collectors;
  auto traces = input.read("Reading", false, [&](trace& source, const batch& facts) {
    offer.add(timeline({&source, 1}));
    collectors.try_emplace(facts.trace_index, part).first->second.add(source, facts);
  });
  if (!traces) return std::nullopt;
  for (auto& [index, collector] : collectors) std::move(collector).finish(traces->at(index));
  return traces;
}

void warn_of_one_reading(summarized_part& result, uint64_t missed_spans) {
  std::vector<std::string>& sentences = result.figures.health.sentences;
  double error = 0;
  for (const summary_row& row : result.figures.rows) error = std::max(error, row.error_percent);
  for (const layer_row& row : result.figures.instructions)
    error = std::max(error, row.error_percent);
  if (error != 0) {
    sentences.push_back(fmt::format(
        "The percentiles may be off by {:.2g}%, since a pipe can be read only once. From a file "
        "they are exact.",
        error));
  }
  if (missed_spans != 0) {
    sentences.push_back(fmt::format(
        "The self time of {} is too short: each began before the events that were still held. Read "
        "the capture from a file, or raise --batch.",
        counted(missed_spans, "long span")));
  }
}

std::optional<summarized_part> summarize_in_batches(long_stream& input, period_meter* periods) {
  duration_store durations(kept_durations * input.batch_events());
  for (int reading = 1;; ++reading) {
    summary_tally tally(durations);
    if (periods != nullptr) periods->restart();
    const std::string label = reading == 1 ? "Summarising" : fmt::format("Reading {}", reading);
    auto traces = input.read(label, true, [&](trace& source, const batch& facts) {
      const timeline axis({&source, 1});
      tally.add(axis, 0, facts);
      if (periods != nullptr) periods->add(axis, 0, facts);
    });
    if (!traces) return std::nullopt;
    if (input.can_read_again()) {
      if (reading == 1 && input.missed_spans() != 0) {
        durations = duration_store(kept_durations * input.batch_events());
        continue;
      }
      if (durations.end_reading()) continue;
    }
    summarized_part result{{std::move(*traces), {}}, {}};
    result.figures = tally.result(timeline(result.traces));
    warn_of_one_reading(result, input.missed_spans());
    return result;
  }
}

}  // namespace

loaded_part load_part(const std::vector<std::string>& paths, const load_options& options,
                      const part_options& part, observer& watcher) {
  if (!part.any()) return {load_captures(paths, options, watcher), {}};
  long_stream input(paths, options, watcher);
  std::optional<std::vector<trace>> traces;
  part_offer offer;
  if (input.is_long())
    traces = about_file(paths[0], [&] { return collect_part(input, part, offer); });
  loaded_part result{traces ? std::move(*traces) : input.load_whole(), {}};
  result.outcome = keep_part(result.traces, part, watcher, traces ? &offer : nullptr);
  return result;
}

std::vector<trace> load_health(const std::vector<std::string>& paths, const load_options& options,
                               observer& watcher) {
  long_stream input(paths, options, watcher);
  std::optional<std::vector<trace>> traces;
  if (input.is_long()) {
    traces = about_file(paths[0], [&] {
      return input.read("Checking", false, [](trace& /*source*/, const batch& /*facts*/) {});
    });
  }
  return traces ? std::move(*traces) : input.load_whole();
}

summarized_part summarize_part(const std::vector<std::string>& paths, const load_options& options,
                               const part_options& part, observer& watcher, period_meter* periods) {
  summarized_part result;
  if (part.any()) {
    static_cast<loaded_part&>(result) = load_part(paths, options, part, watcher);
  } else {
    long_stream input(paths, options, watcher);
    if (input.is_long()) {
      auto batched = about_file(paths[0], [&] { return summarize_in_batches(input, periods); });
      if (batched) return std::move(*batched);
    }
    result.traces = input.load_whole();
  }
  const timeline axis(result.traces);
  result.figures = summarize(axis, watcher);
  if (periods != nullptr) periods->measure(axis, result.outcome.ends);
  return result;
}

}  // namespace flatring::host
