// SPDX-License-Identifier: MIT
//
// Copies to the supplement what a tracer holds beside its pages: the loss counts, the header, the
// ledger and the catalog.
//
// Recording goes on between the passes, and may change the ledger and finish entries of the
// catalog. Whatever they hold by then, each pass must write as many bytes as were measured.
#pragma once

#include "dump_state.hpp"
#include "statistics_entries.hpp"

namespace flatring::detail::etdump {

// Writes the literal name of an open span, padded so that it always takes the same room.
template <class Config>
FLATRING_DETAIL_INLINE void write_open_span_name(dump_state<Config>& dump,
                                                 const slot* entry) noexcept {
  constexpr uint32_t max_length = 127;
  constexpr size_t room = 4 * (1 + supplement::name_entry_words(max_length));
  name_ref name = no_name;
  for_each_name_in_ledger(entry, ledger_entry_bytes, [&](name_ref found) { name = found; });
  if (!is_literal(name)) name = no_name;  // a copied name is in the catalog

  dump_encoder& out = dump.out();
  const size_t end = out.position(section::supplement) + room;
  const char* const text = dump.view.text(name);
  supplement::write_name(out, name, text, bounded_length(text, max_length));
  while (out.position(section::supplement) != end) {
    supplement::write(out, supplement_tag::padding, nullptr, 0);
  }
}

// `offset` counts from the tracer's header. An empty entry is written too.
template <class Config>
FLATRING_DETAIL_OUTLINE void write_ledger_entry(dump_state<Config>& dump,
                                                uint32_t offset) noexcept {
  using sizes = layout<Config>;
  alignas(8) slot copy[ledger_entry_bytes / slot_bytes];
  {
    const typename sizes::port::scoped_lock lock;
    copy_slots(copy, at_offset<slot>(dump.view.state, offset), ledger_entry_bytes / slot_bytes);
  }
  supplement::write(dump.out(), supplement_tag::ledger_entry, copy, sizeof copy);
  if constexpr (Config::max_open_spans != 0) {
    if (offset < sizes::clock_changes_at) write_open_span_name(dump, copy);
  }
}

// Writes the names that descriptions use. Every pass stops at the first entry of the catalog that
// was unfinished when the dump was measured.
template <class Config>
FLATRING_DETAIL_OUTLINE void write_described_names(dump_state<Config>& dump,
                                                   const void* catalog) noexcept {
  uint32_t& finished = dump.finished_catalog_bytes;
  if (dump.out().is_measuring()) {
    finished = dump.view.catalog_used;
    for_each_entry(catalog, finished, [&finished](uint32_t offset, entry_head head, const void*) {
      if (head.kind == entry_kind::pending) finished = smaller(finished, offset);
    });
  }
  for_each_described_name(catalog, finished, [&dump](name_ref name) { dump.name(name); });
}

// Writes the catalog so that the tables can link to its names, however many there are. If the
// tables must cut one of them short, they all go the way of literals.
template <class Config>
FLATRING_DETAIL_INLINE void write_linked_catalog(dump_state<Config>& dump,
                                                 const void* catalog) noexcept {
  dump_encoder& out = dump.out();
  const uint32_t used = dump.view.catalog_used;
  out.word(section::supplement, supplement_head(supplement_tag::linked_catalog, used / 4));
  if (out.is_measuring() || dump.catalog != 0) dump.catalog = out.next(section::supplement);
  if (out.active() < section::supplement) return out.skip(section::supplement, used);
  for_each_entry(catalog, used, [&](uint32_t, entry_head head, const uint8_t* payload) {
    const uint32_t size = round_up(uint32_t{head.bytes}, 4);
    if (head.kind != entry_kind::name) {
      out.word(section::supplement, static_cast<uint32_t>(head.kind) | uint32_t{head.bytes} << 16);
      return out.copy(section::supplement, payload, size);
    }
    const uint32_t length = head.bytes - 1U;
    if (out.is_measuring() && dump.shown_length(at_offset<char>(payload)) != length) {
      dump.catalog = 0;
    }
    out.word(section::supplement, length);
    out.bytes(section::supplement, payload, size);
  });
}

template <class Config>
FLATRING_DETAIL_INLINE void write_tracer_entries(dump_state<Config>& dump) noexcept {
  using sizes = layout<Config>;
  static_assert(sizes::catalog_bytes / 4 <= max_supplement_entry_words,
                "flatring: an ETDump carries 64 MiB of names at most; lower max_names");
  dump_encoder& out = dump.out();

  // The extent is first_event and end_event, which are neighbours.
  constexpr size_t extent_at = offsetof(snapshot_view, first_event);
  static_assert(offsetof(snapshot_view, end_event) == extent_at + sizeof(uint32_t));
  supplement::write(out, supplement_tag::extent, at_offset<uint8_t>(&dump.view, extent_at),
                    2 * sizeof(uint32_t));
  supplement::write(out, supplement_tag::losses, &dump.view.losses, sizeof(loss_counts));

  const tracer_state* const state = dump.view.state;
  if (state == nullptr) return;
  supplement::write_live(out, supplement_tag::header, state, sizeof(image_header));
  for (uint32_t at = sizes::open_spans_at; at != sizes::catalog_at; at += ledger_entry_bytes) {
    write_ledger_entry(dump, at);
  }
  const void* const catalog = at_offset<uint8_t>(state, sizes::catalog_at);
  if constexpr (dump_state<Config>::links_catalog) {
    write_linked_catalog(dump, catalog);
  } else if constexpr (sizes::catalog_bytes != 0) {
    supplement::write_live(out, supplement_tag::catalog, catalog, dump.view.catalog_used);
  }
  if constexpr (Config::max_descriptions != 0) write_described_names(dump, catalog);
  if constexpr (sizes::statistics::exists) write_statistics(dump);
}

}  // namespace flatring::detail::etdump
