// SPDX-License-Identifier: MIT
//
// Triggers, categories and resets. Writes a capture to standard output.
// Arguments: trigger NOISE BEFORE AFTER | resume | categories | survive SKIP | etdump.
#include <array>
#include <cstdio>
#include <flatring/etdump.hpp>
#include <flatring/flatring.hpp>
#include <string>
#include <vector>

namespace {

struct stepping_port {
  static inline uint32_t time = 0;
  static uint32_t now() noexcept { return time += 10; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

constexpr uint32_t kernels = 1;
constexpr uint32_t radio = 2;
constexpr uint32_t verbose = 4;

struct config : flatring::default_config {
  using port = stepping_port;
  static constexpr bool triggers = true;
  static constexpr uint32_t categories = kernels | radio;
  static constexpr bool runtime_categories = true;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;
int32_t events = 0;

// Each event's instruction is its number.
void make_noise(uint32_t count) {
  while (count-- != 0) {
    FLATRING_SPAN(trace, "noise", events++);
  }
}

void trigger(uint32_t noise, uint32_t before, uint32_t after) {
  make_noise(noise);
  trace.trigger("overrun", before, after);
  ++events;
  make_noise(10'000);
}

void categories() {
  for (int32_t round = 0; round != 10'000; ++round) {
    trace.set_categories(round == 5000 ? UINT32_MAX : round % 1000 == 0 ? kernels : 0);
    { FLATRING_SPAN_IN(trace, kernels, "kernel", round); }
    { FLATRING_SPAN_IN(trace, radio, "radio", round); }
    { FLATRING_SPAN_IN(trace, verbose, "verbose", round); }
  }
}

// Standard input is what the memory holds at boot, `skip` bytes past an aligned address.
void survive(size_t skip) {
  alignas(16) static std::array<uint8_t, sizeof memory + 32> noinit;
  const size_t size = std::fread(noinit.data() + skip, 1, noinit.size() - skip, stdin);
  const flatring::bytes_view earlier = flatring::surviving_trace(noinit.data() + skip, size);
  if (earlier.size != 0) std::fwrite(earlier.data, 1, earlier.size, stdout);
}

bool print_etdump() {
  make_noise(100);
  flatring::text_sink console([](const char* line) { std::puts(line); });
  const bool written = flatring::write_etdump(trace, console).ok();
  console.close();
  return written;
}

}  // namespace

int main(int count, char** values) {
  const std::vector<std::string> words(values + 1, values + count);
  const auto number = [&](size_t at) { return static_cast<uint32_t>(std::stoul(words.at(at))); };
  trace.attach(memory, 1000);
  if (words.at(0) == "etdump") return print_etdump() ? 0 : 1;
  if (words[0] == "survive") return survive(number(1)), 0;
  if (words[0] == "trigger") trigger(number(1), number(2), number(3));
  if (words[0] == "categories") categories();
  if (words[0] == "resume") {
    trigger(5, 5, 5);
    trace.resume();
    trigger(5, 5, 5);
  }
  trace.freeze();
  std::fwrite(&memory, sizeof memory, 1, stdout);
  return 0;
}
