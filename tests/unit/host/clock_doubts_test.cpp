// SPDX-License-Identifier: MIT
//
// Whatever happens to the clock, the figures are right or there is a doubt; and a sound clock
// raises none, however odd the work.
#include <random>
#include <vector>

#include "model/verdict.hpp"
#include "recording.hpp"
#include "time/examination.hpp"

namespace {

namespace host = flatring::host;
using host::doubt_code;
using recording::true_time;

template <unsigned Bits>
struct config : flatring::default_config {
  using port = recording::port<Bits>;
  static constexpr size_t event_bytes = 8192;
};

enum class fault { none, stop, stop_for_a_while, zero, step_back };

// Runs of a few layers, on a counter that meets one fault at a random moment.
template <class Config>
class workload {
 public:
  workload(uint64_t seed, fault kind) : random_(seed), kind_(kind) {
    true_time = between(uint64_t{1} << 28, uint64_t{15} << 28);
    board_.trace.attach(*board_.memory, between(16, 400) * 1'000'000);
    layers_.resize(between(3, 8));
    for (uint64_t& ticks : layers_) ticks = between(2'000, 90'000);
  }

  uint64_t between(uint64_t least, uint64_t most) { return least + random_() % (most - least + 1); }

  // `length(run, usual)` gives a layer's ticks, and `pause()` those between runs.
  void record(auto length, auto pause) {
    const uint64_t runs = between(5, 12);
    const uint64_t waits_per_run = 2 * layers_.size() + 1;
    fault_at_ = between(1, (runs - 2) * waits_per_run);
    resume_at_ = kind_ == fault::stop ? UINT64_MAX : fault_at_ + 2 * waits_per_run;
    for (uint64_t run = 0; run < runs; ++run) {
      board_.trace.begin_run("infer");
      const uint64_t run_began = elapsed_;
      const auto whole = board_.trace.begin_span("invoke");
      for (size_t layer = 0; layer < layers_.size(); ++layer) {
        wait(between(0, 40));
        const uint64_t ticks = length(run, layers_[layer] + between(0, layers_[layer] / 20));
        const auto span = board_.trace.begin_span("layer", static_cast<int32_t>(layer));
        wait(ticks);
        board_.trace.end_span(span);
        truth_.push_back(ticks);
      }
      board_.trace.end_span(whole);
      truth_.push_back(elapsed_ - run_began);
      wait(pause());
    }
  }

  void freeze() { board_.trace.freeze(); }

  host::trace examine() const {
    host::trace found = board_.decode();
    host::raise_doubts({&found, 1});
    return found;
  }

  bool is_right(const host::trace& found) const {
    std::vector<uint64_t> lengths;
    lengths.reserve(found.events.size());
    for (const host::event& item : found.events) lengths.push_back(item.end - item.start);
    return lengths == truth_;
  }

 private:
  void wait(uint64_t ticks) {
    elapsed_ += ticks;
    const bool strikes = ++waits_ == fault_at_;
    const uint64_t before = strikes ? between(0, ticks) : 0;
    pass(before);
    if (strikes && kind_ == fault::zero) true_time = 0;
    if (strikes && kind_ == fault::step_back) true_time -= 100'000 << between(0, 11);
    const bool stops = kind_ == fault::stop || kind_ == fault::stop_for_a_while;
    if (!stops || waits_ < fault_at_ || waits_ >= resume_at_) pass(ticks - before);
  }

  void pass(uint64_t ticks) {
    for (; ticks > INT32_MAX; ticks -= INT32_MAX) {
      true_time += INT32_MAX;
      board_.trace.tick();
    }
    true_time += ticks;
  }

  recording::board<Config> board_;
  std::mt19937_64 random_;
  fault kind_;
  std::vector<uint64_t> layers_;
  std::vector<uint64_t> truth_;
  uint64_t elapsed_ = 0;
  uint64_t waits_ = 0;
  uint64_t fault_at_ = 0;
  uint64_t resume_at_ = 0;
};

}  // namespace

TEST_CASE_TEMPLATE("a clock that stops, is zeroed or steps back gives right figures or a doubt",
                   Config, config<32>, config<64>) {
  for (const fault kind : {fault::stop, fault::stop_for_a_while, fault::zero, fault::step_back}) {
    const bool stops = kind == fault::stop || kind == fault::stop_for_a_while;
    int wrong = 0;
    for (uint64_t seed = 0; seed < 150; ++seed) {
      workload<Config> work(seed, kind);
      work.record([](uint64_t, uint64_t usual) { return usual; },
                  [&] { return work.between(0, 50'000); });
      INFO("fault ", static_cast<int>(kind), ", seed ", seed);
      // Without a checksum, one step back cannot be told from a corrupt stamp, which is damage.
      const host::trace unchecked = work.examine();
      CHECK((work.is_right(unchecked) || !host::verdict_of(unchecked).sound()));
      work.freeze();
      const host::trace found = work.examine();
      if (work.is_right(found)) continue;
      ++wrong;
      CHECK(host::verdict_of(found).has(stops ? doubt_code::clock_stopped
                                              : doubt_code::clock_stepped));
    }
    CHECK(wrong > 100);
  }
}

TEST_CASE_TEMPLATE("long sleeps, a slow first run and a true outlier raise no doubt", Config,
                   config<32>, config<64>) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    workload<Config> work(seed, fault::none);
    const uint64_t longest_pause = uint64_t{1} << work.between(8, 36);
    work.record(
        [&](uint64_t run, uint64_t usual) {
          return usual * (run == 0 ? 20 : work.between(0, 30) == 0 ? 500 : 1);
        },
        [&] { return work.between(0, longest_pause); });
    const host::trace found = work.examine();
    INFO("seed ", seed);
    CHECK(work.is_right(found));
    CHECK(host::verdict_of(found).headline() == "no event was lost");
  }
}

TEST_CASE("spans shorter than a tick raise no doubt, also after a slow first run") {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    recording::board<config<32>> board;
    board.trace.attach(*board.memory, 32'768);
    uint64_t thousandths = random() % 1000;
    const auto wait = [&](uint64_t more) { true_time = (thousandths += more) / 1000; };
    const uint64_t usual = 1 + random() % 900;
    for (int run = 0; run < 12; ++run) {
      board.trace.begin_run("infer");
      for (int32_t layer = 0; layer < 6; ++layer) {
        const auto span = board.trace.begin_span("layer", layer);
        wait(run == 0 && seed % 2 == 0 ? 9000 : usual + random() % 50);
        board.trace.end_span(span);
      }
      wait(1000 + random() % 5000);
    }
    host::trace found = board.decode();
    host::raise_doubts({&found, 1});
    INFO("seed ", seed);
    CHECK(host::verdict_of(found).sound());
  }
}

TEST_CASE(
    "a SysTick that reloads early raises a doubt, and work with a period near its range none") {
  for (const bool taken : {true, false}) {
    constexpr uint64_t range = uint64_t{1} << 24;
    constexpr uint64_t reload = 48'000;
    recording::board<config<24>> board(range - reload);
    uint64_t elapsed = 0;
    const auto wait = [&](uint64_t ticks) {
      elapsed += ticks;
      true_time = range - reload + (taken ? elapsed % reload : elapsed);
      board.trace.tick();
    };
    for (int index = 0; index < 30; ++index) {
      const auto span = board.trace.begin_span("work");
      wait(31'000);
      board.trace.end_span(span);
      wait(range / 2);
      wait(range / 2 - 33'000);
    }
    board.trace.freeze();
    host::trace found = board.decode();
    host::raise_doubts({&found, 1});
    CHECK(host::verdict_of(found).has(doubt_code::clock_stepped) == taken);
  }
}

TEST_CASE("a stop is noticed late in a long trace that comes in batches") {
  host::trace source;
  source.clock.hz = 1'000'000;
  host::examination pass(1000);
  uint64_t now = 0;
  for (uint32_t run = 0; run < 20'000; ++run) {
    source.runs.emplace_back().number = run;
    std::vector<host::event> batch;
    for (int32_t layer = 0; layer < 10; ++layer) {
      const uint64_t start = now;
      now += run == 19'000 ? 0 : 500;
      // Another model takes over once only a sample of the spans is measured.
      batch.push_back({start, now, run < 10'000 ? 1U : 2U, layer, 0, run});
    }
    pass.add(source, batch);
  }
  pass.finish(source);
  REQUIRE(source.health.doubts.size() == 1);
  CHECK(source.health.doubts[0].code == doubt_code::clock_stopped);
  CHECK(source.health.doubts[0].first_run == 19'000);
  CHECK(source.health.doubts[0].last_run == 19'000);
}

TEST_CASE("a span that outlasts a 32-bit counter is right, or raises a doubt") {
  recording::board<config<32>> board;
  constexpr uint64_t ticks = 5'100'000'000;
  for (int run = 0; run < 3; ++run) {
    board.trace.begin_run("infer");
    const auto span = board.trace.begin_span("model");
    for (int part = 0; part < 10; ++part) {
      true_time += ticks / 10;
      board.trace.tick();
    }
    board.trace.end_span(span);
  }
  host::trace found = board.decode();
  host::raise_doubts({&found, 1});
  CHECK((found.events.back().end - found.events.back().start == ticks) !=
        host::verdict_of(found).has(doubt_code::clock_stepped));
}
