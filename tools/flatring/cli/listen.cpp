// SPDX-License-Identifier: MIT
#include <chrono>
#include <filesystem>
#include <limits>
#include <optional>

#include "cli/capture_options.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/live_view.hpp"
#include "formats/long_capture.hpp"
#include "formats/recording.hpp"
#include "platform/capture_file.hpp"
#include "platform/files.hpp"
#include "platform/link.hpp"
#include "platform/process.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

using seconds = std::chrono::duration<double>;
constexpr std::chrono::milliseconds refresh_interval{200};
constexpr seconds never{std::numeric_limits<double>::infinity()};

// Reads a link into a recording, through its gaps, until something ends the capture.
class listener {
 public:
  listener(board_link& link, const link_options& options, recording& capture, seconds wait,
           seconds duration)
      : link_(link), capture_(capture), wait_(wait), duration_(duration) {
    if (is_terminal(stderr)) view_.emplace(capture, options);
  }

  // Returns what ended it.
  std::string_view run() {
    byte_buffer chunk(size_t{1} << 16);
    std::string_view ending;
    while (ending.empty()) {
      refresh_view();
      if (stop_requested()) ending = "the interruption";
      if (elapsed() >= duration_) ending = "the time limit";
      // One more read takes what had arrived by then.
      const size_t size = link_.read(chunk, refresh_interval * (ending.empty() ? 1 : 0));
      if (size != 0) closed_at_ = never;
      capture_.add(byte_view(chunk).first(size));
      const bool stays_down = ending.empty() && link_.state() != link_state::up && !bridge_gap();
      if (stays_down || elapsed() - closed_at_ > wait_) ending = "the disconnection";
    }
    if (view_) view_->finish();
    return ending;
  }

  // The link went down in mid-stream, and the rest of the duration was not recorded.
  bool fell_short() const {
    const bool down = link_.state() != link_state::up || closed_at_ != never;
    return down && duration_ != never && capture_.is_in_mid_stream();
  }

 private:
  seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

  // Returns whether the link is up again.
  bool bridge_gap() {
    const seconds down_at = elapsed();
    if (link_.state() == link_state::closed) {
      // A server that has said all it had to say is done, as an emulator is when it exits. Only a
      // binary stream shows that more was to come: a console may end anywhere.
      const bool more_is_due = capture_.bytes() == 0 || duration_ != never ||
                               (capture_.is_in_mid_stream() && !capture_.is_console_text());
      if (!more_is_due) return false;
      closed_at_ = std::min(closed_at_, down_at);
    }
    const seconds patience = std::min(std::min(closed_at_, down_at) + wait_, duration_) - down_at;
    if (patience <= seconds(0)) return false;
    // A server that accepts and closes again and again makes one gap.
    const bool is_new_gap = closed_at_ >= down_at;
    if (view_) live_view::erase();
    if (is_new_gap) {
      console.warn(fmt::format("The link went down at {:.1f} s, after byte {}. Reconnecting.",
                               down_at.count(), capture_.bytes()));
    }
    if (!link_.reconnect(patience)) return false;
    if (is_new_gap) {
      console.note(
          fmt::format("Reconnected after a gap of {:.1f} s.", (elapsed() - down_at).count()));
    }
    return true;
  }

  void refresh_view() {
    if (!view_ || elapsed() < next_refresh_) return;
    view_->refresh(elapsed());
    next_refresh_ = elapsed() + refresh_interval;
  }

  board_link& link_;
  recording& capture_;
  const seconds wait_;
  const seconds duration_;
  std::optional<live_view> view_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  seconds next_refresh_{0};
  seconds closed_at_ = never;  // when the server closed, until it sends again
};

class listen_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"SOURCE", &link_.source,
         "A serial port such as /dev/ttyACM0, or a TCP address as HOST:PORT"},
        {"-o,--output", &output_, "The capture to write, or - for standard output", true},
        {"--baud", &link_.baud, "The serial port's rate; by default it stays as it is"},
        {"--stop-bits", &link_.stop_bits, "The serial port's stop bits: 1, the default, or 2"},
        {"--rts-cts", &link_.rts_cts, "Use the serial port's hardware flow control"},
        {"--rtt-channel", &link_.rtt_channel, "The RTT channel to ask J-Link's server for"},
        {"--wait", &wait_, "Seconds to keep trying whenever the port or the server is not there"},
        {"--duration", &duration_, "Seconds after which to stop"},
        {"--strict", &strict_, "Exit with 1 where `summary --strict` would, or no trace came"},
    };
  }

  exit_code run() {
    if (!(wait_.value_or(0) >= 0) || !(duration_.value_or(1) > 0)) {
      throw error("--wait and --duration take seconds; give a positive number");
    }
    std::error_code absent;
    if (weakly_canonical(std::filesystem::path(link_.source), absent) ==
            weakly_canonical(std::filesystem::path(output_), absent) &&
        !absent) {
      throw error("{}: it is also the source; give -o another name", output_);
    }
    capture_file file(output_);
    catch_stop_signals();
    // What went down a pipe cannot be read again for the verdict.
    std::optional<output_file> copy;
    if (strict_ && !is_regular_file(output_)) {
      copy.emplace(std::filesystem::temp_directory_path() / "flatring-listen");
    }
    recording capture([&](byte_view bytes) {
      if (capture.has_trace()) give_name(file);
      file.write(bytes);
      if (copy) copy->write(bytes);
    });

    const seconds wait(wait_.value_or(0));
    board_link link(link_, wait);
    console.note(fmt::format("Listening to {}. Ctrl-C ends the capture.", link_.source));
    listener session(link, link_, capture, wait, duration_ ? seconds(*duration_) : never);
    const std::string_view ending = session.run();
    if (capture.bytes() == 0) {
      throw error("{}: nothing came before {}; check that the firmware drains its stream",
                  link_.source, ending);
    }
    capture.finish();
    if (copy) copy->flush();
    const std::string saved = (copy ? copy->temporary_path() : file.path()).string();
    const bool has_trace = capture.has_trace() || holds_trace(saved);
    if (!has_trace && !file.has_its_name()) {
      throw error("{}: no trace came before {}, so it stays as it was; what came is in {}", output_,
                  ending, file.path().string());
    }
    give_name(file);
    console.note(fmt::format("Saved {} after {}: {}.", output_, ending, capture.describe()));
    if (!has_trace) {
      console.warn("No frame came. If the firmware sends a stream, check --baud and the wiring.");
    }
    if (session.fell_short()) console.warn("The link was down for the rest of --duration.");
    if (!strict_) return exit_code::done;
    const exit_code verdict = has_trace ? judge(copy ? saved : output_) : exit_code::gate_failed;
    return session.fell_short() ? exit_code::gate_failed : verdict;
  }

 private:
  static void give_name(capture_file& file) {
    if (file.has_its_name()) return;
    if (is_terminal(stderr)) live_view::erase();
    console.note(fmt::format("The earlier capture is now {}.", file.take_name().string()));
  }

  // In any form, such as an ETDump that the firmware printed as base64.
  static bool holds_trace(const std::string& path) try {
    return is_regular_file(path) && !load_captures({path}).empty();
  } catch (const error&) {
    return false;
  }

  static exit_code judge(const std::string& path) try {
    capture_options options;
    options.pick = "all";
    options.strict = true;
    const std::vector<trace> traces = load_health({path}, options, console);
    warn_about_health(traces, console);
    return options.outcome_for(traces);
  } catch (const error& problem) {
    console.warn(problem.what());
    return exit_code::gate_failed;
  }

  link_options link_;
  std::string output_;
  std::optional<double> wait_;
  std::optional<double> duration_;
  bool strict_ = false;
};

}  // namespace

command listen_command() {
  return make_command<listen_call>("listen", "Record from a serial port or a TCP address");
}

}  // namespace flatring::host
