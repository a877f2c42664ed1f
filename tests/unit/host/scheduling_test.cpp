// SPDX-License-Identifier: MIT
//
// What each hook and span costs in the ring, and what it records when it is misused or lasts long.
#include <string>
#include <vector>

#include "scheduled_events.hpp"

using namespace scheduled;

namespace {

using flatring::host::event_kind;

struct undescribed : wide {
  static constexpr size_t max_descriptions = 0;
  static constexpr size_t max_open_spans = 2;
};

template <class Config>
uint32_t slots_used(recording::board<Config>& board) {
  const auto& state = *flatring::detail::tracer_access::recorder(board.trace).state();
  return flatring::detail::event_pages<Config>::slots_filled(state);
}

}  // namespace

TEST_CASE("a run, a switch and an interrupt take a slot each, and a handler that logs one more") {
  recording::board<wide> board;
  board.trace.begin_run("run", 65'534);
  board.trace.set_task(4);
  board.trace.set_task(4);
  CHECK(board.trace.add_allocator("not late").outcome == status::ok);
  CHECK(slots_used(board) == 3);
  {
    FLATRING_INTERRUPT(board.trace, "outer", 1);
    board.trace.enter_interrupt("inner", 2);
    board.trace.set_task(5);
    board.trace.leave_interrupt(2);
  }
  CHECK(slots_used(board) == 6);
  {
    FLATRING_INTERRUPT(board.trace, "logs", 1);
    board.trace.task_ready(4);
  }
  CHECK(slots_used(board) == 9);
  board.trace.begin_run("run", 65'535);
  board.trace.begin_run("run", -2);
  CHECK(slots_used(board) == 13);
  const auto runs = board.decode().runs;
  CHECK(runs.at(0).bundled_input == 65'534);
  CHECK(runs.at(1).bundled_input == 65'535);
  CHECK(runs.at(2).bundled_input == -2);
}

TEST_CASE_TEMPLATE("a missed leave is counted, and costs only that interrupt", Config, wide,
                   narrow) {
  for (const bool logs_inside : {false, true}) {
    recording::board<Config> board;
    auto& trace = board.trace;
    trace.set_task(7);
    trace.enter_interrupt("tick", 15);
    if (logs_inside) trace.log_instant("inside");
    CHECK(trace.enter_interrupt("tick", 15) == status::misuse);
    trace.enter_interrupt("never leaves", 16);
    CHECK(trace.leave_interrupt(15) == status::misuse);
    trace.log_instant("after");
    CHECK(trace.count(status::misuse) == 2);
    const auto lines = lines_of(board.decode());
    REQUIRE(lines.size() == (logs_inside ? 4 : 3));
    CHECK(lines[lines.size() - 2] == "tick in irq15 0-0");
    CHECK(board.decode().events.back().task == 7);
  }
}

TEST_CASE("hooks that nest too deeply lose only the innermost, and count it") {
  recording::board<wide> board;
  for (uint32_t number = 0; number != 4; ++number) board.trace.enter_interrupt("level", number);
  for (uint32_t number = 4; number-- != 0;) board.trace.leave_interrupt(number);
  CHECK(board.decode().events.size() == 3);
  CHECK(board.decode().health.lost() == 1);
}

TEST_CASE("a crash in a handler shows the handler, and recording resumes in the right task") {
  recording::board<narrow> board;
  board.trace.set_task(3);
  {
    FLATRING_INTERRUPT(board.trace, "handler", 5);
    true_time += 40;
    board.trace.freeze();
    const auto found = board.decode();
    CHECK(found.events.back().kind == event_kind::open_span);
    CHECK(lines_of(found).back() == "handler in irq5 0-40");
    CHECK(board.trace.log_instant("refused") == status::frozen);
    board.trace.set_task(6);
  }
  CHECK(board.trace.log_instant("refused") == status::frozen);
  board.trace.resume();
  board.trace.log_instant("again");
  CHECK(board.decode().events.back().task == 6);
  CHECK(board.decode().health.lost() == 4);
}

TEST_CASE("a reused number is a new task, whether it is described or only created") {
  const auto names = [](const host::trace& found) {
    std::vector<std::string> tasks;
    for (const event& item : found.events) {
      if (item.kind == event_kind::instant) tasks.push_back(host::task_name(found, item.task));
    }
    return tasks;
  };
  recording::board<wide> described;
  recording::board<undescribed> created;
  described.trace.describe_task(9, "renamed before it ran");
  for (const char* name : {"ota", "upload", "sensor"}) {
    described.trace.describe_task(9, name);
    created.trace.task_created(9, name);
    const auto run = [](auto& trace) {
      trace.set_task(9);
      trace.log_instant("runs");
      trace.set_task(0);
    };
    run(described.trace);
    run(created.trace);
  }
  const std::vector<std::string> expected = {"ota", "upload", "sensor"};
  CHECK(names(described.decode()) == expected);
  CHECK(names(created.decode()) == expected);
  CHECK(created.decode().system.tasks.back().number == 9);
}

TEST_CASE("a handler of any length is exact on a narrow counter") {
  recording::board<narrow> board;
  {
    FLATRING_INTERRUPT(board.trace, "stuck", 2);
    for (int step = 0; step != 700; ++step, board.trace.tick()) true_time += 8'000'000;
  }
  board.trace.log_instant("after");
  board.trace.freeze();
  CHECK(lines_of(board.decode()).at(0) == "stuck in irq2 0-5600000000");
  CHECK(board.decode().events.at(1).task == 0);
}

TEST_CASE("a run's start, and a span that the ledger holds, are exact over wraps of 32 bits") {
  recording::board<undescribed> board(77);
  constexpr uint64_t step = 1'300'000'000;
  for (uint64_t steps = 1; steps != 9; ++steps) {
    const uint64_t start = true_time;
    board.trace.begin_run("run");
    {
      FLATRING_SPAN(board.trace, "long");
      for (uint64_t done = 0; done != steps; ++done, board.trace.tick()) true_time += step;
    }
    const auto found = board.decode();
    CHECK(found.runs.back().start == start);
    CHECK(found.events.back().start == start);
    CHECK(found.events.back().end == start + steps * step);
  }
}

TEST_CASE("a span that ends twice, before its start, or without beginning is counted") {
  recording::board<undescribed> board(500);
  auto& trace = board.trace;
  const auto first = trace.begin_span("first");
  CHECK(trace.end_span(first) == status::ok);
  CHECK(trace.end_span(first) == status::misuse);
  trace.begin_span("still open");  // in the same entry, at the same tick
  CHECK(trace.end_span(first) == status::misuse);
  CHECK(trace.end_span({}) == status::misuse);
  CHECK(trace.log_span("backwards", 90, 80) == status::misuse);
  CHECK(trace.log_delegate(3, 90, 80) == status::misuse);
  CHECK(trace.log_region("backwards", {}, 90, 80) == status::misuse);
  CHECK(trace.log_span("empty", 90, 90) == status::ok);
  const auto found = board.decode();
  CHECK(found.health.counts[static_cast<size_t>(status::misuse)] == 6);
  CHECK(found.health.lost() == 0);
  REQUIRE(found.events.size() == 6);
  CHECK(found.strings[found.events.back().name] == "still open");

  recording::board<wide> untracked(500);
  CHECK(untracked.trace.end_span({}) == status::misuse);
  CHECK(untracked.trace.end_span(untracked.trace.begin_span({}, 0)) == status::ok);
}
