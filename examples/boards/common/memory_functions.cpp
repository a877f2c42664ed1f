// SPDX-License-Identifier: MIT
//
// The functions that a compiler may call even in freestanding code. No C library is linked.
#include <stddef.h>
#include <stdint.h>

extern "C" {

void* memmove(void* target, const void* source, size_t size) {
  auto* to = static_cast<uint8_t*>(target);
  const auto* from = static_cast<const uint8_t*>(source);
  if (reinterpret_cast<uintptr_t>(to) < reinterpret_cast<uintptr_t>(from)) {
    for (size_t index = 0; index < size; ++index) to[index] = from[index];
  } else {
    while (size-- != 0) to[size] = from[size];
  }
  return target;
}

void* memcpy(void* target, const void* source, size_t size) {
  return memmove(target, source, size);
}

void* memset(void* target, int value, size_t size) {
  while (size-- != 0) static_cast<uint8_t*>(target)[size] = static_cast<uint8_t>(value);
  return target;
}

int memcmp(const void* left, const void* right, size_t size) {
  for (size_t index = 0; index < size; ++index) {
    const int difference =
        static_cast<const uint8_t*>(left)[index] - static_cast<const uint8_t*>(right)[index];
    if (difference != 0) return difference;
  }
  return 0;
}

#ifdef __hexagon__
void* __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(void* target, const void* source,
                                                            size_t size) {
  return memmove(target, source, size);
}
#endif
}
