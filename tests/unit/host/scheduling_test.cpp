// SPDX-License-Identifier: MIT
//
// What a scheduler's hooks record reaches the host with the right task and time, by every way out.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "formats/load.hpp"
#include "formats/registry.hpp"
#include "recording.hpp"

namespace {

using flatring::status;
using flatring::host::event;
using flatring::host::event_kind;
using recording::true_time;
namespace host = flatring::host;

struct wide : flatring::default_config {
  using port = recording::port<32, true>;
  static constexpr size_t event_bytes = 2048;
  static constexpr size_t max_names = 64;
  static constexpr size_t max_descriptions = 24;
  static constexpr size_t max_nested_interrupts = 3;
};

struct narrow : wide {
  using port = recording::port<24, true>;
  static constexpr size_t max_open_spans = 8;
};

struct undescribed : wide {
  static constexpr size_t max_descriptions = 0;
  static constexpr size_t max_open_spans = 2;
};

// One line for each event, with tasks by their names.
std::string line(std::string_view what, std::string_view task, uint64_t start, uint64_t end) {
  return std::string(what) + " in " + std::string(task) + " " + std::to_string(start) + "-" +
         std::to_string(end);
}

std::vector<std::string> lines_of(const host::trace& found) {
  const auto task = [&](int32_t number) {
    return number >= 0x8000 ? "irq" + std::to_string(number - 0x8000)
                            : host::task_name(found, static_cast<uint16_t>(number));
  };
  std::vector<std::string> lines;
  for (const event& item : found.events) {
    std::string what = found.strings[item.name];
    if (const auto* change = host::detail_of<host::switch_detail>(found, item)) {
      what = "from " + task(change->from);
    } else if (const auto* state = host::detail_of<host::task_state_detail>(found, item)) {
      what.insert(0, std::string(host::name_of(state->change)) + " " + task(state->subject) + " ");
      if (state->holder >= 0) what += " of " + task(state->holder);
      if (state->priority != 0) what += " at " + std::to_string(state->priority);
      if (state->stack_headroom >= 0) what += std::to_string(state->stack_headroom);
    } else if (const auto* fault = host::detail_of<host::fault_detail>(found, item)) {
      what = "fault " + std::to_string(fault->pc + fault->lr + fault->cause);
    }
    lines.push_back(line(what, task(item.task), item.start, item.end));
  }
  return lines;
}

// Drives a tracer at random, and writes down what must come out.
template <class Config>
class random_schedule {
 public:
  explicit random_schedule(unsigned seed) : random_(seed) {
    // The low word of the time soon wraps.
    for (int step = 0; step != 1024; ++step, board.trace.tick()) true_time += (1 << 22) - 20;
    board.trace.describe_task(0, "main");
    for (uint16_t task = 1; task != names_.size(); ++task) create(task);
    board.trace.task_is_idle(1);
    expect("idle " + names_[1] + " ", true_time);
  }

  void step(uint32_t depth) {
    true_time += random_() % 3 == 0 ? 0 : random_() % 900;
    auto& trace = board.trace;
    const auto other = static_cast<uint16_t>(random_() % names_.size());
    const uint64_t start = true_time;
    switch (random_() % (depth < 3 ? 12 : 7)) {
      case 0:
      case 1:
        CHECK(trace.set_task(other) == thread_);
        if (other != thread_) {
          expected.push_back(line("from " + names_[thread_], names_[other], start, start));
        }
        thread_ = other;
        break;
      case 2:
        trace.task_blocked(other, "lock", thread_);
        return expect("blocked " + names_[other] + " lock of " + names_[thread_], start);
      case 3:
        trace.log_stack_headroom(other, 70'000);
        return expect("stack " + names_[other] + " 70000", start);
      case 4:
        CHECK(trace.leave_interrupt(9) == status::ok);  // it never entered
        if (random_() % 8 == 0) static_cast<void>(flatring::snapshot(trace));
        break;
      case 5:
        trace.begin_run("run", other % 2 == 0 ? -1 : 70'000);
        run_starts.push_back(start);
        break;
      case 6:
        if (other < 2 || other == thread_ || created_ == 20) break;
        trace.task_ended(other);
        expect("ended " + names_[other] + " ", start);
        return create(other);
      case 7: {
        FLATRING_SPAN(trace, "work");
        steps(depth);
        return expect("work", start);
      }
      case 8:
      case 9: {
        FLATRING_INTERRUPT(trace, "scoped", depth);
        return in_handler("scoped", depth);
      }
      default:
        CHECK(trace.enter_interrupt("hooked", depth) == status::ok);
        in_handler("hooked", depth);
        CHECK(trace.leave_interrupt(depth) == status::ok);
    }
  }

  void crash() {
    CHECK(board.trace.freeze({0x1'0000'0000, 0x200, 3}) == status::ok);
    expect("fault " + std::to_string(0x1'0000'0203), true_time);
  }

  recording::board<Config> board;
  std::vector<std::string> expected;
  std::vector<uint64_t> run_starts;

 private:
  void expect(const std::string& what, uint64_t start) {
    expected.push_back(line(what, handler_.empty() ? names_[thread_] : handler_, start, true_time));
  }

  void create(uint16_t task) {
    names_[task] = "worker" + std::to_string(++created_);
    CHECK(board.trace.task_created(task, names_[task].c_str(), -created_) == status::ok);
    expect("created " + names_[task] + " " + names_[task] + " at " + std::to_string(-created_),
           true_time);
  }

  void steps(uint32_t depth) {
    for (auto count = random_() % 3; count != 0; --count) step(depth + 1);
    true_time += random_() % 50;
  }

  void in_handler(const char* name, uint32_t depth) {
    const uint64_t start = true_time;
    const std::string outer = std::exchange(handler_, "irq" + std::to_string(depth));
    steps(depth);
    expect(name, start);
    handler_ = outer;
  }

  std::mt19937 random_;
  std::vector<std::string> names_ = {"main", "", "", ""};
  uint16_t thread_ = 0;
  std::string handler_;
  int created_ = 0;
};

class scratch_folder {
 public:
  scratch_folder() { std::filesystem::create_directories(path_); }
  ~scratch_folder() { std::filesystem::remove_all(path_); }

  host::trace load(const std::string& bytes) const {
    std::ofstream(path_ / "capture", std::ios::binary) << bytes;
    return std::move(host::load_captures({path_ / "capture"}).at(0));
  }

  host::trace exported(host::trace source, const char* name) const {
    std::vector<host::trace> traces;
    traces.push_back(std::move(source));
    host::export_format("", name).write({traces, path_ / name});
    return std::move(host::load_captures({path_ / name}).at(0));
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("flatring-tasks-" + std::to_string(getpid()));
};

template <class Config>
std::string dump_of(flatring::tracer<Config>& trace, flatring::etdump_mode mode) {
  std::string bytes;
  const flatring::snapshot held(trace);
  const auto sink = [&](const uint8_t* data, size_t size) { bytes.append(data, data + size); };
  REQUIRE(flatring::etdump_writer(held, mode).write(sink).ok());
  return bytes;
}

template <class Config>
uint32_t slots_used(recording::board<Config>& board) {
  const auto& state = *flatring::detail::tracer_access::recorder(board.trace).state();
  return flatring::detail::event_pages<Config>::slots_filled(state);
}

}  // namespace

TEST_CASE_TEMPLATE("random schedules with nested interrupts are exact by every way out", Config,
                   wide, narrow) {
  const scratch_folder folder;
  int overwritten = 0;
  for (unsigned seed = 0; seed != 24; ++seed) {
    CAPTURE(seed);
    random_schedule<Config> schedule(seed);
    for (unsigned count = 0; count != 5 + seed * 8; ++count) schedule.step(0);
    schedule.crash();
    auto& trace = schedule.board.trace;
    overwritten += trace.count(status::overwritten) != 0 ? 1 : 0;

    const auto check = [&](const host::trace& found) {
      const auto lost = static_cast<ptrdiff_t>(found.health.lost());
      REQUIRE(lost == trace.count(status::overwritten));
      CHECK(lines_of(found) ==
            std::vector(schedule.expected.begin() + lost, schedule.expected.end()));
      CHECK(found.health.damaged.empty());
      CHECK(found.health.doubts.empty());
      // A run has a start unless it precedes the first begin_run(), or its record was overwritten.
      for (size_t back = 1; back < found.runs.size(); ++back) {
        CHECK(found.runs[found.runs.size() - back].start ==
              schedule.run_starts.at(schedule.run_starts.size() - back));
      }
      const auto idle = std::ranges::find(found.system.tasks, true, &host::task_facts::idle);
      REQUIRE(idle != found.system.tasks.end());
      CHECK(idle->task == 1);
      CHECK(idle->priority == -1);
    };
    const std::string image(host::as_text(schedule.board.memory->bytes));
    check(folder.load(image));
    check(folder.load(dump_of(trace, flatring::etdump_mode::inspector)));
    check(folder.load(dump_of(trace, flatring::etdump_mode::exact)));
    if (seed % 8 == 3) {
      check(folder.exported(folder.load(image), "export.db"));
      check(folder.exported(folder.load(image), "export.etdp"));
    }
    std::string frames;
    flatring::stream<Config> link;
    const auto send = [&](const uint8_t* data, size_t size) { frames.append(data, data + size); };
    REQUIRE(link.drain(trace, send));
    check(folder.load(frames));
  }
  CHECK(overwritten > 8);
  CHECK(overwritten < 22);
}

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
