// SPDX-License-Identifier: MIT
//
// Follows the event ring with a cursor of its own, and hands each new record to the table of
// statistics and to the keeper of the longest run. The ring stays as it is.
//
// Records are copied with interrupts on, and count only if their page is still there afterwards.
// Context: any. While one caller works on a page, another returns at once.
#pragma once

#include "next_stretch.hpp"
#include "run_keeper.hpp"
#include "span_table.hpp"

namespace flatring::detail {

template <class Config>
class folder {
  using sizes = layout<Config>;
  using port = typename sizes::port;
  using region = typename sizes::statistics;
  using spans = span_table<Config>;
  using runs = run_keeper<Config>;

 public:
  // Leaves a frozen trace as it is, and so keeps its checksum true.
  FLATRING_DETAIL_INLINE static void fold(tracer_state& state) noexcept { fold(state, false, 0); }

  // For a way out that is about to free pages, and holds `own_pins` snapshots. False where it must
  // not free them yet. In a frozen trace it need not wait for a fold() that a fault has ended.
  FLATRING_DETAIL_INLINE static bool fold_before_freeing(
      [[maybe_unused]] tracer_state& state, [[maybe_unused]] uint32_t own_pins) noexcept {
    if constexpr (region::exists) return fold(state, true, own_pins) || state.frozen != 0;
    return true;
  }

  // Calls visit(name_ref) for each name that the statistics use. Nothing folds meanwhile.
  template <class Visit>
  FLATRING_DETAIL_INLINE static void for_each_name([[maybe_unused]] tracer_state& state,
                                                   [[maybe_unused]] Visit visit) noexcept {
    if constexpr (region::exists) {
      const statistics_state& table = region::table(state);
      const auto* const entries = at_offset<statistics_entry>(&state, region::entries_at);
      for (uint32_t index = 0; index != smaller(table.used, region::capacity); ++index) {
        visit(name_of(entries[index]));
      }
      if (const kept_run_head* const run = kept_run_of(table)) {
        for_each_name_in_run(*run, smaller(run->bytes, region::run_bytes), visit);
      }
    }
  }

 private:
  static constexpr uint32_t stamp_mask = spans::stamp_mask;
  static constexpr uint64_t longest_plain = uint64_t{1} << 32;
  static constexpr bool clock_may_change = Config::max_clock_changes != 0;

  // False where records may be left. It ends even if interrupts log faster than it folds.
  FLATRING_DETAIL_OUTLINE static bool fold(tracer_state& state, bool even_frozen,
                                           uint32_t own_pins) noexcept {
    statistics_state& table = region::table(state);
    for (uint32_t left = state.events.bytes / sizes::page_bytes + 1; left != 0; --left) {
      stretch next;
      const claim outcome = claim_stretch<Config>(state, even_frozen, own_pins, next);
      if (outcome == claim::overtaken) continue;
      if (outcome != claim::taken) return outcome == claim::nothing_new;
      const bool may_go_on = fold_stretch(state, next, own_pins);
      keep_order();
      table.folding = 0;
      port::publish(&table, offsetof(statistics_state, undo));
      if (!may_go_on) return false;
    }
    return true;
  }

  // False where it stopped for a snapshot.
  FLATRING_DETAIL_INLINE static bool fold_stretch(tracer_state& state, const stretch& next,
                                                  uint32_t own_pins) noexcept {
    fold_cursor& now = region::cursor(state);
    auto& header = *at_offset<page_header>(&state, region::copy_at);
    slot* const first = at_offset<slot>(&header + 1);
    const uint32_t from = next.is_new_page ? 0 : next.from;
    const uint32_t to = smaller(next.to, sizes::page_slots);
    if (next.is_new_page) copy_slot_pair(&header, next.page);
    if (from < to) copy_slots(first + from, at_offset<slot>(next.page + 1) + from, to - from);
    keep_order();
    if (next.page->first_event != next.first_event || next.page->sequence != next.sequence) {
      return true;
    }
    if (next.is_new_page) enter_page(state, header, next);

    const slot* const end = first + to;
    for (const slot* at = first + from; at < end;) {
      if (spans::is_plain_span(at->words[0])) at = add_usual_spans(state, at, end);
      if (at == end) break;
      // The next run would go to a buffer that the snapshot's reader may be reading.
      if (region::keeps_runs && !is_short(at->words[0]) && begins_run(at->words[0]) &&
          state.events.pins > own_pins) {
        now.slots = static_cast<uint32_t>(at - first);
        return false;
      }
      const uint32_t slots = record_slots(at, end);
      if (slots == 0) break;  // it is corrupt; the next page's header counts what is skipped
      add_record(state, at, slots);
      at += slots;
    }
    now.slots = next.to;
    return true;
  }

  static void enter_page(tracer_state& state, const page_header& page,
                         const stretch& next) noexcept {
    fold_cursor& now = region::cursor(state);
    statistics_state& table = region::table(state);
    const uint32_t missed = page.first_event - table.next_event;
    if (missed != 0) {
      spans::add_loss(table, table.losses.missed, missed);
      spans::complete(table, page.first_event);
    }
    if constexpr (region::keeps_runs) runs::enter_page(state, page, missed == 0);
    const bool follows =
        missed == 0 && page.sequence == (now.page != 0 ? (now.context.sequence + 1) & 0xFFFF : 0);
    const uint64_t time = page_time(page.time, now.context.time);
    copy_slot_pair(&now.context, &page);
    now.context.time = time;
    now.page =
        static_cast<uint32_t>(address_of(next.page) - address_of(&state)) - sizes::pages_at + 1;
    if constexpr (clock_may_change) {
      if (next.clock_changes == now.clock_changes) return;
      if (!follows) now.tag = statistics_entry::mixed_ticks;
      take_lost_change(state);
    }
  }

  // The record of a clock change may have been overwritten or dropped. The ledger has the latest.
  static void take_lost_change(tracer_state& state) noexcept {
    clock_change_record latest;
    {
      const typename port::scoped_lock lock;
      const size_t after = state.next_clock_entry;
      const size_t entry = (after != 0 ? after : Config::max_clock_changes) - 1;
      copy_slots(&latest,
                 at_offset<slot>(&state, sizes::clock_changes_at + entry * ledger_entry_bytes),
                 sizeof latest / slot_bytes);
    }
    const fold_cursor& now = region::cursor(state);
    if (latest.time <= now.context.time) {
      change_clock(state, latest);
    } else if (latest.number == now.clock_changes) {
      set_rate(state, latest.hz_before);  // it is the only one, and is still to come
    }
  }

  static void change_clock(tracer_state& state, const clock_change_record& change) noexcept {
    fold_cursor& now = region::cursor(state);
    now.clock_changes = change.number + 1;
    if (change.sleep_ns != 0 || change.hz_before != change.hz_after) now.changed_at = change.time;
    set_rate(state, change.hz_after);
  }

  static void set_rate(tracer_state& state, uint64_t hz) noexcept {
    statistics_state& table = region::table(state);
    uint32_t index = 0;
    for (; index != max_statistics_rates && table.rates[index] != hz; ++index) {
      if (index == 0 || table.rates[index] != 0) continue;
      table.rates[index] = hz;
      port::publish(table.rates, sizeof table.rates);
      break;
    }
    region::cursor(state).tag = index != max_statistics_rates
                                    ? index << statistics_entry::rate_shift
                                    : statistics_entry::mixed_ticks;
  }

  // Returns the first record that it did not take.
  FLATRING_DETAIL_INLINE static const slot* add_usual_spans(tracer_state& state, const slot* at,
                                                            const slot* end) noexcept {
    fold_cursor& now = region::cursor(state);
    const auto time_of = [&](const slot* span) {
      return extend_time(now.context.time, span->words[3] ^ stamp_mask);
    };
    // A change has no stamp, so it may be later than the cursor's time.
    if (clock_may_change && now.changed_at != 0 &&
        now.context.time < now.changed_at + longest_plain) {
      const slot* const all = end;
      for (end = at; end != all && spans::is_plain_span(end->words[0]); ++end) {
        if (time_of(end) - now.changed_at < spans::duration_of(*end)) break;
      }
    }
    const slot* const stop = spans::add_usual(state, at, end);
    if (stop == at) return at;
    if constexpr (region::keeps_runs) {
      const slot* own = now.context.task == now.task ? stop : at;
      while (own != at && !is_short(own[-1].words[0])) --own;
      if (own != at) {
        runs::append(state, at, static_cast<uint32_t>(own - at));
        runs::extend(state, time_of(own - 1));
      }
      if (own != stop) runs::append(state, own, static_cast<uint32_t>(stop - own));
    }
    now.context.time = time_of(stop - 1);
    return stop;
  }

  // A span, as the table knows it.
  struct span_facts {
    uint32_t identity;
    uint32_t instruction;
    uint32_t tag;
    uint64_t start;
    uint64_t end;
  };

  // False for a record that is no span. `time` is that of its stamp.
  FLATRING_DETAIL_INLINE static bool read_span(const slot* record, uint32_t slots, uint64_t time,
                                               span_facts& span) noexcept {
    const uint32_t head = record->words[0];
    const record_kind kind = kind_of(head);
    span.tag = 0;
    if (is_short(head) || kind == record_kind::interrupt || kind == record_kind::interrupt_return) {
      span.identity = is_short(head) ? head : record->words[1];
      span.instruction = is_short(head) ? record->words[1] : UINT32_MAX;
      span.start = time - spans::duration_of(*record);
      span.end = time;
      return true;
    }
    const uint32_t extra = extra_of(head);
    const bool is_backend = kind == record_kind::delegate_span || kind == record_kind::dispatch;
    const bool is_span = is_backend || kind == record_kind::long_span ||
                         kind == record_kind::copy ||
                         (kind == record_kind::region && (extra & region_is_instant) == 0);
    if (!is_span || slots < 2) return false;
    const auto& stored = *at_offset<long_span>(record);
    span.identity = stored.identity;
    span.instruction = static_cast<uint32_t>(stored.instruction);
    span.start = smaller(stored.start, stored.end);
    span.end = stored.end;
    if (is_backend && (extra & given_times) != 0) span.tag = statistics_entry::backend_time;
    if (kind != record_kind::delegate_span || (extra & named_delegate) != 0) return true;
    if (span.identity > max_short_delegate) {
      span.tag |= statistics_entry::wide_number;
    } else {
      span.identity = span.identity << 2 | short_delegate_form;
    }
    return true;
  }

  FLATRING_DETAIL_OUTLINE static void add_record(tracer_state& state, const slot* record,
                                                 uint32_t slots) noexcept {
    fold_cursor& now = region::cursor(state);
    statistics_state& table = region::table(state);
    const uint32_t head = record->words[0];
    const bool has_head = !is_short(head);
    [[maybe_unused]] const bool is_own =
        now.context.task == now.task && !(has_head && kind_of(head) == record_kind::interrupt);
    follow_record(now.context, record, stamp_mask);
    if constexpr (region::keeps_runs) {
      if (has_head && begins_run(head)) runs::begin(state);
      runs::append(state, record, slots);
    }
    if (has_head && (head & head_event) == 0) {
      if (clock_may_change && kind_of(head) == record_kind::clock_change && slots >= 3) {
        change_clock(state, *at_offset<clock_change_record>(record));
      }
      return;
    }
    span_facts span;
    if (read_span(record, slots, now.context.time, span)) {
      const bool is_backend = (span.tag & statistics_entry::backend_time) != 0;
      // A backend's times may be of another clock, on which an earlier start says nothing.
      if (span.start < now.changed_at && (!is_backend || span.end >= now.changed_at)) {
        span.tag |= statistics_entry::mixed_ticks;
      }
      if constexpr (region::capacity != 0) {
        spans::add(state, span.identity, span.instruction, span.tag | now.tag,
                   span.end - span.start);
      }
      if constexpr (region::keeps_runs) {
        if (is_own && !is_backend) runs::extend(state, span.end);
      }
    }
    spans::complete(table, table.next_event + 1);
  }
};

}  // namespace flatring::detail
