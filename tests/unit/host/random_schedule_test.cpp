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
#include "scheduled_events.hpp"

using namespace scheduled;

namespace {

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
