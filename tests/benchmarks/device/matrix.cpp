// SPDX-License-Identifier: MIT
//
// A span's instructions and flash, on a 32-bit counter and on one of 24 bits, in any build.
#include "measure.hpp"

namespace {

#ifdef __arm__
using narrow_port = flatring::ports::cortex_m_systick;
#else
struct narrow_port : board::port {
  static constexpr unsigned counter_bits = 24;
};
#endif

struct narrow_config : bench::config {
  using port = narrow_port;
};

}  // namespace

using flatring::detail::keep_order;  // here it keeps a last call from becoming a jump

flatring::storage<bench::config> memory;
flatring::storage<narrow_config> narrow_memory;
flatring::tracer<bench::config> wide;
flatring::tracer<narrow_config> narrow;

#define LAYER(trace, number)               \
  {                                        \
    FLATRING_SPAN(trace, "layer", number); \
    kernel(number);                        \
  }
#define EIGHT_LAYERS(trace) \
  LAYER(trace, 1)           \
  LAYER(trace, 2)           \
  LAYER(trace, 3) LAYER(trace, 4) LAYER(trace, 5) LAYER(trace, 6) LAYER(trace, 7) LAYER(trace, 8)

// The benchmark takes the flash of a site from the sizes of these functions. A function's first
// site also pays for the addresses and the registers that the others share.
extern "C" {
__attribute__((noinline)) void kernel(int32_t id) { __asm__ volatile("" : : "r"(id) : "memory"); }

__attribute__((noinline)) void untraced_one() {
  kernel(9);
  keep_order();
}
__attribute__((noinline)) void untraced_nine() {
  kernel(1);
  kernel(2);
  kernel(3);
  kernel(4);
  kernel(5);
  kernel(6);
  kernel(7);
  kernel(8);
  kernel(9);
  keep_order();
}
__attribute__((noinline)) void wide_one() { LAYER(wide, 9) keep_order(); }
__attribute__((noinline)) void wide_nine() { EIGHT_LAYERS(wide) LAYER(wide, 9) keep_order(); }
__attribute__((noinline)) void narrow_one() { LAYER(narrow, 9) keep_order(); }
__attribute__((noinline)) void narrow_nine() { EIGHT_LAYERS(narrow) LAYER(narrow, 9) keep_order(); }
}

int main() {
#ifdef __arm__
  if (!narrow_port::start()) return 1;
#endif
  wide.attach(memory);
  narrow.attach(narrow_memory);
  void (*const functions[])() = {untraced_one, untraced_nine, wide_one,
                                 wide_nine,    narrow_one,    narrow_nine};
  for (const auto function : functions) function();
  bench::report_mean("wide", [](int32_t id) { FLATRING_SPAN(wide, "conv2d", id); });
  bench::report_mean("narrow", [](int32_t id) { FLATRING_SPAN(narrow, "conv2d", id); });
  bench::save("wide.ram", memory);
  bench::save("narrow.ram", narrow_memory);
  return 0;
}
