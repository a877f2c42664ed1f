// SPDX-License-Identifier: MIT
//
// What it costs to log a tensor, and a digest of 1,024 elements. Each row leaves a RAM image.
#include "measure.hpp"

namespace {

struct tensor_config : bench::config {
  static constexpr size_t tensor_bytes = 8192;
};

struct digest_config : bench::config {
  static constexpr bool tensor_digests = true;
};

}  // namespace

template <class Config>
flatring::storage<Config> memory;
template <class Config>
flatring::tracer<Config> trace;

uint32_t elements[1025];

template <class Config, class Work>
void measure(const char* key, uint32_t calls, Work work) {
  trace<Config>.attach(memory<Config>, board::clock_hz);
  bench::instructions(calls, work);
  const uint32_t idle = bench::instructions(calls, [](int32_t) {});
  bench::report(key, bench::instructions(calls, work) - idle, calls);
  bench::save(key, memory<Config>);
}

template <size_t Offset, int32_t... Sizes>
void measure_tensor(const char* key) {
  measure<tensor_config>(key, 2000, [](int32_t id) {
    const auto* const bytes = reinterpret_cast<const int8_t*>(elements) + Offset;
    trace<tensor_config>.log_tensor(id, flatring::tensor(bytes, {Sizes...}));
  });
}

void measure_digest(const char* key, flatring::dtype type) {
  measure<digest_config>(key, 50, [type](int32_t id) {
    trace<digest_config>.log_tensor(id, flatring::tensor(elements, type, {1, 4, 4, 64}));
  });
}

int main() {
  for (uint32_t index = 0; index != 1025; ++index) elements[index] = index * 0x9E3779B1U;
  measure_tensor<0, 1, 4, 4, 64>("tensor_1k_insns");
  measure_tensor<1, 1, 4, 4, 64>("tensor_1k_unaligned_insns");
  measure_tensor<0, 1, 12>("tensor_12_insns");
  measure<tensor_config>("tensor_view_1k_insns", 2000, [](int32_t id) {
    static constexpr int32_t sizes[] = {1, 4, 4, 64};
    trace<tensor_config>.log_tensor(id, {elements, flatring::dtype::int8, 4, sizes});
  });
  measure_digest("digest_1k_int8_insns", flatring::dtype::int8);
  for (uint32_t& bits : elements) bits = (bits & 0x83FFFFFF) | 0x3C000000;  // from 1/128 to 2
  measure_digest("digest_1k_float32_insns", flatring::dtype::float32);
  for (uint32_t index = 0; index != 1024; ++index) elements[index] = 0x3C000000 + index;
  measure_digest("digest_1k_rising_float32_insns", flatring::dtype::float32);
  return 0;
}
