// SPDX-License-Identifier: MIT
//
// The adapter alone, where ETDumpGen would abort or go wrong. Usage: situations NAME
// Built with AddressSanitizer, whose hook shows that nothing allocates.
#include <executorch/devtools/etdump/data_sinks/file_data_sink.h>

#include <flatring/adapters/executorch.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "platform.hpp"

extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, size_t),
                                                         void (*)(const volatile void*));

namespace {

namespace et = executorch::runtime;
using executorch::etdump::ETDumpResult;
using platform::require;

// Constructed before runtime_init().
flatring::executorch_tracer global_tracer;

template <size_t Count>
struct int8_tensor {
  explicit int8_tensor(int8_t fill) {
    for (int8_t& element : elements) element = fill;
  }
  et::EValue value() { return executorch::aten::Tensor(&shape); }

  int8_t elements[Count];
  int32_t size = Count;
  int32_t stride = 1;
  uint8_t order = 0;
  executorch::aten::TensorImpl shape{
      executorch::aten::ScalarType::Char, 1, &size, elements, &order, &stride};
};

void span(et::EventTracer& tracer, const char* name, uint64_t ticks = 10) {
  const et::EventTracerEntry begun = tracer.start_profiling(name);
  platform::ticks += ticks;
  tracer.end_profiling(begun);
}

template <class Tracer>
void save(Tracer& tracer, const std::string& name = "trace") {
  const ETDumpResult dump = tracer.get_etdump_data();
  platform::save(name + ".etdp", dump.buf, dump.size);
}

void misuse() {
  auto& tracer = global_tracer;
  require(tracer.get_etdump_data().buf == nullptr, "no dump before any block");
  span(tracer, "before any block");
  tracer.create_event_block("Execute");
  span(tracer, "first");
  tracer.track_allocation(tracer.track_allocator("late"), 16);
  tracer.end_profiling(tracer.start_profiling_delegate("ended as a plain span", -1));
  tracer.end_profiling_delegate(tracer.start_profiling("ended as a delegate's"));
  tracer.end_profiling_delegate(tracer.start_profiling_delegate("both", 1));
  tracer.end_profiling_delegate(tracer.start_profiling_delegate(nullptr, -1));
  tracer.log_profiling_delegate(nullptr, -1, 1, 2);
  require(tracer.log_evalue(et::EValue()).error() == et::Error::InvalidArgument, "None");

  int8_tensor<64> fits(1);
  int8_tensor<65> too_large(2);
  require(!tracer.log_evalue(fits.value()).ok(), "an error with no debug buffer");
  alignas(64) uint8_t debug[64];
  require(!tracer.set_debug_buffer({}).ok(), "an error for an empty debug buffer");
  require(tracer.set_debug_buffer({debug, sizeof debug}).ok(), "a debug buffer");
  require(!tracer.log_evalue(too_large.value()).ok(), "an error for a byte too many");
  require(tracer.log_evalue(fits.value()).ok(), "room for the next tensor");
  span(tracer, "last");

  const ETDumpResult first = tracer.get_etdump_data();
  require(tracer.get_etdump_data().size == first.size, "the same dump twice");
  save(tracer);
  platform::save("trace.bin", debug, sizeof debug);
}

void several_dumps() {
  flatring::executorch_tracer tracer;
  alignas(64) uint8_t debug[64];
  require(tracer.set_debug_buffer({debug, sizeof debug}).ok(), "a debug buffer");
  for (int8_t round = 0; round != 3; ++round) {
    for (const bool discarded : {true, false}) {
      tracer.create_event_block("Execute");
      span(tracer, discarded ? "discarded" : "kept");
      require(tracer.log_evalue(int8_tensor<64>(round).value()).ok(), "room after a dump");
      if (discarded && round != 1) tracer.reset();
      if (discarded && round == 1) require(tracer.write_etdump([](auto...) {}).ok(), "streaming");
    }
    const std::string name = "trace" + std::to_string(round);
    save(tracer, name);
    require(tracer.get_num_blocks() == 1, "one block in the dump");
    platform::save(name + ".bin", debug, tracer.get_data_sink()->get_used_bytes());
  }
}

void file_sink() {
  auto sink = executorch::etdump::FileDataSink::create("trace.bin");
  const auto tracer = std::make_unique<flatring::executorch_tracer<>>();
  tracer->set_data_sink(&sink.get());
  tracer->create_event_block("Execute");
  span(*tracer, "operator");
  require(tracer->log_evalue(int8_tensor<3>(1).value()).ok(), "a small tensor");
  require(tracer->log_evalue(int8_tensor<100'000>(2).value()).ok(), "a large tensor");
  save(*tracer);
}

struct streaming : flatring::executorch_config {
  static constexpr size_t dump_factor = 0;
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t tensor_bytes = 512;
  static constexpr size_t max_names = 4;
};

void tensor_ring() {
  flatring::executorch_tracer<streaming> tracer;
  static_assert(sizeof tracer < 4096);
  for (int8_t run = 0; run != 100; ++run) {
    tracer.create_event_block("Execute");
    span(tracer, "operator");
    require(tracer.log_evalue(int8_tensor<64>(run).value()).ok(), "overwriting old tensors");
  }
  std::vector<uint8_t> files[2];
  const auto sink = [&](int file) {
    return [&, file](const uint8_t* bytes, size_t size) {
      files[file].insert(files[file].end(), bytes, bytes + size);
    };
  };
  require(tracer.write_etdump(sink(0), sink(1)).ok(), "streaming");
  platform::save("trace.etdp", files[0].data(), files[0].size());
  platform::save("trace.bin", files[1].data(), files[1].size());
}

// Arm's runners: 32-bit cycles. Each run crosses a wrap.
void wrapping_counter() {
  platform::counter_mask = UINT32_MAX;
  platform::tick_ns = {25, 4};
  platform::ticks = UINT32_MAX - 99;
  flatring::executorch_tracer tracer;
  for (int run = 0; run != 3; ++run) {
    tracer.create_event_block("Execute");
    const et::EventTracerEntry call = tracer.start_profiling("DELEGATE_CALL");
    const uint64_t start = et::pal_current_ticks();
    platform::ticks += 300;
    const uint64_t end = et::pal_current_ticks();
    tracer.log_profiling_delegate("across", -1, start, end);
    tracer.log_profiling_delegate("after", -1, end - 50, end);
    tracer.log_profiling_delegate("own clock", -1, 0, 40);
    tracer.end_profiling(call);
    span(tracer, "long", 3'000'000'000);
    platform::ticks += (uint64_t{1} << 32) - 3'000'000'300;
  }
  save(tracer);
}

// More names than the encoder can share, so the dump outgrows its room.
void buffer_sizes() {
  for (size_t size = 0; size < 40'000; size += size < 7000 ? 3499 : 1499) {
    const auto buffer = std::make_unique<uint8_t[]>(size + 1);
    flatring::executorch_tracer tracer(et::Span<uint8_t>(buffer.get() + 1, size));
    static_assert(sizeof tracer < 2048);
    for (int run = 0; run != 10; ++run) {
      tracer.create_event_block("Execute");
      for (int name = 0; name != 50; ++name) {
        span(tracer, (std::string(40, 'n') + std::to_string(name)).c_str());
      }
    }
    save(tracer, std::to_string(size));
  }
}

// Two runs of a backend that names each of its nodes.
template <class Tracer, class Name>
void log_nodes(Tracer& tracer, const std::string& file, int nodes, Name name_of) {
  for (int run = 0; run != 2; ++run) {
    tracer.create_event_block("Execute");
    const et::EventTracerEntry call = tracer.start_profiling("DELEGATE_CALL");
    for (int node = 1; node <= nodes; ++node) {
      const std::string name = name_of(std::to_string(node));
      const uint64_t start = platform::ticks;
      const bool is_live = node % 2 == run;
      const auto begun = is_live ? tracer.start_profiling_delegate(name.c_str(), -1) : call;
      platform::ticks += static_cast<uint64_t>(node);
      if (is_live) tracer.end_profiling_delegate(begun);
      if (!is_live) tracer.log_profiling_delegate(name.c_str(), -1, start, platform::ticks);
    }
    tracer.end_profiling(call);
  }
  save(tracer, file);
}

struct many_nodes : flatring::executorch_config {
  static constexpr size_t event_bytes = 32768;
  static constexpr size_t max_names = 512;
  static constexpr size_t max_name_length = 255;
  static constexpr size_t dump_factor = 8;  // the dump holds the names too
};

void delegate_names() {
  const auto xnnpack = [](const std::string& node) {
    return "Fully Connected (NC, F32) GEMM #" + node;
  };
  // The cut falls inside the two-byte letter.
  const auto vulkan = [](const std::string& node) {
    return std::string(53, 'v') + "\xC3\xA9" + std::string(150, 'w') + node + "}";
  };
  static uint8_t buffer[256 * 1024];
  flatring::executorch_tracer short_names(et::Span<uint8_t>{buffer});
  log_nodes(short_names, "xnnpack", 150, xnnpack);
  flatring::executorch_tracer long_names(et::Span<uint8_t>{buffer});
  log_nodes(long_names, "vulkan", 400, vulkan);
  static flatring::executorch_tracer<many_nodes> roomy;
  log_nodes(roomy, "roomy", 400, vulkan);
}

constexpr char constant_names[2][8] = {"first", "second"};

struct lean : flatring::executorch_config {
  static constexpr uint32_t kinds = flatring::kinds::runs | flatring::kinds::tasks |
                                    flatring::kinds::delegate_spans | flatring::kinds::long_spans;
  static bool is_constant(const char* name) {
    return name == constant_names[0] || name == constant_names[1];
  }
};

void lean_config() {
  flatring::executorch_tracer<lean> tracer;
  tracer.create_event_block("Execute");
  tracer.track_allocation(tracer.track_allocator("pool"), 4);
  char changing[] = "name 0";
  for (int round = 0; round != 2; ++round, ++changing[5]) {
    for (const char* name : constant_names) span(tracer, name);
    span(tracer, changing);
  }
  require(!tracer.log_evalue(int8_tensor<8>(1).value()).ok(), "an error for a tensor");
  require(!tracer.log_intermediate_output_delegate("node", -1, 5).ok(), "an error for a scalar");
  save(tracer);
}

size_t allocations = 0;

void no_allocation() {
  __sanitizer_install_malloc_and_free_hooks([](const volatile void*, size_t) { ++allocations; },
                                            [](const volatile void*) {});
  flatring::executorch_tracer tracer;
  uint8_t debug[256];
  require(tracer.set_debug_buffer({debug, sizeof debug}).ok(), "a debug buffer");
  tracer.create_event_block("Execute");
  tracer.track_allocation(tracer.track_allocator("pool"), 4);
  span(tracer, "operator");
  tracer.end_profiling_delegate(tracer.start_profiling_delegate("inside", -1), "data", 4);
  require(tracer.log_evalue(int8_tensor<8>(1).value()).ok(), "a tensor");
  require(tracer.get_etdump_data().size != 0 && allocations == 0, "no allocation");
  save(tracer);
  require(allocations != 0, "a hook that sees allocations");
}

}  // namespace

int main(int count, char** words) {
  require(count == 2, "usage");
  platform::start();
  const std::map<std::string, void (*)()> situations = {
      {"misuse", misuse},
      {"several_dumps", several_dumps},
      {"file_sink", file_sink},
      {"tensor_ring", tensor_ring},
      {"wrapping_counter", wrapping_counter},
      {"buffer_sizes", buffer_sizes},
      {"delegate_names", delegate_names},
      {"lean_config", lean_config},
      {"no_allocation", no_allocation},
  };
  situations.at(words[1])();
}
