// SPDX-License-Identifier: MIT
#include "platform/link_calls.hpp"

#include <mstcpip.h>

#include <filesystem>

#include "platform/windows/handles.hpp"

namespace flatring::host {

// Not Asio's open(), which sets the rate to 9600 and lowers DTR and RTS, at which some boards
// reset.
std::error_code open_port(asio::serial_port& port, const std::string& name) {
  // Without the prefix, Windows knows only COM1 to COM9.
  const std::filesystem::path device = name.starts_with('\\') ? name : R"(\\.\)" + name;
  owned_handle handle = own(CreateFileW(device.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr,
                                        OPEN_EXISTING, FILE_FLAG_OVERLAPPED, nullptr));
  if (!handle) return last_error();
  DCB line{};
  line.DCBlength = sizeof line;
  if (!GetCommState(handle.get(), &line)) {
    return std::make_error_code(std::errc::inappropriate_io_control_operation);
  }
  line.ByteSize = 8;
  line.Parity = NOPARITY;
  line.fBinary = TRUE;
  line.fParity = line.fNull = line.fErrorChar = line.fAbortOnError = FALSE;
  // A read ends as soon as it has a byte, so one that is cancelled holds none.
  COMMTIMEOUTS timeouts{MAXDWORD, MAXDWORD, MAXDWORD - 1, 0, 0};
  if (!SetCommState(handle.get(), &line) || !SetCommTimeouts(handle.get(), &timeouts)) {
    return last_error();
  }
  // A driver's usual 4 KiB are full in 14 ms at 3 Mbaud. It may refuse more.
  constexpr DWORD queue_bytes = 1 << 20;
  SetupComm(handle.get(), queue_bytes, 4096);
  std::error_code failure;
  port.assign(handle.release(), failure);
  return failure;
}

std::error_code set_rate(asio::serial_port& port, unsigned baud) {
  std::error_code failure;
  port.set_option(asio::serial_port::baud_rate(baud), failure);
  return failure;
}

void probe_when_idle(asio::ip::tcp::socket& socket) {
  // In milliseconds. Windows gives up after ten probes.
  tcp_keepalive probes{.onoff = 1, .keepalivetime = 4000, .keepaliveinterval = 600};
  DWORD returned = 0;
  WSAIoctl(socket.native_handle(), SIO_KEEPALIVE_VALS, &probes, sizeof probes, nullptr, 0,
           &returned, nullptr, nullptr);
}

}  // namespace flatring::host
