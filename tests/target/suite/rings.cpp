// SPDX-License-Identifier: MIT
//
// Full rings and wrapping clocks. test_suite.py checks what these cases save.
#include "fixture.hpp"

using flatring::status;

namespace {

template <class Tracer>
void log_operators(Tracer& trace, int32_t count) {
  for (int32_t instruction = 0; instruction < count; ++instruction) {
    FLATRING_SPAN(trace, "operator", instruction);
    ticks += 10;
  }
}

struct dropping_config : small_config {
  static constexpr auto overflow = flatring::when_full::drop_newest;
};

template <unsigned Bits, bool Down>
struct clock_config : small_config {
  using port = stepped_port<Bits, Down>;
};

// Twelve spans of a quarter wrap each; for 64 bits, of 2^38 ticks.
template <unsigned Bits, bool Down>
void cross_wraps() {
  fixture<clock_config<Bits, Down>> trace;
  trace.begin_run("Execute");
  for (int32_t instruction = 0; instruction < 12; ++instruction) {
    FLATRING_SPAN(trace, "quarter", instruction);
    ticks += uint64_t{1} << (Bits == 64 ? 38 : Bits - 2);
    trace.tick();
  }
  CHECK(trace.now() == ticks);
  trace.save(Down ? "down" : "up", Bits);
}

struct board_config : small_config {
  using port = board::port;
};

}  // namespace

TEST_CASE("an inference of 20 operators, each in its wrapper, fits a 1 KiB ring") {
  fixture<small_config> trace;
  trace.begin_run("Execute");
  for (int32_t instruction = 0; instruction < 20; ++instruction) {
    FLATRING_SPAN(trace, "OPERATOR_CALL", instruction);
    FLATRING_SPAN(trace, "kernel", instruction);
    ticks += 10;
  }
  CHECK(trace.count(status::overwritten) == 0);
  trace.save("twenty");
}

TEST_CASE("a full ring overwrites the oldest events and counts them") {
  fixture<small_config> trace;
  trace.begin_run("Execute");
  log_operators(trace, 1000);
  CHECK(trace.count(status::overwritten) > 900);
  CHECK(trace.count(status::ring_full) == 0);
  trace.save("overwritten");
}

TEST_CASE("a full ring drops the newest events and counts them") {
  fixture<dropping_config> trace;
  trace.begin_run("Execute");
  log_operators(trace, 1000);
  CHECK(trace.count(status::ring_full) > 900);
  CHECK(trace.count(status::overwritten) == 0);
  trace.save("dropped");
}

TEST_CASE("space is used again after a dump") {
  fixture<dropping_config> trace;
  for (int round = 0; round < 10; ++round) {
    CHECK(flatring::snapshot(trace).consume());
    trace.begin_run("Execute");
    log_operators(trace, 40);
    CHECK(trace.count(status::ring_full) == 0);
  }
  trace.save("reused");
}

TEST_CASE("counters of every width and direction give 64-bit times") {
  cross_wraps<16, false>();
  cross_wraps<24, true>();
  cross_wraps<32, false>();
  cross_wraps<32, true>();
  cross_wraps<64, false>();
}

TEST_CASE("the board's own clock times a span") {
  fixture<board_config> trace(0, board::clock_hz);
  trace.begin_run("Execute");
  const uint64_t before = trace.now();
  {
    FLATRING_SPAN(trace, "millisecond");
    const uint64_t start = trace.now();
    while (trace.now() - start < board::clock_hz / 1000) {
    }
  }
  CHECK(trace.now() - before >= board::clock_hz / 1000);
  trace.save("board_clock");
}
