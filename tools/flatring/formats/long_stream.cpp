// SPDX-License-Identifier: MIT
#include "formats/long_stream.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "formats/haystack.hpp"
#include "formats/text/long_log.hpp"
#include "support/error.hpp"
#include "time/examination.hpp"

namespace flatring::host {
namespace {

constexpr uint64_t sample_bytes = 256 << 10;
constexpr uint64_t wide_sample_bytes = 16 << 20;
constexpr uint64_t read_bytes = 1 << 20;

// A whole reading may take about this much, with its summary.
constexpr uint64_t memory_for_whole = 200 << 20;
constexpr uint64_t memory_for_event = 110;

// How long a capture that begins with these bytes may be, to be read whole. None without frames.
// `spelled` are the bytes that the sample stands for.
std::optional<uint64_t> longest_whole(byte_view sample, byte_view spelled) {
  uint64_t events = 0;
  size_t frames = 0;
  for (const stream_location& stream : find_streams(spelled)) {
    frames = std::max(frames, stream.frames.size());
    for (const frame& item : stream.frames) {
      if (const auto page = page_header_of(item)) events += page->events;
    }
  }
  if (frames < 2) return std::nullopt;
  return memory_for_whole * sample.size() / (4 * sample.size() + memory_for_event * events);
}

}  // namespace

long_stream::long_stream(const std::vector<std::string>& paths, const load_options& options,
                         observer& watcher)
    : paths_(paths), options_(options), watcher_(watcher) {
  if (options.batch == 0U) throw error("--batch cannot be 0; give a number of events");
  if (paths.size() != 1 || !options.tensors.empty()) return;
  follow_.source = display_name(paths[0]);
  follow_.clock_hz = options.clock_hz;
  follow_.delegate_clock_hz = options.delegate_clock_hz;
  follow_.batch_events = std::min<uint64_t>(options.batch.value_or(follow_.batch_events), 1 << 28);
  follow_.delay_bytes =
      std::clamp<uint64_t>(8 * follow_.batch_events, 64 << 10, follow_.delay_bytes);
  about_file(paths[0], [&] { probe(); });
}

// True if the input has that many bytes.
bool long_stream::read_ahead(uint64_t size) {
  while (start_.size() < size) {
    const byte_buffer more = input_->read(std::min(size - start_.size(), read_bytes));
    if (more.empty()) return false;
    start_.insert(start_.end(), more.begin(), more.end());
  }
  return true;
}

std::optional<uint64_t> long_stream::look_at_start() {
  if (const auto longest = longest_whole(start_, start_)) return longest;
  byte_buffer spelled;
  for (const text_dump& item : decode_text_form(start_)) {
    spelled.insert(spelled.end(), item.content.bytes.begin(), item.content.bytes.end());
  }
  is_text_ = !spelled.empty();
  return longest_whole(start_, spelled);
}

void long_stream::probe() {
  const std::optional<uint64_t> size = input_.emplace(paths_[0]).size();
  if (size && *size < sample_bytes && !options_.batch) return;
  read_ahead(sample_bytes);
  std::optional<uint64_t> longest = look_at_start();
  // A console may have much to say before the stream begins.
  if (!longest && size.value_or(UINT64_MAX) > memory_for_whole && read_ahead(wide_sample_bytes)) {
    longest = look_at_start();
  }
  is_long_ = longest && (options_.batch || (size ? *size > *longest : read_ahead(*longest)));
}

bool long_stream::can_load_whole() const {
  return input_->size().value_or(UINT64_MAX) <= input_file::max_bytes;
}

// A file that is still growing is read only as far as it reached at first.
// Returns true where the log holds more than the follower got.
bool long_stream::feed_all(stream_follower& follower, const std::string& label) {
  long_log log([&](byte_buffer bytes, const std::optional<std::vector<std::string>>& warnings) {
    if (!bytes.empty()) follower.feed(std::move(bytes));
    if (warnings) follower.warn(*warnings);
  });
  const auto feed = [&](byte_buffer bytes) {
    is_text_ ? log.feed(bytes) : follower.feed(std::move(bytes));
  };
  const std::optional<uint64_t> size = input_->size();
  const uint64_t step = std::min(read_bytes, follow_.delay_bytes / 2);
  std::optional<progress_meter> shown;
  if (size) {
    input_->rewind();
    start_.clear();
    shown.emplace(watcher_, label, *size);
  }
  for (size_t at = 0; at < start_.size(); at += step) {
    const byte_view part =
        byte_view(start_).subspan(at, std::min<size_t>(step, start_.size() - at));
    feed({part.begin(), part.end()});
  }
  start_ = byte_buffer();
  for (uint64_t done = 0;
       !((follower.needs_joining() || log.has_other_pieces()) && can_load_whole());) {
    byte_buffer bytes = input_->read(std::min(step, size.value_or(UINT64_MAX) - done));
    if (bytes.empty()) break;
    done += bytes.size();
    feed(std::move(bytes));
    if (shown) shown->update(done);
  }
  log.finish();
  return log.has_other_pieces();
}

std::optional<std::vector<trace>> long_stream::read(const std::string& label, bool cuts_spans,
                                                    const batch_consumer& consumer) {
  const side_files others(options_, watcher_);
  follow_.firmware = others.firmware();
  follow_.cuts_spans = cuts_spans;
  const std::vector<size_t> picked = picked_numbers(options_.pick, SIZE_MAX);
  stream_follower follower(follow_, late_, [&](trace& source, const batch& facts) {
    batch renumbered = facts;
    if (!picked.empty()) {
      const auto found = std::ranges::find(picked, facts.trace_index + 1);
      if (found == picked.end()) return;
      renumbered.trace_index = static_cast<size_t>(found - picked.begin());
    }
    if (facts.is_first) others.label({&source, 1});
    others.name_faults_of(source);
    consumer(source, renumbered);
  });
  const bool log_has_more = feed_all(follower, label);
  const auto needs_joining = [&] { return log_has_more || follower.needs_joining(); };
  if (needs_joining() && can_load_whole()) return std::nullopt;
  std::vector<trace> all = follower.finish();
  if (all.empty() || (needs_joining() && can_load_whole())) return std::nullopt;
  missed_spans_ = follower.missed_spans();

  std::vector<trace> traces;
  for (const size_t number : picked_numbers(options_.pick, all.size())) {
    traces.push_back(std::move(all[number - 1]));
  }
  if (picked.empty()) traces = std::move(all);
  if (needs_joining()) {
    traces.front().health.damaged.push_back(
        {0, 0,
         "it also holds dumps, images or related streams, which are not joined or aligned in so "
         "long a capture or in a pipe"});
  }
  if (std::ranges::all_of(traces, [](const trace& item) { return item.earlier_events == 0; })) {
    raise_doubts(traces);
  }
  return traces;
}

std::vector<trace> long_stream::load_whole() {
  if (!input_ || input_->size()) return load_captures(paths_, options_, watcher_);
  about_file(paths_[0], [&] {
    if (read_ahead(input_file::max_bytes + 1)) input_file::refuse_size();
  });
  load_options piped = options_;
  piped.piped = start_;
  return load_captures(paths_, piped, watcher_);
}

}  // namespace flatring::host
