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

// What fold() had kept when the dump was measured.
struct measured_statistics {
  uint32_t entries;
  const kept_run_head* run;
  kept_run_part part;
};
struct with_statistics {
  measured_statistics statistics;
};
struct without_statistics {};

template <class Config>
struct dump_state
    : choose<layout<Config>::statistics::exists, with_statistics, without_statistics>::type {
  using record_writer = void (*)(dump_state&, const slot* record);

  FLATRING_DETAIL_INLINE dump_state(const snapshot_view& held, record_writer exact) noexcept
      : view(held), write_exact_only(exact) {}

  // Where there may be many copied names, the tables link straight to the catalog. A few take
  // places among the literals, which needs less code.
  static constexpr bool links_catalog = Config::max_names > Config::etdump_name_slots / 4;

  static constexpr bool logs(uint32_t any_of) noexcept { return has_any(Config::kinds, any_of); }

  FLATRING_DETAIL_INLINE dump_encoder& out() noexcept { return tables.out(); }

  // True where the tables are to suit the Inspector, and false in the exact mode.
  FLATRING_DETAIL_INLINE bool mends() const noexcept { return write_exact_only == nullptr; }

  // True while events are kept out of the tables because they happened in an interrupt. Interrupts
  // strike different runs at different places, and the Inspector merges only equal runs.
  FLATRING_DETAIL_INLINE bool hides_events() const noexcept {
    return logs(kinds::tasks) && now.context.task >= first_interrupt_task && mends();
  }

  // How much of a text the tables show.
  FLATRING_DETAIL_INLINE size_t shown_length(const char* text) const noexcept {
    return text_length(text, mends());
  }

  // Returns a link to a name's string, and first writes it to the supplement if it is not there.
  FLATRING_DETAIL_HOT link name(name_ref reference) noexcept {
    if (links_catalog && (reference & 1) != 0 && catalog != 0 && reference < view.catalog_used) {
      const uint32_t entry = reference - 1;
      // The caller may have passed a name that another tracer interned.
      if (at_offset<entry_head>(view.state, layout<Config>::catalog_at + entry)->kind ==
          entry_kind::name) {
        return catalog + entry;
      }
    }
    uint32_t* bucket = nullptr;
    if (!names.find(reference, bucket)) return write_name(reference, bucket);
    return static_cast<link>(out().start(section::supplement)) + names.offset(bucket);
  }

  // False once this pass has written the last name entry that was measured.
  FLATRING_DETAIL_INLINE bool may_write_names() noexcept {
    return out().is_measuring() ||
           out().position(section::supplement) - out().start(section::supplement) < last_name;
  }

  table_writer tables;
  const snapshot_view& view;
  // Writes the tables that only the exact mode has, and is null in the other mode. It is a pointer
  // so that firmware which never asks for the exact mode does not link that code.
  record_writer write_exact_only;
  name_offsets<Config::etdump_name_slots> names;
  uint32_t finished_catalog_bytes;  // how much of the catalog was whole when the dump was measured
  link catalog;  // where the supplement has it; 0 if the tables must cut one of its names short
  uint32_t last_name =
      0;  // the offset in the supplement of the last string that write_name() gives
  progress now;

 private:
  // Where the tables show only a part of the text, a second entry gives flatring all of it.
  FLATRING_DETAIL_OUTLINE link write_name(name_ref reference, uint32_t* bucket) noexcept {
    const link string = out().next(section::supplement) + supplement::string_in_name_entry;
    const uint32_t offset = string - static_cast<link>(out().start(section::supplement));
    names.set(bucket, reference, offset);
    if (offset > last_name) last_name = offset;
    const char* const text = view.text(reference);
    const size_t length = shown_length(text);
    supplement::write_name(out(), reference, text, length);
    if (text[length] != 0) supplement::write_name(out(), reference, text, text_length(text, false));
    return string;
  }
};

}  // namespace flatring::detail::etdump
