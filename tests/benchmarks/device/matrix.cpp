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

flatring::storage<bench::config> memory;
flatring::storage<narrow_config> narrow_memory;
flatring::tracer<bench::config> wide;
flatring::tracer<narrow_config> narrow;

// The benchmark takes a site's flash from the sizes of these functions. Each holds one site, so
// that sites share neither registers nor constants.
extern "C" {
__attribute__((noinline)) void kernel(int32_t id) { __asm__ volatile("" : : "r"(id) : "memory"); }

__attribute__((noinline)) void without_site(int32_t id) {
  kernel(id);
  kernel(id);
}
__attribute__((noinline)) void wide_site(int32_t id) {
  {
    FLATRING_SPAN(wide, "site", id);
    kernel(id);
  }
  kernel(id);
}
__attribute__((noinline)) void narrow_site(int32_t id) {
  {
    FLATRING_SPAN(narrow, "site", id);
    kernel(id);
  }
  kernel(id);
}
}

int main() {
#ifdef __arm__
  if (!narrow_port::start()) return 1;
#endif
  wide.attach(memory);
  narrow.attach(narrow_memory);
  without_site(0);
  wide_site(0);
  narrow_site(0);
  bench::report_mean("wide", [](int32_t id) { FLATRING_SPAN(wide, "conv2d", id); });
  bench::report_mean("narrow", [](int32_t id) { FLATRING_SPAN(narrow, "conv2d", id); });
  bench::save("wide.ram", memory);
  bench::save("narrow.ram", narrow_memory);
  return 0;
}
