// SPDX-License-Identifier: MIT
#include "formats/native/stream_follower.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "formats/native/losses.hpp"
#include "formats/native/records.hpp"
#include "formats/native/stream_contents.hpp"
#include "model/health.hpp"
#include "model/verdict.hpp"
#include "support/units.hpp"
#include "time/examination.hpp"
#include "time/timeline.hpp"

namespace flatring::host {
namespace {

// A status and the ledger tell of the clock as it is then, so they must not overtake the pages.
bool is_read_in_turn(const frame& item) {
  using detail::frame_type;
  return item.header.type == frame_type::page || item.header.type == frame_type::status ||
         (item.header.type == frame_type::ledger && item.payload.size() >= 4);
}

}  // namespace

class stream_follower::followed_stream {
 public:
  followed_stream(stream_follower& owner, size_t index)
      : options_(owner.options_),
        consumer_(owner.consumer_),
        cutter_(result_, index, options_.cuts_spans, owner.late_[index]) {
    result_.format = trace_format::stream;
    result_.source = options_.source;
  }

  // Empties the stream's lists.
  void take(stream_location& stream) {
    for (const frame& item : stream.frames) {
      contents_.add(item);
      if (!first_status_) first_status_ = contents_.status;
      if (is_read_in_turn(item)) waiting_.push_back(item);
      last_heard_ = item.end();
    }
    stream.frames.clear();
    for (const frame_run& run : stream.runs) {
      if (run.first > next_frame_) add_damage(frames_missing_before(run, next_frame_));
      all_arrived_ &= run.first <= next_frame_;
      next_frame_ = uint64_t{run.last} + 1;
    }
    stream.runs.erase(stream.runs.begin(), stream.runs.end() - 1);
  }

  // Decodes the pages that lie before `offset` in the input. `fed` is the input's size so far.
  void decode_until(uint64_t offset, uint64_t fed) {
    for (; !waiting_.empty() && waiting_.front().end() <= offset; waiting_.pop_front()) {
      if (!reader_ || !is_up_to_date_) update_reader();
      const frame& item = waiting_.front();
      if (item.header.type != detail::frame_type::page) {
        if (const auto status = status_of(item)) reader_->set_header(*status);
        if (item.header.type == detail::frame_type::ledger)
          reader_->add_tables(item.payload.subspan(4));
        continue;
      }
      if (!is_possible_page(item.payload)) {
        add_damage({item.offset, item.payload.size(), "a page of impossible size"});
        continue;
      }
      reader_->add_page(item.payload, item.offset + sizeof item.header);
      // Tensors, arguments and runs take room too.
      const size_t held = result_.events.size() - cutter_.restated() + result_.runs.size() +
                          (item.offset - std::min(item.offset, cut_at_)) / 64;
      if (held < options_.batch_events + options_.batch_events / 3) continue;
      hand_over(false);
      cut_at_ = item.offset;
    }
    is_up_to_date_ = false;
    contents_.tensors.forget_before(offset - std::min(offset, options_.delay_bytes));
    // A stream that has been silent for this long has probably ended with its boot.
    const uint64_t silence = 4 * std::max<uint64_t>(options_.delay_bytes, 64 << 10);
    if (fed - last_heard_ > silence && holds_events()) hand_over(true);
  }

  void warn_if_heard(uint64_t offset, const std::vector<std::string>& sentences) {
    constexpr size_t max_warnings = 1000;
    std::vector<std::string>& warnings = result_.health.warnings;
    if (last_heard_ <= offset || warnings.size() > max_warnings) return;
    warnings.insert(warnings.end(), sentences.begin(), sentences.end());
  }

  bool holds_events() const { return result_.events.size() != cutter_.restated(); }

  void hand_over(bool everything) {
    reader_->settle();
    examine();
    cutter_.hand_over(everything ? result_.events.size() : cutter_.choose_end(), false, consumer_);
    reader_->resume(cutter_.tick());
    examined_ = result_.events.size();
  }

  void preview(const batch_consumer& viewer) {
    if (!reader_) return;
    reader_->settle();
    examine();
    examined_ = result_.events.size();
    trace_health& health = result_.health;
    const std::vector<doubt> doubts = health.doubts;
    const detail::loss_counts counted = contents_.header().losses;
    std::copy_n(std::begin(counted.by_status), health.counts.size(), health.counts.begin());
    examination_->finish(result_);
    cutter_.preview(viewer);
    health.doubts = doubts;
    health.counts = {};
    reader_->resume(cutter_.tick());
  }

  trace finish(const stream_location& stream) {
    update_reader();
    reader_->describe_new(true);
    reader_->add_tables(contents_.tables);
    reader_->set_header(contents_.header());
    reader_->end_piece(contents_.header());
    const name_source name_of = std::bind_front(&record_reader::name, &*reader_);
    contents_.statistics.for_each_name(name_of);
    reader_->finish(contents_.end_event());
    examine();
    contents_.statistics.finish(result_, reader_->next_event(), contents_.header().layout,
                                contents_.names, name_of);
    settle_lifetime(result_, stated_hz_);
    cutter_.hand_over(result_.events.size(), true, consumer_);

    trace_health& health = result_.health;
    tracer_piece piece = std::move(contents_).to_piece(stream);
    for (const damage& item : piece.health.damaged) add_damage(item);
    std::ranges::stable_sort(health.damaged, {}, &damage::offset);
    piece_losses losses{{&piece}, 0, reader_->never_stored(), &health};
    for (const gap& hole : health.gaps) losses.in_gaps += hole.events;
    share_out_losses({&losses, 1}, all_arrived_);
    health.checked = piece.health.checked;
    health.warnings.insert(health.warnings.end(), piece.health.warnings.begin(),
                           piece.health.warnings.end());
    warn_of_stream_end(piece.has_header, piece.frames->closed, health);
    if (lost_tensors_ != 0) {
      health.warnings.push_back(fmt::format("The data of {} was overwritten or damaged.",
                                            counted(lost_tensors_, "tensor")));
    }
    result_.clock.hz = stated_hz_;
    if (options_.clock_hz) replace_clock_rate(result_, *options_.clock_hz);
    examination_->finish(result_);
    return std::move(result_);
  }

  uint64_t missed_spans() const { return cutter_.missed_spans(); }
  bool continues_another = false;
  bool has_core_syncs = false;

 private:
  void add_damage(damage item) {
    std::vector<damage>& all = result_.health.damaged;
    if (all.size() < max_listed_losses) return all.push_back(std::move(item));
    all.back().size = item.offset + item.size - std::min(item.offset, all.back().offset);
    all.back().cause = "too many damaged stretches to list";
  }

  tensor_lookup find_tensor(const detail::tensor_descriptor& tensor) {
    const tensor_lookup found = contents_.tensors.join(tensor);
    const auto* absence = std::get_if<tensor_contents>(&found);
    if (absence != nullptr && *absence == tensor_contents::overwritten) ++lost_tensors_;
    return found;
  }

  // Passes on the descriptions that have come since the last call.
  void update_reader() {
    if (!reader_) {
      continues_another = contents_.header().unread_event != 0;
      reader_.emplace(result_, first_status_.value_or(contents_.header()),
                      record_sources{contents_.names, options_.firmware,
                                     std::bind_front(&followed_stream::find_tensor, this)});
    } else if (!had_status_ && first_status_) {
      reader_->set_header(*first_status_);
    }
    had_status_ = contents_.status.has_value();
    reader_->describe_new(false);
    byte_buffer& tables = contents_.tables;  // only the latest round is needed, for its open spans
    tables.erase(tables.begin(),
                 tables.begin() + static_cast<ptrdiff_t>(std::exchange(contents_.final_tables, 0)));
    is_up_to_date_ = true;
  }

  // For the events that are new since the last batch. The reader has just set the clock.
  void examine() {
    contents_.statistics.add_events(result_, examined_, reader_->next_event());
    clock_description& clock = result_.clock;
    if (!reader_->has_folded_clock()) {
      stated_hz_ = clock.hz;
      clock.hz = options_.clock_hz.value_or(stated_hz_);
    }
    if (options_.delegate_clock_hz) clock.delegate_hz = *options_.delegate_clock_hz;
    has_core_syncs |= !clock.core_syncs.empty();
    if (!examination_) examination_.emplace(result_.events.size());
    examination_->add(result_, std::span(result_.events).subspan(examined_));
    if (clock.agent_syncs.empty()) return;
    const timeline axis({&result_, 1});
    for (const auto& [index, found] : axis.doubts()) add_doubt(result_.health, found);
  }

  const follow_options& options_;
  const batch_consumer& consumer_;
  trace result_;
  stream_contents contents_;
  std::deque<frame> waiting_;  // to be decoded
  std::optional<detail::image_header> first_status_;
  std::optional<record_reader> reader_;
  std::optional<examination> examination_;
  batch_cutter cutter_;
  uint64_t stated_hz_ = 0;  // the first rate
  size_t examined_ = 0;
  uint64_t next_frame_ = 0;
  uint64_t last_heard_ = 0;  // these two are offsets in the input
  uint64_t cut_at_ = 0;
  uint64_t lost_tensors_ = 0;
  bool all_arrived_ = true;
  bool had_status_ = false;
  bool is_up_to_date_ = false;
};

stream_follower::stream_follower(follow_options options, known_late_spans& late,
                                 batch_consumer consumer)
    : options_(std::move(options)), late_(late), consumer_(std::move(consumer)) {}

stream_follower::~stream_follower() = default;

void stream_follower::take_frames(std::vector<stream_location>& streams) {
  for (size_t index = 0; index < streams.size(); ++index) {
    stream_location& stream = streams[index];
    if (stream.frames.empty()) continue;
    if (index == streams_.size())
      streams_.push_back(std::make_unique<followed_stream>(*this, index));
    streams_[index]->take(stream);
    held_.back().copies.push_back(std::exchange(*stream.copies, {}));
  }
}

void stream_follower::feed(byte_buffer bytes) {
  fed_ += bytes.size();
  held_.push_back({fed_, std::move(bytes), {}});
  const uint64_t framed = sorter_.framed_bytes();
  sorter_.feed(held_.back().bytes);
  const std::string_view text = as_text(held_.back().bytes);
  if (sorter_.framed_bytes() - framed + detail::max_page_bytes < text.size()) {
    // These stand near the start of each image, of each of our ETDumps' supplements, and of a line.
    for (const std::string_view mark : {"flatRING", "(no spans)", "@FR1:d:"}) {
      has_other_pieces_ |= text.find(mark) != std::string_view::npos;
    }
  }
  take_frames(sorter_.streams());
  const uint64_t due = fed_ - std::min(fed_, options_.delay_bytes);
  for (const auto& stream : streams_) stream->decode_until(due, fed_);
  while (held_.front().end + options_.delay_bytes < due) held_.pop_front();
}

void stream_follower::warn(const std::vector<std::string>& sentences) {
  for (const auto& stream : streams_) stream->warn_if_heard(warned_at_, sentences);
  warned_at_ = fed_;
}

void stream_follower::catch_up() {
  for (const auto& stream : streams_) stream->decode_until(fed_, fed_);
}

void stream_follower::preview(const batch_consumer& viewer) {
  for (const auto& stream : streams_) stream->preview(viewer);
}

std::vector<trace> stream_follower::finish() {
  if (held_.empty()) return {};
  std::vector<stream_location> found = sorter_.finish();
  take_frames(found);
  std::vector<trace> traces;
  for (size_t index = 0; index < streams_.size(); ++index) {
    // Bytes that are no longer held are taken to be console text.
    const byte_range tail = found[index].tail;
    const bool tail_is_damage = std::ranges::any_of(held_, [&](const fed_bytes& part) {
      const uint64_t start = part.end - part.bytes.size();
      const uint64_t from = std::max(start, tail.offset);
      const uint64_t to = std::min(part.end, tail.end());
      return from < to &&
             may_be_part_of_frame(byte_view(part.bytes).subspan(from - start, to - from));
    });
    if (!tail_is_damage) found[index].tail = {};
    streams_[index]->decode_until(fed_, fed_);
    traces.push_back(streams_[index]->finish(found[index]));
    if (streams_.size() > 1)
      traces.back().source = fmt::format("{}#{}", options_.source, index + 1);
  }
  return traces;
}

uint64_t stream_follower::missed_spans() const {
  uint64_t missed = 0;
  for (const auto& stream : streams_) missed += stream->missed_spans();
  return missed;
}

bool stream_follower::needs_joining() const {
  const auto with_syncs =
      std::ranges::count_if(streams_, [](const auto& stream) { return stream->has_core_syncs; });
  return has_other_pieces_ || with_syncs > 1 ||
         (streams_.size() > 1 &&
          std::any_of(streams_.begin() + 1, streams_.end(),
                      [](const auto& stream) { return stream->continues_another; }));
}

}  // namespace flatring::host
