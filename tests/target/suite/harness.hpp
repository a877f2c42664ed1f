// SPDX-License-Identifier: MIT
//
// doctest on the host. On a target, which has no C++ library, the three macros that the suite uses.
#pragma once

#ifdef BOARD_HOST
#include <doctest/doctest.h>
#else

namespace harness {

// Adds itself to the list that main() runs.
struct test_case {
  test_case(const char* title, void (*function)());

  const char* name;
  void (*body)();
  test_case* next = nullptr;
};

bool check(bool passed, const char* condition, int line);

}  // namespace harness

#define TEST_CASE(name) HARNESS_CASE(name, __LINE__)
#define HARNESS_CASE(name, line) HARNESS_NUMBERED_CASE(name, line)
#define HARNESS_NUMBERED_CASE(name, line)                   \
  static void body_##line();                                \
  static harness::test_case case_##line(name, body_##line); \
  static void body_##line()

#define CHECK(...) harness::check((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define REQUIRE(...) \
  if (!CHECK(__VA_ARGS__)) return

#endif
