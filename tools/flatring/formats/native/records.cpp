// SPDX-License-Identifier: MIT
#include "formats/native/records.hpp"

#include <flatring/format/walk.hpp>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "formats/native/clock_records.hpp"
#include "model/verdict.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace flatring::host {
namespace {

using detail::page_header;
using detail::record_kind;
using detail::slot;

// More than any real run registers. It bounds what a damaged id can cost.
constexpr uint32_t max_allocators = 255;

record_sources checked(trace& target, const detail::image_header& header, record_sources sources) {
  check_readable(header, sources.firmware);
  target.build_id = build_id_of(header);
  if (sources.firmware != nullptr &&
      (target.build_id.empty() || sources.firmware->build_id.empty())) {
    target.health.warnings.push_back(
        fmt::format("The ELF file's match is unverified: {} has no build id.",
                    target.build_id.empty() ? "the trace" : "it"));
  }
  return sources;
}

}  // namespace

void check_readable(const detail::image_header& header, const literal_source* firmware) {
  if (header.layout.version - 1U >= detail::format_version) {
    throw error("it has trace format {}, and this flatring reads up to {}; update the tool",
                header.layout.version, detail::format_version);
  }
  const byte_buffer own = build_id_of(header);
  if (firmware != nullptr && !firmware->build_id.empty() &&
      !as_text(firmware->build_id).starts_with(as_text(own))) {
    throw error(
        "it is from build {}, but the ELF file is build {}; give --elf that firmware's file",
        to_hex(own), to_hex(firmware->build_id));
  }
}

record_reader::record_reader(trace& target, const detail::image_header& header,
                             record_sources sources)
    : target_(target),
      header_(header),
      decoder_(target, checked(target, header, std::move(sources)), header.layout),
      next_event_(header.unread_event) {
  target.follows_sent_events = header.unread_event != 0;
}

void record_reader::add_run() {
  // The device counts runs from 1, and calls what comes before them run 0.
  if (!run_ && context_.run != 0) first_run_ = 1;
  run_ = context_.run;
  const bool before_any = context_.run == 0;
  const string_id name =
      before_any ? target_.strings.intern("Default") : decoder_.name(context_.run_name);
  target_.runs.push_back({context_.run - first_run_, name, context_.bundled_input, run_lost_start_,
                          before_any ? early_allocators_ : std::vector<string_id>()});
}

event record_reader::blank_event() {
  event item;
  item.start = item.end = context_.time;
  item.chain = context_.chain;
  item.task = context_.task;
  item.run = current_run();
  return item;
}

void record_reader::add_gap(uint32_t events, uint64_t until) {
  target_.health.gaps.push_back({target_.events.size(), context_.time, until, events});
  if (!target_.runs.empty()) target_.runs.back().partial = true;
}

void record_reader::add_page(byte_view page, uint64_t input_offset) {
  alignas(page_header) std::array<slot, detail::max_page_bytes / detail::slot_bytes> slots;
  std::memcpy(slots.data(), page.data(), page.size());
  auto header = load<page_header>(page);
  header.time = detail::page_time(header.time, context_.time);
  const uint32_t missing = header.first_event - next_event_;
  if (missing != 0) add_gap(missing, header.time);
  const bool is_next_page = static_cast<uint16_t>(header.sequence - context_.sequence) == 1;
  if (is_next_page && context_.slots != 0) never_stored_ += missing;
  if (missing != 0 || header.run != context_.run) run_lost_start_ = missing != 0 || !any_page_;
  if (!first_paged_change_ && (missing != 0 || !any_page_)) paged_from_ = header.time;
  context_ = header;
  next_event_ = header.first_event;
  any_page_ = true;
  decoder_.tasks().begin_page(header);

  const uint32_t mask =
      (header_.layout.flags & detail::image_layout::stamps_count_down) != 0 ? UINT32_MAX : 0;
  const slot* const end = slots.data() + page.size() / detail::slot_bytes;
  for (const slot* at = slots.data() + sizeof header / detail::slot_bytes; at != end;) {
    const uint32_t length = detail::record_slots(at, end);
    const size_t offset = static_cast<size_t>(at - slots.data()) * detail::slot_bytes;
    const uint32_t first_word = at->words[0];
    const uint16_t task = context_.task;  // some records change it
    if (length != 0) detail::follow_record(context_, at, mask);
    if (detail::is_short(first_word)) {
      // Filled in place: to copy an event that was just stored field by field stalls the processor.
      event& item = target_.events.emplace_back();
      item.end = context_.time;
      item.start = detail::short_start(item.end, at->words[2] ^ mask);
      item.instruction = static_cast<int32_t>(at->words[1]);
      item.chain = context_.chain;
      item.task = context_.task;
      item.run = current_run();
      if (item.start == 0 && at->words[2] != mask) doubt_start_before_zero(target_);
      if ((first_word & 3) == detail::short_delegate_form) {
        item.kind = event_kind::delegate;
        const event begun = item;
        target_.events.pop_back();
        decoder_.add_delegate(begun, decoder_.delegate(first_word >> 2, false));
      } else {
        item.name = decoder_.name(first_word);
      }
      ++next_event_;
    } else if (length == 0 ||
               !add_record(page.subspan(offset, size_t{length} * detail::slot_bytes), task)) {
      return target_.health.damaged.push_back(
          {input_offset + offset, page.size() - offset, "a malformed record"});
    }
    at += length;
  }
}

bool record_reader::add_record(byte_view record, uint16_t task) {
  if ((load<uint32_t>(record) & detail::head_event) == 0) {
    if (!first_paged_change_ &&
        detail::kind_of(load<uint32_t>(record)) == record_kind::clock_change) {
      first_paged_change_ = load<uint32_t>(record, offsetof(detail::clock_change_record, number));
    }
    add_state(record);
    return true;
  }
  event item = blank_event();
  item.task = task;
  const event_decoder::outcome result = decoder_.add(item, record);
  if (result == event_decoder::outcome::malformed) return false;
  if (result == event_decoder::outcome::unknown_kind) ++unknown_events_;
  ++next_event_;
  return true;
}

void record_reader::add_state(byte_view record) {
  const auto head = load<uint32_t>(record);
  const record_kind kind = detail::kind_of(head);
  if (detail::begins_run(head)) {
    run_lost_start_ = false;
    const uint32_t index = current_run();
    if (kind == record_kind::timed_run) target_.runs[index].start = context_.time;
  } else if (const uint32_t id = detail::extra_of(head);
             kind == record_kind::allocator && id - 1 < max_allocators) {
    // Allocators alone, added at start-up, do not make a run.
    const bool early = context_.run == 0 && run_ != 0U;
    std::vector<string_id>& names =
        early ? early_allocators_ : target_.runs[current_run()].allocators;
    names.resize(std::max<size_t>(names.size(), id));
    names[id - 1] = decoder_.name(load<detail::allocation_record>(record).allocator_name);
  } else if (kind == record_kind::clock_change &&
             record.size() >= sizeof(detail::clock_change_record)) {
    const auto change = load<detail::clock_change_record>(record);
    clock_changes_[change.number] = change;
  } else if (kind == record_kind::sync && record.size() >= sizeof(detail::sync_record)) {
    const auto mark = load<detail::sync_record>(record);
    sync_marks_[mark.number] = mark;
  }
}

void record_reader::add_tables(byte_view entries) {
  open_spans_.clear();
  for (; entries.size() >= detail::ledger_entry_bytes;
       entries = entries.subspan(detail::ledger_entry_bytes)) {
    const auto head = load<uint32_t>(entries);
    if (detail::is_short(head)) continue;
    const record_kind kind = detail::kind_of(head);
    if (kind == record_kind::open_span) {
      open_spans_.push_back(load<detail::open_span_record>(entries));
    } else if (kind == record_kind::clock_change || kind == record_kind::sync) {
      add_state(entries.first(detail::ledger_entry_bytes));
    }
  }
}

void record_reader::add_open_spans() {
  if (open_spans_.empty()) return;
  std::ranges::stable_sort(open_spans_, {}, &detail::open_span_record::start);
  // A dump and a flush state their time as a freeze does.
  const uint64_t last_time = std::max({context_.time, open_spans_.back().start, header_.frozen_at});

  // A span is in the table for a moment after its record is in the ring.
  std::set<std::tuple<uint64_t, string_id, int32_t, int32_t, uint16_t>> ended;
  for (const event& item : target_.events) {
    if (item.has_duration() &&
        std::ranges::binary_search(open_spans_, item.start, {}, &detail::open_span_record::start)) {
      const delegate_id* id = delegate_of(target_, item);
      ended.emplace(item.start, id != nullptr ? id->text : item.name,
                    id != nullptr ? id->number : -1, item.instruction, item.task);
    }
  }
  const page_header latest = run_ ? context_ : header_.next;
  for (const detail::open_span_record& span : open_spans_) {
    const uint32_t flags = detail::extra_of(span.head);
    const bool is_delegate = (flags & detail::is_delegate) != 0;
    const string_id name = is_delegate ? 0 : decoder_.name(span.identity);
    const delegate_id id =
        is_delegate ? decoder_.delegate(span.identity, (flags & detail::named_delegate) != 0)
                    : delegate_id{-1, name};
    if (ended.contains({span.start, id.text, id.number, span.instruction, span.task})) continue;
    // As with any span, its run is the one in which it would have ended.
    context_ = latest;
    event item = blank_event();
    item.kind = event_kind::open_span;
    item.name = name;
    item.start = span.start;
    item.end = last_time;
    item.instruction = span.instruction;
    item.chain = span.chain;
    item.task = span.task;
    if (is_delegate) {
      decoder_.add_delegate(item, id);
    } else {
      target_.events.push_back(item);
    }
  }
}

void record_reader::finish_clock() {
  clock_description& clock = target_.clock = {};
  if (folded_change_) {
    // The ledger may have repeated those that were folded.
    clock_changes_.erase(clock_changes_.begin(),
                         clock_changes_.lower_bound(folded_change_->number));
    clock_changes_[folded_change_->number] = *folded_change_;
  }
  const bool paged =
      !clock_changes_.empty() && first_paged_change_ == clock_changes_.begin()->first;
  set_clock_changes(target_, clock_changes_, header_.clock_hz, paged ? paged_from_ : UINT64_MAX,
                    folded_change_ ? folded_change_->number : 0);
  for (const auto& [number, mark] : sync_marks_) {
    if ((detail::extra_of(mark.head) & detail::sync_is_agent) != 0) {
      clock.agent_syncs.push_back({mark.id, mark.time, mark.agent_time});
    } else {
      clock.core_syncs.push_back({mark.id, mark.time, number});
    }
  }
}

void record_reader::finish_health() {
  trace_health& health = target_.health;
  const std::span counts(header_.losses.by_status);
  const auto warn_of = [&](uint64_t count, std::string_view what) {
    if (count != 0) health.warnings.push_back(fmt::format("{}: {}.", what, count));
  };
  warn_of(decoder_.unknown_literals(),
          "Literal names that show as addresses, for want of --elf with the firmware's ELF file");
  warn_of(decoder_.unknown_copies(),
          "Copied names that show as numbers, as the capture lacks that part of the name table");
  if (decoder_.met_refused_name() && header_.losses[status::name_table_full] == 0) {
    health.warnings.emplace_back(
        "Some names are missing: they were given before attach(), or refused before an earlier "
        "dump.");
  }
  warn_of(std::accumulate(counts.begin() + detail::status_count, counts.end(), uint64_t{0}),
          "Problems that the device counted, and only a newer flatring can name");
  warn_of(unknown_events_, "Events skipped because only a newer flatring knows their kind");
}

void record_reader::end_piece(const detail::image_header& header) {
  // What a frozen tracer refuses leaves no gap.
  if (header.frozen != 0 && refused_while_frozen(header) != 0 && !target_.runs.empty()) {
    target_.runs.back().partial = true;
  }
}

void record_reader::finish(std::optional<uint32_t> end_event) {
  // A fault in the middle of a write can leave the device's count up to a page behind.
  if (end_event && next_event_ - *end_event > detail::max_page_bytes / detail::slot_bytes) {
    add_gap(*end_event - next_event_, context_.time);
    next_event_ = *end_event;
  }
  add_open_spans();
  decoder_.tasks().finish();
  mark_spans_across_gaps(target_);
  finish_clock();
  finish_health();
}

}  // namespace flatring::host
