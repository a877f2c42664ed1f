// SPDX-License-Identifier: MIT
#include "platform/link.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string_view>
#include <thread>
#include <utility>

#include "support/error.hpp"

namespace flatring::host {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds connect_timeout{10'000};
constexpr milliseconds retry_interval{50};

volatile std::sig_atomic_t stop_signal = 0;

// Closes its descriptor, and keeps errno, unless that is taken.
struct owned_descriptor {
  int value;

  explicit owned_descriptor(int descriptor) : value(descriptor) {}
  owned_descriptor(const owned_descriptor&) = delete;
  owned_descriptor& operator=(const owned_descriptor&) = delete;
  ~owned_descriptor() {
    const int cause = errno;
    if (value >= 0) close(value);
    errno = cause;
  }

  int take() { return std::exchange(value, -1); }
};

bool wait_for(int descriptor, short events, milliseconds timeout) {
  pollfd request = {descriptor, events, 0};
  return poll(&request, 1, static_cast<int>(timeout.count())) > 0;
}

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

// Each of these returns -1, with errno, where the other end is not there.

int connect_to(const addrinfo& address) {
  owned_descriptor link(socket(address.ai_family, address.ai_socktype, address.ai_protocol));
  if (link.value < 0 || fcntl(link.value, F_SETFL, O_NONBLOCK) != 0) return -1;
  if (connect(link.value, address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS) {
    return -1;
  }
  int cause = ETIMEDOUT;
  socklen_t size = sizeof cause;
  if (wait_for(link.value, POLLOUT, connect_timeout)) {
    getsockopt(link.value, SOL_SOCKET, SO_ERROR, &cause, &size);
  }
  errno = cause;
  // A server that sent all it had and reset the connection has left bytes to read.
  return cause == 0 || cause == ECONNRESET || cause == EPIPE ? link.take() : -1;
}

int open_tcp(const std::string& source, const tcp_address& address) {
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  wanted.ai_flags = AI_NUMERICSERV;
  addrinfo* found = nullptr;
  if (const int cause = getaddrinfo(address.host.c_str(), address.port.c_str(), &wanted, &found)) {
    throw error("{}: cannot find that host: {}; check its name", source, gai_strerror(cause));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int link = -1;
  for (; found != nullptr && link < 0 && !stop_requested(); found = found->ai_next) {
    link = connect_to(*found);
  }
  return link;
}

speed_t speed_for(uint64_t baud) {
#ifdef __linux__
  static constexpr std::pair<uint64_t, speed_t> speeds[] = {
      {1200, B1200},       {2400, B2400},       {4800, B4800},       {9600, B9600},
      {19200, B19200},     {38400, B38400},     {57600, B57600},     {115200, B115200},
      {230400, B230400},   {460800, B460800},   {500000, B500000},   {576000, B576000},
      {921600, B921600},   {1000000, B1000000}, {1152000, B1152000}, {1500000, B1500000},
      {2000000, B2000000}, {2500000, B2500000}, {3000000, B3000000}, {3500000, B3500000},
      {4000000, B4000000}};
  for (const auto& [rate, speed] : speeds) {
    if (rate == baud) return speed;
  }
  throw error(
      "--baud {} is no standard rate; use one such as 115200 or 921600, or set the port's "
      "rate beforehand and leave --baud out",
      baud);
#else
  return static_cast<speed_t>(baud);  // macOS and the BSDs take the number itself
#endif
}

// Eight data bits, no parity, and no byte changed, echoed or taken for flow control.
int open_serial(const std::string& path, std::optional<uint64_t> baud) {
  owned_descriptor link(open(path.c_str(), O_RDONLY | O_NOCTTY | O_NONBLOCK));
  if (link.value < 0) return -1;
  termios settings{};
  if (tcgetattr(link.value, &settings) != 0) {
    throw error("{}: it is no serial port; give a saved capture to `flatring summary`", path);
  }
  cfmakeraw(&settings);
  settings.c_iflag &= ~static_cast<tcflag_t>(IXOFF);
  settings.c_cflag |= CLOCAL | CREAD;
  if ((baud && cfsetspeed(&settings, speed_for(*baud)) != 0) ||
      tcsetattr(link.value, TCSANOW, &settings) != 0) {
    throw error("{}: cannot set the port up: {}; check --baud", path, std::strerror(errno));
  }
  return link.take();
}

}  // namespace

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
                       std::chrono::duration<double> patience) {
  const std::optional<tcp_address> address = parse_address(source);
  if (address && baud) throw error("{}: --baud is for a serial port; leave it out", source);
  const auto start = std::chrono::steady_clock::now();
  while ((descriptor_ = address ? open_tcp(source, *address) : open_serial(source, baud)) < 0) {
    const char* const cause = std::strerror(errno);
    if (stop_requested() || std::chrono::steady_clock::now() - start >= patience) {
      throw error("{}: cannot {}: {}; {}, or give --wait", source, address ? "connect" : "open it",
                  cause,
                  address ? "start the server first" : "check the path and your access to it");
    }
    std::this_thread::sleep_for(retry_interval);
  }
}

board_link::~board_link() { close(descriptor_); }

std::optional<size_t> board_link::read(std::span<uint8_t> into, milliseconds timeout) const {
  if (!wait_for(descriptor_, POLLIN, timeout)) return 0;
  const ssize_t count = ::read(descriptor_, into.data(), into.size());
  if (count > 0) return static_cast<size_t>(count);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  return std::nullopt;
}

}  // namespace flatring::host
