// SPDX-License-Identifier: MIT
//
// What the programs here share: a platform clock that only the test moves, and file output.
#pragma once

#include <executorch/runtime/platform/platform.h>
#include <executorch/runtime/platform/runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace platform {

inline uint64_t ticks = 0;
inline uint64_t counter_mask = UINT64_MAX;
inline et_tick_ratio_t tick_ns = {1, 1};

inline void start() {
  using executorch::runtime::PalImpl;
  executorch::runtime::register_pal(PalImpl::create(
      nullptr, nullptr, [] { return ticks & counter_mask; }, [] { return tick_ns; }, nullptr,
      nullptr, nullptr, __FILE__));
  executorch::runtime::runtime_init();
}

inline void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::_Exit(1);
}

inline void save(const std::string& path, const void* bytes, size_t size) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  require(file != nullptr, "opening the output");
  require(size == 0 || std::fwrite(bytes, 1, size, file) == size, "writing the output");
  require(std::fclose(file) == 0, "closing the output");
}

}  // namespace platform
