// SPDX-License-Identifier: MIT
//
// Pages, and the records of runs, spans, allocations and values. See docs/reference/formats.md.
//
// A record is a whole number of 16-byte slots and never crosses a page. The low two bits of its
// first word tell its form.
#pragma once

#include "../detail/memory.hpp"
#include "../detail/ring/byte_ring.hpp"
#include "digest.hpp"
#include "vocabulary.hpp"

namespace flatring::detail {

// A literal's address (low bits 0), or the offset of a catalog entry plus 1.
// With 64-bit pointers, a literal's signed distance from the anchor takes the address's place.
using name_ref = uint32_t;
inline constexpr name_ref no_name = 0;
inline constexpr name_ref refused_name = 0xFFFFFFFD;  // the catalog was full
constexpr bool is_literal(name_ref name) noexcept { return name != no_name && (name & 3) == 0; }

// The time, run, chain and task at the start of a page. With these, any page decodes alone.
struct FLATRING_DETAIL_MAY_ALIAS page_header {
  uint64_t time;         // no stamp in the page is earlier
  uint32_t first_event;  // how many events came before, dropped ones included
  uint32_t run;          // 0 until the first begin_run()
  name_ref run_name;
  int32_t bundled_input;
  int16_t chain;
  uint16_t task;
  uint16_t sequence;
  uint8_t slots;   // in use; 0 while the page is being filled
  uint8_t events;  // set with `slots`
};

// A stamp is the low half of the time, as the counter gave it, when the record was stored. A record
// that has one keeps it in the last word of its first slot.
inline constexpr uint32_t stamp_at = 12;

// Low bits 0 and 1: a span, named by the first word.
// Low bits 2: a delegate span, numbered by the rest of the first word.
struct FLATRING_DETAIL_MAY_ALIAS short_span {
  uint32_t identity;
  int32_t instruction;
  uint32_t start;
  uint32_t end;  // the stamp
};
inline constexpr uint32_t short_delegate_form = 2;
inline constexpr uint32_t max_short_delegate = (uint32_t{1} << 30) - 1;

// Low bits 3: any other record. The first word is its head:
//   bits 2-7 slots, bit 8 counts as an event, bit 9 word 3 is a stamp, 10-15 kind, 16-31 extra.
enum class record_kind : uint8_t {
  run = 1,  // without its time; only version 1 writes it
  context = 2,
  time = 3,
  allocator = 4,
  allocation = 5,
  long_span = 6,
  delegate_span = 7,
  value = 8,
  open_span = 9,
  instant = 10,
  region = 11,
  dispatch = 12,
  copy = 13,
  memory = 14,
  counter = 15,
  clock_change = 16,
  sync = 17,
  interrupt = 18,
  interrupt_return = 19,
  task_switch = 20,
  task_state = 21,
  fault = 22,
  timed_run = 23,
};
inline constexpr uint32_t head_form = 3;
inline constexpr uint32_t head_event = 1U << 8;
inline constexpr uint32_t head_stamped = 1U << 9;

constexpr uint32_t make_head(record_kind kind, uint32_t flags, size_t bytes,
                             uint32_t extra = 0) noexcept {
  const auto slots = static_cast<uint32_t>((bytes + slot_bytes - 1) / slot_bytes);
  return head_form | slots << 2 | flags | uint32_t{static_cast<uint8_t>(kind)} << 10 | extra << 16;
}
constexpr bool is_short(uint32_t first_word) noexcept { return (first_word & 3) != head_form; }
constexpr uint32_t slots_of(uint32_t head) noexcept { return head >> 2 & 63; }
constexpr uint32_t extra_of(uint32_t head) noexcept { return head >> 16; }
constexpr record_kind kind_of(uint32_t head) noexcept {
  return static_cast<record_kind>(head >> 10 & 63);
}

struct FLATRING_DETAIL_MAY_ALIAS run_record {
  uint32_t head;
  uint32_t run;
  name_ref name;
  int32_t bundled_input;
};

// Extra: the bundled input plus 1. Where that does not fit, the record has its second slot.
struct FLATRING_DETAIL_MAY_ALIAS timed_run_record {
  uint32_t head;
  uint32_t run;
  name_ref name;
  uint32_t stamp;
  int32_t bundled_input;
  uint32_t reserved[3];
};

struct FLATRING_DETAIL_MAY_ALIAS context_record {
  uint32_t head;
  int32_t chain;
  uint32_t task;
  uint32_t reserved;
};

inline constexpr uint32_t context_head = make_head(record_kind::context, 0, sizeof(context_record));

// States the whole time after a silence so long that a 32-bit stamp would be ambiguous.
struct FLATRING_DETAIL_MAY_ALIAS time_record {
  uint32_t head;
  uint32_t reserved;
  uint64_t time;
};

// Kinds `allocator` (no size) and `allocation`. Extra: the allocator's id.
struct FLATRING_DETAIL_MAY_ALIAS allocation_record {
  uint32_t head;
  name_ref allocator_name;
  uint32_t size;
  uint32_t stamp;
};

// Bits of a span's extra.
inline constexpr uint32_t given_times = 1;     // the caller supplied them
inline constexpr uint32_t is_delegate = 2;     // on an open span
inline constexpr uint32_t named_delegate = 4;  // `identity` is a name, not a number
inline constexpr uint32_t metadata_shift = 4;  // the rest: bytes of metadata, which follow

// Kinds `long_span` and `delegate_span`.
struct FLATRING_DETAIL_MAY_ALIAS long_span {
  uint32_t head;
  uint32_t identity;
  int32_t instruction;
  int32_t chain;
  uint64_t start;
  uint64_t end;
};

// Stands in the ledger, never in a page.
struct FLATRING_DETAIL_MAY_ALIAS open_span_record {
  uint32_t head;
  uint32_t identity;
  int32_t instruction;
  int16_t chain;
  uint16_t task;
  uint64_t start;
  uint32_t run;
  uint32_t ended_while_frozen;
};

enum class value_type : uint8_t {
  integer = 0,
  boolean = 1,
  float32 = 2,
  float64 = 3,
  unsigned_integer = 4,
  text = 5,  // a name_ref; arguments only
  tensor = 6,
  tensor_list = 7,
};

// A value's extra: its type in the low bits, then these.
inline constexpr uint32_t value_type_mask = 7;
inline constexpr uint32_t value_is_output = 8;
inline constexpr uint32_t value_named_delegate = 16;
inline constexpr uint32_t value_index_shift = 5;  // the rest: output index plus 1
inline constexpr int32_t max_output_index = 2046;

// A scalar's 64 bits follow; or tensor descriptors, up to a zero word or the record's end.
struct FLATRING_DETAIL_MAY_ALIAS value_record {
  uint32_t head;
  int32_t instruction;
  uint32_t delegate;  // a number, -1 for none; or a name
  uint32_t stamp;
};

// Word-aligned. The sizes follow, a word each; then what the flags promise, in their order.
struct FLATRING_DETAIL_MAY_ALIAS tensor_descriptor {
  static constexpr uint8_t strided = 1;    // a word for each stride; otherwise row-major
  static constexpr uint8_t quantized = 2;  // the scale's float32 bits, then the zero point
  static constexpr uint8_t digested = 4;   // a tensor_digest
  static constexpr uint8_t stored = 8;     // in the tensor ring, at `position`
  static constexpr uint8_t external = 16;  // in the firmware's own debug buffer, at position.offset

  uint8_t words;  // of the whole descriptor
  dtype type;
  uint8_t rank;
  uint8_t flags;
  uint32_t bytes;  // of the elements
  ring_position position;
};

constexpr uint32_t descriptor_bytes(uint32_t rank, uint32_t flags) noexcept {
  return uint32_t{sizeof(tensor_descriptor)} +
         rank * ((flags & tensor_descriptor::strided) != 0 ? 8 : 4) +
         ((flags & tensor_descriptor::quantized) != 0 ? 8 : 0) +
         ((flags & tensor_descriptor::digested) != 0 ? uint32_t{sizeof(tensor_digest)} : 0);
}

static_assert(sizeof(page_header) == 32 && sizeof(long_span) == 32 &&
              sizeof(open_span_record) == 32 && sizeof(tensor_descriptor) == 16 &&
              sizeof(tensor_digest) == 40);

}  // namespace flatring::detail
