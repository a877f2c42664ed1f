// SPDX-License-Identifier: MIT
//
// usage: etdump_cases CASE [SKEW]
// Records one case in memory that starts SKEW bytes into a 64-byte line. Writes the RAM image
// trace.ram, and the device's dumps default.etdp and exact.etdp with their debug buffers.
#include <cstdio>
#include <cstdlib>
#include <map>

#include "random_events.hpp"

namespace {

using flatring::dtype;
using flatring::origin;
using flatring::tensor;

struct config : test::roomy_config<false, flatring::when_full::overwrite_oldest> {
  static constexpr size_t event_bytes = 4096;
  static constexpr size_t max_names = 128;
};

alignas(64) uint8_t memory[flatring::storage_bytes<config> + 64];
flatring::tracer<config> trace;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

// Two operators; `inside` runs in the first.
template <class Work>
void infer(Work inside) {
  trace.begin_run("Execute");
  {
    FLATRING_SPAN(trace, "conv", 0);
    inside();
  }
  FLATRING_SPAN(trace, "relu", 1);
}

void infer() {
  infer([] {});
}

void log_allocations() {
  infer([] { trace.log_allocation(trace.add_allocator("arena"), 64); });
}

void log_differing_values() {
  for (int8_t run = 0; run != 3; ++run) {
    infer([&] { trace.log_tensor(0, tensor(&run, {1})); });
  }
}

// Outputs are not a part of what the Inspector groups runs by.
void log_differing_outputs() {
  infer([] { trace.log_value(origin().program_output(), 1); });
  infer([] { trace.log_value(origin().program_output(), 2); });
  infer();
  infer();
}

void log_list_outputs() {
  const int8_t elements[] = {1, 2};
  const auto pair = tensor(elements, {2});
  const flatring::tensor_view list[] = {pair, pair};
  for (int run = 0; run != 2; ++run) {
    infer([&] { trace.log_tensor_list(origin().program_output(), list, 2); });
  }
}

void log_repeats() {
  for (int run = 0; run != 2; ++run) {
    infer([] {
      for (int turn = 0; turn != 3; ++turn) {
        FLATRING_SPAN(trace, "add", 5);
        FLATRING_DELEGATE_SPAN(trace, 7, 5);
      }
    });
  }
}

void log_lost_start() {
  for (int run = 0; run != 5; ++run) {
    trace.begin_run("Execute");
    for (int layer = 0; layer != 70; ++layer) FLATRING_SPAN(trace, "layer", layer);
  }
}

void log_interrupts() {
  for (int run = 0; run != 3; ++run) {
    infer([&] {
      for (int tick = 0; tick != run; ++tick) {
        FLATRING_INTERRUPT(trace, "timer", 1);
      }
    });
  }
}

// One tensor of three elements for each dtype number, as its own instruction; 31 is unknown.
void log_dtypes() {
  uint8_t bytes[24];
  for (uint8_t index = 0; index != sizeof bytes; ++index) bytes[index] = index % 2 == 0 ? 1 : 64;
  const uint8_t truths[] = {1, 0, 1};
  const int32_t sizes[] = {3};
  infer([&] {
    for (int32_t number = 0; number != 32; ++number) {
      const auto type = static_cast<dtype>(number);
      flatring::tensor_view view(type == dtype::boolean ? truths : bytes, type, 1, sizes);
      view.element_bytes = 2;
      if (number == 31 || flatring::detail::element_bytes(type) != 0) {
        trace.log_tensor(100 + number, view);
      }
    }
  });
}

void log_shapes() {
  const int8_t elements[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  infer([&] {
    trace.log_tensor(10, tensor(elements + 7));
    trace.log_tensor(11, tensor(elements, {0, 3}));
    trace.log_tensor(12, tensor(elements, {1, 3, 2, 2}).strided({12, 1, 6, 3}));
    trace.log_tensor(13, tensor(elements, {1, 3, 4}).strided({1, 4, 1}));
  });
}

void log_not_finite() {
  for (int run = 0; run != 2; ++run) {
    infer([] {
      trace.log_value(10, double{not_a_number});
      trace.log_value(11, -infinity);
      trace.log_value(12, not_a_number);
      trace.log_tensor(13, tensor(&not_a_number, {1}));
      trace.log_value(14, 2.5);
    });
  }
}

void log_cut_names() {
  trace.begin_run("Ex\xC3");
  trace.end_span(trace.begin_span("caf\xC3\xA9 cr\xC3", 0));
  trace.end_span(trace.begin_span("fourteen bytes\xC3\xA9", 1));  // one byte too long
  trace.end_delegate(trace.begin_delegate("id\xE2\x82", 2));
}

// One never fits the tensor ring, and one is overwritten.
void log_dropped_tensors() {
  static const int8_t elements[2000] = {9};
  infer([] {
    trace.log_tensor(10, tensor(elements, {2000}));
    trace.log_tensor(11, tensor(elements, {600}));
    trace.log_tensor(12, tensor(elements, {600}));
  });
}

void log_three_tensors() {
  const int8_t bytes[] = {1, 2, 3};
  const float reals[] = {0.5F, -2};
  const int64_t longs[] = {int64_t{1} << 40};
  infer([&] {
    trace.log_tensor(10, tensor(bytes, {3}));
    trace.log_tensor(11, tensor(reals, {2}));
    trace.log_tensor(12, tensor(longs, {1}));
  });
}

void log_only_outputs() {
  trace.begin_run("Empty");
  trace.begin_run("Execute");
  trace.log_value(origin().program_output(), 5);
}

void log_backwards() {
  infer([] { trace.log_delegate(1, 6'000'000'000, 5'000'000'000); });
}

// A byte at a time, as to a UART.
struct byte_sink {
  std::FILE* file;

  bool operator()(const uint8_t* bytes, size_t size) const {
    while (size != 0 && std::fputc(*bytes++, file) != EOF) --size;
    return size == 0;
  }
};

template <class Write>
void save(const std::string& name, Write write) {
  std::FILE* file = std::fopen(name.c_str(), "wb");
  if (file == nullptr || !write(byte_sink{file}) || std::fclose(file) != 0) std::exit(1);
}

void save_dump(const std::string& name, flatring::etdump_mode mode) {
  const flatring::snapshot held(trace);
  flatring::etdump_writer writer(held, mode);
  save(name + ".bin", [&](byte_sink sink) { return writer.write_tensors(sink).ok(); });
  save(name + ".etdp", [&](byte_sink sink) {
    const flatring::etdump_result result = writer.write(sink);
    std::printf("%s: withheld %u, null %u, renamed %u\n", name.c_str(), result.withheld_events,
                result.null_values, result.renamed_runs);
    return result.ok();
  });
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> cases = {
      {"allocations", log_allocations},
      {"backwards", log_backwards},
      {"cut_names", log_cut_names},
      {"differing_outputs", log_differing_outputs},
      {"differing_values", log_differing_values},
      {"dropped_tensors", log_dropped_tensors},
      {"dtypes", log_dtypes},
      {"interrupts", log_interrupts},
      {"list_outputs", log_list_outputs},
      {"lost_start", log_lost_start},
      {"not_finite", log_not_finite},
      {"nothing", [] {}},
      {"only_outputs", log_only_outputs},
      {"random", [] { test::random_events(trace, 5).log(200); }},
      {"repeats", log_repeats},
      {"shapes", log_shapes},
      {"three_tensors", log_three_tensors},
  };
  if (count < 2) return 2;
  const size_t skew = count > 2 ? std::stoul(arguments[2]) % 64 : 0;
  trace.attach(memory + skew, flatring::storage_bytes<config>, 48'000'000);
  cases.at(arguments[1])();
  trace.freeze();
  save("trace.ram", [](byte_sink sink) { return sink(memory, sizeof memory); });
  save_dump("default", flatring::etdump_mode::inspector);
  save_dump("exact", flatring::etdump_mode::exact);
  return 0;
}
