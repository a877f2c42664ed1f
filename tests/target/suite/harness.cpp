// SPDX-License-Identifier: MIT
//
// Runs the suite on a target.
#include "harness.hpp"

#include "board.hpp"

namespace harness {
namespace {

test_case* first;
test_case** last = &first;
const test_case* running;
bool case_failed;

}  // namespace

test_case::test_case(const char* title, void (*function)()) : name(title), body(function) {
  *last = this;
  last = &next;
}

bool check(bool passed, const char* condition, int line) {
  if (passed) return true;
  case_failed = true;
  board::print(running->name);
  board::print(", line ");
  board::print_number(static_cast<uint32_t>(line));
  board::print(": ");
  board::print(condition);
  board::print("\n");
  return false;
}

}  // namespace harness

int main() {
  using namespace harness;
  uint32_t passed = 0;
  uint32_t failed = 0;
  for (running = first; running != nullptr; running = running->next) {
    case_failed = false;
    running->body();
    ++(case_failed ? failed : passed);
  }
  board::print_number(passed);
  board::print(" passed | ");
  board::print_number(failed);
  board::print(" failed\n");
  return failed == 0 ? 0 : 1;
}
