// SPDX-License-Identifier: MIT
//
// The last steps of reading a device's statistics, which also follow the reading of an export.
#include <algorithm>
#include <cstring>
#include <flatring/format/walk.hpp>
#include <map>
#include <memory>
#include <vector>

#include "formats/native/records.hpp"
#include "formats/native/stored_statistics.hpp"
#include "time/timeline.hpp"

namespace flatring::host {
namespace {

// Deals the run's records out into pages again.
trace decode_longest_run(const lifetime_statistics& stored) {
  using detail::slot;
  using detail::slot_bytes;
  detail::image_header header{};
  header.layout.version = detail::format_version;
  header.layout.flags = stored.run_flags;
  detail::page_header context = load<detail::kept_run_head>(stored.run_records).context;
  header.unread_event = context.first_event;
  record_names names;
  names.add_catalog(stored.run_catalog);
  trace result;
  record_reader reader(result, header, {names, nullptr, absence_of});

  const byte_view records = byte_view(stored.run_records).subspan(sizeof(detail::kept_run_head));
  std::vector<uint64_t> aligned(records.size() / 8 + 1);
  std::ranges::copy(records, detail::at_offset<uint8_t>(aligned.data()));
  const slot* at = detail::at_offset<slot>(aligned.data());
  const slot* const end = at + records.size() / slot_bytes;
  const bool counts_down = (stored.run_flags & detail::image_layout::stamps_count_down) != 0;
  for (byte_buffer page; at != end; ++context.sequence) {
    context.first_event = reader.next_event();
    page.assign(detail::at_offset<uint8_t>(&context), detail::at_offset<uint8_t>(&context + 1));
    while (at != end) {
      const uint32_t slots = detail::record_slots(at, end);
      if (slots == 0 || page.size() + size_t{slots} * slot_bytes > detail::max_page_bytes) break;
      detail::follow_record(context, at, counts_down ? UINT32_MAX : 0);
      page.insert(page.end(), detail::at_offset<uint8_t>(at),
                  detail::at_offset<uint8_t>(at + slots));
      at += slots;
    }
    if (page.size() == sizeof context) break;  // the rest is corrupt
    reader.add_page(page);
  }
  reader.finish(std::nullopt);
  // Changes before the run are no part of it, and its first rate is known.
  result.health = {};
  if (result.clock.changes.empty() || result.clock.hz == 0) result.clock.hz = stored.run_hz;
  for (run& item : result.runs)
    item.partial = at != end || stored.run_needs != 0 || stored.run_has_gap;
  return result;
}

// The rate of a backend's times, where the timeline can tell it. 0 stands for the core's own clock.
std::optional<uint64_t> backend_rate(const timeline& axis, size_t position) {
  const trace& source = axis.traces().front();
  const event& item = source.events[position];
  const interval time = axis.of(0, position);
  if (time.place == placement::foreign_ticks) return std::nullopt;
  if (item.kind == event_kind::delegate && source.clock.delegate_hz != 0) {
    return source.clock.delegate_hz;
  }
  if (time.place == placement::on_axis && time.start == axis.at(0, item.start) &&
      time.end == axis.at(0, std::max(item.start, item.end))) {
    return 0;
  }
  for (const auto& [id, about] : source.system.agents) {
    const bool ran_it =
        item.kind != event_kind::dispatch || source.dispatches[item.detail].agent == id;
    if (about.own_clock && ran_it && about.clock_hz != 0) return about.clock_hz;
  }
  return std::nullopt;
}

// The device does not know whose clock a backend read. The events of the same name tell.
void find_backend_rates(trace& target, std::vector<lifetime_tally>& tallies) {
  const timeline axis({&target, 1});
  std::map<std::string, std::optional<uint64_t>> rates;
  for (size_t position = 0; position < target.events.size(); ++position) {
    const event& item = target.events[position];
    if (!item.given_times ||
        (item.kind != event_kind::delegate && item.kind != event_kind::dispatch)) {
      continue;
    }
    const std::optional<uint64_t> rate = backend_rate(axis, position);
    auto& known = rates.try_emplace(label(target, item), rate).first->second;
    if (known != rate) known.reset();
  }
  for (lifetime_tally& tally : tallies) {
    const std::optional<uint64_t> rate = rates[target.strings[tally.name]];
    if (!tally.other_clock || !rate) continue;
    tally.other_clock = false;
    if (*rate != 0) tally.hz = *rate;
  }
}

}  // namespace

void settle_lifetime(trace& target, uint64_t stated_hz) {
  if (!target.lifetime) return;
  lifetime_statistics& stored = *target.lifetime;
  const auto settle = [&](uint64_t& hz) {
    if (hz == 0 || hz == stated_hz) hz = target.clock.hz;
  };
  for (lifetime_tally& tally : stored.tallies) settle(tally.hz);
  // A database's events are no longer in the ticks that they were recorded in.
  if (target.format != trace_format::rocpd &&
      std::ranges::any_of(stored.tallies, &lifetime_tally::other_clock)) {
    find_backend_rates(target, stored.tallies);
  }
  if (stored.run_records.size() < sizeof(detail::kept_run_head)) return;
  settle(stored.run_hz);
  trace kept = decode_longest_run(stored);
  if (kept.runs.empty()) return;
  kept.source = target.source + ", its longest run";
  kept.clock.delegate_hz = target.clock.delegate_hz;
  stored.longest_run = std::make_shared<const trace>(std::move(kept));
}

}  // namespace flatring::host
