// SPDX-License-Identifier: MIT
//
// Signals and the standard streams: what keeps a command's exit orderly when its surroundings fail.
#pragma once

#include <memory>
#include <string_view>

namespace flatring::host {

// For main(), before any file is opened. Afterwards a file size limit fails a write as a full disk
// does, an input that shrinks while it is mapped ends the process with `failure_code`, and no file
// can take the place of a standard stream that was closed.
void prepare_process(int failure_code);

// Writes to standard error, if that can be done. A closed or full one is no reason to stop.
void write_to_standard_error(std::string_view text);

// From now on SIGINT, SIGTERM and SIGHUP only make stop_requested() true, and a pipe without a
// reader fails the write.
void catch_stop_signals();
bool stop_requested();

// A signal that ends the process first removes the file. `path` must last until it is forgotten.
void remove_at_signal(const char* path);
void forget_at_signal(const char* path);

// Holds SIGINT, SIGTERM and SIGHUP back while it lives.
class signal_delay {
 public:
  signal_delay();
  ~signal_delay();
  signal_delay(const signal_delay&) = delete;
  signal_delay& operator=(const signal_delay&) = delete;

  bool one_waits() const;

 private:
  struct masks;
  std::unique_ptr<masks> masks_;
};

}  // namespace flatring::host
