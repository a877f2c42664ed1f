// SPDX-License-Identifier: MIT
//
// What can be recorded, and what is refused. test_suite.py checks what these cases save.
#include "fixture.hpp"

using flatring::status;

TEST_CASE("everything that an ETDump holds is recorded") {
  fixture<roomy_config> trace;
  CHECK(trace.begin_run("Execute", 2) == status::ok);
  const flatring::allocator pool = trace.add_allocator("planned");
  CHECK(pool.id == 1);
  CHECK(trace.log_allocation(pool, 4096) == status::ok);
  {
    ticks = 100;
    FLATRING_SPAN(trace, "outer", 1);
    {
      ticks = 110;
      FLATRING_DELEGATE_SPAN(trace, 7, 1);
      ticks = 130;
    }
    const auto named = trace.begin_delegate("fused", 1);
    ticks = 170;
    CHECK(trace.end_delegate(named, {"\x01\x02\x03", 3}) == status::ok);
    ticks = 200;
  }
  CHECK(trace.log_delegate(8, 0x1'0000'0000, 0x3'0000'0005, 2) == status::ok);
  CHECK(trace.log_value(3, -5'000'000'000LL) == status::ok);
  CHECK(trace.log_value(4, 0.25) == status::ok);
  CHECK(trace.log_value(flatring::origin(5).program_output(), true) == status::ok);
  const int16_t elements[] = {1, -2, 3, -4, 5, -6};
  CHECK(trace.log_tensor(6, flatring::tensor(elements, {2, 3})) == status::ok);
  trace.save("kinds");
}

TEST_CASE("whole-system events are recorded") {
  fixture<roomy_config> trace;
  trace.begin_run("Execute");
  const flatring::argument arguments[] = {{"bytes", 1ULL << 40}, {"mode", "fast"}, {"gain", 1.5F}};
  flatring::annotation notes;
  notes.arguments = arguments;
  CHECK(trace.log_region("region", notes, 10, 20) == status::ok);
  flatring::kernel_dispatch work;
  work.kernel = "matmul";
  work.agent = 1;
  CHECK(trace.log_dispatch(work, 30, 50) == status::ok);
  flatring::memory_copy copy;
  copy.name = "upload";
  copy.size = 1ULL << 33;
  CHECK(trace.log_copy(copy, 60, 90) == status::ok);
  CHECK(trace.log_counter("stalls", 12, 95) == status::ok);
  ticks = 99;
  CHECK(trace.log_instant("done") == status::ok);
  trace.save("system");
}

TEST_CASE("a tensor that does not fit leaves a digest") {
  fixture<roomy_config> trace;
  trace.begin_run("Execute");
  static int8_t integers[601];
  for (int index = 0; index < 601; ++index) integers[index] = static_cast<int8_t>(index * 7);
  CHECK(trace.log_tensor(0, flatring::tensor(integers + 1, {600})) == status::tensor_ring_full);
  const auto floats = flatring::tensor(integers + 1, flatring::dtype::float32, {150});
  CHECK(trace.log_tensor(1, floats) == status::tensor_ring_full);
  trace.save("digests");
}

TEST_CASE("a wrong call is refused and counted, and the trace goes on") {
  fixture<small_config> trace;
  trace.begin_run("Execute");
  const int8_t element = 1;
  CHECK(trace.log_tensor(0, flatring::tensor(&element, {1})) == status::no_tensor_memory);
  CHECK(trace.log_delegate(-1, 0, 1) == status::bad_delegate_id);
  CHECK(trace.end_span(trace.begin_delegate(1)) == status::wrong_span_kind);
  CHECK(trace.add_allocator("late").outcome == status::late_allocator);
  CHECK(trace.end_span(trace.begin_span("after")) == status::ok);
  CHECK(trace.count(status::bad_delegate_id) == 1);
  CHECK(trace.count(status::wrong_span_kind) == 1);
  trace.save("refusals");
}

// A Cortex-M0 faults on any unaligned access.
TEST_CASE("64-bit values follow odd-length strings, with every pointer misaligned") {
  alignas(8) static const char source[] = "abcdefghijklmnopqrstuvwxyz0123456789";
  for (int32_t offset = 0; offset < 8; ++offset) {
    const auto size = static_cast<size_t>(offset);
    fixture<roomy_config> trace(size);
    trace.begin_run("Execute");
    const char* const name = source + sizeof source - 2 - size;
    CHECK(trace.log_delegate(name, 1ULL << 40, 1ULL << 41, 0, {source + 1, size}) == status::ok);
    CHECK(trace.log_value(1, 0x0102'0304'0506'0708LL) == status::ok);
    const auto wide = flatring::tensor(source + offset, flatring::dtype::int64, {2});
    CHECK(trace.log_tensor(2, wide) == status::ok);
    CHECK(trace.log_tensor(3, wide.strided({2})) == status::ok);
    trace.save("unaligned", offset);
  }
}

TEST_CASE("an ETDump fills a buffer of the size given beforehand, at any alignment") {
  fixture<small_config> trace;
  trace.begin_run("Execute");
  trace.log_span("span", 1, 1ULL << 35);
  const flatring::snapshot held(trace);
  flatring::etdump_writer writer(held);
  alignas(8) static uint8_t buffer[2048];
  const size_t size = writer.dump_bytes();
  REQUIRE(size + 2 < sizeof buffer);
  buffer[size + 1] = guard_byte;
  CHECK(!writer.write(buffer + 1, size - 1).ok());
  CHECK(writer.write(buffer + 1, size).ok());
  CHECK(buffer[size + 1] == guard_byte);
  board::file("buffer.etdp")(buffer + 1, size);
}
