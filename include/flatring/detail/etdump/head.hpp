// SPDX-License-Identifier: MIT
//
// Writes the first section of a dump: its size and identifier, the shared vtables, the root table
// and the vector of runs.
#pragma once

#include "../../format/supplement.hpp"
#include "schema.hpp"
#include "sections.hpp"

namespace flatring::detail::etdump {

// The shared vtables follow three words: the size, the root table's offset and the identifier.
constexpr size_t vtable_at(unsigned layout) noexcept {
  return 12 + flatbuffer::vtable_bytes * layout;
}

// The root table is too wide for a table_layout, because of the supplement's field number.
struct root_table {
  uint32_t vtable;
  link runs;
  link supplement;
};

// The runs must have been measured. The elements of their vector pass through `scratch`.
template <size_t Words>
FLATRING_DETAIL_INLINE void write_head(dump_encoder& out, uint32_t (&scratch)[Words]) noexcept {
  using flatbuffer::vtable_pair;
  constexpr uint32_t identifier = 'E' | 'D' << 8 | '0' << 16 | '0' << 24;
  constexpr uint32_t root_vtable_bytes = round_up(4 + 2 * (supplement_field + 1), 4);
  constexpr size_t root_at = vtable_at(layout_of::count) + root_vtable_bytes;
  constexpr size_t size_prefix_bytes = 4;

  out.word(section::head, dump_bytes(out) - size_prefix_bytes);
  out.word(section::head, root_at - size_prefix_bytes);
  out.word(section::head, identifier);
  for (const table_layout& layout : layouts) out.vtable(section::head, layout);

  // The root's vtable. Of its fields, only the runs (number 1) and the supplement are present.
  out.word(section::head, vtable_pair(root_vtable_bytes, sizeof(root_table)));
  out.word(section::head, vtable_pair(0, offsetof(root_table, runs)));
  for (unsigned field = 2; field != supplement_field; field += 2) out.word(section::head, 0);
  out.word(section::head, vtable_pair(offsetof(root_table, supplement), 0));

  // The root table, which the vector of runs follows at once.
  out.word(section::head, root_vtable_bytes);
  out.word(section::head, sizeof(root_table) - offsetof(root_table, runs));
  out.word(section::head,
           out.start(section::supplement) - (root_at + offsetof(root_table, supplement)));

  const size_t runs_end =
      out.is_measuring() ? out.position(section::runs) : out.start(section::runs + 1);
  const size_t runs = (runs_end - out.start(section::runs)) / sizeof(run_data);
  out.table_vector(section::head, runs, runs_end, sizeof(run_data), scratch);
}

}  // namespace flatring::detail::etdump
