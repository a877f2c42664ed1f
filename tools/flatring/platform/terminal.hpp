// SPDX-License-Identifier: MIT
//
// Whether a standard stream is a terminal.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace flatring::host {

inline bool is_terminal(std::FILE* file) { return isatty(fileno(file)) != 0; }

inline bool wants_colour(std::FILE* file) {
  return is_terminal(file) && std::getenv("NO_COLOR") == nullptr;
}

}  // namespace flatring::host
