// SPDX-License-Identifier: MIT
//
// The host's end of a live link to a board: a serial port or a TCP connection. It sends nothing to
// the board.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace flatring::host {

struct link_options {
  // HOST:PORT, which may begin with tcp: or tcp://, or else a serial port: its path, or COM3.
  std::string source;
  std::optional<uint64_t> baud;         // without it the port keeps its rate
  std::optional<uint64_t> stop_bits;    // 1 by default
  bool rts_cts = false;                 // by default there is no flow control
  std::optional<uint64_t> rtt_channel;  // to ask J-Link's server for
};

enum class link_state : uint8_t {
  up,
  closed,  // by the server, in good order
  lost,    // unplugged, reset or timed out
};

class board_link {
 public:
  using seconds = std::chrono::duration<double>;

  // Tries for `patience` while the other end is not there, and then throws.
  board_link(link_options options, seconds patience);
  ~board_link();
  board_link(const board_link&) = delete;
  board_link& operator=(const board_link&) = delete;

  // Waits for bytes, but no longer than `timeout` or a signal, and returns how many came.
  size_t read(std::span<uint8_t> into, std::chrono::milliseconds timeout);

  link_state state() const;

  // For a link that is no longer up. Tries for `patience` or until a signal, and never throws.
  bool reconnect(seconds patience);

 private:
  struct connection;
  std::unique_ptr<connection> connection_;
};

}  // namespace flatring::host
