// SPDX-License-Identifier: MIT
//
// Paths as text. Unlike std::filesystem on Windows, this takes bytes that are not UTF-8.
#pragma once

#include <filesystem>
#include <string>

namespace flatring::host {

inline std::string without_folders(const std::string& path) {
  constexpr char separators[] = {'/', std::filesystem::path::preferred_separator, '\0'};
  return path.substr(path.find_last_of(separators) + 1);
}

}  // namespace flatring::host
