// SPDX-License-Identifier: MIT
#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "platform/process.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

// The device and inode of each file that was read, while an input_guard lives.
std::optional<std::set<std::pair<dev_t, ino_t>>> files_read;

int close_input(std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }

}  // namespace

void fail_writing(const std::filesystem::path& path) {
  throw error("{}: cannot write it: {}; check the folder, its permissions and the free space",
              path.string(), std::strerror(errno));
}

input_guard::input_guard() { files_read.emplace(); }
input_guard::~input_guard() { files_read.reset(); }

void input_guard::refuse_if_read(const std::filesystem::path& output) {
  struct stat about {};
  const int failure = output == "-" ? fstat(STDOUT_FILENO, &about) : stat(output.c_str(), &about);
  if (failure == 0 && files_read && files_read->contains({about.st_dev, about.st_ino})) {
    throw error("{}: it is also an input; give -o another name", output.string());
  }
}

input_stream::input_stream(const std::string& path, bool is_guarded)
    : handle_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close_input) {
  struct stat about {};
  if (!handle_ || fstat(fileno(handle_.get()), &about) != 0) {
    throw error("cannot open it: {}; check the path", std::strerror(errno));
  }
  if (!S_ISREG(about.st_mode)) return;
  if (is_guarded && files_read) files_read->emplace(about.st_dev, about.st_ino);
  if (about.st_size > 0) size_ = static_cast<uint64_t>(about.st_size);
}

byte_buffer input_stream::read(size_t count) {
  byte_buffer bytes(count);
  if (count != 0) bytes.resize(std::fread(bytes.data(), 1, count, handle_.get()));
  if (std::ferror(handle_.get()) != 0) {
    throw error("cannot read it: {}; name a capture file", std::strerror(errno));
  }
  return bytes;
}

void input_stream::rewind() { std::rewind(handle_.get()); }

void input_file::refuse_size() {
  throw error(
      "it is larger than the limit of {} GiB for reading whole. Of one binary stream, summary and "
      "check read any length, and events and export a part; split anything else",
      max_bytes >> 30);
}

input_file::input_file(const std::string& path, role use) {
  input_stream input(path, use == guarded);
  if (const std::optional<uint64_t> size = input.size()) {
    if (*size > max_bytes) refuse_size();
    void* mapping = mmap(nullptr, *size, PROT_READ, MAP_PRIVATE, fileno(input.handle_.get()), 0);
    mapped_ = mapping != MAP_FAILED;
    if (mapped_) {
      bytes_ = {static_cast<const uint8_t*>(mapping), *size};
      return;
    }
    input.rewind();
  }
  for (byte_buffer chunk; !(chunk = input.read(65536)).empty();) {
    if (copy_.size() + chunk.size() > max_bytes) refuse_size();
    copy_.insert(copy_.end(), chunk.begin(), chunk.end());
  }
  bytes_ = copy_;
}

input_file::~input_file() {
  if (mapped_) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

output_file::output_file(std::filesystem::path destination) : destination_(std::move(destination)) {
  input_guard::refuse_if_read(destination_);
  std::error_code unknown;
  const auto existing = std::filesystem::status(destination_, unknown);
  if (destination_ == "-") {
    file_ = fdopen(dup(STDOUT_FILENO), "wb");
  } else if (std::filesystem::exists(existing) && !std::filesystem::is_regular_file(existing)) {
    file_ = std::fopen(destination_.c_str(), "wb");  // renaming would replace a device or pipe
  } else {
    if (std::filesystem::exists(existing)) destination_ = std::filesystem::canonical(destination_);
    temporary_ = fmt::format("{}.{}.part", destination_.string(), getpid());
    unlink(temporary_.c_str());  // left by a killed process that had this number
    file_ = std::fopen(temporary_.c_str(), "wbx");
    if (file_ != nullptr) remove_at_signal(temporary_.c_str());
  }
  if (file_ == nullptr) fail_writing(destination_);
}

output_file::~output_file() {
  if (file_ != nullptr) std::fclose(file_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  forget_at_signal(temporary_.c_str());
}

void output_file::write(byte_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
    fail_writing(destination_);
  }
}

const std::filesystem::path& output_file::temporary_path() const {
  if (temporary_.empty()) {
    throw error("{}: this format needs a regular file; give -o a file name", destination_.string());
  }
  return temporary_;
}

void output_file::flush() {
  if (std::fflush(file_) != 0) fail_writing(destination_);
}

void output_file::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0 ||
      (!temporary_.empty() && std::rename(temporary_.c_str(), destination_.c_str()) != 0)) {
    fail_writing(destination_);
  }
}

}  // namespace flatring::host
