// SPDX-License-Identifier: MIT
//
// Writes ETDump's tables with the FlatBuffers encoder, for the device and the host tool alike.
//
// Every event fills one cell of the same size, so a run's vector of events follows from their
// number, and no list of them is kept. What does not fit a cell goes to a later section.
#pragma once

#include "../../format/vocabulary.hpp"
#include "head.hpp"
#include "schema.hpp"
#include "supplement_writer.hpp"

namespace flatring::detail::etdump {

// The layout of an event's table, and the position of the vtable that describes it.
struct table_shape {
  const table_layout& layout;
  size_t vtable;
};

// `layout` is one of layout_of.
FLATRING_DETAIL_INLINE table_shape shared_shape(unsigned layout) noexcept {
  return {layouts[layout], vtable_at(layout)};
}

struct span_fields {
  uint32_t identity;  // a link to a name, or a delegate's number, as the shape says
  int32_t instruction;
  int32_t chain;
  uint64_t start;
  uint64_t end;
  link metadata;  // these two count only where the shape has them
  link name;
};

struct debug_fields {
  link value;
  int32_t instruction;
  int32_t chain;
  uint32_t delegate;  // a number or a link to a name, as the shape says
};

// What follows a run's name: a text and then a number. With a length of 0, nothing does.
struct run_suffix {
  const char* text;
  size_t length;
  uint32_t number;
};

// Divides `number` by ten and returns the remainder. It is long division, because small cores have
// no machine instruction to divide and would need a library call.
FLATRING_DETAIL_INLINE uint32_t take_last_digit(uint32_t& number) noexcept {
  uint32_t remainder = 0;
  for (unsigned bit = 0; bit != 32; ++bit) {
    remainder = remainder << 1 | number >> 31;
    number <<= 1;
    if (remainder < 10) continue;
    remainder -= 10;
    ++number;
  }
  return remainder;
}

class table_writer {
 public:
  FLATRING_DETAIL_INLINE dump_encoder& out() noexcept { return out_; }
  FLATRING_DETAIL_INLINE const dump_encoder& out() const noexcept { return out_; }

  // Each pass describes the dump between these two. The pass that writes section::head needs only
  // the second.
  FLATRING_DETAIL_INLINE void begin_dump() noexcept {
    zero_words(cell_, sizeof cell_);
    run_events_ = run_allocators_ = 0;
    supplement::begin(out_);
  }
  FLATRING_DETAIL_INLINE void end_dump() noexcept {
    write_head(out_, cell_);
    supplement::end(out_);
  }

  // Runs

  // How many of each have been written since the last run ended.
  FLATRING_DETAIL_INLINE size_t run_events() const noexcept { return run_events_; }
  FLATRING_DETAIL_INLINE size_t run_allocators() const noexcept { return run_allocators_; }

  FLATRING_DETAIL_INLINE void allocator(link name) noexcept {
    ++run_allocators_;
    next_table<holder>().content = name;
    put(section::allocators, layout_of::holder);
  }

  // Makes a run of those events and allocators. The caller goes on with run_name().
  template <bool MayHaveAllocators = true>
  FLATRING_DETAIL_INLINE void end_run(int32_t bundled_input) noexcept {
    const bool has_allocators = MayHaveAllocators && run_allocators_ != 0;
    const link events = list_of(section::cells, run_events_, cell_bytes);
    const link allocators =
        has_allocators ? list_of(section::allocators, run_allocators_, sizeof(holder)) : 0;
    auto& run = next_table<run_data>();
    run.name = out_.next(section::lists);
    run.bundled_input = bundled_input;
    run.events = events;
    run.allocators = allocators;
    put(section::runs, run_layout(run_events_ != 0, has_allocators));
    run_events_ = run_allocators_ = 0;
  }

  FLATRING_DETAIL_INLINE void run_name(const char* text, size_t length,
                                       run_suffix suffix) noexcept {
    constexpr size_t max_digits = 10;
    char* const end = &next_table<char>() + max_digits;
    char* digits = end;
    if (suffix.length != 0) {
      do {
        *--digits = static_cast<char>('0' + take_last_digit(suffix.number));
      } while (suffix.number != 0);
    }
    const auto digit_count = static_cast<size_t>(end - digits);
    out_.word(section::lists, length + suffix.length + digit_count);
    out_.copy(section::lists, text, length);
    out_.copy(section::lists, suffix.text, suffix.length);
    out_.copy(section::lists, digits, digit_count);
    out_.end_string(section::lists);
  }

  // Events

  // Writes a vtable for a layout that is not among the shared ones. `layout` must outlive the
  // result.
  FLATRING_DETAIL_INLINE table_shape own_shape(const table_layout& layout) noexcept {
    const size_t vtable = out_.position(section::details);
    out_.vtable(section::details, layout);
    return {layout, vtable};
  }

  FLATRING_DETAIL_INLINE void span(table_shape shape, const span_fields& fields) noexcept {
    auto& table = next_table<profile_event>();
    table.identity = fields.identity;
    table.instruction = fields.instruction;
    table.chain = fields.chain;
    table.start = fields.start;
    table.end = fields.end;
    table.metadata = fields.metadata;
    table.name = fields.name;
    if (shape.layout.bytes() > room_in_cell) return put_large_span(shape.layout, shape.vtable);
    put_event(layout_of::holder, shape.layout, shape.vtable);
  }

  // A span that stands for nothing. The Inspector cannot print a run, or a file, without rows.
  FLATRING_DETAIL_INLINE void placeholder_span() noexcept {
    span(shared_shape(layout_of::named_span),
         {supplement::placeholder_name(out_), 0, 0, 0, 0, 0, 0});
  }

  // Counts spans without metadata, in a pass that does not write section::cells.
  FLATRING_DETAIL_INLINE void skip_spans(size_t count) noexcept {
    run_events_ += count;
    out_.skip(section::cells, count * cell_bytes);
  }

  FLATRING_DETAIL_INLINE void allocation(int32_t allocator, uint64_t size) noexcept {
    auto& table = next_table<allocation_event>();
    table.allocator = allocator;
    table.size = size;
    put_event(layout_of::allocation_holder, layouts[layout_of::allocation],
              vtable_at(layout_of::allocation));
  }

  // The event that shows a value. The second form is for a shape that may have a name.
  FLATRING_DETAIL_INLINE void debug(table_shape shape, const debug_fields& fields) noexcept {
    auto& table = next_table<debug_event>();
    table.value = fields.value;
    table.instruction = fields.instruction;
    table.chain = fields.chain;
    table.delegate = fields.delegate;
    put_event(layout_of::debug_holder, shape.layout, shape.vtable);
  }
  FLATRING_DETAIL_INLINE void debug(table_shape shape, const debug_fields& fields,
                                    link name) noexcept {
    next_table<debug_event>().name = name;
    next_table<debug_event>().padding = 0;
    debug(shape, fields);
  }

  // Values

  // Begins a Value, and returns a link to it. The caller goes on with scalar(), with tensor(), or
  // with list_element() and tensor() for each of `list_size`, as the kind asks.
  FLATRING_DETAIL_INLINE link value(value_kind kind, bool is_output, size_t list_size) noexcept {
    const link output_flag = scalar(is_output ? 1 : 0);
    const link at = out_.next(section::details);
    const bool is_list = kind == value_kind::tensor_list;
    auto& table = next_table<etdump::value>();
    table.kind = static_cast<uint8_t>(kind);
    table.content = is_list ? at + link{sizeof table} : out_.next(section::payloads);
    table.output = output_flag;
    put(section::details, value_layout(kind));
    if (is_list) {  // the TensorList follows the Value, and its vector follows that
      next_table<holder>().content = at + link{sizeof table + sizeof(holder)};
      put(section::details, layout_of::holder);
      out_.word(section::details, list_size);
    }
    return at;
  }

  // An integer, a boolean, or the bits of a float or a double.
  FLATRING_DETAIL_INLINE link scalar(uint64_t bits) noexcept {
    next_table<etdump::scalar>().bits = bits;
    return put(section::payloads, layout_of::scalar);
  }

  FLATRING_DETAIL_INLINE void list_element() noexcept {
    out_.offset_to(section::details, out_.position(section::payloads));
  }

  // `offset` is into the debug buffer, or -1. The caller goes on with begin_extents() and `rank`
  // calls of extent(), for the sizes and again for the strides.
  FLATRING_DETAIL_INLINE void tensor(dtype type, size_t rank, int64_t offset) noexcept {
    constexpr link padding_bytes = 4;
    auto& table = next_table<etdump::tensor>();
    table.type = static_cast<uint8_t>(type);
    table.sizes = out_.next(section::payloads) + link{sizeof table} + padding_bytes;
    table.strides = table.sizes + static_cast<link>(sizeof(int64_t) * (1 + rank));
    table.offset = offset;
    put(section::payloads, layout_of::tensor);
  }

  // A word of padding, which aligns the 64-bit elements, and then the vector's length.
  FLATRING_DETAIL_INLINE void begin_extents(size_t rank) noexcept {
    extent(static_cast<int64_t>(uint64_t{rank} << 32));
  }
  FLATRING_DETAIL_OUTLINE void extent(int64_t number) noexcept {
    out_.bytes(section::payloads, &number, sizeof number);
  }

  // The supplement's entry that ties a Tensor table to its bytes in the debug buffer.
  FLATRING_DETAIL_INLINE void tensor_checksum(uint32_t offset, uint32_t size,
                                              uint32_t checksum) noexcept {
    auto& entry = next_table<checksum_entry>();
    entry.offset = offset;
    entry.size = size;
    entry.checksum = checksum;
    supplement::write(out_, supplement_tag::checksum, &entry, sizeof entry);
  }

 private:
  static constexpr size_t cell_bytes = 40;
  static constexpr size_t room_in_cell = cell_bytes - sizeof(holder);
  static constexpr size_t largest_table = sizeof(profile_event);

  // Where the next table is assembled. It is not cleared, so a table's padding, which no reader
  // looks at, repeats words of the tables before it.
  template <class Table>
  FLATRING_DETAIL_INLINE Table& next_table() noexcept {
    static_assert(sizeof(Table) <= largest_table);
    return *at_offset<Table>(cell_, sizeof(holder));
  }

  // Writes the assembled table, and returns a link to it.
  FLATRING_DETAIL_HOT link put(unsigned part, unsigned layout) noexcept {
    return out_.table(part, &next_table<uint8_t>(), layouts[layout], vtable_at(layout));
  }

  // Writes the run's next cell: an Event of the layout `outer`, which holds the assembled table.
  FLATRING_DETAIL_HOT void put_event(unsigned outer, const table_layout& layout,
                                     size_t vtable) noexcept {
    const size_t table_at = out_.position(section::cells) + sizeof(holder);
    flatbuffer::place(&next_table<uint8_t>(), layout, vtable, table_at);
    put_cell(outer, table_at);
  }

  // The same for a span's table that does not fit its cell.
  FLATRING_DETAIL_OUTLINE void put_large_span(const table_layout& layout, size_t vtable) noexcept {
    out_.pad(section::details);
    put_cell(layout_of::holder,
             out_.table(section::details, &next_table<uint8_t>(), layout, vtable));
  }

  FLATRING_DETAIL_HOT void put_cell(unsigned outer, size_t table_at) noexcept {
    const size_t cell_at = out_.position(section::cells);
    auto& event = *at_offset<holder>(cell_);
    event.vtable = static_cast<uint32_t>(cell_at - vtable_at(outer));
    event.content = static_cast<uint32_t>(table_at - (cell_at + offsetof(holder, content)));
    ++run_events_;
    out_.bytes<cell_bytes>(section::cells, cell_);
  }

  // Writes a vector of the last `count` tables of a section, and returns a link to it.
  FLATRING_DETAIL_INLINE link list_of(unsigned part, size_t count, size_t stride) noexcept {
    return out_.table_vector(section::lists, count, out_.position(part), stride, cell_);
  }

  dump_encoder out_;
  size_t run_events_;
  size_t run_allocators_;
  // An Event and the table that is being assembled. It is a member so that a cell reaches the sink
  // in one call, and so that no function needs room for a table on the stack.
  alignas(8) uint32_t cell_[(sizeof(holder) + largest_table) / 4];
};

}  // namespace flatring::detail::etdump
