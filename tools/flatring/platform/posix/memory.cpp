// SPDX-License-Identifier: MIT
#include "platform/memory.hpp"

#include <sys/mman.h>

#include <memory>

namespace flatring::host {

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t huge_page_bytes = size_t{2} << 20;
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace flatring::host
