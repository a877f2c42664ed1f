// SPDX-License-Identifier: MIT
#include "platform/link.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/serial_port.hpp>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <string_view>
#include <thread>

#include "support/error.hpp"

#if defined(__linux__) && defined(TCGETS2)
// This header has termios2, but also a termios that clashes with the C library's.
#define termios kernel_termios  // NOLINT(readability-identifier-naming)
#include <asm/termbits.h>
#undef termios
#endif

namespace flatring::host {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr milliseconds connect_timeout{10'000};
constexpr milliseconds retry_interval{50};

volatile std::sig_atomic_t stop_signal = 0;

struct tcp_address {
  std::string host;
  std::string port;
};

std::optional<tcp_address> parse_address(const std::string& source) {
  std::string_view text = source;
  const bool says_tcp = text.starts_with("tcp:");
  std::error_code unknown;
  if (says_tcp) {
    text.remove_prefix(text.starts_with("tcp://") ? 6 : 4);
  } else if (text.find(':') == std::string_view::npos || text.find('/') != std::string_view::npos ||
             std::filesystem::exists(source, unknown)) {
    return std::nullopt;
  }
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const std::string_view port = colon != std::string_view::npos ? text.substr(colon + 1) : "";
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  uint16_t number = 0;
  const char* const end = port.data() + port.size();
  if (host.empty() || std::from_chars(port.data(), end, number).ptr != end || number == 0) {
    throw error("{}: it is no TCP address; give a host and a port, as HOST:PORT", source);
  }
  return tcp_address{std::string(host), std::string(port)};
}

// Asio knows only the standard rates on Linux, where drivers also take ones such as 250000.
std::error_code set_rate(asio::serial_port& port, uint64_t baud) {
  if (baud == 0 || baud > UINT32_MAX) return std::make_error_code(std::errc::invalid_argument);
  std::error_code failure;
  port.set_option(asio::serial_port::baud_rate(static_cast<unsigned>(baud)), failure);
#if defined(__linux__) && defined(TCGETS2)
  termios2 settings{};
  if (!failure || ioctl(port.native_handle(), TCGETS2, &settings) != 0) return failure;
  settings.c_cflag = (settings.c_cflag & ~tcflag_t{CBAUD | CIBAUD}) | BOTHER;
  settings.c_ospeed = static_cast<speed_t>(baud);
  // A driver that cannot make a rate sets another one. A UART bears a difference of about 3%.
  if (ioctl(port.native_handle(), TCSETS2, &settings) == 0 &&
      ioctl(port.native_handle(), TCGETS2, &settings) == 0 &&
      settings.c_ospeed >= baud * 97 / 100 && settings.c_ospeed <= baud * 103 / 100) {
    return {};
  }
#endif
  return failure;
}

}  // namespace

// Either the socket or the port is open. Opening returns an error where the other end is not there
// yet, and throws where waiting would not help.
struct board_link::connection {
  asio::io_context context;
  asio::ip::tcp::socket socket{context};
  asio::serial_port port{context};

  // Runs the operation that was begun on `stream`, and cancels it at the timeout or a signal.
  void await(auto& stream, milliseconds timeout) {
    const auto deadline = steady_clock::now() + timeout;
    context.restart();
    while (!context.stopped() && !stop_requested() && steady_clock::now() < deadline) {
      context.run_until(std::min(deadline, steady_clock::now() + retry_interval));
    }
    std::error_code ignored;
    stream.cancel(ignored);
    context.run();
  }

  std::error_code open_tcp(const std::string& source, const tcp_address& address) {
    std::error_code failure;
    asio::ip::tcp::resolver resolver(context);
    const auto candidates = resolver.resolve(address.host, address.port,
                                             asio::ip::tcp::resolver::numeric_service, failure);
    if (failure) {
      throw error("{}: cannot find that host: {}; check its name", source, failure.message());
    }
    for (const auto& candidate : candidates) {
      socket.async_connect(candidate, [&](std::error_code result) { failure = result; });
      await(socket, connect_timeout);
      // A server that sent all it had and reset the connection has left bytes to read.
      if (!failure || failure == asio::error::connection_reset ||
          failure == asio::error::broken_pipe) {
        return {};
      }
      socket.close();
    }
    return failure == asio::error::operation_aborted ? asio::error::timed_out : failure;
  }

  // Eight data bits, no parity, and no byte changed, echoed or taken for flow control.
  std::error_code open_serial(const std::string& path, std::optional<uint64_t> baud) {
    std::error_code failure;
    const auto status = std::filesystem::status(path, failure);
    const bool is_saved = is_regular_file(status) || is_directory(status);
    if (!is_saved) port.open(path, failure);
    if (is_saved || failure.value() == ENOTTY) {
      throw error("{}: it is no serial port; give a saved capture to `flatring summary`", path);
    }
    if (failure) return failure;
    // Opening leaves the sending of XOFF as it was. Flow control by RTS and CTS may stay.
    using flow_control = asio::serial_port::flow_control;
    flow_control flow;
    port.get_option(flow, failure);
    if (flow.value() == flow_control::software) port.set_option(flow_control(), failure);
    if (!failure && baud) failure = set_rate(port, *baud);
    if (failure) {
      throw error("{}: cannot set the port up: {}; check --baud", path, failure.message());
    }
    return {};
  }

  std::optional<size_t> read(auto& stream, std::span<uint8_t> into, milliseconds timeout) {
    std::optional<size_t> count;
    stream.async_read_some(asio::buffer(into.data(), into.size()),
                           [&](std::error_code failure, size_t size) {
                             if (!failure || failure == asio::error::operation_aborted)
                               count = size;
                           });
    await(stream, timeout);
    return count;
  }
};

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_signal = 1; };
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(signal_number, &action, &before);
    // Under nohup, a closed terminal does not end the capture.
    if (signal_number == SIGHUP && before.sa_handler == SIG_IGN)
      sigaction(SIGHUP, &before, nullptr);
  }
}

bool stop_requested() { return stop_signal != 0; }

board_link::board_link(const std::string& source, std::optional<uint64_t> baud,
                       std::chrono::duration<double> patience)
    : connection_(std::make_unique<connection>()) {
  const std::optional<tcp_address> address = parse_address(source);
  if (address && baud) throw error("{}: --baud is for a serial port; leave it out", source);
  const auto start = steady_clock::now();
  while (const std::error_code failure = address ? connection_->open_tcp(source, *address)
                                                 : connection_->open_serial(source, baud)) {
    if (stop_requested() || steady_clock::now() - start >= patience) {
      throw error("{}: cannot {}: {}; {}, or give --wait", source, address ? "connect" : "open it",
                  failure.message(),
                  address ? "start the server first" : "check the path and your access to it");
    }
    std::this_thread::sleep_for(retry_interval);
  }
}

board_link::~board_link() = default;

std::optional<size_t> board_link::read(std::span<uint8_t> into, milliseconds timeout) const {
  connection& link = *connection_;
  return link.port.is_open() ? link.read(link.port, into, timeout)
                             : link.read(link.socket, into, timeout);
}

}  // namespace flatring::host
