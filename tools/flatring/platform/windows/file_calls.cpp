// SPDX-License-Identifier: MIT
#include "platform/file_calls.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "platform/windows/handles.hpp"

namespace flatring::host {
namespace {

constexpr DWORD longest_path = 32768;

owned_handle open_shared(const std::filesystem::path& path, DWORD access, DWORD creation) {
  constexpr DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  return own(CreateFileW(path.c_str(), access, sharing, nullptr, creation, FILE_ATTRIBUTE_NORMAL,
                         nullptr));
}

// Such as NUL, COM3 and named pipes. It asks the name alone, since opening one has effects.
bool names_device(const std::filesystem::path& path) {
  std::wstring full(longest_path, L'\0');
  GetFullPathNameW(path.c_str(), longest_path, full.data(), nullptr);
  return full.starts_with(LR"(\\.\)");
}

std::optional<file_facts> facts_of_handle(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION about{};
  if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &about)) {
    return std::nullopt;
  }
  const auto joined = [](uint64_t high, uint64_t low) { return high << 32 | low; };
  return file_facts{{about.dwVolumeSerialNumber, joined(about.nFileIndexHigh, about.nFileIndexLow)},
                    joined(about.nFileSizeHigh, about.nFileSizeLow)};
}

}  // namespace

// Not _wfopen(), whose files cannot be renamed while they are open.
std::FILE* open_file(const std::filesystem::path& path, open_mode mode) {
  const bool reads = mode == open_mode::read;
  DWORD creation = mode == open_mode::create ? CREATE_NEW : OPEN_ALWAYS;
  if (reads || names_device(path)) creation = OPEN_EXISTING;
  owned_handle file = open_shared(path, reads ? GENERIC_READ : GENERIC_WRITE, creation);
  if (!file) {
    const std::error_condition cause = last_error().default_error_condition();
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(path, ignored);
    errno = is_folder ? EISDIR : cause.category() == std::generic_category() ? cause.value() : EIO;
    return nullptr;
  }
  const bool appends = mode == open_mode::append && GetFileType(file.get()) == FILE_TYPE_DISK;
  const int flags = _O_BINARY | (reads ? _O_RDONLY : _O_WRONLY) | (appends ? _O_APPEND : 0);
  const int descriptor = _open_osfhandle(reinterpret_cast<intptr_t>(file.release()), flags);
  return _fdopen(descriptor, reads ? "rb" : "wb");
}

std::FILE* open_standard_output() { return _fdopen(_dup(STDOUT_FILENO), "wb"); }

std::optional<file_facts> facts_of(std::FILE* file) { return facts_of_handle(handle_of(file)); }

std::optional<file_facts> facts_of(const std::filesystem::path& path) {
  if (names_device(path)) return std::nullopt;
  const owned_handle file = open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
  return file ? facts_of_handle(file.get()) : std::nullopt;
}

std::optional<file_facts> facts_of_standard_output() {
  return facts_of_handle(GetStdHandle(STD_OUTPUT_HANDLE));
}

bool is_special_file(const std::filesystem::path& path) {
  std::error_code absent;
  return names_device(path) || is_directory(path, absent);
}

// MinGW's std::filesystem::canonical() follows no link, and takes \\server\share for \server\share.
std::filesystem::path real_path_of(const std::filesystem::path& path) {
  const owned_handle file = open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
  std::wstring real(longest_path, L'\0');
  real.resize(GetFinalPathNameByHandleW(file.get(), real.data(), longest_path, 0));
  // Most calls take only the forms without these prefixes.
  constexpr std::wstring_view of_share = LR"(\\?\UNC\)";
  constexpr std::wstring_view of_drive = LR"(\\?\)";
  if (real.starts_with(of_share)) return LR"(\\)" + real.substr(of_share.size());
  if (real.starts_with(of_drive)) return real.substr(of_drive.size());
  return path;  // some drivers of file systems cannot tell
}

byte_view map_file(std::FILE* file, uint64_t size) {
  const owned_handle mapping =
      own(CreateFileMappingW(handle_of(file), nullptr, PAGE_READONLY, 0, 0, nullptr));
  const void* const start = MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size);
  return start != nullptr ? byte_view(static_cast<const uint8_t*>(start), size) : byte_view();
}

void unmap_file(byte_view bytes) { UnmapViewOfFile(bytes.data()); }

}  // namespace flatring::host
