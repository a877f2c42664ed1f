// SPDX-License-Identifier: MIT
//
// Counters of each width and direction give true 64-bit times, also under interrupts.
#include <algorithm>
#include <random>
#include <set>

#include "recording.hpp"

namespace {

using recording::true_time;

template <unsigned Bits, bool Down>
struct config : flatring::default_config {
  using port = recording::port<Bits, Down>;
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t tensor_bytes = 96;
  static constexpr uint64_t wrap = uint64_t{1} << (Bits < 32 ? Bits : 32);
};

struct changing : config<32, false> {
  static constexpr size_t max_clock_changes = 2;
};

#define EVERY_COUNTER                                                                          \
  config<16, false>, config<24, true>, config<32, false>, config<32, true>, config<48, false>, \
      config<64, false>, config<64, true>

// Lets time pass, calling tick() as seldom as the documented limit allows.
template <class Config>
void wait(recording::board<Config>& board, uint64_t ticks) {
  for (uint64_t step = 0; ticks != 0; ticks -= step) {
    step = std::min(ticks, Config::wrap / 2);
    true_time += step;
    if (Config::port::counter_bits != 64) board.trace.tick();
  }
}

}  // namespace

TEST_CASE_TEMPLATE("a span across a wrap, or of three billion ticks, has its true length", Config,
                   EVERY_COUNTER) {
  recording::board<Config> board(Config::wrap - 16);
  {
    FLATRING_SPAN(board.trace, "across");
    true_time += 32;
  }
  {
    FLATRING_SPAN(board.trace, "long");
    wait(board, 3'000'000'000);
  }
  const auto events = board.decode().events;
  REQUIRE(events.size() == 2);
  CHECK(events[0].start == Config::wrap - 16);
  CHECK(events[0].end == Config::wrap + 16);
  CHECK(events[1].end - events[1].start == 3'000'000'000);
}

TEST_CASE_TEMPLATE("times stay exact over many wraps, silences and overwriting", Config,
                   EVERY_COUNTER) {
  recording::board<Config> board(Config::wrap - 5);
  std::mt19937_64 random(21);
  std::vector<std::pair<uint64_t, uint64_t>> spans;
  for (int32_t id = 0; id != 400; ++id) {
    wait(board, random() % (id % 7 == 0 ? 10 * Config::wrap : Config::wrap / 8));
    const uint64_t start = true_time;
    const auto span = board.trace.begin_delegate(1, id);
    wait(board, random() % Config::wrap);
    board.trace.end_delegate(span, {"x", id % 5 == 0 ? 1U : 0U});
    spans.emplace_back(start, true_time);
    if (id % 20 != 19) continue;
    const auto events = board.decode().events;
    REQUIRE(events.size() >= 12);
    for (const auto& item : events)
      REQUIRE(std::pair(item.start, item.end) == spans.at(static_cast<size_t>(item.instruction)));
  }
  CHECK(board.trace.count(flatring::status::overwritten) > 0);
}

TEST_CASE("clock changes that turn the table over leave the right rate, or a warning") {
  for (const bool sleeps : {true, false}) {
    recording::board<changing> board;
    board.trace.change_clock(100);
    true_time += 10;
    for (int index = 0; index != 1000; ++index) board.trace.log_instant("overwrites the change");
    board.trace.freeze();
    for (uint64_t hz = 1; hz != 5; ++hz) {
      true_time += 10;
      CHECK((sleeps ? board.trace.log_sleep(5) : board.trace.change_clock(hz)) ==
            flatring::status::frozen);
    }
    const auto found = board.decode();
    CHECK((found.clock.changes.at(0).hz == 100) == sleeps);
    CHECK(found.health.doubts.empty() == sleeps);
  }
}

TEST_CASE("a sleep while frozen is a counted gap in the span around it") {
  recording::board<changing> board;
  board.trace.log_instant("before");
  const auto around = board.trace.begin_span("around");
  true_time += 10;
  board.trace.freeze();
  CHECK(board.trace.log_sleep(5'000'000) == flatring::status::frozen);
  board.trace.resume();
  true_time += 10;
  board.trace.end_span(around);
  const auto found = board.decode();
  CHECK(found.health.lost() == 1);
  REQUIRE(found.health.gaps.size() == 1);
  CHECK(found.events.back().crosses_gap);
}

TEST_CASE("a silence of a thousand wraps takes one slot") {
  recording::board<config<32, false>> board;
  board.trace.log_instant("before");
  wait(board, uint64_t{1000} << 32);
  board.trace.log_instant("after");
  const auto found = board.decode();
  CHECK(found.health.lost() == 0);
  CHECK(found.events.at(1).end == uint64_t{1000} << 32);
}

TEST_CASE("without tick(), events less than a wrap apart keep their order and distance") {
  recording::board<config<32, true>> board;
  for (int index = 0; index != 200; ++index) {
    true_time += 3'000'000'000;
    board.trace.log_instant("mark");
  }
  const auto events = board.decode().events;
  REQUIRE(events.size() > 40);
  for (size_t index = 1; index != events.size(); ++index)
    CHECK(events[index].end - events[index - 1].end == 3'000'000'000);
}

TEST_CASE_TEMPLATE("a span of any length is exact on a counter that is not 32 bits wide", Config,
                   config<24, true>, config<64, false>) {
  recording::board<Config> board;
  {
    FLATRING_SPAN(board.trace, "long");
    wait(board, 10'000'000'000);
  }
  CHECK(board.decode().events.at(0).end - board.decode().events.at(0).start == 10'000'000'000);
}

TEST_CASE_TEMPLATE("an interrupt that logs at any point leaves both events, in time order", Config,
                   config<32, true>, config<24, false>) {
  const uint8_t main_bytes[40] = {1, 2, 3};
  const uint8_t interrupt_bytes[40] = {9, 8, 7};
  for (int filler = 0; filler != 7; ++filler) {
    for (int chosen = 0, points = 1; chosen < points; ++chosen) {
      recording::board<Config> board(Config::wrap - 40);
      auto& trace = board.trace;
      for (int index = 0; index != filler; ++index) trace.log_instant("filler");
      points = 0;
      bool in_handler = false;
      recording::interrupt_point = [&] {
        ++true_time;
        if (in_handler || points++ != chosen) return;
        in_handler = true;
        {
          FLATRING_INTERRUPT(trace, "handler", 1);
          trace.end_span(trace.begin_span("shared name", 2));
          trace.log_tensor(2, flatring::tensor(interrupt_bytes, {40}));
          trace.log_tensor(2, flatring::tensor(interrupt_bytes, {40}));
        }
        in_handler = false;
      };
      trace.end_span(trace.begin_span("shared name", 1));
      trace.log_tensor(1, flatring::tensor(main_bytes, {40}));
      recording::interrupt_point = nullptr;

      const auto found = board.decode();
      REQUIRE(found.events.size() == static_cast<size_t>(filler) + 6);
      CHECK(std::ranges::is_sorted(found.events, {}, &flatring::host::event::end));
      CHECK(found.events.back().end <= true_time);
      for (const auto& item : found.events) {
        if (item.instruction == -1) continue;
        CHECK(item.in_interrupt() == (item.instruction == 2));
        if (item.kind == flatring::host::event_kind::span) {
          CHECK(found.strings[item.name] == "shared name");
        } else if (const auto& data = found.values[item.detail].tensors.at(0).data; !data.empty()) {
          CHECK(std::ranges::equal(data, item.instruction == 1 ? main_bytes : interrupt_bytes));
        }
      }
    }
  }
}
