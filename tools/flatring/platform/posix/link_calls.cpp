// SPDX-License-Identifier: MIT
#include "platform/link_calls.hpp"

#include <cstdint>
#include <utility>

#if defined(__linux__) && defined(TCGETS2)
// This header has termios2, but also a termios that clashes with the C library's.
#define termios kernel_termios  // NOLINT(readability-identifier-naming)
#include <asm/termbits.h>
#undef termios
#endif

namespace flatring::host {
namespace {

#ifdef __APPLE__
constexpr int idle_seconds_option = TCP_KEEPALIVE;
#else
constexpr int idle_seconds_option = TCP_KEEPIDLE;
#endif

// Opening a port raises DTR and RTS, and some boards reset at that edge. No program can prevent
// it, but lines that stay raised when the port closes have no edge the next time.
void keep_lines_raised(asio::serial_port& port) {
  termios settings{};
  if (tcgetattr(port.native_handle(), &settings) != 0) return;
  settings.c_cflag &= ~tcflag_t{HUPCL};
  tcsetattr(port.native_handle(), TCSANOW, &settings);
}

}  // namespace

std::error_code open_port(asio::serial_port& port, const std::string& name) {
  std::error_code failure;
  port.open(name, failure);
  if (!failure) keep_lines_raised(port);
  return {failure.value(), std::generic_category()};
}

std::error_code set_rate(asio::serial_port& port, unsigned baud) {
  std::error_code failure;
  port.set_option(asio::serial_port::baud_rate(baud), failure);
#if defined(__linux__) && defined(TCGETS2)
  // Asio knows only the standard rates.
  termios2 settings{};
  if (!failure || ioctl(port.native_handle(), TCGETS2, &settings) != 0) return failure;
  settings.c_cflag = (settings.c_cflag & ~tcflag_t{CBAUD | CIBAUD}) | BOTHER;
  settings.c_ospeed = baud;
  // A driver that cannot make a rate sets another one. A UART bears a difference of about 3%.
  if (ioctl(port.native_handle(), TCSETS2, &settings) == 0 &&
      ioctl(port.native_handle(), TCGETS2, &settings) == 0 &&
      settings.c_ospeed >= uint64_t{baud} * 97 / 100 &&
      settings.c_ospeed <= uint64_t{baud} * 103 / 100) {
    return {};
  }
#endif
  return failure;
}

void probe_when_idle(asio::ip::tcp::socket& socket) {
  std::error_code ignored;
  socket.set_option(asio::socket_base::keep_alive(true), ignored);
  for (const auto& [name, value] : {std::pair{idle_seconds_option, 4}, std::pair{TCP_KEEPINTVL, 2},
                                    std::pair{TCP_KEEPCNT, 3}}) {
    setsockopt(socket.native_handle(), IPPROTO_TCP, name, &value, sizeof value);
  }
}

}  // namespace flatring::host
