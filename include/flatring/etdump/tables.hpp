// SPDX-License-Identifier: MIT
//
// ETDump's tables over the FlatBuffers encoder, for the device and for the host tool alike.
//
// Every event fills one cell of the same size, so a run's vector of events follows from their
// number. What does not fit a cell goes to a later section.
#pragma once

#include "../format/supplement.hpp"
#include "../format/vocabulary.hpp"
#include "vtables.hpp"

namespace flatring::detail {

// In the order of the output.
namespace section {
enum : unsigned {
  head,        // prefix, vtables, root table, vector of runs
  runs,        // RunData
  lists,       // each run's vectors and name
  cells,       // Event, with its ProfileEvent, AllocationEvent or DebugEvent
  allocators,  // Allocator
  details,     // Value, TensorList, and a ProfileEvent too large for its cell
  payloads,    // scalars, Tensor, metadata
  supplement,  // holds the strings too
  tensors,     // not a part of the dump: the debug buffer
  count
};
}  // namespace section

// Strings are given by position, with 0 for none.
struct value_identity {
  int32_t chain;
  int32_t instruction;
  int32_t delegate_number;  // -1 for none
  size_t delegate_name;
  size_t name;
};

class etdump_tables : public flatbuffer::encoder<section::count> {
 public:
  FLATRING_DETAIL_INLINE size_t dump_bytes() const noexcept { return start(section::tensors); }
  FLATRING_DETAIL_INLINE size_t tensor_bytes() const noexcept {
    return start(section::count) - dump_bytes();
  }

  // Where the next bytes of section::tensors will stand in the debug buffer.
  FLATRING_DETAIL_INLINE size_t tensor_offset() const noexcept {
    return position(section::tensors) - dump_bytes();
  }

  // Each description of the dump stands between these two.
  void begin_dump() noexcept {
    runs_ = run_events_ = run_allocators_ = 0;
    const flatbuffer::table opening = claim(section::supplement, 2);
    opening.set(0, static_cast<uint32_t>(dump_bytes() - opening.position - 4));
    opening.set(1, supplement_magic | supplement_version << 16);
  }

  void end_dump() noexcept {
    constexpr uint32_t identifier = 0x30304445;  // "ED00"
    constexpr unsigned root_vtable_words = 2 + supplement_slot / 2;
    constexpr size_t root_vtable = etdump_vtable::position(etdump_vtable::count);
    constexpr size_t root = root_vtable + size_t{4} * root_vtable_words;
    const flatbuffer::table prefix = claim(section::head, 3);
    prefix.set(0, static_cast<uint32_t>(dump_bytes() - 4));
    prefix.set(1, root - 4);
    prefix.set(2, identifier);
    for (unsigned index = 0; index != etdump_vtable::count; ++index) {
      vtable(section::head, etdump_vtable::fields[index], etdump_vtable::words[index]);
    }
    const flatbuffer::table both = {claim_zeros(section::head, root_vtable_words + 3), root_vtable};
    both.set(0, (4 * root_vtable_words) | 12 << 16);
    both.set(1, 4 << 16);                  // slot 1, the runs, is word 1 of the root
    both.set(1 + supplement_slot / 2, 8);  // and the supplement is word 2
    both.set_vtable(root_vtable_words, root_vtable);
    both.link(root_vtable_words + 1, root + 12);
    both.link(root_vtable_words + 2, start(section::supplement));
    table_vector(section::head, runs_, start(section::runs), size_t{4} * run_words);
  }

  FLATRING_DETAIL_INLINE size_t runs() const noexcept { return runs_; }
  FLATRING_DETAIL_INLINE size_t run_events() const noexcept { return run_events_; }
  FLATRING_DETAIL_INLINE size_t run_allocators() const noexcept { return run_allocators_; }

  // Makes a run of the events and allocators since the last. The caller then writes its name, as
  // a string, to section::lists.
  void end_run(int32_t bundled_input) noexcept {
    const size_t events = list_of(section::cells, run_events_, cell_bytes);
    const size_t allocators = list_of(section::allocators, run_allocators_, 8);
    const unsigned variant = (run_allocators_ != 0 ? 1U : 0U) + (run_events_ != 0 ? 2U : 0U);
    const flatbuffer::table run = begin(section::runs, etdump_vtable::run + variant, run_words);
    run.link(1, position(section::lists));
    run.set_signed(2, bundled_input);
    run.link(3, allocators);
    run.link(4, events);
    ++runs_;
    run_events_ = run_allocators_ = 0;
  }

  void allocator(size_t name) noexcept {
    ++run_allocators_;
    begin(section::allocators, etdump_vtable::first_slot, 2).link(1, name);
  }

  void allocation(int32_t allocator, uint64_t size) noexcept {
    const flatbuffer::table body = begin_cell(etdump_vtable::allocation_event);
    body.set_vtable(0, etdump_vtable::position(etdump_vtable::allocation));
    body.set_signed(1, allocator);
    body.set_wide(2, size);
    zero_words(body.words + 4, 16);
  }

  // Begins a span. `key` is a position or a number; `metadata` is a position, or 0. The caller
  // ends it with set_span().
  FLATRING_DETAIL_HOT flatbuffer::table begin_span(span_key kind, size_t key,
                                                   size_t metadata) noexcept {
    auto layout = etdump_vtable::span + static_cast<unsigned>(kind);
    const flatbuffer::table body =
        metadata == 0 ? begin_cell(etdump_vtable::first_slot) : begin_large_span(10);
    if (metadata != 0) {
      layout += etdump_vtable::span_with_metadata - etdump_vtable::span;
      body.link(8, metadata);
      body.set(9, 0);
    }
    body.set_vtable(0, etdump_vtable::position(layout));
    body.link(1, key);
    if (kind == span_key::delegate_number) body.set(1, static_cast<uint32_t>(key));
    return body;
  }

  FLATRING_DETAIL_INLINE static void set_span(flatbuffer::table body, int32_t chain,
                                              int32_t instruction, uint64_t start,
                                              uint64_t end) noexcept {
    body.set_signed(2, chain);
    body.set_signed(3, instruction);
    body.set_wide(4, start);
    body.set_wide(6, end);
  }

  // A cell that leads to a ProfileEvent of `words` words. The caller fills all of them.
  flatbuffer::table begin_large_span(unsigned words) noexcept {
    pad(section::details, 8);
    const flatbuffer::table unused = begin_cell(etdump_vtable::first_slot);
    zero_words(unused.words, cell_bytes - 8);
    unused.words[-1] = static_cast<uint32_t>(position(section::details) - unused.position + 4);
    return claim(section::details, words);
  }

  // Accounts for spans without metadata while section::cells is not being written.
  FLATRING_DETAIL_INLINE void skip_spans(size_t count) noexcept {
    run_events_ += count;
    skip(section::cells, count * cell_bytes);
  }

  // Returns its position, which is never 0.
  size_t metadata(const void* data, size_t size) noexcept {
    word(section::payloads, 0);
    const size_t at = byte_vector(section::payloads, data, size);
    pad(section::payloads, 8);
    return at;
  }

  // The caller goes on with scalar(), with tensor(), or with list_element() and tensor() for each
  // of `list_size`, as the type asks.
  void value(const value_identity& identity, etdump_value type, bool output,
             size_t list_size) noexcept {
    const size_t entry_vtable =
        vtable(section::details, etdump_vtable::value_entry(type, output), 4);
    const unsigned variant =
        (identity.delegate_name != 0 ? 1U : 0U) + (identity.name != 0 ? 2U : 0U);
    const flatbuffer::table body = begin_cell(etdump_vtable::value_event);
    body.set_vtable(0, etdump_vtable::position(etdump_vtable::value + variant));
    body.set_signed(1, identity.instruction);
    body.set_wide(2, static_cast<uint64_t>(int64_t{identity.chain}));
    body.link(4, position(section::details));
    body.set_signed(5, identity.delegate_number);
    body.link(6, identity.delegate_name);
    body.link(7, identity.name);

    // The Value, its output flag, and the beginning of a TensorList in case there is one.
    const flatbuffer::table entry = begin_table(section::details, entry_vtable, 9);
    constexpr size_t one_word = etdump_vtable::position(etdump_vtable::first_slot);
    entry.set(1, static_cast<uint8_t>(type));
    entry.link(
        2, type == etdump_value::tensor_list ? entry.position + 24 : position(section::payloads));
    entry.set(3, 4);
    entry.set_vtable(4, one_word);
    entry.set(5, 1);
    entry.set_vtable(6, one_word);
    entry.set(7, 4);
    entry.set(8, static_cast<uint32_t>(list_size));
  }

  // An integer, a boolean, or the bits of a float or a double.
  void scalar(uint64_t bits) noexcept {
    const flatbuffer::table body = begin(section::payloads, etdump_vtable::scalar, 4);
    body.set(1, 0);
    body.set_wide(2, bits);
  }

  FLATRING_DETAIL_INLINE void list_element() noexcept {
    link(section::details, position(section::payloads));
  }

  // The caller goes on with begin_extents() and `rank` calls of extent(), for the sizes and again
  // for the strides.
  void tensor(dtype type, size_t rank, int64_t offset) noexcept {
    const flatbuffer::table body = begin(section::payloads, etdump_vtable::tensor, 6);
    body.set(1, static_cast<uint8_t>(type));
    body.link(2, body.position + 28);
    body.link(3, body.position + 36 + 8 * rank);
    body.set_wide(4, static_cast<uint64_t>(offset));
  }
  FLATRING_DETAIL_INLINE void begin_extents(size_t rank) noexcept {
    extent(static_cast<int64_t>(uint64_t{rank} << 32));  // padding, then the vector's length
  }
  void extent(int64_t number) noexcept {
    claim(section::payloads, 2).set_wide(0, static_cast<uint64_t>(number));
  }

  // An entry of the supplement. `size` is a multiple of four.
  void entry(supplement_tag tag, const void* content, size_t size) noexcept {
    word(section::supplement, supplement_head(tag, size / 4));
    bytes(section::supplement, content, size);
  }

  // Begins a `name` entry and returns its string's position. The caller writes the text, and
  // zeros up to the end of the word that holds byte number `room`: end_string() if that is
  // `length`.
  size_t begin_name(uint32_t reference, size_t length, size_t room) noexcept {
    const flatbuffer::table head = claim(section::supplement, 3);
    head.set(0, supplement_head(supplement_tag::name, 3 + room / 4));
    head.set(1, reference);
    head.set(2, static_cast<uint32_t>(length));
    return head.position + 8;
  }

 private:
  static constexpr unsigned run_words = 5;
  static constexpr size_t cell_bytes = 40;

  FLATRING_DETAIL_INLINE flatbuffer::table begin(unsigned part, unsigned layout,
                                                 unsigned words) noexcept {
    return begin_table(part, etdump_vtable::position(layout), words);
  }

  FLATRING_DETAIL_INLINE uint32_t* claim_zeros(unsigned part, unsigned words) noexcept {
    uint32_t* const room = claim(part, words).words;
    zero_words(room, size_t{4} * words);
    return room;
  }

  // Writes the Event, and returns the eight words after it, to which it leads.
  FLATRING_DETAIL_HOT flatbuffer::table begin_cell(unsigned layout) noexcept {
    ++run_events_;
    const flatbuffer::table event = begin(section::cells, layout, cell_bytes / 4);
    event.set(1, 4);
    return {event.words + 2, event.position + 8};
  }

  // A vector of the last `count` tables of a section.
  FLATRING_DETAIL_INLINE size_t list_of(unsigned part, size_t count, size_t stride) noexcept {
    return table_vector(section::lists, count, position(part) - count * stride, stride);
  }

  size_t runs_;
  size_t run_events_;
  size_t run_allocators_;
};

}  // namespace flatring::detail
