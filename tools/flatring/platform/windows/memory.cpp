// SPDX-License-Identifier: MIT
#include "platform/memory.hpp"

namespace flatring::host {

// Windows gives large pages only to accounts with a privilege that few have.
void prefer_huge_pages(void* /*start*/, size_t /*bytes*/) {}

}  // namespace flatring::host
