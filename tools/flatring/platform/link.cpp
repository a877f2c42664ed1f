// SPDX-License-Identifier: MIT
#include "platform/link.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/serial_port.hpp>
#include <asio/write.hpp>
#include <charconv>
#include <filesystem>
#include <string_view>
#include <thread>
#include <utility>

#include "platform/link_calls.hpp"
#include "platform/process.hpp"
#include "support/error.hpp"

namespace flatring::host {

struct tcp_address {
  std::string host;
  std::string port;
};

namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr milliseconds connect_timeout{10'000};
constexpr milliseconds retry_interval{50};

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

}  // namespace

// Either the socket or the port is open. Opening returns an error where the other end is not there
// yet, and throws where waiting would not help.
struct board_link::connection {
  link_options options;
  std::optional<tcp_address> address;
  link_state state = link_state::lost;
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

  std::error_code open_tcp() {
    std::error_code failure;
    asio::ip::tcp::resolver resolver(context);
    const auto candidates = resolver.resolve(address->host, address->port,
                                             asio::ip::tcp::resolver::numeric_service, failure);
    if (failure) {
      throw error("{}: cannot find that host: {}; check its name", options.source,
                  failure.message());
    }
    for (const auto& candidate : candidates) {
      socket.async_connect(candidate, [&](std::error_code result) { failure = result; });
      await(socket, connect_timeout);
      // A server that sent all it had and reset the connection has left bytes to read.
      if (!failure || failure == asio::error::connection_reset ||
          failure == asio::error::broken_pipe) {
        ask_for_channel();
        probe_when_idle(socket);
        return {};
      }
      socket.close();
    }
    return failure == asio::error::operation_aborted ? asio::error::timed_out : failure;
  }

  // J-Link heeds this only in the first 100 ms of a connection.
  void ask_for_channel() {
    if (!options.rtt_channel) return;
    const auto request = fmt::format("$$SEGGER_TELNET_ConfigStr=RTTCh;{}$$", *options.rtt_channel);
    std::error_code ignored;  // the next read reports a dead connection
    asio::write(socket, asio::buffer(request), ignored);
  }

  // Eight data bits, no parity, and no byte changed, echoed or taken for flow control.
  std::error_code open_serial() {
    using flow = asio::serial_port::flow_control;
    using stop = asio::serial_port::stop_bits;
    const std::string& path = options.source;
    std::error_code failure;
    const auto status = std::filesystem::status(path, failure);
    const bool is_saved = is_regular_file(status) || is_directory(status);
    if (!is_saved) failure = open_port(port, path);
    if (is_saved || failure == std::errc::inappropriate_io_control_operation) {
      throw error("{}: it is no serial port; give a saved capture to `flatring summary`", path);
    }
    if (failure) return failure;
    port.set_option(flow(options.rts_cts ? flow::hardware : flow::none), failure);
    if (!failure) port.set_option(stop(options.stop_bits == 2U ? stop::two : stop::one), failure);
    if (!failure && options.baud) {
      failure = *options.baud == 0 || *options.baud > UINT32_MAX
                    ? std::make_error_code(std::errc::invalid_argument)
                    : set_rate(port, static_cast<unsigned>(*options.baud));
    }
    if (failure) {
      throw error("{}: cannot set the port up: {}; check --baud", path, failure.message());
    }
    // An adapter that is plugged in again starts at its default rate.
    asio::serial_port::baud_rate found;
    port.get_option(found, failure);
    if (!options.baud && !failure && found.value() != 0) options.baud = found.value();
    return {};
  }

  std::error_code open() {
    close();
    const std::error_code failure = address ? open_tcp() : open_serial();
    if (!failure) state = link_state::up;
    return failure;
  }

  // An unplugged adapter gets its old name back only if nobody still holds that name open.
  void close() {
    std::error_code ignored;
    socket.close(ignored);
    port.close(ignored);
  }

  size_t read(auto& stream, std::span<uint8_t> into, milliseconds timeout) {
    size_t count = 0;
    stream.async_read_some(
        asio::buffer(into.data(), into.size()), [&](std::error_code failure, size_t size) {
          count = size;
          if (!failure || failure == asio::error::operation_aborted) return;
          state = address && failure == asio::error::eof ? link_state::closed : link_state::lost;
        });
    await(stream, timeout);
    if (state != link_state::up) close();
    return count;
  }
};

board_link::board_link(link_options options, seconds patience)
    : connection_(std::make_unique<connection>()) {
  const std::string source = options.source;
  const bool tcp = (connection_->address = parse_address(source)).has_value();
  if (tcp && (options.baud || options.stop_bits || options.rts_cts)) {
    throw error("{}: --baud, --stop-bits or --rts-cts is for a serial port; leave it out", source);
  }
  if (!tcp && options.rtt_channel) {
    throw error("{}: --rtt-channel is for J-Link's server; give its HOST:PORT", source);
  }
  if (options.stop_bits && options.stop_bits != 1U && options.stop_bits != 2U) {
    throw error("--stop-bits {}: give 1 or 2", *options.stop_bits);
  }
  connection_->options = std::move(options);
  const auto start = steady_clock::now();
  while (const std::error_code failure = connection_->open()) {
    if (stop_requested() || steady_clock::now() - start >= patience) {
      throw error("{}: cannot {}: {}; {}, or give --wait", source, tcp ? "connect" : "open it",
                  failure.message(),
                  tcp ? "start the server first" : "check the path and your access to it");
    }
    std::this_thread::sleep_for(retry_interval);
  }
}

board_link::~board_link() = default;

size_t board_link::read(std::span<uint8_t> into, milliseconds timeout) {
  connection& link = *connection_;
  if (link.state != link_state::up) return 0;
  return link.address ? link.read(link.socket, into, timeout) : link.read(link.port, into, timeout);
}

link_state board_link::state() const { return connection_->state; }

bool board_link::reconnect(seconds patience) {
  for (const auto start = steady_clock::now();
       !stop_requested() && steady_clock::now() - start < patience;) {
    std::this_thread::sleep_for(retry_interval);
    try {
      if (!connection_->open()) return true;
    } catch (const error&) {
      // These options worked before, so the device or the network is still on its way back.
    }
  }
  return false;
}

}  // namespace flatring::host
