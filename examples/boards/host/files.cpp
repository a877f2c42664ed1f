// SPDX-License-Identifier: MIT
//
// Files and exit through the C library. A handle is a FILE pointer.
#include <cstdio>
#include <cstdlib>

#include "../common/platform.hpp"

namespace board {
namespace {

// Halved, so that no pointer reads as a negative number.
intptr_t handle_of(std::FILE* stream) {
  return stream != nullptr ? static_cast<intptr_t>(reinterpret_cast<uintptr_t>(stream) / 2) : -1;
}

std::FILE* stream_of(intptr_t handle) {
  return reinterpret_cast<std::FILE*>(static_cast<uintptr_t>(handle) * 2);
}

}  // namespace

intptr_t platform::console() { return handle_of(stdout); }

intptr_t platform::create(const char* name) { return handle_of(std::fopen(name, "wb")); }

bool platform::write(intptr_t handle, const void* data, size_t size) {
  return handle >= 0 && (size == 0 || std::fwrite(data, 1, size, stream_of(handle)) == size);
}

void platform::close(intptr_t handle) {
  if (std::fclose(stream_of(handle)) != 0) exit(1);
}

void exit(int code) { std::exit(code); }

}  // namespace board
