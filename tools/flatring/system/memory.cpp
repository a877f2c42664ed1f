// SPDX-License-Identifier: MIT
//
// Asks Linux for huge pages under large blocks. With small ones, page faults take a fifth of the
// time that a large trace costs. The sanitizers keep their own operator new.
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define FLATRING_SANITIZED
#endif
#endif

#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !defined(FLATRING_SANITIZED)
#include <sys/mman.h>

#include <cstdlib>
#include <new>

void* operator new(size_t size) {
  constexpr size_t huge_page = size_t{2} << 20;
  void* block = nullptr;
  if (size < huge_page) {
    block = std::malloc(size == 0 ? 1 : size);
  } else if (posix_memalign(&block, huge_page, size) == 0) {
    madvise(block, size, MADV_HUGEPAGE);
  }
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }
#endif
