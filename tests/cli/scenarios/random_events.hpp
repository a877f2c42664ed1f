// SPDX-License-Identifier: MIT
//
// Logs a seeded mix of every kind of event, for the tests of the ETDump writer.
#pragma once

#include <flatring/flatring.hpp>
#include <limits>
#include <random>
#include <string>

namespace test {

// Advances at each reading. Set `time` near the top to see it wrap.
template <bool Down>
struct stepping_port {
  static constexpr bool counts_down = Down;
  static inline uint32_t time = 0;
  static inline uint32_t step = 10;
  static uint32_t now() noexcept { return Down ? ~(time += step) : time += step; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

template <bool Down, flatring::when_full Overflow>
struct roomy_config : flatring::default_config {
  using port = stepping_port<Down>;
  static constexpr size_t event_bytes = 16384;
  static constexpr size_t tensor_bytes = 1024;
  static constexpr auto overflow = Overflow;
  static constexpr size_t max_names = 340;
  static constexpr size_t max_name_length = 15;
  static constexpr bool tensor_digests = true;
  static constexpr size_t max_descriptions = 4;
  static constexpr size_t max_open_spans = 2;
  static constexpr size_t max_clock_changes = 2;
  static constexpr size_t max_sync_marks = 2;
};

template <class Config>
class random_events {
 public:
  random_events(flatring::tracer<Config>& trace, uint32_t seed) : trace_(trace), random_(seed) {}

  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(random_() % limit); }

  void log(size_t count) {
    while (count-- != 0) {
      const uint32_t choice = below(100);
      if (choice < 45) {
        log_span();
      } else if (choice < 65) {
        log_value();
      } else if (choice < 80) {
        log_context();
      } else {
        log_system_event();
      }
    }
  }

 private:
  // Some of the 300 are not UTF-8.
  std::string name() {
    const uint32_t number = below(300);
    return (number % 50 == 0 ? "op\xC3" : "op\xC3\xA9") + std::to_string(number);
  }
  int32_t instruction() { return static_cast<int32_t>(below(6)) - 1; }

  void log_span() {
    const std::string text = name();
    const flatring::bytes_view metadata{text.data(), below(3) == 0 ? text.size() : 0};
    const flatring::delegate_id id =
        below(2) == 0 ? flatring::delegate_id(text.c_str())
                      : flatring::delegate_id(below(2) == 0 ? instruction() + 1 : INT32_MAX);
    switch (below(7)) {
      case 0: trace_.end_delegate(trace_.begin_delegate(id, instruction()), metadata); break;
      case 1: trace_.log_delegate(id, random_(), uint64_t{random_()} << 2, 1, metadata); break;
      case 2: trace_.log_span(text.c_str(), trace_.now(), flatring::current_time, 2); break;
      case 3: trace_.end_span(trace_.begin_span(FLATRING_NAME("literal"), instruction())); break;
      default: trace_.end_span(trace_.begin_span(text.c_str(), instruction()));
    }
  }

  void log_value() {
    uint8_t elements[6 * 8];
    for (uint8_t& byte : elements) byte = static_cast<uint8_t>(below(256));
    const auto type = static_cast<flatring::dtype>(below(30));
    const int32_t rows = static_cast<int32_t>(below(3));
    const auto plain = flatring::tensor(elements, type, {rows, 3});
    const auto strided = flatring::tensor(elements, type, {2, 3}).strided({1, 2}).quantized(2, 1);
    const flatring::tensor_view list[] = {plain, strided};
    flatring::origin from(instruction());
    if (below(4) == 0) from = from.program_output();
    if (below(4) == 0) from = from.in(FLATRING_NAME("fused")).result(1);
    switch (below(8)) {
      case 0: trace_.log_value(from, -static_cast<int64_t>(random_())); break;
      case 1: trace_.log_value(from, below(2) == 0); break;
      case 2:
        trace_.log_value(from, below(2) == 0 ? 0.5F : std::numeric_limits<float>::infinity());
        break;
      case 3:
        trace_.log_value(from, below(2) == 0 ? 2.5 : std::numeric_limits<double>::quiet_NaN());
        break;
      case 4: trace_.log_tensor(from, strided); break;
      case 5: trace_.log_tensor_list(from, list, below(3)); break;
      default: trace_.log_tensor(from, plain);
    }
  }

  void log_context() {
    switch (below(8)) {
      case 0: trace_.begin_run(FLATRING_NAME("Execute")); break;
      case 1: trace_.begin_run(name().c_str(), instruction()); break;
      case 2: trace_.set_chain(instruction()); break;
      case 3: trace_.set_task(static_cast<uint16_t>(below(2))); break;
      case 4: pool_ = trace_.add_allocator(FLATRING_NAME("arena")); break;
      case 5: {
        FLATRING_INTERRUPT(trace_, "timer", 3);
        log_value();
        break;
      }
      default: trace_.tick();
    }
  }

  void log_system_event() {
    const flatring::argument arguments[] = {{FLATRING_NAME("rows"), 4}, {"gain", 0.25}};
    const uint64_t now = trace_.now();
    switch (below(12)) {
      case 0:
        trace_.log_region(FLATRING_NAME("prepare"), {FLATRING_NAME("io"), arguments, 7}, now);
        break;
      case 1: trace_.log_instant(FLATRING_NAME("ready")); break;
      case 2: trace_.log_instant("noted", {"io", arguments, 0}); break;
      case 3:
        trace_.log_dispatch({"gemm", 1, 2, 3, {8, 4, 1}, {2, 2, 1}, arguments, 7}, now);
        break;
      case 4: trace_.log_copy({"weights", 4096, 0, 1, 0x2000, 0x1'0000'0000}, now); break;
      case 5: trace_.log_counter(FLATRING_NAME("current"), 1.5); break;
      case 6: trace_.log_allocation(pool_, uint64_t{5} << 30, 0x100); break;
      case 7: trace_.log_free(pool_, 0x100); break;
      case 8: trace_.change_clock(uint64_t{1000} << below(4)); break;
      case 9: trace_.sync_cores(below(100)); break;
      default: trace_.log_allocation(pool_, below(1000));
    }
  }

  flatring::tracer<Config>& trace_;
  std::mt19937 random_;
  flatring::allocator pool_ = trace_.add_allocator("first");
};

}  // namespace test
