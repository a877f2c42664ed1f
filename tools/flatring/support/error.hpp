// SPDX-License-Identifier: MIT
//
// The one exception that the command expects. It ends the command with exit code 2.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace flatring::host {

// The message gives the cause and the fix. Readers leave out the file; about_file() adds it.
class error : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

inline std::string display_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

// Runs `work`, and names the file in any error that it throws.
auto about_file(const std::string& path, auto work) try {
  return work();
} catch (const error& problem) {
  throw error("{}: {}", display_name(path), problem.what());
}

}  // namespace flatring::host
