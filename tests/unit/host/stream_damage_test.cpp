// SPDX-License-Identifier: MIT
//
// Damages a real stream at every position, and holds what is read against the undamaged trace.
#include <doctest/doctest.h>

#include <algorithm>
#include <flatring/flatring.hpp>
#include <string>
#include <tuple>
#include <vector>

#include "formats/native/stream_sorter.hpp"
#include "formats/native/stream_tally.hpp"
#include "model/health.hpp"
#include "model/verdict.hpp"

namespace {

using namespace flatring::host;

struct stepping_port {
  static constexpr bool counts_down = true;
  static inline uint32_t time = 5000;
  static uint32_t now() noexcept { return time -= 10; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

struct config : flatring::default_config {
  using port = stepping_port;
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t tensor_bytes = 64;
  static constexpr bool large_crc_table = true;
};

// Each event's instruction is its number.
byte_buffer record_stream() {
  static flatring::storage<config> memory;
  flatring::tracer<config> tracer;
  flatring::stream<config> stream;
  byte_buffer bytes;
  const auto sink = [&](const uint8_t* data, size_t size) {
    bytes.insert(bytes.end(), data, data + size);
  };
  tracer.attach(memory, 1000);
  for (int32_t number = 0; number != 16; number += 4) {
    tracer.begin_run("run");
    { FLATRING_SPAN(tracer, "literal", number); }
    tracer.end_span(tracer.begin_span("copied", number + 1));
    const uint8_t like_a_frame[] = {0xFA, 'f', 'r', 1, 3, 0, 0, 0};
    tracer.log_tensor(number + 2, flatring::tensor(like_a_frame, {8}));
    tracer.log_instant("copied", number + 3);
    stream.drain(tracer, sink);
  }
  stream.flush();
  stream.drain(tracer, sink);
  return bytes;
}

using event_facts = std::tuple<int32_t, event_kind, uint64_t, uint64_t, uint64_t, std::string>;

std::vector<event_facts> facts_of(const trace& source) {
  std::vector<event_facts> facts;
  facts.reserve(source.events.size());
  for (const event& item : source.events) {
    facts.emplace_back(item.instruction, item.kind, item.start, item.end,
                       source.runs[item.run].number, source.strings[item.name]);
  }
  return facts;
}

struct reference {
  byte_buffer bytes = record_stream();
  stream_location stream = std::move(find_streams(bytes).at(0));
  trace whole = read_stream(stream);
  std::vector<event_facts> facts = facts_of(whole);

  // `damaged` differs from the stream at `position`.
  void check(const byte_buffer& damaged, size_t position) const {
    INFO("position ", position);
    const std::vector<stream_location> found = find_streams(damaged);
    REQUIRE(found.size() == 1);
    const trace result = read_stream(found[0]);

    // Only a frame whose bytes no longer stand anywhere in one piece may be lost.
    std::vector<event_facts> expected;
    size_t whole_frames = 0;
    for (const frame& item : stream.frames) {
      const std::string_view original =
          as_text(bytes).substr(item.offset, item.end() - item.offset);
      if (as_text(damaged).find(original) == std::string_view::npos) continue;
      ++whole_frames;
      if (const auto page = page_header_of(item)) {
        const auto first = facts.begin() + page->first_event;
        expected.insert(expected.end(), first, first + page->events);
      }
    }
    REQUIRE(whole_frames + 1 >= stream.frames.size());
    REQUIRE(facts_of(result) == expected);
    REQUIRE(result.health.lost() == facts.size() - expected.size());
    REQUIRE(result.health.gaps.size() == (expected.size() != facts.size() ? 1 : 0));
    for (const value_detail& value : result.values) {
      const tensor& item = value.tensors.at(0);
      REQUIRE((item.data == whole.values[0].tensors[0].data ||
               item.contents == tensor_contents::overwritten));
    }
    if (whole_frames == stream.frames.size()) return;
    REQUIRE(result.health.damaged.size() == 1);
    const damage& listed = result.health.damaged[0];
    REQUIRE(listed.offset <= position);
    REQUIRE(position <= listed.offset + listed.size);
  }
};

}  // namespace

TEST_CASE("a byte flipped, dropped or inserted anywhere costs only the frame that it touches") {
  const reference good;
  REQUIRE(good.facts.size() == 16);
  for (size_t position = 0; position != good.bytes.size(); ++position) {
    byte_buffer flipped = good.bytes;
    flipped[position] ^= static_cast<uint8_t>(1U << position % 8);
    good.check(flipped, position);

    byte_buffer dropped = good.bytes;
    dropped.erase(dropped.begin() + static_cast<ptrdiff_t>(position));
    good.check(dropped, position);

    byte_buffer inserted = good.bytes;
    inserted.insert(inserted.begin() + static_cast<ptrdiff_t>(position), 0xFA);
    good.check(inserted, position);
  }
}

TEST_CASE("console text spliced in anywhere costs only the frame that it touches") {
  const reference good;
  const std::string_view text = "I (1250) app: battery low\r\n";
  for (size_t position = 0; position != good.bytes.size(); ++position) {
    byte_buffer spliced = good.bytes;
    spliced.insert(spliced.begin() + static_cast<ptrdiff_t>(position), text.begin(), text.end());
    good.check(spliced, position);
  }
}

TEST_CASE("a listener that joins or leaves anywhere reads the events of every whole frame") {
  const reference good;
  for (size_t position = 0; position != good.bytes.size(); ++position) {
    INFO("position ", position);
    size_t before = 0;
    size_t after = 0;
    for (const frame& item : good.stream.frames) {
      const size_t events = page_header_of(item) ? page_header_of(item)->events : 0;
      before += item.end() <= position ? events : 0;
      after += item.offset >= position ? events : 0;
    }
    const auto read = [](byte_view bytes) {
      const std::vector<stream_location> found = find_streams(bytes);
      return found.empty() ? std::vector<event_facts>() : facts_of(read_stream(found[0]));
    };
    REQUIRE(std::ranges::equal(read(byte_view(good.bytes).subspan(position)),
                               std::span(good.facts).last(after)));
    REQUIRE(read(byte_view(good.bytes).first(position)).size() == before);
  }
}

TEST_CASE("a stream fed one byte at a time equals the same stream fed whole, damaged or not") {
  const reference good;
  for (size_t position = 0; position <= good.bytes.size(); position += 7) {
    CAPTURE(position);
    byte_buffer bytes = good.bytes;
    if (position != 0) bytes[position - 1] ^= 0x02;
    stream_sorter sorter;
    for (const uint8_t& byte : bytes) sorter.feed({&byte, 1});
    const std::vector<stream_location> streams = sorter.finish();
    REQUIRE(streams.size() == 1);

    const trace trickled = read_stream(streams[0]);
    const trace whole = read_stream(find_streams(bytes).at(0));
    REQUIRE((facts_of(trickled) == facts_of(whole)));
    REQUIRE((health_sentences(trickled) == health_sentences(whole)));
    REQUIRE(verdict_of(trickled).sound() == (position == 0));
  }
}

TEST_CASE("live counts do not depend on the pieces in which the bytes arrive") {
  const reference good;
  for (size_t chunk = 1; chunk != 40; ++chunk) {
    stream_counts counts;
    stream_tally tally(counts);
    for (size_t at = 0; at < good.bytes.size(); at += chunk) {
      tally.feed(as_bytes(as_text(good.bytes).substr(at, chunk)));
    }
    CHECK(tally.settled() == good.bytes.size());
    CHECK(counts.frames == good.stream.frames.size());
    CHECK(counts.events == 16);
    CHECK(counts.lost_events + counts.missing_frames == 0);
  }
}
