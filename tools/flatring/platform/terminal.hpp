// SPDX-License-Identifier: MIT
//
// Whether a standard stream is a terminal, and how large.
#pragma once

#include <cstddef>
#include <cstdio>
#include <cstdlib>

namespace flatring::host {

bool is_terminal(std::FILE* file);

// In characters. The defaults are for a terminal that does not say.
struct terminal_size {
  size_t columns = 80;
  size_t rows = 24;
};
terminal_size size_of_terminal(std::FILE* file);

inline bool wants_colour(std::FILE* file) {
  return is_terminal(file) && std::getenv("NO_COLOR") == nullptr;
}

}  // namespace flatring::host
