// SPDX-License-Identifier: MIT
//
// Signals and the standard streams: what keeps a command's exit orderly when its surroundings fail.
// On Windows, the signals are Ctrl-C, Ctrl-Break and the closing of the console.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace flatring::host {

// For main(), before any file is opened. Afterwards a file size limit fails a write as a full disk
// does, an input that shrinks while it is mapped ends the process with `failure_code`, and no file
// can take the place of a standard stream that was closed. The standard streams carry bytes as they
// are, and a terminal takes UTF-8.
void prepare_process(int failure_code);

// Those of main(), without the program's name. All text and paths of the host are in UTF-8.
std::vector<std::string> arguments_in_utf8(int count, char** arguments);

// No other running process has the same.
uint64_t process_number();

// Writes at once, if that can be done. A closed or full stream is no reason to stop.
void write_if_possible(std::FILE* stream, std::string_view text);

// From now on SIGINT, SIGTERM and SIGHUP only make stop_requested() true, and a pipe without a
// reader fails the write.
void catch_stop_signals();
bool stop_requested();

// A signal that ends the process first removes the file. `path` must last until it is forgotten.
void remove_at_signal(const std::filesystem::path& path);
void forget_at_signal(const std::filesystem::path& path);

// Holds SIGINT, SIGTERM and SIGHUP back while it lives.
class signal_delay {
 public:
  signal_delay();
  ~signal_delay();
  signal_delay(const signal_delay&) = delete;
  signal_delay& operator=(const signal_delay&) = delete;

  bool one_waits() const;

 private:
  struct hold;
  std::unique_ptr<hold> hold_;
};

}  // namespace flatring::host
