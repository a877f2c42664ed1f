// SPDX-License-Identifier: MIT
//
// The host's end of a live link to a board: a serial port or a TCP connection. It only reads.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace flatring::host {

// From now on SIGINT, SIGTERM and SIGHUP only make stop_requested() true.
void catch_stop_signals();
bool stop_requested();

class board_link {
 public:
  // `source` is HOST:PORT, which may begin with tcp: or tcp://, or else the path of a serial port.
  // Without `baud` the port keeps its rate. Tries for `patience` while the other end is not there.
  board_link(const std::string& source, std::optional<uint64_t> baud,
             std::chrono::duration<double> patience);
  ~board_link();
  board_link(const board_link&) = delete;
  board_link& operator=(const board_link&) = delete;

  // Waits for bytes, but no longer than `timeout` or a signal, and returns how many came.
  // Returns nothing once the other end is gone.
  std::optional<size_t> read(std::span<uint8_t> into, std::chrono::milliseconds timeout) const;

 private:
  struct connection;
  std::unique_ptr<connection> connection_;
};

}  // namespace flatring::host
