// SPDX-License-Identifier: MIT
//
// The last step of start-up, where there is no C library to take it.
#include "platform.hpp"

// Under other names, because C++ reserves these and forbids calling main().
extern const board::handler constructors_start[] __asm__("__init_array_start");
extern const board::handler constructors_end[] __asm__("__init_array_end");
int program_main() __asm__("main");

void board::platform::run_program() {
  for (const handler* entry = constructors_start; entry != constructors_end; ++entry) (*entry)();
  exit(program_main());
}
