// SPDX-License-Identifier: MIT
#include <chrono>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "formats/recording.hpp"
#include "platform/files.hpp"
#include "platform/link.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

using seconds = std::chrono::duration<double>;
constexpr std::chrono::milliseconds refresh_interval{200};

class listen_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"SOURCE", &source_, "A serial port such as /dev/ttyACM0, or a TCP address as HOST:PORT"},
        {"-o,--output", &output_, "The capture to write, or - for standard output", true},
        {"--baud", &baud_, "The serial port's rate; by default it stays as it is"},
        {"--wait", &wait_, "Seconds to keep trying while the port or the server is not there"},
        {"--duration", &duration_, "Seconds after which to stop"},
        {"--strict", &strict_, "Exit with 1 if events or frames were lost"},
    };
  }

  exit_code run() {
    if (!(wait_.value_or(0) >= 0) || !(duration_.value_or(1) > 0)) {
      throw error("--wait and --duration take seconds; give a positive number");
    }
    recording capture(output_);
    catch_stop_signals();
    const board_link link(source_, baud_, seconds(wait_.value_or(0)));
    console.note(fmt::format("Listening to {}. Ctrl-C ends the capture.", source_));
    const std::string_view ending = record(link, capture);
    if (capture.bytes() == 0) {
      throw error("{}: nothing came before {}; check that the firmware drains its stream", source_,
                  ending);
    }
    capture.commit();
    console.note(fmt::format("Saved {} after {}: {}.", output_, ending, capture.describe()));
    if (!capture.has_trace()) {
      console.warn("No frame came. If the firmware sends a stream, check --baud and the wiring.");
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
    byte_buffer chunk(size_t{1} << 16);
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
      const auto size = link.read(chunk, refresh_interval * (ending.empty() ? 1 : 0));
      if (!size) ending = "the disconnection";
      capture.add(byte_view(chunk).first(size.value_or(0)));
      if (capture.bytes() > input_file::max_bytes - 2 * chunk.size()) ending = "the size limit";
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

command listen_command() {
  return make_command<listen_call>("listen", "Record from a serial port or a TCP address");
}

}  // namespace flatring::host
