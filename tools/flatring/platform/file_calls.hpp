// SPDX-License-Identifier: MIT
//
// What this folder needs of files beyond std::filesystem. posix/ and windows/ each implement it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <utility>

#include "support/bytes.hpp"

namespace flatring::host {

enum class open_mode : uint8_t {
  read,
  create,  // fails where the name is taken
  append,  // to a file, which it makes if need be, or to a device or a pipe
};

// Both give null and set errno where they fail. No byte is translated, and others may read, rename
// or remove the file while it is open.
std::FILE* open_file(const std::filesystem::path& path, open_mode mode);
std::FILE* open_standard_output();

// The same under all names of a file.
using file_identity = std::pair<uint64_t, uint64_t>;

struct file_facts {
  file_identity identity;
  uint64_t size;
};

// Nothing for what is not a regular file.
std::optional<file_facts> facts_of(std::FILE* file);
std::optional<file_facts> facts_of(const std::filesystem::path& path);
std::optional<file_facts> facts_of_standard_output();

// Whether something other than a regular file has this name: a device, a pipe or a folder.
bool is_special_file(const std::filesystem::path& path);

// Where the links of an existing file's path lead.
std::filesystem::path real_path_of(const std::filesystem::path& path);

// Empty where the file cannot be mapped. The view outlives `file`.
byte_view map_file(std::FILE* file, uint64_t size);
void unmap_file(byte_view bytes);

}  // namespace flatring::host
