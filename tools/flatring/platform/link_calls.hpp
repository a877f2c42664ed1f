// SPDX-License-Identifier: MIT
//
// What link.cpp needs of ports and sockets beyond Asio. posix/ and windows/ each implement it.
#pragma once

#include <asio/ip/tcp.hpp>
#include <asio/serial_port.hpp>
#include <string>
#include <system_error>

namespace flatring::host {

// Opens the port at its present rate, with eight data bits, no parity, and no byte changed or
// echoed. Gives std::errc::inappropriate_io_control_operation for a device that is no serial port.
std::error_code open_port(asio::serial_port& port, const std::string& name);

// Also to a rate such as 250000, which is not a standard one, if the driver can make it.
std::error_code set_rate(asio::serial_port& port, unsigned baud);

// A peer whose cable is pulled says nothing, so the system must ask. It then knows within 10 s.
void probe_when_idle(asio::ip::tcp::socket& socket);

}  // namespace flatring::host
