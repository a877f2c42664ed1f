// SPDX-License-Identifier: MIT
//
// Writes a stream of about the given size to standard output, and how many events it holds to
// standard error. It is an inference of 30 layers with 3% jitter and rare outliers, on a 168 MHz
// clock. With `rtos`, a timer interrupt and a second task preempt it.
//
// Usage: long_stream MEGABYTES plain|packed [rtos]
#include <cstdint>
#include <cstdio>
#include <flatring/flatring.hpp>
#include <flatring/stream.hpp>
#include <random>
#include <string>

namespace {

struct moved_port {
  static inline uint32_t time = 0;
  static uint32_t now() noexcept { return time; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

template <size_t Sites>
struct config : flatring::default_config {
  using port = moved_port;
  static constexpr size_t event_bytes = 32768;
  static constexpr size_t stream_sites = Sites;
  static constexpr bool large_crc_table = true;
};

template <class Config>
class firmware {
 public:
  explicit firmware(bool has_scheduler) : has_scheduler_(has_scheduler) {
    trace_.attach(memory_, 168'000'000);
  }

  bool write(uint64_t bytes) {
    uint64_t written = 0;
    const auto send = [&](const uint8_t* data, size_t size) {
      written += size;
      return std::fwrite(data, 1, size, stdout) == size;
    };
    while (written < bytes) {
      for (int runs = 0; runs != 12; ++runs) infer();
      if (!stream_.drain(trace_, send)) return false;
    }
    stream_.flush();
    std::fprintf(stderr, "%llu events\n", static_cast<unsigned long long>(events_));
    return stream_.drain(trace_, send) && std::fflush(stdout) == 0;
  }

 private:
  void work(uint32_t usual) {
    const uint32_t ticks = usual + static_cast<uint32_t>(random_() % (usual * 3 / 100));
    moved_port::time += random_() % 10'000 == 0 ? 3 * ticks : ticks;
  }

  void preempt(int32_t layer) {
    if (layer % 4 == 0) {
      FLATRING_INTERRUPT(trace_, "timer", 15);
      work(400);
      ++events_;
    }
    if (layer % 10 == 5) {
      trace_.set_task(2);
      {
        FLATRING_SPAN(trace_, "log");
        work(9000);
      }
      trace_.set_task(0);
      events_ += 3;
    }
  }

  void infer() {
    trace_.begin_run(FLATRING_NAME("model"));
    FLATRING_SPAN(trace_, "inference");
    const flatring::event_name names[] = {FLATRING_NAME("conv"), FLATRING_NAME("depthwise"),
                                          FLATRING_NAME("pool")};
    for (int32_t layer = 0; layer != 30; ++layer) {
      const auto span = trace_.begin_span(names[layer % 3], layer);
      work(1000 + 700 * static_cast<uint32_t>(layer * layer));
      if (has_scheduler_) preempt(layer);
      trace_.end_span(span);
    }
    events_ += 31;
  }

  bool has_scheduler_;
  flatring::storage<Config> memory_;
  flatring::tracer<Config> trace_;
  flatring::stream<Config> stream_;
  std::minstd_rand random_{1};
  uint64_t events_ = 0;
};

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return 2;
  const uint64_t bytes = std::stoull(arguments[1]) * 1'000'000;
  const bool written = std::string(arguments[2]) == "packed"
                           ? firmware<config<64>>(count > 3).write(bytes)
                           : firmware<config<0>>(count > 3).write(bytes);
  return written ? 0 : 1;
}
