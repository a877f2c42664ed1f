// SPDX-License-Identifier: MIT
#include "formats/rocpd/write.hpp"

#include <fmt/core.h>

#include <array>

#include "formats/registry.hpp"
#include "formats/rocpd/schema.hpp"
#include "formats/rocpd/write_catalog.hpp"
#include "support/error.hpp"
#include "time/off_axis.hpp"

namespace flatring::host {
namespace {

// Every row repeats the guid, so it is short. AMD's tools need it to differ between the files that
// they merge; it follows from the input, so that an export can be repeated byte for byte.
std::string guid_of(std::span<const trace> traces, size_t first) {
  uint64_t hash = first;
  const auto mix = [&](uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  };
  for (const trace& source : traces) {
    for (const char character : source.source) mix(static_cast<uint8_t>(character));
    mix(source.system.node_id);
    for (const event& item : source.events) mix(item.start + (item.end << 20));
  }
  return fmt::format("{:012x}", hash >> 16);
}

bool holds_elements(const trace& source) {
  return std::ranges::any_of(source.values, [](const value_detail& value) {
    return std::ranges::any_of(value.tensors,
                               [](const tensor& item) { return !item.data.empty(); });
  });
}

// SQLite would apply an earlier database's journal to the new one.
void refuse_if_in_use(const std::filesystem::path& output) {
  for (const char* suffix : {"-wal", "-journal"}) {
    const std::string journal = output.string() + suffix;
    std::error_code absent;
    if (std::filesystem::file_size(journal, absent) > 0 && !absent) {
      throw error("{}: a program has it open, or left it so; close that program, or remove {}",
                  output.string(), journal);
    }
  }
}

}  // namespace

void write_rocpd(sql::database& target, const timeline& axis, size_t first, size_t count,
                 observer& watcher, bool rows) {
  const std::span<const trace> traces = axis.traces().subspan(first, count);
  size_t events = 0;
  for (const trace& source : traces) events += source.events.size();
  if (events > 50'000) target.execute("PRAGMA page_size = 32768");

  rocpd::output output{target, guid_of(traces, first),
                       progress_meter(watcher, "Writing the database", events)};
  target.execute("BEGIN;" + rocpd::opening_statements(output.guid) + rocpd::view_statements());
  for (size_t index = first; rows && index < first + count; ++index) {
    rocpd::write_trace(output, axis, index);
  }
  output.shared.write(target, output.guid);
  write_layer_table(target, traces, rows);
  target.execute(rocpd::closing_statements(output.guid) + "COMMIT");
}

std::vector<std::string> rocpd_time_warnings(const timeline& axis) {
  std::vector<std::string> sentences = axis.warnings();
  if (axis.unit() == time_unit::ticks && !axis.traces().empty()) {
    sentences.emplace_back(
        "The clock rate is unknown, so times are ticks, stored as they are where rocpd expects "
        "nanoseconds; give --clock-hz to convert them.");
  }
  std::array<uint64_t, 3> counts{};  // by placement
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    const std::vector<event>& events = axis.traces()[index].events;
    for (size_t position = 0; position < events.size(); ++position) {
      if (may_be_off_axis(axis.traces()[index], events[position]))
        ++counts[static_cast<size_t>(axis.of(index, position).place)];
    }
  }
  if (const uint64_t count = counts[static_cast<size_t>(placement::duration_only)]) {
    sentences.push_back(fmt::format(
        "Events of which only the duration is known ({}) start with the span that logged them.",
        count));
  }
  if (const uint64_t count = counts[static_cast<size_t>(placement::foreign_ticks)]) {
    sentences.push_back(
        fmt::format("Events on another clock of unknown rate ({}) have duration 0; their ticks are "
                    "in extdata, as off_axis.",
                    count));
  }
  return sentences;
}

void export_rocpd(const export_request& request) {
  const timeline axis(request.traces);
  refuse_if_in_use(request.output);
  output_file file(request.output);
  const std::filesystem::path& unfinished = file.temporary_path();
  try {
    sql::database target = sql::database::create(unfinished);
    write_rocpd(target, axis, 0, request.traces.size(), request.watcher);
  } catch (const error& problem) {
    throw error("{}: cannot write it: {}; check the free space", request.output.string(),
                problem.what());
  }
  file.commit();
  request.watcher.warn_of_each(rocpd_time_warnings(axis));
  if (std::ranges::any_of(request.traces, holds_elements))
    request.watcher.note("The database holds tensors' shapes; for their elements, use --to npy.");
}

}  // namespace flatring::host
