// SPDX-License-Identifier: MIT
//
// flatring listen: saves what a board sends, and shows counts and losses meanwhile.
#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "cli/command.hpp"
#include "formats/native/stream_tally.hpp"
#include "formats/text/text_form.hpp"
#include "platform/files.hpp"
#include "platform/link.hpp"
#include "platform/terminal.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

using seconds = std::chrono::duration<double>;
constexpr std::chrono::milliseconds refresh_interval{200};

// Writes the bytes as they came, and counts the frames in them, binary or in the text form.
class recording {
 public:
  explicit recording(const std::string& path) : file_(path) {}

  void add(byte_view bytes) {
    bytes_ += bytes.size();
    file_.write(binary_.add(bytes, counts_));
    file_.flush();

    constexpr size_t longer_than_a_line = 128;
    text_ += as_text(bytes);
    std::string_view rest = text_;
    size_t used = text_.size() - std::min(text_.size(), longer_than_a_line);
    while (const std::optional<text_line> line = take_text_line(rest)) {
      used = std::max(used, text_.size() - rest.size());
      ++lines_;
      if (line->kind != detail::line_kind::data) continue;
      in_text_[line->id].add({line->data.data(), line->size}, counts_);
    }
    text_.erase(0, used);
  }

  // Leaves out a frame that the end cut short. What only looks like one, in other bytes, stays.
  void commit() {
    if (counts_.frames == 0) file_.write(binary_.unfinished());
    file_.commit();
  }

  const stream_counts& counts() const { return counts_; }
  uint64_t bytes() const { return bytes_; }
  bool has_trace() const { return counts_.frames != 0 || lines_ != 0; }

  std::string describe() const {
    std::string text = fmt::format("{}, {}, {}, {} lost", format_bytes(static_cast<double>(bytes_)),
                                   counted(counts_.frames, "frame"),
                                   counted(counts_.events, "event"), grouped(counts_.lost_events));
    if (counts_.missing_frames != 0) text += ", " + counted(counts_.missing_frames, "bad frame");
    if (counts_.streams > 1) text += ", " + counted(counts_.streams, "stream");
    if (lines_ != 0) text += ", " + counted(lines_, "text line");
    return text;
  }

 private:
  output_file file_;
  stream_counts counts_;
  stream_tally binary_;
  std::map<uint16_t, stream_tally> in_text_;
  std::string text_;  // may end with the start of a line
  uint64_t bytes_ = 0;
  uint64_t lines_ = 0;
};

class listen_command : public command {
 public:
  void declare(parameter_list& parameters) override {
    parameters = {
        {"SOURCE", &source_, "A serial port such as /dev/ttyACM0, or a TCP address as HOST:PORT"},
        {"-o,--output", &output_, "The capture to write, or - for standard output", true},
        {"--baud", &baud_, "The serial port's rate; by default it stays as it is"},
        {"--wait", &wait_, "Seconds to keep trying while the port or the server is not there"},
        {"--duration", &duration_, "Seconds after which to stop"},
        {"--strict", &strict_, "Exit with 1 if events or frames were lost"},
    };
  }

  exit_code run() override {
    if (!(wait_.value_or(0) >= 0) || !(duration_.value_or(1) > 0)) {
      throw error("--wait and --duration take seconds; give a positive number");
    }
    recording capture(output_);
    catch_stop_signals();
    const board_link link(source_, baud_, seconds(wait_.value_or(0)));
    note(fmt::format("Listening to {}. Ctrl-C ends the capture.", source_));
    const std::string_view ending = record(link, capture);
    if (capture.bytes() == 0) {
      throw error("{}: nothing came before {}; check that the firmware drains its stream", source_,
                  ending);
    }
    capture.commit();
    note(fmt::format("Saved {} after {}: {}.", output_, ending, capture.describe()));
    if (!capture.has_trace()) {
      warn("No frame came. If the firmware sends a stream, check --baud and the wiring.");
    }
    const stream_counts& counts = capture.counts();
    const bool whole = capture.has_trace() && counts.lost_events + counts.missing_frames == 0;
    return strict_ && !whole ? exit_code::gate_failed : exit_code::done;
  }

 private:
  // Returns what ended it.
  std::string_view record(const board_link& link, recording& capture) const {
    const bool live = is_terminal(stderr);
    const auto start = std::chrono::steady_clock::now();
    seconds next_refresh{0};
    byte_buffer piece(size_t{1} << 16);
    std::string_view ending;
    while (ending.empty()) {
      const seconds elapsed = std::chrono::steady_clock::now() - start;
      if (live && elapsed >= next_refresh) {
        fmt::print(stderr, "\r{}\x1b[K", capture.describe());
        next_refresh = elapsed + refresh_interval;
      }
      if (stop_requested()) ending = "the interruption";
      if (duration_ && elapsed.count() >= *duration_) ending = "the time limit";
      // One more read takes what had arrived by then.
      const auto size = link.read(piece, refresh_interval * (ending.empty() ? 1 : 0));
      if (!size) ending = "the disconnection";
      capture.add(byte_view(piece).first(size.value_or(0)));
      if (capture.bytes() > input_file::max_bytes - 2 * piece.size()) ending = "the size limit";
    }
    if (live) std::fputs("\r\x1b[K", stderr);
    return ending;
  }

  std::string source_;
  std::string output_;
  std::optional<uint64_t> baud_;
  std::optional<double> wait_;
  std::optional<double> duration_;
  bool strict_ = false;
};

}  // namespace

std::unique_ptr<command> make_listen_command() { return std::make_unique<listen_command>(); }

}  // namespace flatring::host
