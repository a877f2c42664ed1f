// SPDX-License-Identifier: MIT
//
// What the programs here share. Only the program moves the clock, so the recorded times do not
// depend on how often the library reads it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <flatring/flatring.hpp>

#define REQUIRE(...) require((__VA_ARGS__), #__VA_ARGS__)

inline void require(bool holds, const char* condition) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", condition);
  std::exit(1);
}

inline uint64_t ticks = 1000;

struct manual_port {
  static uint32_t now() { return static_cast<uint32_t>(ticks); }
  static int lock() { return 0; }
  static void unlock(int /*before*/) {}
};

// A sink that appends to the file of this name.
inline auto to_file(const char* name) {
  return [name](const void* data, size_t size) {
    std::FILE* const file = std::fopen(name, "ab");
    REQUIRE(file != nullptr && std::fwrite(data, 1, size, file) == size && std::fclose(file) == 0);
  };
}
