// SPDX-License-Identifier: MIT
#include "cli/live_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/console.hpp"
#include "platform/terminal.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

constexpr std::chrono::seconds rate_window{2};
constexpr std::string_view erase_below = "\r\x1b[J";
constexpr size_t status_lines = 3;

// A quarter of the screen is left to the firmware's text.
size_t lines_for_figures() {
  const size_t view = std::min<size_t>(size_of_terminal(stderr).rows * 3 / 4, 32);
  return view - std::min(view, status_lines);
}

}  // namespace

live_view::live_view(recording& capture, const link_options& link)
    : capture_(capture), link_(link) {
  capture.watcher = [this](uint32_t channel, byte_view bytes) {
    if (channel == 0) console_.feed(bytes);
    if (reading_) reading_->add(channel, bytes);
  };
}

live_view::~live_view() {
  capture_.watcher = nullptr;
  erase();
}

void live_view::erase() { write_to_standard_error(erase_below); }

std::string live_view::describe_link(seconds elapsed) {
  const link_sample now =
      samples_.emplace_back(link_sample{elapsed, capture_.bytes(), capture_.counts().events});
  while (samples_.size() > 2 && elapsed - samples_[1].time >= rate_window) samples_.pop_front();
  const link_sample& then = samples_.front();
  const auto rate_of = [&](uint64_t amount) {
    return amount == 0 ? 0 : static_cast<double>(amount) / (now.time - then.time).count();
  };
  const double bytes = rate_of(now.bytes - then.bytes);
  std::string text =
      fmt::format("Link: {}/s, {} events/s", format_bytes(bytes),
                  grouped(static_cast<uint64_t>(std::round(rate_of(now.events - then.events)))));
  if (link_.baud) {
    const auto bits = static_cast<double>(1 + 8 + link_.stop_bits.value_or(1));
    text +=
        fmt::format(", {:.0f}% of {} baud", 100 * bytes * bits / static_cast<double>(*link_.baud),
                    grouped(*link_.baud));
  }
  return text;
}

std::vector<std::string> live_view::figures(size_t most) {
  try {
    if (reading_) return reading_->figures().lines(most);
  } catch (const error& problem) {
    problem_ = printable(problem.what());
    reading_.reset();
  }
  return {"The capture goes on without figures: " + problem_};
}

std::string live_view::take_console_lines() {
  std::string text(erase_below);
  for (const std::string& line : console_.take_lines()) text += line + '\n';
  return text;
}

// The cursor returns to the top of the view, so that erasing it needs no count of its lines. They
// are cut at the edge of the screen, where wrapping would move the rest.
void live_view::refresh(seconds elapsed) {
  const auto whole_seconds = static_cast<uint64_t>(elapsed.count());
  std::vector<std::string> lines = figures(lines_for_figures());
  lines.insert(lines.begin(),
               {fmt::format("{}:{:02}:{:02}  {}", whole_seconds / 3600, whole_seconds / 60 % 60,
                            whole_seconds % 60, capture_.describe()),
                describe_link(elapsed)});
  std::string text = take_console_lines() + "\x1b[?7l" + console_.unfinished();
  for (const std::string& line : lines) text += '\n' + line;
  write_to_standard_error(fmt::format("{}\x1b[?7h\r\x1b[{}A", text, lines.size()));
}

void live_view::finish() {
  std::string text = take_console_lines();
  if (const std::string last = console_.unfinished(); !last.empty()) text += last + '\n';
  figures(0);  // takes the last bytes, so that the link is quiet for the next call
  for (const std::string& line : figures(lines_for_figures())) text += line + '\n';
  write_to_standard_error(text);
}

}  // namespace flatring::host
