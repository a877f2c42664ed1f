// SPDX-License-Identifier: MIT
//
// What one dump, image or stream holds of a tracer, before any record is decoded. The pieces of a
// boot are decoded together, so that runs, memory, sleeps and tensors carry from one to the next.
#pragma once

#include <cstdint>
#include <flatring/format/image.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/native/record_events.hpp"
#include "formats/native/record_names.hpp"
#include "formats/native/stored_statistics.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// A page's header and its records, at any alignment.
struct stored_page {
  byte_view bytes;
  uint64_t offset = 0;  // in the input, to report damage at

  detail::page_header header() const { return load<detail::page_header>(bytes); }
};

inline bool is_possible_page(byte_view page) {
  return page.size() >= sizeof(detail::page_header) && page.size() <= detail::max_page_bytes &&
         page.size() % detail::slot_bytes == 0;
}

// Frames with consecutive numbers.
struct frame_run {
  uint32_t first = 0;
  uint32_t last = 0;
  byte_range before;  // the other bytes that came just before the first
};

// Which frames of a stream a piece was made of.
struct frame_numbers {
  uint32_t stream = 0;
  std::vector<frame_run> runs;  // one or more
  bool closed = false;          // by a flush

  uint32_t first() const { return runs.front().first; }
  uint32_t last() const { return runs.back().last; }
};

struct tracer_piece {
  trace_format format = trace_format::etdump;
  // The latest that the piece holds. Its unread_event is the first event that the piece answers
  // for, and its losses are those since the last snapshot that was consumed.
  detail::image_header header{};
  bool has_header = true;             // false where the header is only made up
  std::optional<uint32_t> end_event;  // the number after the last event, where that is known
  record_names names;
  byte_buffer tables;       // entries of the ledger
  size_t final_tables = 0;  // the open spans before this offset may have ended
  std::vector<stored_page> pages;
  stored_statistics statistics;
  // Adds to the health any damage that it meets. What it returns is valid until the next call.
  std::function<tensor_lookup(const detail::tensor_descriptor&, trace_health&)> tensors;
  std::string tensor_advice;  // what to do where it calls a tensor unavailable
  std::optional<frame_numbers> frames;
  trace_health health;                              // what its reader saw, other than losses
  std::vector<std::shared_ptr<const void>> owners;  // of the bytes that the pages lie in

  std::string source;
  size_t file = 0;  // which of the command's files it is from

  // In order; any may be missing.
  void add_page(byte_view page, uint64_t input_offset = 0) {
    if (!is_possible_page(page)) {
      health.damaged.push_back({input_offset, page.size(), "a page of impossible size"});
    } else {
      pages.push_back({page, input_offset});
    }
  }

  // In its pages.
  uint64_t count_events() const;
};

// The trace of one piece alone. Throws for a newer format, and for firmware with another build id.
trace read_piece(tracer_piece piece, const literal_source* firmware = nullptr);

}  // namespace flatring::host
