// SPDX-License-Identifier: MIT
//
// Writes ETDump's tables with the FlatBuffers encoder, for the device and the host tool alike.
//
// Every event fills one cell of the same size, so a run's vector of events follows from their
// number. What does not fit a cell goes to a later section.
#pragma once

#include "../flatbuffer/encoder.hpp"
#include "../format/supplement.hpp"
#include "../format/vocabulary.hpp"
#include "schema.hpp"

namespace flatring::detail::etdump {

// In the order of the output.
namespace section {
enum : unsigned {
  head,        // prefix, vtables, root table, vector of runs
  runs,        // RunData
  lists,       // each run's vectors and name
  cells,       // Event, with its ProfileEvent, AllocationEvent or DebugEvent
  allocators,  // Allocator
  details,     // Value, TensorList, and an event's table that is too large for its cell
  payloads,    // scalars and Tensor
  supplement,  // holds the strings and the metadata too
  tensors,     // not a part of the dump: the debug buffer
  count
};
}  // namespace section

// The shared vtables follow the size, the root offset and the identifier.
constexpr size_t vtable_at(unsigned layout) noexcept {
  return 12 + flatbuffer::vtable_bytes * layout;
}

// The supplement's version, and an entry with the name of table_writer::empty_span().
struct supplement_opening {
  uint32_t version = supplement_magic | supplement_version << 16;
  uint32_t head = supplement_head(supplement_tag::name, 5);
  uint32_t reference = unreferenced;
  uint32_t length = 10;
  char text[12] = "(no spans)";
};

class table_writer : public flatbuffer::encoder<section::count> {
 public:
  FLATRING_DETAIL_INLINE size_t dump_bytes() const noexcept { return start(section::tensors); }
  FLATRING_DETAIL_INLINE size_t tensor_bytes() const noexcept {
    return start(section::count) - dump_bytes();
  }

  // The table that the next call writes. Any call that writes a table spoils it.
  template <class Table>
  FLATRING_DETAIL_INLINE Table& draft() noexcept {
    static_assert(sizeof(Table) <= sizeof cell_ - sizeof(holder));
    return *at_offset<Table>(cell_, sizeof(holder));
  }

  // Each description of the dump stands between these two. After measuring, section::head needs
  // only the second.
  FLATRING_DETAIL_INLINE void begin_dump() noexcept {
    zero_words(cell_, sizeof cell_);
    run_events_ = run_allocators_ = 0;
    word(section::supplement, dump_bytes() - start(section::supplement) - 4);
    bytes(section::supplement, &opening, sizeof opening);
  }

  FLATRING_DETAIL_INLINE void end_dump() noexcept {
    constexpr uint32_t identifier = 0x30304445;  // "ED00"
    constexpr uint32_t root_vtable_bytes = round_up(4 + 2 * (supplement_slot + 1), 4);
    constexpr size_t root = vtable_at(layout_of::count) + root_vtable_bytes;
    word(section::head, dump_bytes() - 4);
    word(section::head, root - 4);
    word(section::head, identifier);
    for (const table_layout& layout : layouts) vtable(section::head, layout);
    // The root has the runs (slot 1) in its word 1 and the supplement in its word 2.
    word(section::head, root_vtable_bytes | 12 << 16);
    word(section::head, 4 << 16);
    for (unsigned slot = 2; slot != supplement_slot; slot += 2) word(section::head, 0);
    word(section::head, 8);
    word(section::head, root_vtable_bytes);
    word(section::head, 8);
    word(section::head, start(section::supplement) - (root + 8));
    const size_t end = active() == measuring ? position(section::runs) : start(section::runs + 1);
    table_vector(section::head, (end - start(section::runs)) / sizeof(run_data), end,
                 sizeof(run_data), cell_);
  }

  FLATRING_DETAIL_INLINE size_t run_events() const noexcept { return run_events_; }
  FLATRING_DETAIL_INLINE size_t run_allocators() const noexcept { return run_allocators_; }

  // Makes a run of the events and allocators since the last. The caller then writes its name, as
  // a string, to section::lists.
  FLATRING_DETAIL_INLINE void end_run(int32_t bundled_input) noexcept {
    const link events = list_of(section::cells, run_events_, cell_bytes);
    const link allocators =
        run_allocators_ != 0 ? list_of(section::allocators, run_allocators_, sizeof(holder)) : 0;
    auto& run = draft<run_data>();
    run.name = next(section::lists);
    run.bundled_input = bundled_input;
    run.events = events;
    run.allocators = allocators;
    put(section::runs,
        layout_of::run + (run_events_ != 0 ? 1U : 0U) + (run_allocators_ != 0 ? 2U : 0U));
    run_events_ = run_allocators_ = 0;
  }

  FLATRING_DETAIL_INLINE void allocator(link name) noexcept {
    ++run_allocators_;
    draft<holder>().content = name;
    put(section::allocators, layout_of::holder);
  }

  FLATRING_DETAIL_INLINE void allocation(int32_t allocator, uint64_t size) noexcept {
    auto& body = draft<allocation_event>();
    body.allocator = allocator;
    body.size = size;
    event(layout_of::allocation_holder, layout_of::allocation);
  }

  // Writes the draft as the run's next event, in an Event of the layout `outer`.
  FLATRING_DETAIL_HOT void event(unsigned outer, unsigned inner) noexcept {
    event(outer, layouts[inner], vtable_at(inner));
  }

  // The same in a layout whose vtable the caller has written.
  FLATRING_DETAIL_INLINE void event(unsigned outer, const table_layout& layout,
                                    size_t vtable) noexcept {
    const size_t at = position(section::cells);
    size_t content = at + sizeof(holder);
    if (4 * layout.words() > cell_bytes - sizeof(holder)) {
      pad(section::details);
      content = table(section::details, &draft<any_word>(), layout, vtable);
    } else {
      flatbuffer::place(&draft<any_word>(), layout, vtable, content);
    }
    cell_[0] = static_cast<uint32_t>(at - vtable_at(outer));
    cell_[1] = static_cast<uint32_t>(content - at - offsetof(holder, content));
    ++run_events_;
    bytes(section::cells, cell_, cell_bytes);
  }

  // A span that stands for nothing. The Inspector cannot print a run, or a file, without rows.
  FLATRING_DETAIL_INLINE void empty_span() noexcept {
    auto& span = draft<profile_event>();
    zero_words(&span, sizeof span);
    span.identity =
        static_cast<link>(start(section::supplement) + 4 + offsetof(supplement_opening, length));
    event(layout_of::holder, layout_of::named_span);
  }

  // Accounts for spans without metadata while section::cells is not being written.
  FLATRING_DETAIL_INLINE void skip_spans(size_t count) noexcept {
    run_events_ += count;
    skip(section::cells, count * cell_bytes);
  }

  // Begins a Value, and returns its position. The caller goes on with scalar(), with tensor(), or
  // with list_element() and tensor() for each of `list_size`, as the kind asks.
  FLATRING_DETAIL_INLINE link value(value_kind kind, bool output, size_t list_size) noexcept {
    const link flag = scalar(output ? 1 : 0);
    const link at = next(section::details);
    const bool is_list = kind == value_kind::tensor_list;
    auto& entry = draft<etdump::value>();
    entry.kind = static_cast<uint8_t>(kind);
    entry.content = is_list ? at + link{sizeof entry} : next(section::payloads);
    entry.output = flag;
    put(section::details, layout_of::value + entry.kind);
    if (is_list) {
      draft<holder>().content = at + link{sizeof entry + sizeof(holder)};
      put(section::details, layout_of::holder);
      word(section::details, list_size);
    }
    return at;
  }

  // An integer, a boolean, or the bits of a float or a double.
  FLATRING_DETAIL_INLINE link scalar(uint64_t bits) noexcept {
    draft<etdump::scalar>().bits = bits;
    return put(section::payloads, layout_of::scalar);
  }

  FLATRING_DETAIL_INLINE void list_element() noexcept {
    offset_to(section::details, position(section::payloads));
  }

  // The caller goes on with begin_extents() and `rank` calls of extent(), for the sizes and again
  // for the strides.
  FLATRING_DETAIL_INLINE void tensor(dtype type, size_t rank, int64_t offset) noexcept {
    auto& body = draft<etdump::tensor>();
    body.type = static_cast<uint8_t>(type);
    body.sizes = next(section::payloads) + link{sizeof body + 4};
    body.strides = body.sizes + static_cast<link>(8 + 8 * rank);
    body.offset = offset;
    put(section::payloads, layout_of::tensor);
  }
  FLATRING_DETAIL_INLINE void begin_extents(size_t rank) noexcept {
    extent(static_cast<int64_t>(uint64_t{rank} << 32));  // padding, then the vector's length
  }
  FLATRING_DETAIL_OUTLINE void extent(int64_t number) noexcept {
    bytes(section::payloads, &number, sizeof number);
  }

  // An entry of the supplement. `size` is a multiple of four.
  FLATRING_DETAIL_HOT void entry(supplement_tag tag, const void* content, size_t size) noexcept {
    word(section::supplement, supplement_head(tag, size / 4));
    bytes(section::supplement, content, size);
  }

  static constexpr link name_entry_head = 8;

  // A `name` entry. Returns the position of its string, which also serves as a vector of bytes.
  FLATRING_DETAIL_OUTLINE link name_entry(uint32_t reference, const void* text,
                                          size_t length) noexcept {
    const link at = next(section::supplement) + name_entry_head;
    word(section::supplement, supplement_head(supplement_tag::name, 3 + length / 4));
    word(section::supplement, reference);
    word(section::supplement, length);
    bytes(section::supplement, text, length);
    end_string(section::supplement);
    return at;
  }

  // Where the next bytes of a section will stand.
  FLATRING_DETAIL_INLINE link next(unsigned part) const noexcept {
    return static_cast<link>(position(part));
  }

 private:
  static constexpr size_t cell_bytes = 40;
  static constexpr supplement_opening opening = {};

  FLATRING_DETAIL_HOT link put(unsigned part, unsigned layout) noexcept {
    return static_cast<link>(table(part, &draft<any_word>(), layouts[layout], vtable_at(layout)));
  }

  // A vector of the last `count` tables of a section.
  FLATRING_DETAIL_INLINE link list_of(unsigned part, size_t count, size_t stride) noexcept {
    return static_cast<link>(table_vector(section::lists, count, position(part), stride, cell_));
  }

  size_t run_events_;
  size_t run_allocators_;
  alignas(8) any_word cell_[12];  // an Event, then the draft
};

}  // namespace flatring::detail::etdump
