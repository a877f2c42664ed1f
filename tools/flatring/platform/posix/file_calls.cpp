// SPDX-License-Identifier: MIT
#include "platform/file_calls.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace flatring::host {
namespace {

std::optional<file_facts> facts_in(const struct stat& about) {
  if (!S_ISREG(about.st_mode)) return std::nullopt;
  return file_facts{{about.st_dev, about.st_ino}, static_cast<uint64_t>(about.st_size)};
}

}  // namespace

std::FILE* open_file(const std::filesystem::path& path, open_mode mode) {
  if (mode == open_mode::read) return std::fopen(path.c_str(), "rb");
  return std::fopen(path.c_str(), mode == open_mode::create ? "wbx" : "ab");
}

std::FILE* open_standard_output() { return fdopen(dup(STDOUT_FILENO), "wb"); }

std::optional<file_facts> facts_of(std::FILE* file) {
  struct stat about {};
  return fstat(fileno(file), &about) == 0 ? facts_in(about) : std::nullopt;
}

std::optional<file_facts> facts_of(const std::filesystem::path& path) {
  struct stat about {};
  return stat(path.c_str(), &about) == 0 ? facts_in(about) : std::nullopt;
}

std::optional<file_facts> facts_of_standard_output() {
  struct stat about {};
  return fstat(STDOUT_FILENO, &about) == 0 ? facts_in(about) : std::nullopt;
}

bool is_special_file(const std::filesystem::path& path) {
  struct stat about {};
  return stat(path.c_str(), &about) == 0 && !S_ISREG(about.st_mode);
}

std::filesystem::path real_path_of(const std::filesystem::path& path) { return canonical(path); }

byte_view map_file(std::FILE* file, uint64_t size) {
  const void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  return start != MAP_FAILED ? byte_view(static_cast<const uint8_t*>(start), size) : byte_view();
}

void unmap_file(byte_view bytes) { munmap(const_cast<uint8_t*>(bytes.data()), bytes.size()); }

}  // namespace flatring::host
