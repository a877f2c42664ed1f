// SPDX-License-Identifier: MIT
#include "platform/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace flatring::host {

bool is_terminal(std::FILE* file) { return isatty(fileno(file)) != 0; }

terminal_size size_of_terminal(std::FILE* file) {
  winsize size{};
  if (ioctl(fileno(file), TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
    return {};
  return {size.ws_col, size.ws_row};
}

}  // namespace flatring::host
