// SPDX-License-Identifier: MIT
//
// Ten thousand inferences for the guide's tracer, of which one is slow. It writes the stream to
// standard output, or with an argument the RAM image.
#include <cstdint>
#include <cstdio>

struct scripted_port {
  static inline uint32_t ticks = 0;
  static uint32_t now() noexcept { return ticks; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

#include "page.hpp"

size_t uart_try_write(const void* data, size_t size) { return std::fwrite(data, 1, size, stdout); }

void infer(uint32_t run) {
  trace.begin_run("model");
  FLATRING_SPAN(trace, "infer");
  {
    FLATRING_SPAN(trace, "conv", 0);
    scripted_port::ticks += 2500 + run * 37 % 200;
  }
  FLATRING_SPAN(trace, "dense", 1);
  scripted_port::ticks += run == 6543 ? 7200 : 500 + run % 40;
}

int main(int count, char** /*arguments*/) {
  const bool has_link = count == 1;
  trace.attach(memory, 10'000'000);
  for (uint32_t run = 0; run != 10'000; ++run) {
    infer(run);
    has_link ? idle_with_link() : idle_without_link();
  }
  trace.freeze();
  if (has_link) idle_with_link();
  if (!has_link) uart_try_write(&memory, sizeof memory);
}
