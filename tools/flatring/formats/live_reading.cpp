// SPDX-License-Identifier: MIT
#include "formats/live_reading.hpp"

#include <utility>

namespace flatring::host {
namespace {

// A listener that joins late learns the names and the clock rate only when they are repeated. So
// each refresh reads from the start until this many bytes have come.
constexpr size_t opening_bytes = 256 << 10;

follow_options live_options() {
  follow_options options;
  options.batch_events = 1 << 15;
  options.delay_bytes = 2 << 10;  // a name follows the page that first uses it
  return options;
}

}  // namespace

void live_reading::add(uint32_t channel, byte_view bytes) {
  byte_buffer& unread = channels_[channel].unread;
  unread.insert(unread.end(), bytes.begin(), bytes.end());
}

void live_reading::begin_again() {
  handed_over_ = {};
  for (auto& [number, channel] : channels_) {
    channel.follower.reset();
    is_opening_ &= channel.unread.size() < opening_bytes;
  }
}

live_tally live_reading::figures() {
  if (is_opening_) begin_again();
  const auto adding_to = [this](live_tally& tally, uint32_t channel) {
    return [this, &tally, channel](const trace& source, batch facts) {
      facts.trace_index =
          trace_numbers_.try_emplace({channel, facts.trace_index}, trace_numbers_.size())
              .first->second;
      tally.add(source, facts);
    };
  };
  for (auto& [number, channel] : channels_) {
    stream_follower& follower = channel.follower
                                    ? *channel.follower
                                    : channel.follower.emplace(live_options(), channel.late,
                                                               adding_to(handed_over_, number));
    const bool is_quiet = channel.unread.empty();
    if (!is_quiet) follower.feed(is_opening_ ? channel.unread : std::exchange(channel.unread, {}));
    if (is_quiet || is_opening_) follower.catch_up();
  }
  live_tally result = handed_over_;
  for (auto& [number, channel] : channels_) {
    if (channel.follower) channel.follower->preview(adding_to(result, number));
  }
  return result;
}

}  // namespace flatring::host
