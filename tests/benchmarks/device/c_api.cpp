// SPDX-License-Identifier: MIT
//
// Defines the C functions, and counts what c_span.c costs over them.
#include "measure.hpp"

flatring::storage<bench::config> memory;
flatring::tracer<bench::config> trace;

#define FLATRING_C_TRACER trace
#include <flatring/adapters/c_functions.hpp>

extern "C" void c_span(int32_t instruction);
extern "C" void c_nothing(int32_t instruction);

int main() {
  trace.attach(memory);
  bench::report_mean("c_span_insns", c_span, c_nothing);
  trace.freeze();
  bench::save("c_span.ram", memory);
  return 0;
}
