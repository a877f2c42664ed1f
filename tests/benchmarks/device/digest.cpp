// SPDX-License-Identifier: MIT
//
// What it costs to log a digest of 1,024 elements. Each dtype leaves a RAM image.
#include "measure.hpp"

namespace {

struct config : bench::config {
  static constexpr bool tensor_digests = true;
};

}  // namespace

flatring::storage<config> memory;
flatring::tracer<config> trace;
uint32_t elements[1024];

void measure(const char* key, flatring::dtype type) {
  constexpr uint32_t calls = 100;
  trace.attach(memory, board::clock_hz);
  const auto log = [type](int32_t id) {
    trace.log_tensor(id, flatring::tensor(elements, type, {1, 4, 4, 64}));
  };
  bench::report(key, bench::instructions(calls, log), calls);
  bench::save(key, memory);
}

int main() {
  for (uint32_t index = 0; index != 1024; ++index) elements[index] = index * 0x9E3779B1U;
  measure("digest_1k_int8_insns", flatring::dtype::int8);
  for (uint32_t& bits : elements) bits = (bits & 0x83FFFFFF) | 0x3C000000;  // from 1/128 to 2
  measure("digest_1k_float32_insns", flatring::dtype::float32);
  return 0;
}
