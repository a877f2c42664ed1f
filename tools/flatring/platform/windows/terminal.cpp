// SPDX-License-Identifier: MIT
#include "platform/terminal.hpp"

#include "platform/windows/handles.hpp"

namespace flatring::host {

// Not _isatty(), which is also true of NUL, and of an old console that would print control codes.
bool is_terminal(std::FILE* file) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(file), &mode) && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

terminal_size size_of_terminal(std::FILE* file) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(handle_of(file), &screen)) return {};
  const SMALL_RECT& window = screen.srWindow;
  return {static_cast<size_t>(window.Right - window.Left + 1),
          static_cast<size_t>(window.Bottom - window.Top + 1)};
}

}  // namespace flatring::host
