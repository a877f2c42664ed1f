// SPDX-License-Identifier: MIT
//
// The parts that one dump is written with. The functions for each kind of record work on these.
#pragma once

#include "../../snapshot.hpp"
#include "inspector.hpp"
#include "name_offsets.hpp"
#include "run_namer.hpp"
#include "table_writer.hpp"

namespace flatring::detail::etdump {

// What a dump's tables leave out or change. Its supplement has all of it.
struct changes {
  uint32_t withheld_events;  // have no table, or would make the Inspector fail
  uint32_t null_values;      // stand as None, since it could not open them, or would misread them
  uint32_t renamed_runs;     // have a suffix, so that it does not merge them with others
};

// How far a pass has come. It is all zero at the start of each.
struct progress {
  page_header context;  // the latest page's header, with the records since then applied to it
  changes changed;
  run_facts run;
  run_namer namer;
  bool any_events;  // in the tables of the runs that have ended

  // The number that the first event of the next page has, unless events were lost.
  FLATRING_DETAIL_INLINE uint32_t next_event() const noexcept {
    return context.first_event + context.events;
  }
};

// It does not depend on the whole config, so that several tracers can share its code.
template <size_t NameBuckets>
struct dump_state {
  using record_writer = void (*)(dump_state&, const slot* record);

  FLATRING_DETAIL_INLINE dump_state(const snapshot_view& held, record_writer exact) noexcept
      : view(held), write_exact_only(exact) {}

  FLATRING_DETAIL_INLINE dump_encoder& out() noexcept { return tables.out(); }

  // True where the tables are to suit the Inspector, and false in the exact mode.
  FLATRING_DETAIL_INLINE bool mends() const noexcept { return write_exact_only == nullptr; }

  // True while events are kept out of the tables because they happened in an interrupt. Interrupts
  // strike different runs at different places, and the Inspector merges only equal runs.
  FLATRING_DETAIL_INLINE bool hides_events() const noexcept {
    return now.context.task >= first_interrupt_task && mends();
  }

  // How much of a text the tables show.
  FLATRING_DETAIL_INLINE size_t shown_length(const char* text) const noexcept {
    return text_length(text, mends());
  }

  // Returns a link to a name's string, and first writes it to the supplement if it is not there.
  FLATRING_DETAIL_HOT link name(name_ref reference) noexcept {
    const size_t bucket = names.find(reference);
    if (!names.holds(bucket, reference)) return write_name(reference, bucket);
    return static_cast<link>(out().start(section::supplement)) + names.offset(bucket);
  }

  table_writer tables;
  const snapshot_view& view;
  // Writes the tables that only the exact mode has, and is null in the other mode. It is a pointer
  // so that firmware which never asks for the exact mode does not link that code.
  record_writer write_exact_only;
  name_offsets<NameBuckets> names;
  uint32_t finished_catalog_bytes;  // how much of the catalog was whole when the dump was measured
  progress now;

 private:
  // Where the tables show only a part of the text, a second entry gives flatring all of it.
  FLATRING_DETAIL_OUTLINE link write_name(name_ref reference, size_t bucket) noexcept {
    const link string = out().next(section::supplement) + supplement::string_in_name_entry;
    names.set(bucket, reference, string - static_cast<link>(out().start(section::supplement)));
    const char* const text = view.text(reference);
    const size_t length = shown_length(text);
    supplement::write_name(out(), reference, text, length);
    if (text[length] != 0) supplement::write_name(out(), reference, text, text_length(text, false));
    return string;
  }
};

template <class Config>
using dump_state_for = dump_state<Config::etdump_name_slots>;

}  // namespace flatring::detail::etdump
