// SPDX-License-Identifier: MIT
#include "platform/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "support/text.hpp"

namespace flatring::host {

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool wants_colour(std::FILE* stream) {
  return is_terminal(stream) && std::getenv("NO_COLOR") == nullptr;
}

void warn(std::string_view sentence) { fmt::print(stderr, "warning: {}\n", printable(sentence)); }

void note(std::string_view sentence) { fmt::print(stderr, "{}\n", printable(sentence)); }

progress::progress(std::string label, uint64_t total)
    : label_(std::move(label)),
      total_(total),
      next_(total > 0 && is_terminal(stderr) ? 0 : UINT64_MAX) {}

progress::~progress() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

void progress::show(uint64_t done) {
  next_ = done + total_ / 100 + 1;
  if (std::chrono::steady_clock::now() - start_ < std::chrono::milliseconds(300)) return;
  fmt::print(stderr, "\r{} {}%", printable(label_), 100 * done / total_);
  shown_ = true;
}

}  // namespace flatring::host
