// SPDX-License-Identifier: MIT
//
// How often `diff --fail-over 5%` fails, over seeded trials on random workloads with 3% jitter.
// The table in docs/reference/gates.md is this program's output with FLATRING_TRIALS=1000.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "reports/diff/diff.hpp"

namespace {

using namespace flatring::host;

// What one capture is of. A trial changes a copy of it for the new side.
struct workload {
  std::vector<double> layers;  // ticks
  bool shared_jitter = false;  // a run's layers are all slow or fast together
  int runs = 10;
  bool begins_runs = true;
  double cold = 1;  // the first run's factor
  double factor = 1;
  double last_layer = 1;
  int slow_every = 0;  // each so many runs, one takes ten times as long
  bool varied_inputs = false;
  bool names_inputs = true;
  int interrupts = 0;  // in a run, each a hundredth of it
  double pause = 0;    // between the layers, as a share of each
  bool added_layer = false;
  bool second_kind = false;
  bool renamed = false;
  int calls = 1;
  bool overflows = false;
  bool hangs = false;
};

class trace_builder {
 public:
  trace_builder(const workload& work, std::mt19937_64& random) : work_(work), random_(random) {}

  trace build() && {
    if (!work_.begins_runs) begin_run("Default", -1);
    for (int run = 0; run < work_.runs; ++run) add_run(run);
    if (work_.hangs) {
      begin_run("infer", -1);
      add(event_kind::open_span, "layer", 0, now_, now_ + 1'000'000'000);
    }
    return std::move(made_);
  }

 private:
  // Box and Muller's way, since the standard's distributions differ between libraries.
  double jitter() {
    const auto uniform = [&] { return (static_cast<double>(random_() >> 11) + 0.5) * 0x1p-53; };
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return 1 + 0.03 * radius * std::cos(2 * M_PI * uniform());
  }

  void begin_run(const char* name, int32_t input) {
    made_.runs.push_back(
        {made_.runs.size(), made_.strings.intern(name), input, work_.overflows, {}});
  }

  void add(event_kind kind, const char* name, int32_t instruction, uint64_t start, uint64_t end,
           uint16_t task = 0) {
    made_.events.push_back({start, end, made_.strings.intern(name), instruction, 0,
                            static_cast<uint32_t>(made_.runs.size() - 1), no_detail, task, kind});
  }

  void span(const char* name, int32_t instruction, double ticks, uint16_t task = 0) {
    const uint64_t start = now_;
    now_ += static_cast<uint64_t>(ticks);
    add(event_kind::span, name, instruction, start, now_, task);
  }

  void add_run(int run) {
    if (work_.second_kind) {
      begin_run("prepare", -1);
      span("features", -1, 30'000 * jitter());
    }
    const bool named = work_.varied_inputs && work_.names_inputs;
    if (work_.begins_runs) begin_run(work_.renamed ? "infer_fused" : "infer", named ? run : -1);
    double scale = work_.factor * (run == 0 ? work_.cold : 1);
    if (work_.varied_inputs) scale *= 1 + (run * 7 % 10) * 0.4;
    if (work_.slow_every != 0 && run % work_.slow_every == work_.slow_every - 1) scale *= 10;
    if (work_.shared_jitter) scale *= jitter();
    const auto jittered = [&](double ticks) {
      return ticks * scale * (work_.shared_jitter ? 1 : jitter());
    };
    const uint64_t start = now_;
    double whole = 0;
    for (const double ticks : work_.layers) whole += ticks;
    for (int interrupt = 0; interrupt < work_.interrupts; ++interrupt) {
      span("timer", -1, whole / 100 * jitter(), flatring::detail::first_interrupt_task);
    }
    const auto count = static_cast<int32_t>(work_.layers.size());
    for (int32_t call = 0; call < work_.calls * count; ++call) {
      const double ticks = work_.layers[static_cast<size_t>(call % count)];
      span("layer", call % count, jittered(ticks) * (call + 1 == count ? work_.last_layer : 1));
      now_ += static_cast<uint64_t>(ticks * work_.pause);
    }
    if (work_.added_layer) span("transpose", count, jittered(5 * whole));
    if (!work_.begins_runs || work_.interrupts != 0)
      add(event_kind::span, "infer", -1, start, now_);
    if (work_.pause != 0) span("finish", -1, jittered(1000));
    now_ += 5000 + random_() % 100'000;
  }

  const workload& work_;
  std::mt19937_64& random_;
  trace made_;
  uint64_t now_ = 1000;
};

// The targets are for ten runs. What fewer can show is only reported.
enum class expected : uint8_t { passes, fails, is_not_passed, reported };

struct scenario {
  const char* name;
  expected outcome;
  void (*both_sides)(workload&);
  void (*new_side)(workload&);
};

void as_it_is(workload& /*work*/) {}

void three_cold_runs(workload& work) {
  work.runs = 3;
  work.cold = 4;
}

void unnamed_inputs(workload& work) {
  work.varied_inputs = true;
  work.names_inputs = false;
}

using enum expected;
const scenario scenarios[] = {
    {"Nothing", passes, as_it_is, as_it_is},
    {"Nothing; both first runs are cold", passes, [](workload& it) { it.cold = 3; },
     [](workload& it) { it.cold = 4; }},
    {"Nothing; the new first run is cold", passes, as_it_is, [](workload& it) { it.cold = 5; }},
    {"Nothing; five runs", passes, [](workload& it) { it.runs = 5; }, as_it_is},
    {"Nothing; three runs, the first cold", passes, three_cold_runs, as_it_is},
    {"Nothing; ten different inputs", passes, [](workload& it) { it.varied_inputs = true; },
     as_it_is},
    {"Nothing; no runs", passes, [](workload& it) { it.begins_runs = false; }, as_it_is},
    {"10% slower", fails, as_it_is, [](workload& it) { it.factor = 1.1; }},
    {"10% slower; both first runs are cold", fails, [](workload& it) { it.cold = 3; },
     [](workload& it) { it.factor = 1.1; }},
    {"10% slower; five runs", reported, [](workload& it) { it.runs = 5; },
     [](workload& it) { it.factor = 1.1; }},
    {"One layer 10% slower", fails, as_it_is, [](workload& it) { it.last_layer = 1.1; }},
    {"No runs; a layer is added", fails, [](workload& it) { it.begins_runs = false; },
     [](workload& it) { it.added_layer = true; }},
    {"Every other run ten times as long", fails, as_it_is, [](workload& it) { it.slow_every = 2; }},
    {"Ten inputs, each 80% slower", fails, [](workload& it) { it.varied_inputs = true; },
     [](workload& it) { it.factor = 1.8; }},
    {"The same, with no input ids", fails, unnamed_inputs, [](workload& it) { it.factor = 1.8; }},
    {"A span hangs", fails, as_it_is, [](workload& it) { it.hangs = true; }},
    {"50 times the interrupts", fails, [](workload& it) { it.interrupts = 1; },
     [](workload& it) { it.interrupts = 50; }},
    {"More time between the spans", fails, [](workload& it) { it.pause = 0.01; },
     [](workload& it) { it.pause = 0.3; }},
    {"A run is renamed, and ten times as long", fails, [](workload& it) { it.second_kind = true; },
     [](workload& it) {
       it.renamed = true;
       it.factor = 10;
     }},
    {"Three runs, the first cold, three times as long", fails, three_cold_runs,
     [](workload& it) { it.factor = 3; }},
    {"Ten times the calls, so that no run is whole", fails, as_it_is,
     [](workload& it) {
       it.calls = 10;
       it.runs = 1;
       it.overflows = true;
     }},
    {"One run in twenty ten times as long", is_not_passed, [](workload& it) { it.runs = 20; },
     [](workload& it) { it.slow_every = 20; }},
    {"10% slower; three runs", reported, [](workload& it) { it.runs = 3; },
     [](workload& it) { it.factor = 1.1; }},
};

gate_outcome run_trial(const scenario& change, std::mt19937_64& random) {
  workload work;
  work.layers.resize(1 + random() % 8);
  for (double& ticks : work.layers) ticks = static_cast<double>(2000 << random() % 8);
  work.shared_jitter = random() % 2 == 0;
  change.both_sides(work);
  const trace base = trace_builder(work, random).build();
  change.new_side(work);
  const trace changed = trace_builder(work, random).build();
  return diff_captures(timeline({&base, 1}), timeline({&changed, 1}), 5.0).outcome();
}

}  // namespace

TEST_CASE("equal pairs seldom fail, and each kind of regression nearly always does") {
  const char* const wanted = std::getenv("FLATRING_TRIALS");
  const int trials = wanted != nullptr ? std::stoi(wanted) : 100;
  std::mt19937_64 random(static_cast<uint64_t>(trials));
  for (const scenario& change : scenarios) {
    double failed = 0;
    double inconclusive = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const gate_outcome outcome = run_trial(change, random);
      failed += outcome == gate_outcome::failed ? 1 : 0;
      inconclusive += outcome == gate_outcome::inconclusive ? 1 : 0;
    }
    fmt::print("| {} | {:.1f}% | {:.1f}% |\n", change.name, 100 * failed / trials,
               100 * inconclusive / trials);
    const std::string name = change.name;
    CAPTURE(name);
    if (change.outcome == passes) CHECK(100 * failed <= 2 * trials);
    if (change.outcome == fails) CHECK(100 * failed >= 95 * trials);
    if (change.outcome == is_not_passed) CHECK(100 * (failed + inconclusive) >= 95 * trials);
  }
}
