// SPDX-License-Identifier: MIT
//
// Each wrong call and each limit: its status, its count, and what the trace keeps.
#include <algorithm>
#include <string>

#include "recording.hpp"

namespace {

using flatring::status;
using flatring::host::tensor_contents;

std::vector<status> hooked;

struct config : recording::config {
  static constexpr size_t tensor_bytes = 64;
  static constexpr size_t max_names = 3;
  static constexpr size_t max_name_length = 8;
  static constexpr size_t max_tensor_rank = 2;
  static constexpr size_t max_metadata_bytes = 3;
  static constexpr size_t max_open_spans = 2;
  static void on_refusal(status reason) noexcept { hooked.push_back(reason); }
};

struct fixture : recording::board<config> {
  fixture() { hooked.clear(); }

  // Checks that `reason` alone was counted, `times` over, and returns the decoded trace.
  flatring::host::trace counted(status reason, uint64_t times = 1) const {
    flatring::host::trace found = decode();
    decltype(found.health.counts) expected{};
    expected.at(static_cast<size_t>(reason)) = times;
    CHECK(found.health.counts == expected);
    CHECK(found.health.damaged.empty());
    CHECK(hooked == std::vector(times, reason));
    return found;
  }
};

const int8_t elements[65] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

}  // namespace

TEST_CASE_FIXTURE(fixture, "a delegate id needs a name or a number, not both") {
  CHECK(trace.end_delegate(trace.begin_delegate({"name", 1})) == status::bad_delegate_id);
  CHECK(trace.end_delegate(trace.begin_delegate(-1), {"x", 1}) == status::bad_delegate_id);
  CHECK(trace.log_delegate(nullptr, 1, 2) == status::bad_delegate_id);
  CHECK(trace.log_value(flatring::origin(0).in({"name", 1}), 1) == status::bad_delegate_id);
  CHECK(trace.log_tensor(flatring::origin(0).in(-1), flatring::tensor(elements)) ==
        status::bad_delegate_id);
  CHECK(counted(status::bad_delegate_id, 5).events.empty());
}

TEST_CASE_FIXTURE(fixture, "every other number is a delegate id") {
  const std::vector<int32_t> ids = {0, (1 << 30) - 1, 1 << 30, INT32_MAX, -2, INT32_MIN};
  for (const int32_t id : ids) FLATRING_DELEGATE_SPAN(trace, id);
  const auto found = counted(status::ok, 0);
  std::vector<int32_t> decoded;
  for (const auto& item : found.events) decoded.push_back(delegate_of(found, item)->number);
  CHECK(decoded == ids);
}

TEST_CASE_FIXTURE(fixture, "a span must end as the kind that it began as") {
  CHECK(trace.end_span(trace.begin_delegate(1)) == status::wrong_span_kind);
  CHECK(trace.end_delegate(trace.begin_span("plain")) == status::wrong_span_kind);
  CHECK(counted(status::wrong_span_kind, 2).events.empty());
}

TEST_CASE_FIXTURE(fixture, "allocators count from 1 in each run, and a late one still works") {
  trace.begin_run("first");
  trace.set_task(1);
  CHECK(trace.add_allocator("a").id == 1);
  CHECK(trace.add_allocator("b").outcome == status::ok);
  trace.begin_run("first");
  trace.log_instant("a");
  const flatring::allocator late = trace.add_allocator("b");
  CHECK(late.id == 1);
  CHECK(late.outcome == status::late_allocator);
  CHECK(trace.log_allocation(late, 5'000'000'000) == status::ok);
  const auto found = counted(status::late_allocator);
  CHECK(found.runs.at(0).allocators.size() == 2);
  CHECK(found.strings[found.events.at(2).name] == "b");
  CHECK(found.allocations.at(0).size == 5'000'000'000);
}

TEST_CASE_FIXTURE(fixture, "a tensor a byte too large keeps its shape") {
  CHECK(trace.log_tensor(0, flatring::tensor(elements, {64})) == status::ok);
  CHECK(trace.log_tensor(1, flatring::tensor(elements, {5, 13})) == status::tensor_ring_full);
  const auto found = counted(status::tensor_ring_full);
  CHECK(found.values.at(0).tensors.at(0).contents == tensor_contents::whole);
  CHECK(found.values.at(1).tensors.at(0).contents == tensor_contents::dropped);
  CHECK(found.values.at(1).tensors.at(0).sizes == std::vector<int64_t>{5, 13});
}

TEST_CASE("with no tensor memory, a tensor keeps its shape") {
  recording::board<recording::config> board;
  CHECK(board.trace.log_tensor(0, flatring::tensor(elements, {2, 3})) == status::no_tensor_memory);
  CHECK(board.decode().values.at(0).tensors.at(0).sizes == std::vector<int64_t>{2, 3});
}

TEST_CASE_FIXTURE(fixture,
                  "an unknown dtype keeps its shape, or its bytes if their size is given") {
  const int32_t sizes[] = {2};
  flatring::tensor_view view(elements, static_cast<flatring::dtype>(99), 1, sizes);
  CHECK(trace.log_tensor(0, view) == status::unknown_dtype);
  view.element_bytes = 2;
  CHECK(trace.log_tensor(1, view) == status::ok);
  const auto found = counted(status::unknown_dtype);
  CHECK(found.values.at(0).tensors.at(0).contents == tensor_contents::dropped);
  CHECK(found.values.at(1).tensors.at(0).data == std::vector<uint8_t>{0, 1, 2, 3});
}

TEST_CASE_FIXTURE(fixture, "an argument out of range loses its event, and nothing else") {
  const int32_t sizes[] = {1, 1, 1};
  const std::vector<flatring::argument> many(10, {"a", 1});
  for (const status outcome : {
           trace.log_tensor(0, {elements, flatring::dtype::int8, 3, sizes}),
           trace.log_tensor(0, {nullptr, flatring::dtype::int8, 1, sizes}),
           trace.log_tensor(0, {elements, flatring::dtype::int8, 1, nullptr}),
           trace.log_tensor(0, flatring::tensor(elements, {-1})),
           trace.log_tensor(0, flatring::tensor(elements, {65536, 65536})),
           trace.log_tensor(0, flatring::tensor(elements, flatring::dtype::int64, {1 << 28})),
           trace.log_value(flatring::origin(0).result(2047), 1),
           trace.log_delegate(1, 0, 1, 0, {nullptr, 1}),
           trace.log_region("a", {{}, {many.data(), many.size()}}, 0),
           trace.set_chain(32768),
       }) {
    CHECK(outcome == status::invalid_argument);
  }
  CHECK(counted(status::invalid_argument, 10).events.empty());
}

TEST_CASE_FIXTURE(fixture,
                  "strides with holes, repeats or steps back are gathered in row-major order") {
  trace.log_tensor(0, flatring::tensor(elements, {2, 2}).strided({6, 2}));
  trace.log_tensor(1, flatring::tensor(elements, {2, 2}).strided({0, 1}));
  trace.log_tensor(2, flatring::tensor(elements + 3, {2, 2}).strided({-2, -1}));
  trace.log_tensor(3, flatring::tensor(elements, {2, 2}).strided({1, 2}));
  const auto found = counted(status::ok, 0);
  const std::vector<uint8_t> expected[] = {{0, 2, 6, 8}, {0, 1, 0, 1}, {3, 2, 1, 0}, {0, 1, 2, 3}};
  for (size_t index = 0; index != 4; ++index) {
    const auto& tensor = found.values.at(index).tensors.at(0);
    CHECK(tensor.data == expected[index]);
    CHECK(tensor.strides == (index == 3 ? std::vector<int64_t>{1, 2} : std::vector<int64_t>{2, 1}));
  }
}

TEST_CASE_FIXTURE(fixture,
                  "a list longer than a record continues in another, with its output index") {
  std::vector<flatring::tensor_view> list;
  for (size_t index = 0; index != 12; ++index)
    list.emplace_back(elements + index, flatring::dtype::int8, 0, nullptr);
  CHECK(trace.log_tensor_list(0, list, 12) == status::ok);
  CHECK(trace.log_tensor_list(1, list, 0) == status::ok);
  const auto found = counted(status::ok, 0);
  REQUIRE(found.values.size() == 3);
  CHECK(found.values[0].tensors.size() == 11);
  CHECK(found.values[1].output_index == 11);
  CHECK(found.values[1].tensors.at(0).data.at(0) == 11);
  CHECK(found.values[2].tensors.empty());
}

TEST_CASE_FIXTURE(fixture, "a name is copied once, and one too many is refused") {
  for (std::string name : {"a", "b", "a", "c", "b"}) {
    CHECK(trace.log_instant(name.c_str()) == status::ok);
    name[0] = '?';
  }
  CHECK(trace.log_instant("d") == status::name_table_full);
  const auto found = counted(status::name_table_full);
  std::string names;
  for (const auto& item : found.events) names += found.strings[item.name];
  CHECK(names == "abacb(name table full)");
}

TEST_CASE("a long name is cut between UTF-8 characters") {
  const std::pair<const char*, const char*> cases[] = {
      {"123456789", "12345678"}, {"1234567é", "1234567"}, {"123456é.", "123456é"},
      {"123456€", "123456"},     {"12345😀", "12345"},     {"1234😀.", "1234😀"}};
  for (const auto& [given, kept] : cases) {
    fixture board;
    board.trace.log_instant(given);
    board.trace.log_instant(given);
    const auto found = board.counted(status::name_cut);
    CHECK(found.strings[found.events.at(1).name] == kept);
  }
}

TEST_CASE("an empty tensor decodes, however large its other sizes") {
  recording::board<recording::config> board;
  CHECK(board.trace.log_tensor(
            0, flatring::tensor(elements, {0, INT32_MAX, INT32_MAX, INT32_MAX})) == status::ok);
  CHECK(board.decode().values.at(0).tensors.at(0).contents == tensor_contents::whole);
}

TEST_CASE_FIXTURE(fixture, "metadata is cut to its limit") {
  CHECK(trace.log_delegate(1, 0, 1, 0, {elements, 4}) == status::metadata_cut);
  CHECK(counted(status::metadata_cut).delegates.at(0).metadata == std::vector<uint8_t>{0, 1, 2});
}

TEST_CASE_FIXTURE(fixture, "an open span beyond the table is still recorded when it ends") {
  trace.begin_span("outer");
  trace.begin_delegate(4);
  CHECK(trace.end_span(trace.begin_span("inner")) == status::ok);
  const auto found = counted(status::open_spans_full);
  REQUIRE(found.events.size() == 3);
  CHECK(label(found, found.events[0]) == "inner");
  CHECK(label(found, found.events[2]) == "delegate 4");
  CHECK(found.events[2].kind == flatring::host::event_kind::open_span);
}

TEST_CASE_FIXTURE(fixture, "a frozen trace refuses and counts, and resumes after a gap") {
  trace.log_instant("before");
  trace.freeze();
  CHECK(trace.log_instant("during") == status::frozen);
  CHECK(trace.log_tensor(0, flatring::tensor(elements)) == status::frozen);
  trace.resume();
  CHECK(trace.log_instant("after") == status::ok);
  const auto found = counted(status::frozen, 2);
  CHECK(found.health.lost() == 2);
  CHECK(found.health.gaps.at(0).position == 1);
}

TEST_CASE_FIXTURE(fixture, "refusals are reported once, however freezing and dumping alternate") {
  for (unsigned steps = 0; steps != 1024; ++steps) {
    trace.attach(*memory);
    uint64_t unreported = 0;
    for (unsigned rest = steps, left = 5; left-- != 0; rest /= 4) {
      if (rest % 4 == 0) trace.freeze();
      if (rest % 4 == 1) trace.resume();
      if (rest % 4 == 2 && flatring::snapshot(trace).consume()) unreported = 0;
      unreported += trace.log_instant("mark") == status::frozen ? 1 : 0;
      REQUIRE(decode().health.lost() == unreported);
    }
  }
}

TEST_CASE_FIXTURE(fixture, "an open span is not hidden by another that began in the same tick") {
  trace.begin_delegate(1);
  trace.end_delegate(trace.begin_delegate(2));
  trace.end_span(trace.begin_span(nullptr));
  CHECK(decode().events.size() == 3);
}

TEST_CASE_FIXTURE(fixture, "only the spans that ended while frozen leave the table on resuming") {
  const auto ended = trace.begin_span("a");
  const auto outer = trace.begin_span("b");
  trace.freeze();
  trace.end_span(ended);
  trace.resume();
  REQUIRE(decode().events.size() == 1);
  trace.begin_span("c");
  trace.end_span(outer);
  const auto found = decode();
  REQUIRE(found.events.size() == 2);
  CHECK(label(found, found.events[1]) == "c");
  CHECK(found.events[1].kind == flatring::host::event_kind::open_span);
}

TEST_CASE_FIXTURE(fixture, "a task switch inside handlers takes effect when the outermost ends") {
  trace.set_task(1);
  {
    FLATRING_INTERRUPT(trace, "outer", 4);
    {
      FLATRING_INTERRUPT(trace, "inner", 5);
      CHECK(trace.set_task(2) == 1);
    }
    trace.log_instant("a");
  }
  trace.log_instant("a");
  { FLATRING_INTERRUPT(trace, "again", 4); }
  trace.log_instant("a");
  std::vector<int> tasks;
  for (const auto& item : decode().events) tasks.push_back(item.task);
  // The first two are the switches, each with the task that it goes to.
  CHECK(tasks == std::vector{1, 2, 0x8005, 0x8004, 0x8004, 2, 0x8004, 2});
}

TEST_CASE_FIXTURE(fixture, "an allocator is not late because a dump came first") {
  trace.begin_run("a");
  REQUIRE(flatring::snapshot(trace).consume());
  CHECK(trace.add_allocator("b").outcome == status::ok);
}

TEST_CASE_FIXTURE(fixture, "current_time reads the clock in each call that takes an end") {
  recording::true_time = 50;
  trace.log_span("a", 10, flatring::current_time);
  trace.log_delegate(1, 10, flatring::current_time);
  trace.log_region("a", {}, 10);
  trace.log_dispatch({}, 10);
  trace.log_copy({}, 10);
  const auto found = decode();
  CHECK(std::ranges::count(found.events, 50U, &flatring::host::event::end) == 5);
}

TEST_CASE("a name that was given before attach() is reported as missing") {
  static flatring::storage<config> memory;
  flatring::tracer<config> trace;
  const flatring::event_name early = trace.intern("early");
  trace.attach(memory);
  trace.log_instant(early);
  CHECK(flatring::host::read_image(memory.bytes, 0).health.warnings.size() == 1);
}

TEST_CASE("events logged before attach() are counted in the trace") {
  static flatring::storage<config> memory;
  flatring::tracer<config> trace;
  CHECK(trace.begin_run("early") == status::not_attached);
  CHECK(trace.log_allocation(trace.add_allocator("early"), 1) == status::not_attached);
  CHECK(trace.log_tensor(0, flatring::tensor(elements)) == status::not_attached);
  CHECK(trace.end_span(trace.begin_span("early")) == status::not_attached);
  trace.attach(memory);
  CHECK(flatring::host::read_image(memory.bytes, 0).health.lost() == 3);
}

TEST_CASE("tracers of one config share nothing") {
  fixture first;
  fixture second;
  first.trace.log_instant("first");
  second.trace.freeze();
  CHECK(first.trace.log_instant("first") == status::ok);
  CHECK(first.decode().events.size() == 2);
  CHECK(second.decode().events.empty());
}
