// SPDX-License-Identifier: MIT
//
// Holds the device's ETDump writer against the official FlatBuffers library, and against the RAM
// image of the same trace.
#include <doctest/doctest.h>
#include "formats/etdump/etdump_generated.h"

#include <algorithm>
#include <memory>

#include "../../cli/scenarios/random_events.hpp"
#include "formats/etdump/packing.hpp"
#include "formats/etdump/read.hpp"
#include "formats/native/image.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace {

namespace host = flatring::host;
using flatring::etdump_mode;
using flatring::when_full;
using host::byte_buffer;

using overwriting = test::roomy_config<false, when_full::overwrite_oldest>;
using dropping = test::roomy_config<true, when_full::drop_newest>;

struct small_config : flatring::default_config {
  using port = test::stepping_port<false>;
  static constexpr size_t event_bytes = 1024;
};

template <class Config>
struct device {
  explicit device(uint32_t time = 0) {
    Config::port::time = time;
    trace.attach(*memory, 1000);
  }
  std::unique_ptr<flatring::storage<Config>> memory = std::make_unique<flatring::storage<Config>>();
  flatring::tracer<Config> trace;
};

auto appending_to(byte_buffer& bytes) {
  return
      [&bytes](const uint8_t* data, size_t size) { bytes.insert(bytes.end(), data, data + size); };
}

const etdump_schema::ETDump& verified(const byte_buffer& dump) {
  flatbuffers::Verifier verifier(dump.data(), dump.size());
  REQUIRE(etdump_schema::VerifySizePrefixedETDumpBuffer(verifier));
  return *etdump_schema::GetSizePrefixedETDump(dump.data());
}

host::trace read_back(host::byte_view dump, std::optional<host::byte_view> tensors) {
  return std::move(host::read_etdump_traces(dump, tensors).at(0));
}

// The same dump with its supplement out of sight: what any other reader sees.
host::trace read_tables(byte_buffer dump, const byte_buffer& tensors) {
  const size_t root = 4 + host::load<uint32_t>(dump, 4);
  const size_t vtable = root - host::load<uint32_t>(dump, root);
  dump[vtable + 4 + size_t{2} * flatring::detail::supplement_field] = 0;
  std::fill(dump.end() - 16, dump.end(), 0);  // and its checksum
  return read_back(dump, tensors);
}

// Every field of every event, and the description, with names and tensors by their content.
std::vector<std::string> spelled_out(const host::trace& source) {
  struct by_content : host::packing_context {
    explicit by_content(const host::trace& names) : source(names) {}
    uint64_t reference(host::string_id name) override { return hash(source.strings[name]); }
    uint64_t offset(const host::tensor& item) override { return hash(host::as_text(item.data)); }
    const host::trace& source;
    std::hash<std::string_view> hash;
  } context(source);
  std::vector<std::string> lines{host::to_hex(host::pack_description(source, context))};
  for (const host::event& item : source.events) {
    lines.push_back(host::to_hex(host::pack_event(source, item, context)));
  }
  return lines;
}

bool has_table(const host::event& item) {
  return item.has_duration() || item.kind == host::event_kind::value ||
         item.kind == host::event_kind::allocation;
}

void check_value(const host::value_detail& shown, const host::value_detail& recorded) {
  CHECK(shown.kind == recorded.kind);
  CHECK(shown.output == recorded.output);
  CHECK(shown.integer == recorded.integer);
  CHECK(std::bit_cast<uint64_t>(shown.real) == std::bit_cast<uint64_t>(recorded.real));
  CHECK(std::ranges::equal(shown.tensors, recorded.tensors, [](const auto& one, const auto& other) {
    return one.type == other.type && one.sizes == other.sizes && one.strides == other.strides &&
           one.data == other.data;
  }));
}

void check_exact_tables(const host::trace& shown, const host::trace& recorded) {
  size_t next = 0;
  for (const host::event& item : recorded.events) {
    if (!has_table(item)) continue;
    const host::event& other = shown.events.at(next++);
    CHECK(shown.strings[shown.runs[other.run].name] ==
          recorded.strings[recorded.runs[item.run].name]);
    CHECK(shown.runs[other.run].bundled_input == recorded.runs[item.run].bundled_input);
    if (item.kind == host::event_kind::allocation) {
      CHECK(shown.allocations.at(other.detail).size == recorded.allocations[item.detail].size);
      continue;
    }
    CHECK(host::label(shown, other) == host::label(recorded, item));
    CHECK(std::pair(other.chain, other.instruction) == std::pair(item.chain, item.instruction));
    if (item.kind == host::event_kind::value) {
      check_value(shown.values.at(other.detail), recorded.values[item.detail]);
    } else if (item.kind == host::event_kind::delegate) {
      CHECK(shown.delegates.at(other.detail).metadata == recorded.delegates[item.detail].metadata);
    } else {
      CHECK(std::pair(other.start, other.end) == std::pair(item.start, item.end));
    }
  }
  CHECK(next == shown.events.size());
}

template <class Config>
void check_against_image(uint32_t seed) {
  CAPTURE(seed);
  device<Config> board(seed % 2 == 0 ? 0 : UINT32_MAX - 3000);
  test::random_events events(board.trace, seed);
  board.trace.describe_agent(1, FLATRING_NAME("npu"), flatring::agent_kind::npu);
  if (seed % 3 == 0) {
    events.log(200);
    CHECK(flatring::write_etdump(board.trace, [](const uint8_t*, size_t) {}).ok());
  }
  events.log(seed % 4 == 0 ? 1500 : events.below(300));
  board.trace.begin_span(FLATRING_NAME("unfinished"));
  board.trace.freeze();
  const host::trace image = host::read_image(board.memory->bytes, 0, {}, nullptr);

  const flatring::snapshot held(board.trace);
  for (const etdump_mode mode : {etdump_mode::inspector, etdump_mode::exact}) {
    flatring::etdump_writer writer(held, mode);
    byte_buffer dump(writer.dump_bytes());
    byte_buffer tensors(writer.tensor_bytes());
    const flatring::etdump_result result = writer.write(dump.data(), dump.size());
    REQUIRE(result.ok());
    REQUIRE(writer.write_tensors(tensors.data(), tensors.size()).ok());
    verified(dump);
    CHECK(spelled_out(read_back(dump, tensors)) == spelled_out(image));

    const host::trace shown = read_tables(dump, tensors);
    const auto placeholders = std::ranges::count_if(shown.events, [&](const host::event& item) {
      return shown.strings[item.name] == "(no spans)";
    });
    CHECK(shown.events.size() - placeholders + result.withheld_events == image.events.size() - 1);
    if (mode == etdump_mode::exact) check_exact_tables(shown, image);
  }
}

void log_operators(flatring::tracer<small_config>& trace, int count) {
  for (int index = 0; index != count; ++index) FLATRING_SPAN(trace, "operator", index);
}

}  // namespace

TEST_CASE("a dump of any trace verifies, and reads as the RAM image does in either mode") {
  for (uint32_t seed = 0; seed != 12; ++seed) {
    check_against_image<overwriting>(seed);
    check_against_image<dropping>(seed + 100);
  }
}

TEST_CASE("300 distinct names each reach their own spans") {
  device<overwriting> board;
  const auto name = [](int index) { return "name " + std::to_string(index * 7 % 300); };
  for (int index = 0; index != 900; ++index) {
    board.trace.end_span(board.trace.begin_span(name(index).c_str(), index));
  }
  byte_buffer dump;
  REQUIRE(flatring::write_etdump(board.trace, appending_to(dump)).ok());
  const auto& events = *verified(dump).run_data()->Get(0)->events();
  REQUIRE(events.size() == 900);
  for (const etdump_schema::Event* event : events) {
    CHECK(event->profile_event()->name()->str() == name(event->profile_event()->instruction_id()));
  }
}

TEST_CASE("a dump holds each copied name once, however many the config allows") {
  struct many_names : overwriting {
    enum : size_t { max_names = 300 };
  };
  device<many_names> board;
  for (int index = 0; index != 900; ++index) {
    const std::string name = "layer " + std::to_string(index % 300);
    board.trace.end_span(board.trace.begin_span(name.c_str(), index % 300));
  }
  byte_buffer dump;
  REQUIRE(flatring::write_etdump(board.trace, appending_to(dump)).ok());
  CHECK(host::as_text(dump).find("layer 299") == host::as_text(dump).rfind("layer 299"));
  for (const host::trace& result : std::array{read_back(dump, {}), read_tables(dump, {})}) {
    CHECK(std::ranges::count_if(result.events, [&](const host::event& item) {
            return result.strings[item.name] == "layer " + std::to_string(item.instruction);
          }) == 900);
  }
}

TEST_CASE("a config that names few kinds loses no event that it can still record") {
  struct few_kinds : dropping {
    enum : uint32_t { kinds = flatring::kinds::delegate_spans | flatring::kinds::tensors };
  };
  device<few_kinds> board;
  const int16_t elements[] = {4, 5};
  { FLATRING_SPAN(board.trace, "conv", 1); }
  { FLATRING_DELEGATE_SPAN(board.trace, 7); }
  { FLATRING_DELEGATE_SPAN(board.trace, FLATRING_NAME("fused")); }
  board.trace.log_tensor(1, flatring::tensor(elements, {2}));
  board.trace.freeze();
  const host::trace image = host::read_image(board.memory->bytes, 0, {}, nullptr);
  byte_buffer dump;
  byte_buffer tensors;
  const auto result =
      flatring::write_etdump(board.trace, appending_to(dump), appending_to(tensors));
  CHECK(result.withheld_events == 1);
  CHECK(read_tables(dump, tensors).events.size() == 3);
  CHECK(host::label(image, image.events.at(2)) == "fused");
  CHECK(spelled_out(read_back(dump, tensors)) == spelled_out(image));
}

TEST_CASE("names stay right past the reach of the name cache's offsets") {
  struct large_config : overwriting {
    enum : size_t { event_bytes = 512 * 1024, max_names = 16 };
  };
  device<large_config> board;
  for (int index = 0; index != 14'000; ++index) {
    board.trace.log_instant("filler");
    board.trace.end_span(board.trace.begin_span(std::to_string(index / 1000).c_str(), index));
  }
  byte_buffer dump;
  REQUIRE(flatring::write_etdump(board.trace, appending_to(dump)).ok());
  const auto& events = *verified(dump).run_data()->Get(0)->events();
  CHECK(std::count_if(events.begin(), events.end(), [](const etdump_schema::Event* event) {
          const auto& span = *event->profile_event();
          return span.name()->str() == std::to_string(span.instruction_id() / 1000);
        }) == 14'000);
}

TEST_CASE("a sink that itself logs changes nothing in the dump, and its events come in the next") {
  for (uint32_t seed = 0; seed != 4; ++seed) {
    device<overwriting> board;
    test::random_events events(board.trace, seed);
    events.log(seed % 2 == 0 ? 100 : 1200);
    byte_buffer dump;
    byte_buffer tensors;
    const auto logging = [&](byte_buffer& bytes) {
      return [&](const uint8_t* data, size_t size) {
        const auto span = board.trace.begin_span(FLATRING_NAME("sink"));
        events.log(1);
        appending_to(bytes)(data, size);
        if (events.below(50) != 0) board.trace.end_span(span);
      };
    };
    const auto result = flatring::write_etdump(board.trace, logging(dump), logging(tensors));
    REQUIRE(result.ok());
    CHECK(std::pair(result.dump_bytes, result.tensor_bytes) ==
          std::pair(dump.size(), tensors.size()));
    verified(dump);
    const auto sink_spans = [](const host::trace& source) {
      return std::ranges::count_if(source.events, [&](const host::event& item) {
        return item.has_duration() && source.strings[item.name] == "sink";
      });
    };
    const host::trace first = read_back(dump, tensors);
    CHECK(sink_spans(first) == 0);
    CHECK(first.health.damaged.empty());

    dump.clear();
    REQUIRE(flatring::write_etdump(board.trace, appending_to(dump)).ok());
    const host::trace second = read_back(dump, {});
    CHECK(sink_spans(second) + second.health.lost() > 0);
    CHECK(second.health.lost_in_transit == 0);
  }
}

TEST_CASE("in memory of any size, kept and lost add up to logged, and the dump verifies") {
  for (size_t size = 0; size <= 4096; ++size) {
    CAPTURE(size);
    byte_buffer memory(size);
    flatring::tracer<small_config> trace;
    trace.attach(memory.data(), size, 0);
    log_operators(trace, 500);
    byte_buffer dump;
    REQUIRE(flatring::write_etdump(trace, appending_to(dump)).ok());
    verified(dump);
    const host::trace result = read_back(dump, {});
    REQUIRE(result.events.size() + result.health.lost() == 500);
  }
}

TEST_CASE("an output buffer of any size and alignment is filled exactly or not touched") {
  device<small_config> board;
  log_operators(board.trace, 500);
  const flatring::snapshot held(board.trace);
  flatring::etdump_writer writer(held);
  byte_buffer expected;
  REQUIRE(writer.write(appending_to(expected)).ok());
  REQUIRE(expected.size() < 4096);
  for (size_t size = 0; size <= 4096; ++size) {
    const size_t skew = size % 8;
    byte_buffer buffer(skew + size, 0xA5);
    byte_buffer wanted = buffer;
    if (size >= expected.size()) std::ranges::copy(expected, wanted.data() + skew);
    const flatring::etdump_result result = writer.write(buffer.data() + skew, size);
    REQUIRE(result.ok() == (size >= expected.size()));
    REQUIRE(result.dump_bytes == expected.size());
    REQUIRE(buffer == wanted);
  }
}

TEST_CASE("a sink that fails at any call is not called again, and the trace is kept") {
  device<overwriting> board;
  test::random_events(board.trace, 1).log(20);
  size_t bytes = 0;
  for (int allowed = 0;; ++allowed) {
    int calls = 0;
    const auto failing = [&](const uint8_t* /*data*/, size_t /*size*/) {
      return ++calls <= allowed;
    };
    const flatring::etdump_result result = flatring::write_etdump(board.trace, failing, failing);
    if (allowed != 0) REQUIRE(result.dump_bytes == bytes);
    bytes = result.dump_bytes;
    if (result.ok()) break;
    REQUIRE(calls == allowed + 1);
  }
  CHECK(flatring::write_etdump(board.trace, [](const uint8_t*, size_t) {}).dump_bytes < bytes);
}

TEST_CASE("a dump cut at any byte is refused, and one changed at any byte is read or refused") {
  device<overwriting> board;
  test::random_events(board.trace, 2).log(25);
  byte_buffer dump;
  byte_buffer tensors;
  REQUIRE(flatring::write_etdump(board.trace, appending_to(dump), appending_to(tensors)).ok());
  size_t refused = 0;
  for (size_t at = 0; at != dump.size(); ++at) {
    CAPTURE(at);
    REQUIRE_THROWS_WITH_AS(read_back(host::byte_view(dump).first(at), tensors),
                           doctest::Contains(at == 0 ? "empty" : "truncated"), host::error);
    byte_buffer changed = dump;
    changed[at] ^= static_cast<uint8_t>(1U << at % 7);
    try {
      read_back(changed, tensors);
    } catch (const host::error&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("the device takes as UTF-8 exactly what the host does") {
  const auto agrees = [](std::array<uint8_t, 5> bytes) {
    std::string_view text = host::as_text(bytes).data();
    const size_t length = flatring::detail::etdump::text_length(text.data(), true);
    while (host::valid_utf8(text) != text) text.remove_suffix(1);
    return length == text.size();
  };
  for (unsigned first = 0x7F; first != 0x100; ++first) {
    for (const uint8_t second : {0, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0}) {
      const auto lead = static_cast<uint8_t>(first);
      CHECK((agrees({lead, second, 0x80, 0xBF, 0}) && agrees({lead, second, 0x80, 'a', 0}) &&
             agrees({lead, second, 0, 0, 0})));
    }
  }
}
