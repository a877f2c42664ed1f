// SPDX-License-Identifier: MIT
#include "platform/files.hpp"

#include <cerrno>
#include <cstring>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "platform/file_calls.hpp"
#include "platform/process.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

// Each file that was read, while an input_guard lives.
std::optional<std::set<file_identity>> files_read;

int close_input(std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }

}  // namespace

void fail_writing(const std::filesystem::path& path) {
  throw error("{}: cannot write it: {}; check the folder, its permissions and the free space",
              path.string(), std::strerror(errno));
}

input_guard::input_guard() { files_read.emplace(); }
input_guard::~input_guard() { files_read.reset(); }

void input_guard::refuse_if_read(const std::filesystem::path& output) {
  const std::optional<file_facts> facts =
      output == "-" ? facts_of_standard_output() : facts_of(output);
  if (facts && files_read && files_read->contains(facts->identity)) {
    throw error("{}: it is also an input; give -o another name", output.string());
  }
}

input_stream::input_stream(const std::string& path, bool is_guarded)
    : handle_(path == "-" ? stdin : open_file(path, open_mode::read), close_input) {
  if (!handle_) throw error("cannot open it: {}; check the path", std::strerror(errno));
  const std::optional<file_facts> facts = facts_of(handle_.get());
  if (!facts) return;
  if (is_guarded && files_read) files_read->insert(facts->identity);
  if (facts->size > 0) size_ = facts->size;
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
      "it is larger than the limit of {} GiB for reading whole. Of one stream, summary and "
      "check read any length, and events and export a part chosen with --run, --from or --to; "
      "split anything else",
      max_bytes >> 30);
}

input_file::input_file(const std::string& path, role use) {
  input_stream input(path, use == guarded);
  if (const std::optional<uint64_t> size = input.size()) {
    if (*size > max_bytes) refuse_size();
    bytes_ = map_file(input.handle_.get(), *size);
    mapped_ = !bytes_.empty();
    if (mapped_) return;
    input.rewind();
  }
  for (byte_buffer chunk; !(chunk = input.read(65536)).empty();) {
    if (copy_.size() + chunk.size() > max_bytes) refuse_size();
    copy_.insert(copy_.end(), chunk.begin(), chunk.end());
  }
  bytes_ = copy_;
}

input_file::~input_file() {
  if (mapped_) unmap_file(bytes_);
}

output_file::output_file(std::filesystem::path destination) : destination_(std::move(destination)) {
  input_guard::refuse_if_read(destination_);
  if (destination_ == "-") {
    file_ = open_standard_output();
  } else if (is_special_file(destination_)) {
    file_ = open_file(destination_, open_mode::append);  // renaming would replace a device or pipe
  } else {
    if (facts_of(destination_)) destination_ = real_path_of(destination_);
    temporary_ = fmt::format("{}.{}.part", destination_.string(), process_number());
    std::error_code absent;
    remove(temporary_, absent);  // left by a killed process that had this number
    file_ = open_file(temporary_, open_mode::create);
    if (file_ != nullptr) remove_at_signal(temporary_);
  }
  if (file_ == nullptr) fail_writing(destination_);
}

output_file::~output_file() {
  if (file_ != nullptr) std::fclose(file_);
  if (temporary_.empty()) return;
  std::error_code absent;
  remove(temporary_, absent);
  forget_at_signal(temporary_);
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
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail_writing(destination_);
  std::error_code failure;
  if (!temporary_.empty()) rename(temporary_, destination_, failure);
  if (failure) {
    throw error("{}: cannot replace it: {}; check its permissions, and close what has it open",
                destination_.string(), failure.message());
  }
}

}  // namespace flatring::host
