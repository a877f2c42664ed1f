// SPDX-License-Identifier: MIT
#include "reports/summary/span_rows.hpp"

#include <algorithm>
#include <variant>

namespace flatring::host {
namespace {

void add_sample(counter_row& row, const counter_sample& sample) {
  const double value =
      std::visit([](auto number) { return static_cast<double>(number); }, sample.value);
  row.min = row.count == 0 ? value : std::min(row.min, value);
  row.max = row.count == 0 ? value : std::max(row.max, value);
  row.sum += value;
  ++row.count;
}

}  // namespace

void counter_tally::add(const trace& source, const nesting& tree) {
  if (source.samples.empty() && source.dispatches.empty()) return;
  std::map<std::tuple<int32_t, int64_t, uint32_t>, counter_row*> known;
  // `kernel` is null for a counter that was sampled alone.
  const auto row_of = [&](const event* kernel, int32_t instruction, uint32_t id) -> counter_row& {
    counter_row*& row = known[{instruction, kernel != nullptr ? int64_t{kernel->name} : -1, id}];
    if (row != nullptr) return *row;
    counter_row fresh{kernel != nullptr ? label(source, *kernel) : "", instruction,
                      counter_name(source, id)};
    const auto described = source.system.counters.find(id);
    if (described != source.system.counters.end()) {
      fresh.unit = source.strings[described->second.unit];
    }
    row = &rows_.try_emplace({instruction, fresh.kernel, fresh.name}, fresh).first->second;
    return *row;
  };

  for (size_t position = 0; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (item.kind == event_kind::counter) {
      const counter_sample& sample = source.samples[item.detail];
      add_sample(row_of(nullptr, -1, sample.counter), sample);
    } else if (item.kind == event_kind::dispatch) {
      const int32_t instruction = site_of(source, tree, position).instruction;
      for (const counter_sample& sample : source.dispatches[item.detail].counters) {
        add_sample(row_of(&item, instruction, sample.counter), sample);
      }
    }
  }
}

std::vector<counter_row> counter_tally::rows() const {
  std::vector<counter_row> result;
  result.reserve(rows_.size());
  for (const auto& [key, row] : rows_) result.push_back(row);
  return result;
}

}  // namespace flatring::host
