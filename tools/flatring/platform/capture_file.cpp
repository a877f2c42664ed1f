// SPDX-License-Identifier: MIT
#include "platform/capture_file.hpp"

#include <cerrno>
#include <cstring>
#include <string>
#include <utility>

#include "platform/file_calls.hpp"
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
    file_ = open_standard_output();
  } else if (const auto earlier = facts_of(destination_); earlier && earlier->size != 0) {
    if (is_symlink(destination_, absent)) destination_ = real_path_of(destination_);
    path_ = free_name(destination_.string() + ".new");
    file_ = open_file(path_, open_mode::create);
    is_new_and_empty_ = true;
  } else {
    is_new_and_empty_ = !is_special_file(path_) && !exists(symlink_status(path_, absent));
    file_ = open_file(path_, open_mode::append);
  }
  if (file_ == nullptr) fail_writing(path_);
  std::setvbuf(file_, nullptr, _IONBF, 0);
}

capture_file::~capture_file() {
  std::fclose(file_);
  std::error_code ignored;
  if (is_new_and_empty_) remove(path_, ignored);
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
  std::error_code failure;
  if (earlier != destination_) rename(destination_, earlier, failure);
  if (!failure) rename(path_, destination_, failure);
  if (failure) {
    throw error("{}: cannot take that name: {}; the capture is in {}", destination_.string(),
                failure.message(), path_.string());
  }
  path_ = destination_;
  return earlier;
}

}  // namespace flatring::host
