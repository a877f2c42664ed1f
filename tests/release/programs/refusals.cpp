// SPDX-License-Identifier: MIT
//
// Provokes each status of the release. Each is returned, counted and reported as it was.
#include "support.hpp"

namespace {

using flatring::status;

status last_refusal = status::ok;

struct overwriting : flatring::default_config {
  using port = manual_port;
  static constexpr size_t event_bytes = 1024;
};

struct dropping : overwriting {
  static constexpr auto overflow = flatring::when_full::drop_newest;
};

struct config : flatring::default_config {
  using port = manual_port;
  static constexpr size_t tensor_bytes = 16;
  static constexpr size_t max_names = 2;
  static constexpr size_t max_name_length = 7;
  static constexpr size_t max_metadata_bytes = 2;
  static constexpr size_t max_open_spans = 1;
  static void on_refusal(status reason) noexcept { last_refusal = reason; }
};

const int8_t bytes[64] = {};

// How many events fit is no promise, so these rings are not saved.
template <class Config>
void overflow(status returned, status counted) {
  static flatring::storage<Config> memory;
  flatring::tracer<Config> trace;
  REQUIRE(trace.log_instant("early") == status::not_attached);
  REQUIRE(trace.count(status::not_attached) == 1);
  trace.attach(memory);
  REQUIRE(trace.log_tensor(0, flatring::tensor(bytes, {4})) == status::no_tensor_memory);
  for (int index = 0; index != 200; ++index) trace.log_instant("filler");
  REQUIRE(trace.log_instant("last") == returned && trace.count(counted) > 100);
}

}  // namespace

int main() {
  overflow<overwriting>(status::ok, status::overwritten);
  overflow<dropping>(status::ring_full, status::ring_full);

  static flatring::storage<config> memory;
  flatring::tracer<config> trace;
  trace.attach(memory, 1000);
  trace.log_instant("far too long");
  REQUIRE(trace.count(status::name_cut) == 1);
  REQUIRE(trace.add_allocator("late").outcome == status::late_allocator);
  REQUIRE(trace.log_instant("third") == status::name_table_full);
  REQUIRE(trace.set_chain(1 << 20) == status::invalid_argument);
  REQUIRE(trace.log_delegate(-1, 0, 1) == status::bad_delegate_id);
  REQUIRE(trace.log_delegate(1, ticks, ticks, 0, {"abc", 3}) == status::metadata_cut);
  REQUIRE(trace.log_tensor(1, flatring::tensor(bytes, {64})) == status::tensor_ring_full);
  const auto unknown = static_cast<flatring::dtype>(99);
  REQUIRE(trace.log_tensor(2, flatring::tensor(bytes, unknown, {2})) == status::unknown_dtype);
  {
    FLATRING_DELEGATE_SPAN(trace, 2);
    FLATRING_DELEGATE_SPAN(trace, 3);
    REQUIRE(trace.count(status::open_spans_full) == 1);
  }
  REQUIRE(trace.end_span(trace.begin_delegate(4)) == status::wrong_span_kind);
  trace.freeze();
  REQUIRE(trace.log_value(3, 1) == status::frozen && last_refusal == status::frozen);
  trace.resume();
  REQUIRE(trace.log_value(4, 1) == status::ok);
  to_file("refusals.ram")(&memory, sizeof memory);
}
