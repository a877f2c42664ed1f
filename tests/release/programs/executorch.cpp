// SPDX-License-Identifier: MIT
//
// What the release's ExecuTorch adapter offered beyond the two programs of its manual.
#include <flatring/adapters/executorch.hpp>
#include <flatring/adapters/executorch/platform.hpp>
#include <memory>

struct config : flatring::executorch_config {
  using port = flatring::ports::executorch_platform<flatring::ports::no_lock>;
  static constexpr size_t tensor_bytes = 1024;
  static constexpr size_t dump_factor = 2;
  static uint64_t clock_hz() { return port::ticks_per_second(); }
};

void send(const uint8_t* bytes, size_t size);

bool use_the_adapter(executorch::runtime::Span<uint8_t> buffer,
                     executorch::etdump::DataSinkBase* sink) {
  flatring::executorch_tracer in_a_buffer(buffer);
  executorch::runtime::EventTracer& base = in_a_buffer;
  base.create_event_block("Execute");
  in_a_buffer.set_data_sink(sink);
  in_a_buffer.reset();

  const auto owning = std::make_unique<flatring::executorch_tracer<>>();
  flatring::executorch_tracer<config> configured;
  flatring::tracer<config>& trace = configured.trace();
  trace.tick();
  return owning->set_debug_buffer(buffer).ok() && owning->is_static_etdump() &&
         owning->get_num_blocks() != 0 &&
         owning->get_etdump_data(flatring::etdump_mode::exact).size != 0 &&
         configured.write_etdump(send, send).ok();
}
