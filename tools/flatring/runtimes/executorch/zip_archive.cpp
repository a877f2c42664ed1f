// SPDX-License-Identifier: MIT
#include "runtimes/executorch/zip_archive.hpp"

#include <minizip/unzip.h>

#include <algorithm>
#include <climits>
#include <map>

namespace flatring::host {

struct memory_file {
  byte_view bytes;
  uint64_t position = 0;  // never past the end
};

namespace {

// What minizip calls in place of fopen, fread and the like. The "path" is a memory_file.
zlib_filefunc64_def memory_file_calls() {
  zlib_filefunc64_def calls{};
  calls.zopen64_file = [](void*, const void* path, int) { return const_cast<void*>(path); };
  calls.zread_file = [](void*, void* stream, void* into, uLong wanted) {
    auto& [bytes, position] = *static_cast<memory_file*>(stream);
    const uint64_t count = std::min<uint64_t>(wanted, bytes.size() - position);
    std::copy_n(bytes.data() + position, count, static_cast<uint8_t*>(into));
    position += count;
    return static_cast<uLong>(count);
  };
  calls.ztell64_file = [](void*, void* stream) -> ZPOS64_T {
    return static_cast<memory_file*>(stream)->position;
  };
  calls.zseek64_file = [](void*, void* stream, ZPOS64_T offset, int origin) {
    auto& [bytes, position] = *static_cast<memory_file*>(stream);
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += position;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += bytes.size();
    if (offset > bytes.size()) return -1L;
    position = offset;
    return 0L;
  };
  calls.zclose_file = [](void*, void*) { return 0; };
  calls.zerror_file = [](void*, void*) { return 0; };
  return calls;
}

}  // namespace

struct zip_archive::state {
  struct member {
    unz64_file_pos place;
    uint64_t size;
  };

  memory_file file;
  std::unique_ptr<void, int (*)(unzFile)> handle{nullptr, unzClose};
  std::map<std::string, member> members;  // minizip's own search reads the whole list each time
  bool is_whole = false;
};

zip_archive::zip_archive(byte_view file) : state_(std::make_unique<state>()) {
  state_->file.bytes = file;
  zlib_filefunc64_def calls = memory_file_calls();
  state_->handle.reset(unzOpen2_64(&state_->file, &calls));
  void* const handle = state_->handle.get();
  unz_global_info64 list{};
  if (unzGetGlobalInfo64(handle, &list) != UNZ_OK) return;
  std::string name(UINT16_MAX, '\0');
  for (uint64_t index = 0; index < list.number_entry; ++index) {
    unz_file_info64 facts{};
    unz64_file_pos place{};
    if ((index == 0 ? unzGoToFirstFile(handle) : unzGoToNextFile(handle)) != UNZ_OK ||
        unzGetCurrentFileInfo64(handle, &facts, name.data(), UINT16_MAX, nullptr, 0, nullptr, 0) !=
            UNZ_OK ||
        unzGetFilePos64(handle, &place) != UNZ_OK) {
      return;
    }
    state_->members.emplace(name.substr(0, facts.size_filename),
                            state::member{place, facts.uncompressed_size});
  }
  state_->is_whole = true;
}

zip_archive::~zip_archive() = default;

bool zip_archive::is_whole() const { return state_->is_whole; }

std::optional<uint64_t> zip_archive::size_of(const std::string& name) const {
  const auto found = state_->members.find(name);
  if (found == state_->members.end()) return std::nullopt;
  return found->second.size;
}

std::optional<std::string> zip_archive::unpack(const std::string& name) {
  const auto found = state_->members.find(name);
  if (found == state_->members.end()) return std::nullopt;
  const auto& [place, size] = found->second;
  void* const handle = state_->handle.get();
  if (size > INT_MAX || unzGoToFilePos64(handle, &place) != UNZ_OK ||
      unzOpenCurrentFile(handle) != UNZ_OK) {
    return std::nullopt;
  }
  std::string text(size, '\0');
  const int count = unzReadCurrentFile(handle, text.data(), static_cast<unsigned>(size));
  // Closing a member that was read to its end checks the CRC.
  if (unzCloseCurrentFile(handle) != UNZ_OK || count != std::ssize(text)) return std::nullopt;
  return text;
}

}  // namespace flatring::host
