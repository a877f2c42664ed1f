// SPDX-License-Identifier: MIT
#include "formats/native/stored_statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <flatring/format/walk.hpp>
#include <set>
#include <tuple>
#include <vector>

#include "model/statistics.hpp"

namespace flatring::host {
namespace {

using detail::kept_run_head;
using detail::kept_run_part;
using detail::statistics_entry;
using detail::statistics_report;

constexpr size_t max_recent_events = 1 << 20;

void append_stored(byte_buffer& bytes, const auto& item) {
  const auto* const first = detail::at_offset<uint8_t>(&item);
  bytes.insert(bytes.end(), first, first + sizeof item);
}

void for_each_name_in_records(byte_view run, const std::function<void(detail::name_ref)>& visit) {
  if (run.size() <= sizeof(kept_run_head)) return;
  std::vector<uint64_t> aligned(run.size() / 8 + 1);
  std::memcpy(aligned.data(), run.data(), run.size());
  const auto* const first = detail::at_offset<detail::slot>(aligned.data());
  detail::for_each_name(first + sizeof(kept_run_head) / detail::slot_bytes,
                        first + run.size() / detail::slot_bytes, visit);
}

// A catalog with the names that the run and the descriptions use, however each was found.
byte_buffer catalog_of_run(byte_view run, const trace& source, const record_names& names,
                           const name_source& name_of) {
  byte_buffer catalog;
  std::set<detail::name_ref> used;
  for_each_name_in_records(run, [&](detail::name_ref name) { used.insert(name); });
  for (const auto& [offset, item] : names.descriptions()) {
    used.insert({item.name, item.unit});
    append_stored(catalog, detail::entry_head{detail::entry_kind::description, sizeof item});
    append_stored(catalog, item);
  }
  for (const detail::name_ref name : used) {
    const std::string text = source.strings[name_of(name)].substr(0, 4096);
    const auto bytes = static_cast<uint16_t>(sizeof name + text.size() + 1);
    append_stored(catalog, detail::entry_head{detail::entry_kind::literal, bytes});
    append_stored(catalog, name);
    catalog.insert(catalog.end(), text.begin(), text.end());
    catalog.resize(detail::round_up(catalog.size() + 1, 4));
  }
  return catalog;
}

// The last events before `end_event` that a report leaves out. It may be ahead of the capture.
uint64_t uncounted(const statistics_report& report, uint32_t end_event) {
  return report.next_event - end_event < uint32_t{1} << 26 ? 0 : end_event - report.next_event;
}

// As the device would have counted it.
recent_event recent_of(trace& source, const event& item, uint32_t number) {
  if (!item.has_duration()) return {number};
  const std::vector<clock_change>& changes = source.clock.changes;
  const auto after = std::ranges::upper_bound(changes, item.start, {}, &clock_change::ticks);
  const auto end =
      std::ranges::upper_bound(after, changes.end(), item.end, {}, &clock_change::ticks);
  const uint64_t hz = after == changes.begin() ? source.clock.hz : after[-1].hz;
  const bool is_backend = item.kind == event_kind::delegate || item.kind == event_kind::dispatch;
  const auto changes_rate = [&](const clock_change& it) {
    return it.sleep_ns != 0 || (it.hz != hz && it.ticks < item.end);
  };
  return {.number = number,
          .is_span = true,
          .other_clock = item.given_times && is_backend,
          .mixed_ticks = std::any_of(after, end, changes_rate),
          .name = source.strings.intern(label(source, item)),
          .instruction = item.instruction,
          .hz = hz,
          .duration = item.end - std::min(item.start, item.end)};
}

// Makes the tallies of the device's entries, and of the spans that came after those.
class lifetime_builder {
 public:
  lifetime_builder(trace& target, uint32_t end_event, const statistics_report& latest)
      : target_(target),
        result_(target.lifetime.emplace()),
        end_event_(end_event),
        latest_(uncounted(latest, end_event)),
        furthest_(latest_) {
    result_.capacity = latest.capacity;
    result_.missed = latest.losses.missed;
    result_.unplaced = latest.losses.unplaced;
    result_.unread = latest.used;
  }

  void add_entry(const statistics_report& report, const name_source& name_of) {
    const statistics_entry& entry = report.entry;
    duration_statistics check;
    if (entry.min <= entry.max &&
        !check.merge({entry.total, entry.min, entry.max, entry.shift, entry.counts})) {
      return;
    }
    --result_.unread;
    if (check.count() == 0) return;
    const bool is_wide = (entry.tag & statistics_entry::wide_number) != 0;
    const auto number = static_cast<int32_t>(is_wide ? entry.identity : entry.identity >> 2);
    string_id name = is_wide || (entry.identity & detail::short_delegate_form) != 0
                         ? target_.strings.intern(fmt::format("delegate {}", number))
                         : name_of(entry.identity);
    if (name == 0) name = target_.strings.intern(label(target_, event{}));
    const lifetime_tally& tally = add_tally(
        {name, entry.instruction, report.hz, (entry.tag & statistics_entry::backend_time) != 0,
         (entry.tag & statistics_entry::mixed_ticks) != 0},
        entry);
    // A stream sends each entry at another moment.
    const uint64_t behind = uncounted(report, end_event_);
    auto& [least, most] =
        uncounted_.try_emplace({tally.name, tally.instruction}, behind, behind).first->second;
    least = std::min(least, behind);
    most = std::max(most, behind);
    furthest_ = std::max(furthest_, behind);
  }

  void add_later_spans(const std::deque<recent_event>& recent) {
    uint64_t seen = 0;
    for (const recent_event& item : recent) {
      const uint32_t later = end_event_ - item.number - 1;
      if (later >= furthest_) continue;
      ++seen;
      if (item.is_span) add_span(item, later);
    }
    result_.missed += furthest_ - std::min(seen, furthest_);
    for (const auto& [key, entry] : later_) add_tally(tally_of(key), entry);
  }

 private:
  using span_key = std::tuple<string_id, int32_t, uint64_t, bool, bool>;

  static lifetime_tally tally_of(const span_key& key) {
    const auto& [name, instruction, hz, other_clock, mixed_ticks] = key;
    return {name, instruction, hz, other_clock, mixed_ticks};
  }

  const lifetime_tally& add_tally(lifetime_tally tally, const statistics_entry& entry) {
    tally.total = entry.total;
    tally.min = entry.min;
    tally.max = entry.max;
    tally.shift = entry.shift;
    tally.counts.assign(std::begin(entry.counts), std::end(entry.counts));
    return result_.tallies.emplace_back(std::move(tally));
  }

  // `later` events follow it.
  void add_span(const recent_event& item, uint64_t later) {
    const auto known = uncounted_.find({item.name, item.instruction});
    const auto [least, most] =
        known != uncounted_.end() ? known->second : std::pair(latest_, latest_);
    if (later >= most) return;
    if (later >= least) {
      ++result_.missed;  // which entry it belongs to is not known
      return;
    }
    // A row that began only now would look like that of a whole life.
    if (known == uncounted_.end() && result_.unread != 0) return;
    if (known == uncounted_.end() && result_.unplaced != 0) {
      ++result_.unplaced;
      return;
    }

    statistics_entry& entry =
        later_
            .try_emplace({item.name, item.instruction, item.hz, item.other_clock, item.mixed_ticks},
                         statistics_entry{0, 0, 0, 0, 0, UINT64_MAX, 0, {}})
            .first->second;
    if (!detail::add_duration(entry, statistics_entry(entry), item.duration)) ++result_.missed;
  }

  trace& target_;
  lifetime_statistics& result_;
  uint32_t end_event_;
  uint64_t latest_;    // what the latest message had not counted
  uint64_t furthest_;  // the most that any had not
  // The least and the most that the entries of a name and instruction had not counted.
  std::map<std::pair<string_id, int32_t>, std::pair<uint64_t, uint64_t>> uncounted_;
  std::map<span_key, statistics_entry> later_;
};

}  // namespace

void stored_statistics::add_report(byte_view message) {
  if (message.size() < sizeof(statistics_report)) return;
  const auto report = load<statistics_report>(message);
  latest_ = report;
  if (report.index < report.used) reports_[report.index] = report;
}

void stored_statistics::add_run_part(byte_view message) {
  if (message.size() < sizeof(kept_run_part)) return;
  const auto part = load<kept_run_part>(message);
  if (part.offset == 0) {
    arriving_.clear();
    arriving_part_ = part;
  }
  if (part.offset != arriving_.size() || part.run != arriving_part_.run) return;
  arriving_.insert(arriving_.end(), message.begin() + sizeof part, message.end());
  if (arriving_.size() != part.bytes || part.bytes < sizeof(kept_run_head)) return;
  run_ = std::exchange(arriving_, {});
  std::memcpy(run_.data() + offsetof(kept_run_head, needed), &part.needed, sizeof part.needed);
}

bool stored_statistics::add_image(byte_view memory, const detail::image_header& header) {
  const uint32_t end = header.layout.ledger_at;
  if (!has_room_for_statistics(memory, header)) return false;
  std::vector<detail::image_header> aligned(end / sizeof header + 1);
  std::memcpy(aligned.data(), memory.data(), end);
  const detail::statistics_state& table = detail::statistics_of(aligned.front());
  for (uint32_t index = 0; index == 0 || index < std::min(table.used, table.capacity); ++index) {
    statistics_report report{};
    detail::report_entry(aligned.front(), index, report);
    add_report({detail::at_offset<uint8_t>(&report), sizeof report});
  }
  if (const kept_run_head* const run = detail::kept_run_of(table)) {
    if (run->bytes < sizeof *run || run->bytes > table.run_bytes) return false;
    run_.assign(detail::at_offset<uint8_t>(run), detail::at_offset<uint8_t>(run, run->bytes));
  }
  return true;
}

void stored_statistics::add_later(const stored_statistics& other) {
  if (other.latest_) latest_ = other.latest_;
  for (const auto& [index, report] : other.reports_) reports_[index] = report;
  if (!other.run_.empty()) run_ = other.run_;
}

void stored_statistics::for_each_name(const std::function<void(detail::name_ref)>& visit) const {
  for (const auto& [index, report] : reports_) visit(detail::name_of(report.entry));
  for_each_name_in_records(run_, visit);
}

void stored_statistics::add_events(trace& source, size_t first, uint32_t end_event) {
  if (!latest_ || latest_->capacity == 0) return;
  uint64_t wanted = uncounted(*latest_, end_event);
  for (const auto& [index, report] : reports_) {
    wanted = std::max(wanted, uncounted(report, end_event));
  }
  // Batches must not fill the memory. What is let go counts as missed.
  wanted = std::min<uint64_t>(wanted, max_recent_events + source.events.size());
  std::erase_if(recent_, [&](const recent_event& it) { return end_event - it.number > wanted; });

  auto hole = source.health.gaps.rbegin();
  uint64_t passed = 0;
  for (size_t position = source.events.size(); position > first; --position) {
    for (; hole != source.health.gaps.rend() && hole->position >= position; ++hole) {
      passed += hole->events;
    }
    const event& item = source.events[position - 1];
    if (item.kind == event_kind::open_span || item.context) continue;
    if (++passed > wanted) break;
    recent_.push_back(recent_of(source, item, end_event - static_cast<uint32_t>(passed)));
  }
}

void stored_statistics::finish(trace& target, uint32_t end_event,
                               const detail::image_layout& layout, const record_names& names,
                               const name_source& name_of) const {
  if (!latest_) return;
  lifetime_builder builder(target, end_event, *latest_);
  for (const auto& [index, report] : reports_) {
    if (index < latest_->used) builder.add_entry(report, name_of);
  }
  if (latest_->capacity != 0) builder.add_later_spans(recent_);
  if (run_.empty() || !target.lifetime) return;
  lifetime_statistics& result = *target.lifetime;
  const auto head = load<kept_run_head>(run_);
  result.run_records = run_;
  result.run_catalog = catalog_of_run(run_, target, names, name_of);
  result.run_hz = head.hz;
  result.run_flags = layout.flags;
  result.run_has_gap = head.needed == kept_run_head::lost_events;
  if (head.needed > run_.size() && !result.run_has_gap)
    result.run_needs = head.needed - sizeof head;
}

bool has_room_for_statistics(byte_view memory, const detail::image_header& header) {
  using detail::statistics_state;
  const uint32_t end = header.layout.ledger_at;
  if (memory.size() < end || end < sizeof header + sizeof(statistics_state)) return false;
  const auto table = load<statistics_state>(memory, end - sizeof(statistics_state));
  return (end | table.run_bytes) % detail::slot_bytes == 0 &&
         detail::statistics_bytes(table.capacity, table.run_bytes) <= end - sizeof header;
}

}  // namespace flatring::host
