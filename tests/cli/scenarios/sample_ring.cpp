// SPDX-License-Identifier: MIT
//
// Writes a small RAM image for the tests of captures. From ten runs up, its ring has wrapped.
// Usage: sample_ring FILE RUNS frozen|running [BUILD_ID_IN_HEX]
#include <cstdio>
#include <cstdlib>
#include <flatring/flatring.hpp>
#include <string>

namespace {

struct stepping_port {
  static uint32_t now() noexcept {
    static uint32_t ticks = 0;
    return ticks += 7;
  }
  static uint32_t lock() noexcept { return 0; }
  static void unlock(uint32_t /*state*/) noexcept {}
};

struct config : flatring::default_config {
  using port = stepping_port;
  static constexpr size_t event_bytes = 4096;
  static constexpr size_t tensor_bytes = 256;
  static constexpr size_t max_names = 24;
  static constexpr size_t max_name_length = 15;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;

void infer(int32_t run) {
  trace.begin_run("Execute");
  const flatring::allocator arena = trace.add_allocator("arena");
  FLATRING_SPAN(trace, "inference");
  for (int32_t layer = 0; layer < 16; ++layer) {
    FLATRING_SPAN(trace, "conv2d", layer);
  }
  {
    FLATRING_DELEGATE_SPAN(trace, 5, 16);
    FLATRING_INTERRUPT(trace, "timer", 3);
  }
  trace.log_delegate("npu op", 10, 20, 17, {"\1\2", 2});
  trace.log_allocation(arena, 128);
  // As text, this row of bytes looks like more hex.
  const char text[] = "12 34 ab cd ef01 2345";
  trace.log_tensor(15, flatring::tensor(text, {3, 7}));
  trace.log_value(16, run);
}

void set_build_id(const std::string& digits) {
  std::string id;
  for (size_t index = 0; index < digits.size(); index += 2) {
    id += static_cast<char>(std::stoi(digits.substr(index, 2), nullptr, 16));
  }
  trace.set_build_id(id.data(), id.size());
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 4) return 2;
  trace.attach(memory, 1'000'000);
  if (count > 4) set_build_id(arguments[4]);
  for (int32_t run = 0; run < std::stoi(arguments[2]); ++run) infer(run);
  if (std::string(arguments[3]) == "frozen") trace.freeze();

  std::FILE* file = std::fopen(arguments[1], "wb");
  if (file == nullptr) return 1;
  const bool written = std::fwrite(&memory, sizeof memory, 1, file) == 1;
  return std::fclose(file) == 0 && written ? 0 : 1;
}
