// SPDX-License-Identifier: MIT
#include "formats/native/stream_sorter.hpp"

#include "formats/native/records.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_streams = 100'000;

}  // namespace

void stream_sorter::feed(byte_view bytes) {
  decoder_.feed(bytes, std::bind_front(&stream_sorter::add, this));
}

std::vector<stream_location> stream_sorter::finish() {
  decoder_.finish(std::bind_front(&stream_sorter::add, this));
  note_tail({end_, decoder_.fed() - end_});
  return std::move(streams_);
}

void stream_sorter::add(frame item, const frame_context& context) {
  const byte_range skipped = {end_, item.offset - end_};
  end_ = item.end();
  framed_bytes_ += end_ - item.offset;
  if (context.stream == max_streams)
    throw error("it holds more than {} streams; split it", max_streams);
  if (context.begins) streams_.emplace_back().range.offset = item.offset;
  stream_location& stream = streams_[context.stream];
  stream.range.size = end_ - stream.range.offset;
  if (context.repeats) return;

  // Frames are numbered, so other bytes between them are no damage unless a number is missing.
  if (context.begins && context.missing == 0) note_tail(skipped);
  if (context.begins || context.missing != 0)
    stream.runs.push_back({item.header.sequence, 0, skipped});
  stream.runs.back().last = item.header.sequence;
  if (!context.in_place) {
    item.payload = stream.copies->emplace_back(item.payload.begin(), item.payload.end());
  }
  stream.frames.push_back(item);
  if (const auto status = status_of(item)) stream.build_id = build_id_of(*status);
  stream.closed = item.header.type == detail::frame_type::closing;
  stream.tail = {};
  latest_ = context.stream;
}

// What comes before a boot's first frame or after a flush, such as a banner, is no damage.
void stream_sorter::note_tail(byte_range range) {
  if (!latest_ || range.size == 0) return;
  stream_location& stream = streams_[*latest_];
  if (!stream.closed) stream.tail = range;
}

}  // namespace flatring::host
