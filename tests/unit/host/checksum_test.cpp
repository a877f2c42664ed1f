// SPDX-License-Identifier: MIT
//
// No flipped bit changes a figure silently, and nothing that firmware may do after a freeze makes a
// sound image look damaged.
#include <random>
#include <string>

#include "formats/etdump/shown_tables.hpp"
#include "model/verdict.hpp"
#include "recording.hpp"
#include "support/error.hpp"

namespace {

using namespace flatring::host;

struct config : recording::config {
  // The tracer calls this between its stores, where an NMI could strike.
  struct port : recording::port<> {
    static inline std::function<void()> between_stores;
    static void clean_cache(const void* /*memory*/, size_t /*size*/) {
      if (between_stores) between_stores();
    }
  };
  static constexpr size_t event_bytes = 2048;
  static constexpr size_t tensor_bytes = 128;
  static constexpr size_t max_names = 4;
  static constexpr size_t max_open_spans = 2;
  static constexpr size_t max_clock_changes = 1;
  static constexpr size_t max_descriptions = 1;
};

struct firmware : recording::board<config> {
  explicit firmware(int runs = 6) : board(70'000) {
    trace.attach(*memory, 48'000'000);
    trace.change_clock(64'000'000);
    for (int run = 0; run != runs; ++run) log_run();
  }

  void log_run() {
    trace.begin_run("inference");
    FLATRING_SPAN(trace, "network");
    for (int32_t layer = 0; layer != 9; ++layer) {
      const auto span = trace.begin_span(layer % 2 != 0 ? "dense" : FLATRING_NAME("pool"), layer);
      recording::true_time += 700 + random() % 9000;
      trace.end_span(span);
    }
    const int16_t scores[] = {3, static_cast<int16_t>(random()), 5};
    trace.log_tensor(8, flatring::tensor(scores, {3}));
  }

  byte_buffer image() const { return {std::begin(memory->bytes), std::end(memory->bytes)}; }

  auto sink() {
    return [this](const uint8_t* data, size_t size) { sent.insert(sent.end(), data, data + size); };
  }

  std::mt19937 random{5};
  byte_buffer sent;
};

// No trace where the capture is refused.
std::vector<trace> read(byte_view capture) {
  try {
    return recording::read_capture(capture);
  } catch (const error&) {
    return {};
  }
}

trace only_trace(byte_view capture) { return std::move(read(capture).at(0)); }

std::string figures_of(const trace& source) {
  std::string text = fmt::format("{} Hz, {} lost", source.clock.hz, source.health.lost());
  for (const clock_change& change : source.clock.changes) {
    text += fmt::format(" {} {} {}", change.ticks, change.hz, change.sleep_ns);
  }
  for (const event& item : source.events) {
    const run& home = source.runs[item.run];
    text += fmt::format("\n{} {} {} {} {} {} {} {}", label(source, item), item.start, item.end,
                        item.instruction, item.chain, item.task, home.number,
                        source.strings[home.name]);
  }
  for (const value_detail& value : source.values) {
    for (const tensor& item : value.tensors) text += as_text(item.data);
  }
  return text;
}

// Flips 500 bits anywhere, and one of each byte at both ends, where the checks themselves lie.
void check_flips(const byte_buffer& capture, size_t end_of_trace) {
  const std::vector<trace> good = read(capture);
  REQUIRE(good.size() == 1);
  REQUIRE(verdict_of(good).sound());
  REQUIRE(good[0].health.checked);
  const std::string figures = figures_of(good[0]);

  std::mt19937 random(11);
  std::vector<size_t> positions;
  while (positions.size() != 500) positions.push_back(random() % capture.size());
  for (size_t at = 0; at != 640; ++at) positions.push_back(at);
  for (size_t at = end_of_trace - 24; at != end_of_trace; ++at) positions.push_back(at);
  for (const size_t position : positions) {
    CAPTURE(position);
    byte_buffer flipped = capture;
    flipped[position] ^= static_cast<uint8_t>(1U << random() % 8);
    const std::vector<trace> traces = read(flipped);
    if (traces.empty() || !verdict_of(traces).sound()) continue;
    if (figures_of(traces[0]) == figures) continue;
    REQUIRE(position >= end_of_trace);
    REQUIRE(traces[0].health.warnings.at(0).starts_with("No bytes for 1 tensor"));
  }
}

}  // namespace

TEST_CASE("no flipped bit of a frozen image changes a figure silently") {
  firmware device;
  device.trace.freeze();
  check_flips(device.image(), device.image().size());
}

TEST_CASE("no flipped bit of a stream changes a figure silently") {
  firmware device;
  flatring::stream<config> stream;
  stream.flush();
  REQUIRE(stream.drain(device.trace, device.sink()));
  check_flips(device.sent, device.sent.size());
}

TEST_CASE("no flipped bit of an ETDump, written or exported, changes a figure silently") {
  firmware device;
  REQUIRE(flatring::write_etdump(device.trace, device.sink(), device.sink()).ok());
  const std::vector<trace> traces = read(device.sent);
  SUBCASE("exported") {
    device.sent.clear();
    const auto add = [&](byte_view bytes) { device.sink()(bytes.data(), bytes.size()); };
    shown_tables tables = show_for_inspector(traces);
    write_etdump(traces, tables, add, add);
  }
  SUBCASE("written") {}
  check_flips(device.sent, 4 + load<uint32_t>(device.sent));  // the tensors follow the dump
}

TEST_CASE("a dump's checksum holds although its sink logs new names") {
  firmware device(2);
  const auto logging = [&](const uint8_t* data, size_t size) {
    device.trace.log_instant(device.sent.size() % 3 == 0 ? "uart" : "dma");
    device.sink()(data, size);
  };
  REQUIRE(flatring::write_etdump(device.trace, logging).ok());
  CHECK(only_trace(device.sent).health.checked);
}

TEST_CASE("an image that was not frozen is unchecked, and so is its export") {
  firmware device;
  const std::vector<trace> traces = read(device.image());
  CHECK_FALSE(traces.at(0).health.checked);
  shown_tables tables = show_for_inspector(traces);
  const auto add = [&](byte_view bytes) { device.sink()(bytes.data(), bytes.size()); };
  write_etdump(traces, tables, add, add);
  CHECK_FALSE(only_trace(device.sent).health.checked);
}

TEST_CASE("what firmware does after a freeze never makes the image look damaged") {
  firmware device(30);
  auto& tracer = device.trace;
  const auto open = tracer.begin_span("open");
  tracer.freeze();
  bool stays_checked = true;
  SUBCASE("it goes on logging") {
    tracer.end_span(open);
    tracer.set_task(4);
    tracer.set_chain(2);
    device.log_run();
    tracer.log_instant("a new name");
    tracer.log_sleep(1000);
    tracer.tick();
  }
  SUBCASE("it writes a dump, and keeps the trace") {
    const flatring::snapshot held(tracer);
    REQUIRE(flatring::etdump_writer(held).write(device.sink()).ok());
  }
  SUBCASE("it resumes, and freezes again") {
    tracer.resume();
    device.log_run();
    tracer.freeze();
  }
  SUBCASE("it changes what the checksum covers") {
    stays_checked = false;
    SUBCASE("clock") { tracer.change_clock(1000); }
    SUBCASE("count") { tracer.set_chain(1 << 20); }
    SUBCASE("description") { tracer.describe_task(0, "inference"); }
    SUBCASE("build id") { tracer.set_build_id("id", 2); }
    SUBCASE("resuming") { tracer.resume(); }
    SUBCASE("dump") { REQUIRE(flatring::write_etdump(tracer, device.sink()).ok()); }
    SUBCASE("stream") { flatring::stream<config>().drain(tracer, device.sink()); }
  }
  const trace result = only_trace(device.image());
  CHECK(result.health.damaged.empty());
  CHECK(result.health.checked == stays_checked);
}

TEST_CASE("a write that a freeze interrupts may finish, and the image is not damaged") {
  size_t checked = 0;
  size_t points = 0;
  for (bool struck = true; struck; ++points) {
    CAPTURE(points);
    firmware device(10);
    struck = false;
    config::port::between_stores = [&, left = points]() mutable {
      if (left-- != 0) return;
      struck = true;
      const bool masked = std::exchange(recording::masked, false);
      device.trace.freeze();
      recording::masked = masked;
    };
    device.log_run();
    device.trace.set_chain(1);
    device.trace.set_chain(2);
    device.trace.log_instant("new name");
    config::port::between_stores = nullptr;
    const trace result = only_trace(device.image());
    REQUIRE(result.health.damaged.empty());
    checked += result.health.checked ? 1 : 0;
  }
  CHECK(points > 50);
  CHECK(checked > 0);
}

TEST_CASE("a stamp out of order in an unchecked image costs its page, and shifts no other time") {
  const firmware device;
  const byte_buffer good = device.image();
  const trace whole = only_trace(good);
  const auto& layout = load<flatring::detail::image_layout>(good);
  // The stamp of the fourth record of the second page.
  const size_t stamp_at = layout.pages_at + layout.page_bytes + 32 + 3 * 16 + 12;
  for (size_t bit = 15; bit != 32; ++bit) {
    CAPTURE(bit);
    byte_buffer flipped = good;
    flipped[stamp_at + bit / 8] ^= static_cast<uint8_t>(1U << bit % 8);
    const trace result = only_trace(flipped);
    CHECK(result.health.damaged.size() == 1);
    CHECK(result.health.lost() == good[layout.pages_at + layout.page_bytes + 31]);
    CHECK(result.events.back().end == whole.events.back().end);
  }
}

TEST_CASE("a time out of order in a dump without a checksum costs its page") {
  firmware device(5);
  REQUIRE(flatring::write_etdump(device.trace, device.sink()).ok());
  byte_buffer& dump = device.sent;
  const trace whole = only_trace(dump);
  // Makes it a dump of version 1.
  dump.at(as_text(dump).find(std::string_view("fr\2\0\1", 5)) + 2) = 1;
  std::fill(dump.end() - 16, dump.end(), 0);
  const uint64_t end = whole.events.at(23).end;
  dump.at(as_text(dump).find({flatring::detail::at_offset<char>(&end), sizeof end}) + 2) ^= 0x40;
  const trace result = only_trace(dump);
  CHECK_FALSE(result.health.checked);
  CHECK(result.health.damaged.size() == 1);
  CHECK(result.events.size() + result.health.lost() == whole.events.size());
  CHECK(result.events.back().end == whole.events.back().end);
}

TEST_CASE("an image that was copied while the ring turned holds only true events") {
  for (unsigned seed = 0; seed != 200; ++seed) {
    CAPTURE(seed);
    recording::board<recording::config> device;
    int32_t logged = 0;
    const auto log = [&](uint32_t count) {
      for (; count != 0; --count) {
        FLATRING_SPAN(device.trace, "step", logged++);
        recording::true_time += 37;
      }
    };
    std::mt19937 random(seed);
    log(300 + random() % 300);
    // The header is copied at once, and then the writer gains on the copy in bursts.
    byte_buffer image(std::begin(device.memory->bytes), std::end(device.memory->bytes));
    const uint32_t burst = 2 + random() % 60;
    for (size_t at = 320; at != image.size(); at += 16) {
      if (random() % 32 == 0) log(random() % burst);
      std::copy_n(device.memory->bytes + at, 16, image.data() + at);
    }
    const trace result = only_trace(image);
    int32_t before = -1;
    for (const event& item : result.events) {
      REQUIRE(item.instruction > std::exchange(before, item.instruction));
      REQUIRE(item.end == uint64_t{37} * static_cast<uint32_t>(item.instruction + 1));
    }
  }
}
