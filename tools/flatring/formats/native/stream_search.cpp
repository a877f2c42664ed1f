// SPDX-License-Identifier: MIT
//
// Sorts frames into streams, and accounts for the bytes between them.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "formats/native/stream.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_streams = 100'000;

class stream_sorter {
 public:
  void add(const frame& item) {
    const byte_range skipped = {end_, item.offset - end_};
    end_ = item.end();
    auto [entry, is_new] = open_.try_emplace(item.header.stream);
    open_stream& current = entry->second;
    const frame_order::verdict verdict = current.order.judge(item);
    if (verdict == frame_order::verdict::repeats) {
      return note_stray_bytes(current.index, {skipped.offset, end_ - skipped.offset});
    }
    if (is_new || verdict == frame_order::verdict::other_boot) {
      if (streams_.size() == max_streams) {
        throw error("it holds more than {} streams; split it", max_streams);
      }
      current = {streams_.size(), {}};
      streams_.emplace_back().range.offset = item.offset;
    }
    stream_location& stream = streams_[current.index];
    const uint32_t missing = current.order.accept(item);
    stream.missing_frames += missing;
    if (missing != 0) {
      stream.damaged.push_back(
          {skipped.offset, skipped.size,
           fmt::format(fmt::runtime(stream.frames.empty() ? "the capture lacks the first {}"
                                                          : "{} damaged or missing"),
                       counted(missing, "frame"))});
    } else if (stream.frames.empty()) {
      note_tail(skipped);
    } else {
      note_stray_bytes(current.index, skipped);
    }
    stream.frames.push_back(item);
    stream.range.size = end_ - stream.range.offset;
    if (const auto status = status_of(item)) {
      const size_t size = std::min<size_t>(status->build_id_bytes, detail::max_build_id_bytes);
      stream.build_id.assign(status->build_id, status->build_id + size);
    }
    latest_ = current.index;
  }

  std::vector<stream_location> finish(uint64_t input_bytes) {
    note_tail({end_, input_bytes - end_});
    return std::move(streams_);
  }

 private:
  struct open_stream {
    size_t index = 0;
    frame_order order;
  };

  void note_stray_bytes(size_t index, byte_range range) {
    if (range.size == 0) return;
    streams_[index].damaged.push_back({range.offset, range.size, "stray bytes between frames"});
  }

  // What comes before a boot's first frame or after a flush, such as a banner, is no damage.
  void note_tail(byte_range range) {
    if (!latest_ || range.size == 0) return;
    stream_location& stream = streams_[*latest_];
    if (stream.frames.back().header.type == detail::frame_type::closing) return;
    stream.damaged.push_back({range.offset, range.size, "the stream ends without a whole frame"});
  }

  std::vector<stream_location> streams_;
  std::unordered_map<uint32_t, open_stream> open_;
  std::optional<size_t> latest_;
  uint64_t end_ = 0;
};

}  // namespace

std::vector<stream_location> find_streams(byte_view bytes) {
  stream_sorter sorter;
  frame_scanner scanner(bytes);
  while (const std::optional<frame> item = scanner.next()) sorter.add(*item);
  return sorter.finish(bytes.size());
}

}  // namespace flatring::host
