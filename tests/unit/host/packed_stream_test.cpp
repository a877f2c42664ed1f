// SPDX-License-Identifier: MIT
//
// A packed stream gives back the pages of a plain one, and damage to it invents nothing.
#include <algorithm>
#include <random>

#include "formats/native/stream_tally.hpp"
#include "recording.hpp"

namespace {

using namespace flatring::host;
using flatring::detail::frame_type;

template <size_t Sites, bool Down = true>
struct config : flatring::default_config {
  using port = recording::port<32, Down>;
  static constexpr size_t event_bytes = Down ? 2048 : 4096;
  static constexpr size_t tensor_bytes = 256;
  static constexpr size_t max_nested_interrupts = 1;
  static constexpr size_t stream_sites = Sites;
  static constexpr size_t stream_reset_frames = 3;
};

// More literals than a stream remembers.
constexpr struct many_literals {
  alignas(4) char text[90][4] = {};
  constexpr many_literals() {
    for (int index = 0; index != 90; ++index) {
      text[index][0] = static_cast<char>('a' + index / 10);
      text[index][1] = static_cast<char>('0' + index % 10);
    }
  }
} literals;

// The macros would give each config its own copy of a name, at another address.
flatring::event_name literal(size_t index) {
  return flatring::detail::name_access::literal(literals.text[index]);
}

template <class Config>
struct firmware : recording::board<Config> {
  using recording::board<Config>::trace;

  // Starts shortly before the counter wraps. A millisecond is 1,000 ticks.
  firmware() : recording::board<Config>(0xFFFF'0000) { trace.attach(*this->memory, 1'000'000); }

  // Each event's instruction is its number.
  void log_numbered() {
    FLATRING_SPAN(trace, "numbered", logged++);
    recording::true_time += 20 + random() % 500;
  }

  void log_inference() {
    trace.begin_run("inference");
    const auto model = trace.begin_span(literal(0));
    for (int32_t layer = 0; layer != 7; ++layer) {
      const auto span = trace.begin_span(literal(1), layer);
      recording::true_time += 100U * static_cast<uint32_t>(layer) + random() % 30;
      trace.end_span(span);
    }
    trace.end_span(model);
  }

  void log_anything() {
    const auto number = static_cast<int32_t>(random() % 2 != 0 ? random() % 3 : random());
    const flatring::event_name names[] = {"copied", literal(2), {}, literal(random() % 90)};
    const flatring::event_name name = names[random() % 4];
    const uint64_t start = trace.now();
    const auto span = trace.begin_span(name, number);
    recording::true_time += random() >> (1 + random() % 31);
    trace.tick();
    switch (random() % 13) {
      case 0: return log_inference();
      case 1: trace.log_instant(name, number); break;
      case 2: trace.end_delegate(trace.begin_delegate(number & INT32_MAX, 3)); return;
      case 3: trace.log_delegate("fused", start, start + 9, number, {"metadata", 8}); return;
      case 4: trace.log_allocation(trace.add_allocator("arena"), random()); return;
      case 5: trace.log_tensor(number, flatring::tensor(&number, {1})); return;
      case 6: trace.log_counter("level", number); return;
      case 7: trace.set_task(static_cast<uint16_t>(random() % 3)); return;
      case 8: trace.set_chain(number % 3); return;
      case 9:
        trace.enter_interrupt(literal(3), 4);
        recording::true_time += 40;
        if (number == 0) trace.task_ready(2);
        if (number == 1) trace.set_task(1);
        trace.leave_interrupt(4);
        return;
      case 10: trace.task_blocked(1, name, number % 3); return;
      default: break;
    }
    trace.end_span(span);
  }

  bool drain() {
    return stream.drain(trace, [this](const uint8_t* data, size_t size) {
      size = std::min(size, room);
      room -= size;
      sent.insert(sent.end(), data, data + size);
      return size;
    });
  }
  void flush() {
    stream.flush();
    REQUIRE(drain());
  }

  flatring::stream<Config> stream;
  byte_buffer sent;
  size_t room = SIZE_MAX;
  std::mt19937 random{3};
  int32_t logged = 0;
};

std::vector<byte_buffer> pages_of(byte_view capture) {
  std::vector<byte_buffer> pages;
  frame_decoder().feed(capture, [&](const frame& item, const frame_context& /*context*/) {
    if (page_header_of(item)) pages.emplace_back(item.payload.begin(), item.payload.end());
  });
  return pages;
}

stream_counts counts_of(byte_view capture) {
  stream_counts counts;
  stream_tally tally(counts);
  tally.feed(capture);
  tally.finish();
  return counts;
}

template <class Config>
byte_buffer anything_streamed() {
  firmware<Config> device;
  for (int round = 0; round != 400; ++round) {
    for (uint32_t left = device.random() % 16; left != 0; --left) device.log_anything();
    device.flush();
  }
  return std::move(device.sent);
}

std::vector<std::string> labels_of(byte_view capture) {
  const std::vector<trace> traces = recording::read_capture(capture);
  std::vector<std::string> labels;
  for (const event& item : traces.at(0).events) labels.push_back(label(traces[0], item));
  return labels;
}

}  // namespace

TEST_CASE("every kind of record and name comes back as the page that a plain stream sends") {
  const byte_buffer plain = anything_streamed<config<0>>();
  const byte_buffer packed = anything_streamed<config<5>>();
  REQUIRE(pages_of(plain).size() > 400);
  CHECK((pages_of(packed) == pages_of(plain)));
  CHECK((labels_of(packed) == labels_of(plain)));
}

TEST_CASE("the packer loses nothing of any bytes, in frames of the least size") {
  using packer_type = flatring::detail::page_packer<config<300, false>>;
  const auto packer = std::make_unique<packer_type>();
  page_unpacker unpacker;
  flatring::detail::frame_header header{};
  std::mt19937 random(8);
  for (int round = 0; round != 600; ++round) {
    // Few different words make sites that repeat, and heads that claim any length.
    std::vector<uint32_t> words(8 + 4 * (random() % 31));
    for (uint32_t& word : words) word = round % 2 != 0 ? random() : random() % 20;
    byte_buffer page(4 * words.size());
    std::memcpy(page.data(), words.data(), page.size());
    page[offsetof(flatring::detail::page_header, slots)] =
        static_cast<uint8_t>(words.size() / 4 - 2);
    std::memcpy(packer->page_room(), page.data(), page.size());
    packer->begin_page();
    std::vector<byte_buffer> pages;
    while (packer->has_page()) {
      byte_buffer frame(packer_type::least_frame_bytes);
      const uint8_t* const end =
          packer->pack(packer->open_frame(frame.data(), 1), frame.data() + frame.size(),
                       [](auto...) { return true; });
      if (round % 40 == 0) packer->close_frame();  // seldom, so that the table fills
      ++header.sequence;
      pages = unpacker.unpack(header, {frame.data(), end});
    }
    REQUIRE((pages == std::vector<byte_buffer>{page}));
  }
}

TEST_CASE(
    "a byte flipped, dropped or inserted anywhere invents no event, and every loss is counted") {
  firmware<config<5>> device;
  for (int round = 0; round != 60; ++round) {
    device.log_inference();
    recording::true_time += 30'000;
    REQUIRE(device.drain());
  }
  device.flush();
  const std::vector<byte_buffer> pages = pages_of(device.sent);
  const uint64_t logged = counts_of(device.sent).events;
  REQUIRE(logged == 60 * 8);
  size_t most_in_frame = 0;
  size_t in_frame = 0;
  frame_decoder().feed(device.sent, [&](const frame& item, const frame_context& /*context*/) {
    in_frame = item.unpacked ? in_frame + page_header_of(item)->events : 0;
    most_in_frame = std::max(most_in_frame, in_frame);
  });
  const size_t bound = (config<5>::stream_reset_frames + 1) * most_in_frame;
  REQUIRE(bound < logged);

  for (size_t position = 0; position != device.sent.size(); ++position) {
    CAPTURE(position);
    const auto at = static_cast<ptrdiff_t>(position);
    std::vector<byte_buffer> harmed(4, device.sent);
    harmed[0][position] ^= static_cast<uint8_t>(1U << position % 8);
    harmed[1].erase(harmed[1].begin() + at);
    harmed[2].insert(harmed[2].begin() + at, 0xFA);
    harmed[3].erase(harmed[3].begin(), harmed[3].begin() + at);  // a late start
    for (const byte_buffer& capture : harmed) {
      auto next = pages.begin();
      size_t events = 0;
      for (const byte_buffer& page : pages_of(capture)) {
        next = std::find(next, pages.end(), page);
        REQUIRE(next++ != pages.end());
        events += load<flatring::detail::page_header>(page).events;
      }
      if (&capture == &harmed[3]) continue;
      REQUIRE(logged - events <= bound);
      const std::vector<trace> traces = recording::read_capture(capture);
      REQUIRE(traces.size() == 1);
      REQUIRE(traces[0].events.size() == counts_of(capture).events);
      REQUIRE(traces[0].events.size() + traces[0].health.lost() == logged);
    }
  }
}

TEST_CASE("the loss of a whole round of frames between two resets invents no event") {
  firmware<config<5>> device;
  for (int round = 0; round != 12; ++round) {
    device.log_inference();
    recording::true_time += 300'000;
    REQUIRE(device.drain());
  }
  std::vector<size_t> starts;
  frame_decoder().feed(device.sent, [&](const frame& item, const frame_context& /*context*/) {
    if (item.header.type == frame_type::packed) starts.push_back(item.offset);
  });
  std::vector<byte_buffer> expected = pages_of(device.sent);
  expected.erase(expected.begin() + 4, expected.begin() + 9);
  device.sent.erase(device.sent.begin() + static_cast<ptrdiff_t>(starts.at(4)),
                    device.sent.begin() + static_cast<ptrdiff_t>(starts.at(7)));
  CHECK((pages_of(device.sent) == expected));
}

TEST_CASE("events wait for a frame to fill, but no longer than stream_hold_ms") {
  firmware<config<5>> device;
  REQUIRE(device.drain());
  const uint64_t start = recording::true_time;
  for (int count = 0; count != 40; ++count) {
    device.log_numbered();
    REQUIRE(device.drain());
  }
  CHECK(counts_of(device.sent).events == 0);
  SUBCASE("the time passes") { recording::true_time = start + 250'000; }
  SUBCASE("a flush") { device.stream.flush(); }
  SUBCASE("a freeze") { device.trace.freeze(); }
  REQUIRE(device.drain());
  CHECK(counts_of(device.sent).events == 40);
}

TEST_CASE("what was packed before the tracer is attached again still arrives, with its names") {
  firmware<config<5>> device;
  REQUIRE(device.drain());
  for (int count = 0; count != 30; ++count) device.log_numbered();
  REQUIRE(device.drain());
  device.trace.attach(*device.memory, 1000);
  device.log_numbered();
  device.flush();
  const std::vector<trace> traces = recording::read_capture(device.sent);
  REQUIRE(traces.size() == 2);
  CHECK(traces[0].events.size() == 28);  // two full pages
  CHECK(label(traces[0], traces[0].events.at(0)) == "numbered");
  CHECK(traces[1].events.size() == 1);
}

TEST_CASE("on a slow link, with interrupts that overwrite the ring, every loss is counted") {
  firmware<config<5>> device;
  for (int round = 0; round != 2000; ++round) {
    device.log_numbered();
    device.room = device.random() % 12;
    recording::interrupt_point = [&, busy = false]() mutable {
      if (busy || device.random() % 100 != 0) return;
      busy = true;
      for (int count = 0; count != 120; ++count) device.log_numbered();
      busy = false;
    };
    device.drain();
    recording::interrupt_point = nullptr;
  }
  device.room = SIZE_MAX;
  device.flush();
  device.flush();
  const std::vector<trace> traces = recording::read_capture(device.sent);
  const trace& result = traces.at(0);
  CHECK(std::ranges::is_sorted(result.events, std::less_equal(), &event::instruction));
  CHECK(result.health.lost() > 1000);
  CHECK(result.events.size() > 1000);
  CHECK(result.events.size() + result.health.lost() == device.logged);
  CHECK(result.health.damaged.empty());
  CHECK(counts_of(device.sent).lost_events == result.health.lost());
}
