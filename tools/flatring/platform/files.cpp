// SPDX-License-Identifier: MIT
#include "platform/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>
#include <utility>

#include "support/error.hpp"

namespace flatring::host {
namespace {

// The temporary files that a signal removes.
std::array<std::atomic<const char*>, 8> unfinished;

void remove_unfinished(int signal_number) {
  for (const auto& entry : unfinished) {
    if (const char* path = entry.load()) unlink(path);
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void replace_unfinished(const char* before, const char* after) {
  for (auto& entry : unfinished) {
    if (entry.load() == before) {
      entry.store(after);
      return;
    }
  }
}

void watch_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(signal_number, remove_unfinished);
    if (before != SIG_DFL) std::signal(signal_number, before);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a size limit then fails the write, like a full disk
}

[[noreturn]] void refuse_size() {
  throw error("it is larger than the limit of {} GiB; split it", input_file::max_bytes >> 30);
}

[[noreturn]] void fail_writing(const std::filesystem::path& path) {
  throw error("{}: cannot write it: {}; check the folder, its permissions and the free space",
              path.string(), std::strerror(errno));
}

byte_buffer read_all(std::FILE* handle) {
  byte_buffer bytes;
  std::array<uint8_t, 65536> chunk{};
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), handle)) {
    if (bytes.size() + count > input_file::max_bytes) refuse_size();
    bytes.insert(bytes.end(), chunk.data(), chunk.data() + count);
  }
  if (std::ferror(handle) != 0) {
    throw error("cannot read it: {}; name a capture file", std::strerror(errno));
  }
  return bytes;
}

}  // namespace

input_file::input_file(const std::string& path) {
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> handle(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  struct stat about {};
  if (!handle || fstat(fileno(handle.get()), &about) != 0) {
    throw error("cannot open it: {}; check the path", std::strerror(errno));
  }
  if (S_ISREG(about.st_mode) && about.st_size > 0) {
    const auto size = static_cast<size_t>(about.st_size);
    if (size > max_bytes) refuse_size();
    void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(handle.get()), 0);
    mapped_ = mapping != MAP_FAILED;
    if (mapped_) {
      bytes_ = {static_cast<const uint8_t*>(mapping), size};
      return;
    }
  }
  copy_ = read_all(handle.get());
  bytes_ = copy_;
}

input_file::~input_file() {
  if (mapped_) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

output_file::output_file(std::filesystem::path destination) : destination_(std::move(destination)) {
  std::error_code unknown;
  const auto existing = std::filesystem::status(destination_, unknown);
  if (destination_ == "-") {
    file_ = fdopen(dup(STDOUT_FILENO), "wb");
  } else if (std::filesystem::exists(existing) && !std::filesystem::is_regular_file(existing)) {
    file_ = std::fopen(destination_.c_str(), "wb");  // renaming would replace a device or pipe
  } else {
    if (std::filesystem::exists(existing)) destination_ = std::filesystem::canonical(destination_);
    temporary_ = fmt::format("{}.{}.part", destination_.string(), getpid());
    watch_signals();
    file_ = std::fopen(temporary_.c_str(), "wb");
    if (file_ != nullptr) replace_unfinished(nullptr, temporary_.c_str());
  }
  if (file_ == nullptr) fail_writing(destination_);
}

output_file::~output_file() {
  if (file_ != nullptr) std::fclose(file_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  replace_unfinished(temporary_.c_str(), nullptr);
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
