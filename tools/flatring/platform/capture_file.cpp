// SPDX-License-Identifier: MIT
#include "platform/capture_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <utility>

#include "platform/files.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

// `path` itself if no file has that name, or else with the first number that is free.
std::filesystem::path free_name(const std::string& path) {
  std::string name = path;
  std::error_code absent;
  for (uint64_t number = 1; exists(std::filesystem::symlink_status(name, absent)); ++number) {
    name = fmt::format("{}.{}", path, number);
  }
  return name;
}

}  // namespace

capture_file::capture_file(std::filesystem::path destination)
    : destination_(std::move(destination)), path_(destination_) {
  std::error_code absent;
  if (destination_ == "-") {
    file_ = fdopen(dup(STDOUT_FILENO), "wb");
  } else if (is_regular_file(destination_.string()) && file_size(destination_, absent) != 0) {
    if (is_symlink(destination_, absent)) destination_ = canonical(destination_);
    path_ = free_name(destination_.string() + ".new");
    file_ = std::fopen(path_.c_str(), "wbx");
    is_new_and_empty_ = true;
  } else {
    is_new_and_empty_ = !exists(symlink_status(path_, absent));
    file_ = std::fopen(path_.c_str(), "ab");
  }
  if (file_ == nullptr) fail_writing(path_);
  std::setvbuf(file_, nullptr, _IONBF, 0);
}

capture_file::~capture_file() {
  std::fclose(file_);
  if (is_new_and_empty_) unlink(path_.c_str());
}

void capture_file::write(byte_view bytes) {
  if (bytes.empty()) return;
  is_new_and_empty_ = false;
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
    throw error("{}: cannot write more: {}; what came until now is kept in it", path_.string(),
                std::strerror(errno));
  }
}

std::filesystem::path capture_file::take_name() {
  std::filesystem::path earlier = free_name(destination_.string());
  if ((earlier != destination_ && std::rename(destination_.c_str(), earlier.c_str()) != 0) ||
      std::rename(path_.c_str(), destination_.c_str()) != 0) {
    throw error("{}: cannot take that name: {}; the capture is in {}", destination_.string(),
                std::strerror(errno), path_.string());
  }
  path_ = destination_;
  return earlier;
}

}  // namespace flatring::host
