// SPDX-License-Identifier: MIT
#include "formats/native/stream_sorter.hpp"

#include <algorithm>
#include <utility>

#include "formats/native/records.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

using detail::frame_type;
using detail::image_header;

// The tensor ring's bytes as they were sent, found by their position in that ring.
class tensor_chunks {
 public:
  void add(byte_view payload) {
    const byte_view bytes = payload.subspan(sizeof(detail::ring_position));
    const uint64_t start = key_of(load<detail::ring_position>(payload));
    if (bytes.empty() || (!chunks_.empty() && start < chunks_.back().end)) return;
    chunks_.push_back({start + bytes.size(), bytes});
    unread_ += bytes.size();
  }

  // Valid until the next call.
  std::optional<byte_view> join(const detail::tensor_descriptor& tensor) {
    if ((tensor.flags & detail::tensor_descriptor::stored) == 0) return std::nullopt;
    uint64_t at = key_of(tensor.position);
    joined_.clear();
    for (auto chunk = std::ranges::upper_bound(chunks_, at, {}, &sent_chunk::end);
         joined_.size() != tensor.bytes; ++chunk) {
      if (chunk == chunks_.end() || chunk->end - at > chunk->bytes.size()) return std::nullopt;
      const byte_view rest = chunk->bytes.last(chunk->end - at);
      const size_t size = std::min<size_t>(rest.size(), tensor.bytes - joined_.size());
      // Tensors never overlap, so together they are no larger than what was sent.
      if (size > unread_) return std::nullopt;
      unread_ -= size;
      joined_.insert(joined_.end(), rest.data(), rest.data() + size);
      at += size;
    }
    return joined_;
  }

 private:
  struct sent_chunk {
    uint64_t end;
    byte_view bytes;
  };

  static uint64_t key_of(detail::ring_position position) {
    return uint64_t{position.lap} << 32 | position.offset;
  }

  std::vector<sent_chunk> chunks_;
  byte_buffer joined_;
  uint64_t unread_ = 0;
};

// All but the pages, which can only be read once this is known.
struct stream_contents {
  std::optional<image_header> status;  // the last
  record_names names;
  stored_statistics statistics;
  tensor_chunks tensors;
  byte_buffer tables;       // every entry that was sent
  size_t final_tables = 0;  // from here on: the latest round, if no page has followed it
  uint64_t unknown_frames = 0;
  bool status_follows_pages = false;
  bool closed = false;

  void add(const frame& item) {
    const byte_view payload = item.payload;
    const frame_type type = item.header.type;
    if (type == frame_type::page) {
      final_tables = tables.size();
      status_follows_pages = closed = false;
    } else if (const auto latest = status_of(item)) {
      status = latest;
      status_follows_pages = true;
      closed = type == frame_type::closing;
    } else if (type == frame_type::literals) {
      names.add_catalog(payload);
    } else if (type == frame_type::catalog && payload.size() >= 4) {
      names.add_catalog(payload.subspan(4), load<uint32_t>(payload));
    } else if (type == frame_type::ledger && payload.size() >= 4) {
      if (load<uint32_t>(payload) == 0) final_tables = tables.size();
      const size_t size =
          (payload.size() - 4) / detail::ledger_entry_bytes * detail::ledger_entry_bytes;
      tables.insert(tables.end(), payload.data() + 4, payload.data() + 4 + size);
    } else if (type == frame_type::tensors && payload.size() >= sizeof(detail::ring_position)) {
      tensors.add(payload);
    } else if (type == frame_type::statistics) {
      statistics.add_report(payload);
    } else if (type == frame_type::longest_run) {
      statistics.add_run_part(payload);
    } else if (type != frame_type::packed) {  // its pages follow it
      ++unknown_frames;
    }
  }
};

// For a capture so short or damaged that it has no status frame.
image_header status_from_flags(uint8_t flags) {
  image_header header{};
  header.layout.version = detail::format_version;
  header.layout.pointer_bytes = (flags & detail::frame_header::wide_pointers) != 0 ? 8 : 4;
  if ((flags & detail::frame_header::stamps_count_down) != 0) {
    header.layout.flags = detail::image_layout::stamps_count_down;
  }
  return header;
}

}  // namespace

tracer_piece stream_piece(const stream_location& stream, const literal_source* firmware) {
  stream_contents contents;
  for (const frame& item : stream.frames) {
    if (item.header.version - 1U >= detail::frame_version) {
      throw error("it has stream format {}, and this flatring reads up to {}; update the tool",
                  item.header.version, detail::frame_version);
    }
    contents.add(item);
  }
  const detail::frame_header& first = stream.frames.front().header;
  tracer_piece piece;
  piece.format = trace_format::stream;
  piece.health.checked = true;  // only frames whose CRC holds are read
  piece.header = contents.status.value_or(status_from_flags(first.flags));
  piece.has_header = contents.status.has_value();
  check_readable(piece.header, firmware);
  if (contents.status_follows_pages) piece.end_event = piece.header.next.first_event;
  piece.names = std::move(contents.names);
  piece.statistics = std::move(contents.statistics);
  piece.tables = std::move(contents.tables);
  piece.final_tables = contents.final_tables;
  piece.tensors = [chunks = std::move(contents.tensors)](const detail::tensor_descriptor& tensor,
                                                         trace_health&) mutable {
    const std::optional<byte_view> bytes = chunks.join(tensor);
    return bytes ? tensor_lookup(*bytes) : absence_of(tensor);
  };
  piece.frames = {first.stream, stream.runs, contents.closed};
  piece.owners.push_back(stream.copies);
  for (const frame& item : stream.frames) {
    if (item.header.type == frame_type::page) {
      piece.add_page(item.payload, item.offset + sizeof item.header);
    }
  }

  if (stream.tail.size != 0) {
    piece.health.damaged.push_back(
        {stream.tail.offset, stream.tail.size, "the stream ends without a whole frame"});
  }
  if (contents.unknown_frames != 0) {
    piece.health.warnings.push_back(fmt::format("Skipped {} that only a newer flatring can read.",
                                                counted(contents.unknown_frames, "frame")));
  }
  return piece;
}

}  // namespace flatring::host
