// SPDX-License-Identifier: MIT
//
// The file of a live capture, whose bytes cannot be had again.
#pragma once

#include <cstdio>
#include <filesystem>

#include "support/bytes.hpp"

namespace flatring::host {

// What was written stays, however the process ends, and so does an earlier file of the same name.
// While such a file is there, the bytes go to NAME.new beside it. "-" is standard output.
class capture_file {
 public:
  explicit capture_file(std::filesystem::path destination);
  ~capture_file();  // removes a file that it made and left empty
  capture_file(const capture_file&) = delete;
  capture_file& operator=(const capture_file&) = delete;

  // Hands the bytes to the operating system before it returns.
  void write(byte_view bytes);

  // Where the bytes are now.
  const std::filesystem::path& path() const { return path_; }
  bool has_its_name() const { return path_ == destination_; }

  // Moves the earlier file to NAME.1, or the next free number, and returns that name.
  std::filesystem::path take_name();

 private:
  std::filesystem::path destination_;
  std::filesystem::path path_;
  std::FILE* file_ = nullptr;
  bool is_new_and_empty_ = false;
};

}  // namespace flatring::host
