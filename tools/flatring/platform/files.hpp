// SPDX-License-Identifier: MIT
//
// Reading and writing files. All operating-system calls of the tool are in this folder.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/bytes.hpp"

namespace flatring::host {

// False for "-", which is standard input or output, and for a pipe or a device.
inline bool is_regular_file(const std::string& path) {
  std::error_code absent;
  return path != "-" && std::filesystem::is_regular_file(path, absent);
}

// A file that is read from front to back, of any size. "-" is standard input.
class input_stream {
 public:
  // See input_file for `is_guarded`.
  explicit input_stream(const std::string& path, bool is_guarded = true);

  // When it was opened. None for a pipe or a device, which cannot be read again.
  std::optional<uint64_t> size() const { return size_; }

  // Fewer only at the end.
  byte_buffer read(size_t count);
  void rewind();

 private:
  friend class input_file;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> handle_;
  std::optional<uint64_t> size_;
};

// A whole file, mapped where it can be and read where it cannot. "-" is standard input.
class input_file {
 public:
  static constexpr uint64_t max_bytes = uint64_t{4} << 30;

  [[noreturn]] static void refuse_size();

  // An unguarded file is read only to decide whether it may be replaced. See input_guard.
  enum role : uint8_t { guarded, unguarded };

  explicit input_file(const std::string& path, role use = guarded);
  ~input_file();
  input_file(const input_file&) = delete;
  input_file& operator=(const input_file&) = delete;

  byte_view bytes() const { return bytes_; }

 private:
  byte_view bytes_;
  byte_buffer copy_;
  bool mapped_ = false;
};

// While one lives, no output may replace a file that input_file has opened, under any of its names.
class input_guard {
 public:
  input_guard();
  ~input_guard();
  input_guard(const input_guard&) = delete;
  input_guard& operator=(const input_guard&) = delete;

  static void refuse_if_read(const std::filesystem::path& output);
};

// Throws the error for a write that has just failed.
[[noreturn]] void fail_writing(const std::filesystem::path& path);

// A file that appears under its name only when it is whole. Until commit(), it has a temporary
// name, which an exception, SIGINT or SIGTERM removes. "-" is standard output.
class output_file {
 public:
  explicit output_file(std::filesystem::path destination);
  ~output_file();
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  void write(byte_view bytes);
  void write(std::string_view text) { write(as_bytes(text)); }

  // For a library that opens the file itself. Throws where the destination is no regular file.
  const std::filesystem::path& temporary_path() const;

  // Throws now what commit() would, for outputs that must appear together.
  void flush();

  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace flatring::host
