// SPDX-License-Identifier: MIT
#include "platform/process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>

namespace flatring::host {
namespace {

constexpr std::array stop_signals = {SIGINT, SIGTERM, SIGHUP};

std::array<std::atomic<const char*>, 8> unfinished;
volatile std::sig_atomic_t stop_signal = 0;
volatile std::sig_atomic_t code_for_failure = 0;

void remove_unfinished() {
  for (const auto& entry : unfinished) {
    if (const char* path = entry.load()) unlink(path);
  }
}

void replace_unfinished(const char* before, const char* after) {
  for (auto& entry : unfinished) {
    if (entry.load() == before) {
      entry.store(after);
      return;
    }
  }
}

void end_by_signal(int signal_number) {
  remove_unfinished();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void end_for_shrunken_input(int /*signal_number*/) {
  constexpr std::string_view message =
      "flatring: an input shrank or vanished while it was read; wait until it is written\n";
  remove_unfinished();
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(code_for_failure);
}

bool is_handled_by(int signal_number, void (*handler)(int)) {
  struct sigaction action {};
  return sigaction(signal_number, nullptr, &action) == 0 && action.sa_handler == handler;
}

}  // namespace

void prepare_process(int failure_code) {
  // Each stand-in is opened the wrong way round, so that using it still fails.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  code_for_failure = failure_code;
  std::signal(SIGBUS, end_for_shrunken_input);
  std::signal(SIGXFSZ, SIG_IGN);
}

std::vector<std::string> arguments_in_utf8(int count, char** arguments) {
  return {arguments + std::min(count, 1), arguments + count};
}

uint64_t process_number() { return static_cast<uint64_t>(getpid()); }

void write_if_possible(std::FILE* stream, std::string_view text) {
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
  std::signal(SIGPIPE, before);
}

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_signal = 1; };
  for (const int signal_number : stop_signals) {
    // Under nohup, a closed terminal does not end the capture.
    if (signal_number == SIGHUP && is_handled_by(SIGHUP, SIG_IGN)) continue;
    sigaction(signal_number, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

bool stop_requested() { return stop_signal != 0; }

void remove_at_signal(const std::filesystem::path& path) {
  for (const int signal_number : stop_signals) {
    if (is_handled_by(signal_number, SIG_DFL)) std::signal(signal_number, end_by_signal);
  }
  replace_unfinished(nullptr, path.c_str());
}

void forget_at_signal(const std::filesystem::path& path) {
  replace_unfinished(path.c_str(), nullptr);
}

struct signal_delay::hold {
  sigset_t held;
  sigset_t before;
};

signal_delay::signal_delay() : hold_(std::make_unique<hold>()) {
  sigemptyset(&hold_->held);
  for (const int signal_number : stop_signals) {
    if (!is_handled_by(signal_number, SIG_IGN)) sigaddset(&hold_->held, signal_number);
  }
  pthread_sigmask(SIG_BLOCK, &hold_->held, &hold_->before);
}

signal_delay::~signal_delay() { pthread_sigmask(SIG_SETMASK, &hold_->before, nullptr); }

bool signal_delay::one_waits() const {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(stop_signals, [&](int signal_number) {
    return sigismember(&pending, signal_number) == 1 &&
           sigismember(&hold_->held, signal_number) == 1;
  });
}

}  // namespace flatring::host
