// SPDX-License-Identifier: MIT
//
// Holds the rings against a plain list of what was logged, under seeded random calls.
#include <algorithm>
#include <deque>
#include <numeric>
#include <optional>
#include <random>
#include <string>

#include "recording.hpp"

namespace {

using flatring::status;
using flatring::when_full;
using flatring::host::event_kind;
using flatring::host::tensor_contents;

template <size_t Bytes, when_full Overflow>
struct config : recording::config {
  static constexpr size_t event_bytes = Bytes;
  static constexpr size_t tensor_bytes = 272;
  static constexpr when_full overflow = Overflow;
};

struct logged {
  event_kind kind;
  int32_t id;
  uint64_t end;
  uint16_t task;
  int32_t chain;
  int32_t run_input;
  std::vector<uint8_t> bytes;  // metadata or elements
  status outcome;
};

// Makes random calls, and remembers those whose events the tracer accepted.
template <class Config>
class exercise {
 public:
  explicit exercise(unsigned seed) : random_(seed), board_(random_()) {}

  void step() {
    recording::true_time += below(1000);
    auto& trace = board_.trace;
    switch (below(20)) {
      case 0: trace.begin_run("run", run_input_ = next_id_); break;
      case 1: switch_to(static_cast<uint16_t>(below(3))); break;
      case 2: trace.set_chain(chain_ = static_cast<int32_t>(below(3)) - 1); break;
      case 3:
        if (below(4) == 0) toggle_snapshot();
        break;
      default: log_event(); break;
    }
  }

  void check() {
    const flatring::host::trace found = board_.decode();
    CHECK(found.health.damaged.empty());
    CHECK(found.health.lost_in_transit == 0);
    CHECK(board_.trace.count(status::ring_full) == dropped_);
    REQUIRE(found.events.size() + board_.trace.count(status::overwritten) == accepted_.size());
    if (Config::overflow == when_full::drop_newest) CHECK(found.events.size() == accepted_.size());
    uint64_t in_gaps = 0;
    for (const auto& gap : found.health.gaps) in_gaps += gap.events;
    CHECK(in_gaps == found.health.lost());

    // What survives is the newest of what was accepted, whole and in order.
    auto expected = accepted_.end() - static_cast<ptrdiff_t>(found.events.size());
    for (const flatring::host::event& item : found.events) compare(found, item, *expected++);
  }

  size_t whole_tensors = 0;
  size_t losses = 0;

 private:
  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(random_() % limit); }

  void switch_to(uint16_t task) {
    const uint32_t refused = board_.trace.count(status::ring_full);
    if (board_.trace.set_task(task_ = task) == task) return;
    if (board_.trace.count(status::ring_full) != refused) {
      ++dropped_;
    } else {
      accepted_.push_back({event_kind::task_switch,
                           -1,
                           recording::true_time,
                           task_,
                           chain_,
                           run_input_,
                           {},
                           status::ok});
    }
  }

  void log_event() {
    auto& trace = board_.trace;
    logged item{event_kind::span, next_id_++, recording::true_time, task_, chain_, run_input_, {},
                status::ok};
    const uint32_t choice = below(8);
    item.bytes.resize(choice == 0 ? below(33) : choice == 1 ? 1 + below(300) : 0);
    std::iota(item.bytes.begin(), item.bytes.end(), static_cast<uint8_t>(item.id));
    if (choice == 0) {
      item.kind = event_kind::delegate;
      item.outcome = trace.end_delegate(trace.begin_delegate(7, item.id),
                                        {item.bytes.data(), item.bytes.size()});
    } else if (choice == 1) {
      item.kind = event_kind::value;
      item.outcome = trace.log_tensor(
          item.id, flatring::tensor(item.bytes.data(), {static_cast<int32_t>(item.bytes.size())}));
    } else if (choice == 2) {
      item.kind = event_kind::instant;
      item.outcome = trace.log_instant("mark", item.id);
    } else {
      item.outcome = trace.end_span(trace.begin_span("span", item.id));
    }
    if (item.outcome == status::ring_full) {
      CHECK((Config::overflow == when_full::drop_newest || held_));
      ++dropped_;
    } else {
      accepted_.push_back(item);
    }
  }

  void toggle_snapshot() {
    if (!held_) {
      held_.emplace(board_.trace);
      accepted_when_held_ = accepted_.size();
      dropped_when_held_ = dropped_;
      return;
    }
    if (below(2) == 0) {
      REQUIRE(held_->consume());
      accepted_.erase(accepted_.begin(),
                      accepted_.begin() + static_cast<ptrdiff_t>(accepted_when_held_));
      dropped_ -= dropped_when_held_;
    }
    held_.reset();
  }

  void compare(const flatring::host::trace& found, const flatring::host::event& item,
               const logged& expected) {
    losses += found.health.lost() != 0 ? 1 : 0;
    REQUIRE(std::tie(item.kind, item.instruction, item.end, item.task, item.chain,
                     found.runs[item.run].bundled_input) ==
            std::tie(expected.kind, expected.id, expected.end, expected.task, expected.chain,
                     expected.run_input));
    if (item.kind == event_kind::delegate)
      CHECK(found.delegates[item.detail].metadata == expected.bytes);
    if (item.kind != event_kind::value) return;
    const flatring::host::tensor& tensor = found.values[item.detail].tensors.at(0);
    CHECK(tensor.sizes.at(0) == static_cast<int64_t>(expected.bytes.size()));
    CHECK((tensor.contents == tensor_contents::dropped) ==
          (expected.outcome == status::tensor_ring_full));
    if (Config::overflow == when_full::drop_newest)
      CHECK(tensor.contents != tensor_contents::overwritten);
    if (tensor.contents == tensor_contents::whole) {
      CHECK(tensor.data == expected.bytes);
      ++whole_tensors;
    }
  }

  std::mt19937 random_;
  recording::board<Config> board_;
  std::optional<flatring::snapshot<Config>> held_;
  std::deque<logged> accepted_;
  uint32_t dropped_ = 0;
  size_t accepted_when_held_ = 0;
  uint32_t dropped_when_held_ = 0;
  int32_t next_id_ = 0;
  int32_t run_input_ = -1;
  int32_t chain_ = 0;
  uint16_t task_ = 0;
};

// Logs the same mixed events into a ring of `bytes`, and returns what the host makes of it.
template <class Config>
flatring::host::trace fill_ring(size_t bytes, unsigned seed, size_t events) {
  std::vector<uint8_t> memory(flatring::storage_bytes<Config> - Config::event_bytes + bytes);
  flatring::tracer<Config> trace;
  REQUIRE(trace.attach(memory.data(), memory.size(), 0) == status::ok);
  std::mt19937 random(seed);
  for (size_t index = 0; index != events; ++index) {
    if (seed != 0 && random() % 8 == 0) trace.set_chain(static_cast<int32_t>(random() % 2));
    const bool large = seed != 0 && random() % 4 == 0;
    trace.end_delegate(trace.begin_delegate(1), {memory.data(), large ? random() % 33 : 0});
  }
  return flatring::host::read_image(memory, flatring::host::find_images(memory).at(0).offset);
}

}  // namespace

TEST_CASE_TEMPLATE("the rings keep the events that a plain list says, and count the rest", Config,
                   config<1024, when_full::overwrite_oldest>, config<1024, when_full::drop_newest>,
                   config<4608, when_full::overwrite_oldest>) {
  size_t whole_tensors = 0;
  size_t losses = 0;
  for (unsigned seed = 0; seed != 12; ++seed) {
    CAPTURE(seed);
    exercise<Config> calls(seed);
    for (int step = 0; step != 1500; ++step) {
      calls.step();
      if (step % 23 == 0) calls.check();
    }
    whole_tensors += calls.whole_tensors;
    losses += calls.losses;
  }
  CHECK(whole_tensors > 100);
  CHECK(losses > 100);
}

TEST_CASE_TEMPLATE("losses are exact, and the suggested ring then loses nothing", Config,
                   config<1024, when_full::overwrite_oldest>,
                   config<1024, when_full::drop_newest>) {
  for (const auto& [seed, events] :
       {std::pair(0U, 348U), {0U, 70'048U}, {1U, 500U}, {2U, 77U}, {3U, 2000U}}) {
    const flatring::host::trace small = fill_ring<Config>(1024, seed, events);
    CHECK(small.health.lost() == events - small.events.size());
    REQUIRE(small.health.lost() > 0);
    CHECK(fill_ring<Config>(small.health.needed_ring_bytes, seed, events).events.size() == events);
  }
}

TEST_CASE("a count stops at its limit, and never wraps to a small one") {
  recording::board<config<1024, when_full::overwrite_oldest>> board;
  flatring::detail::tracer_access::recorder(board.trace).state()->losses[status::overwritten] =
      UINT32_MAX - 8;
  for (int index = 0; index != 200; ++index) board.trace.log_instant("mark");
  CHECK(board.trace.count(status::overwritten) == UINT32_MAX);
}

TEST_CASE("memory of any size and alignment is never overrun, and kept + lost = logged") {
  using Config = config<1024, when_full::drop_newest>;
  size_t attached = 0;
  for (size_t size = 0; size <= 4096; ++size) {
    const size_t skew = size % 19;
    std::vector<uint8_t> memory(skew + size, 0xA5);  // the sanitizer guards its end
    flatring::tracer<Config> trace;
    const bool usable = trace.attach(memory.data() + skew, size, 0) == status::ok;
    for (int32_t id = 0; id != 150; ++id) FLATRING_SPAN(trace, "operator", id);
    REQUIRE(std::count(memory.data(), memory.data() + skew, 0xA5) == static_cast<ptrdiff_t>(skew));
    if (!usable) {
      REQUIRE(size < flatring::storage_bytes<Config> - 1024 + 256);
      REQUIRE(trace.count(status::not_attached) == 150);
      continue;
    }
    ++attached;
    const auto found =
        flatring::host::read_image(memory, flatring::host::find_images(memory).at(0).offset);
    REQUIRE(found.events.size() + found.health.lost() == 150);
  }
  CHECK(attached > 2000);
}

TEST_CASE("only the last snapshot held can consume") {
  recording::board<recording::config> board;
  board.trace.log_instant("mark");
  flatring::snapshot outer(board.trace);
  CHECK_FALSE(flatring::snapshot(board.trace).consume());
  CHECK(board.decode().events.size() == 1);
  CHECK(outer.consume());
  CHECK(outer.consume());
  CHECK(board.decode().events.empty());
}
