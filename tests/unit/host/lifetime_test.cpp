// SPDX-License-Identifier: MIT
//
// The device's statistics against the true durations, with interrupts wherever they can strike.
#include <algorithm>
#include <flatring/stream.hpp>
#include <map>
#include <numeric>
#include <random>
#include <utility>

#include "recording.hpp"
#include "reports/lifetime/lifetime.hpp"

namespace {

using namespace flatring::host;
using recording::true_time;

template <unsigned Bits, bool Down, size_t Sites>
struct config : flatring::default_config {
  using port = recording::port<Bits, Down>;
  static constexpr size_t event_bytes = 2048;
  static constexpr size_t max_statistics = 24;
  static constexpr size_t worst_run_bytes = 512;
  static constexpr size_t stream_sites = Sites;
};

using durations = std::map<std::string, std::vector<uint64_t>>;

// Every form of span. Interrupts take no time from the span that they strike.
template <class Tracer>
void log_any_span(Tracer& trace, std::mt19937& random, durations& truth) {
  const uint64_t length = random() % 16 == 0 ? 0 : random() >> (12 + random() % 12);
  const auto timed = [&](const char* name, const auto& begun, bool is_delegate) {
    true_time += length;
    is_delegate ? trace.end_delegate(begun) : trace.end_span(begun);
    truth[name].push_back(length);
  };
  switch (random() % 8) {
    case 0: return timed("literal", trace.begin_span(FLATRING_NAME("literal"), 3), false);
    case 1: return timed("copied", trace.begin_span("copied"), false);
    case 2: return timed("delegate 7", trace.begin_delegate(7), true);
    case 3: return timed("delegate 2000000000", trace.begin_delegate(2'000'000'000), true);
    case 4: return timed("fused", trace.begin_delegate("fused"), true);
    case 5: trace.log_span("long", 0, length << 20); return truth["long"].push_back(length << 20);
    case 6:
      trace.log_instant(FLATRING_NAME("no span"));
      return void(trace.begin_run(FLATRING_NAME("run")));
    default:
      FLATRING_INTERRUPT(trace, "busy", 9);
      timed("inside", trace.begin_span(FLATRING_NAME("inside")), false);
      truth["busy"].push_back(length);
  }
}

void check_lifetime(const std::vector<trace>& traces, durations truth) {
  const lifetime_report report = lifetime_of(timeline(traces));
  CHECK(report.whole());
  CHECK(report.rows.size() == truth.size());
  for (const lifetime_row& row : report.rows) {
    CAPTURE(row.name);
    std::vector<uint64_t>& all = truth[row.name];
    std::ranges::sort(all);
    REQUIRE(row.count == all.size());
    CHECK(row.total == std::accumulate(all.begin(), all.end(), uint64_t{0}));
    CHECK(std::pair(row.min, row.max) == std::pair(all.front(), all.back()));
    for (const auto& [percent, found] : {std::pair(50, row.p50), {90, row.p90}, {99, row.p99}}) {
      const uint64_t exact = all[(all.size() * percent + 99) / 100 - 1];
      CHECK((found.low <= exact && exact <= found.high));
    }
  }
}

}  // namespace

TEST_CASE_TEMPLATE("every form of span is counted once, whatever interrupts fold()", Config,
                   config<32, true, 0>, config<24, false, 32>) {
  std::mt19937 random(Config::stream_sites);
  recording::board<Config> device;
  flatring::stream<Config> stream;
  byte_buffer sent;
  const auto send = [&](const uint8_t* bytes, size_t size) {
    sent.insert(sent.end(), bytes, bytes + size);
  };
  durations truth;
  bool in_handler = false;
  const auto interrupt = [&] {
    if (in_handler || random() % 5 != 0) return;
    in_handler = true;
    {
      FLATRING_INTERRUPT(device.trace, "timer", 15);
      true_time += truth["timer"].emplace_back(random() % 300);
    }
    if (random() % 3 == 0) device.trace.fold();
    in_handler = false;
  };
  for (int round = 0; round != 600; ++round) {
    for (uint32_t left = random() % 12; left != 0; --left)
      log_any_span(device.trace, random, truth);
    recording::interrupt_point = interrupt;
    round > 300 && random() % 2 == 0 ? void(stream.drain(device.trace, send)) : void();
    device.trace.fold();
    recording::interrupt_point = nullptr;
  }
  log_any_span(device.trace, random, truth);
  device.trace.freeze();
  check_lifetime(recording::read_capture(device.memory->bytes), truth);

  byte_buffer dump;
  {
    const flatring::snapshot<Config> held(device.trace);
    REQUIRE(flatring::etdump_writer<Config>(held)
                .write([&](const uint8_t* bytes, size_t size) {
                  dump.insert(dump.end(), bytes, bytes + size);
                })
                .ok());
  }
  check_lifetime(recording::read_capture(dump), truth);
  REQUIRE(stream.drain(device.trace, send));
  check_lifetime(recording::read_capture(sent), truth);
}

TEST_CASE("a count at its limit goes on in a new entry") {
  using folding = config<32, true, 0>;
  using region = flatring::detail::layout<folding>::statistics;
  recording::board<folding> device;
  const auto log = [&](uint64_t length) {
    {
      const auto begun = device.trace.begin_span("tick");
      true_time += length;
      device.trace.end_span(begun);
    }
    device.trace.fold();
  };
  log(100);
  auto& entry = *flatring::detail::at_offset<flatring::detail::statistics_entry>(
      device.memory->bytes, region::entries_at);
  *std::ranges::max_element(entry.counts) = UINT32_MAX - 1;
  entry.total = uint64_t{100} * (UINT32_MAX - 1);
  for (const uint64_t length : {100, 100, 100, 5000}) log(length);

  const std::vector<trace> traces = recording::read_capture(device.memory->bytes);
  const lifetime_report report = lifetime_of(timeline(traces));
  REQUIRE(report.rows.size() == 1);
  CHECK(report.whole());
  CHECK(report.rows[0].count == uint64_t{UINT32_MAX} + 3);
  CHECK(report.rows[0].total == 100 * (uint64_t{UINT32_MAX} + 2) + 5000);
  CHECK(report.rows[0].max == 5000);
}

TEST_CASE("the device and the host put a duration in the same bucket") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial != 2000; ++trial) {
    const uint64_t duration = random() >> trial % 64;
    CHECK(flatring::detail::tick_code(duration) == duration_code(duration));
  }
}
