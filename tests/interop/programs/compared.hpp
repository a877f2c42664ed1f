// SPDX-License-Identifier: MIT
//
// ETDumpGen and the adapter behind one tee, set up and dumped with the very same calls.
#pragma once

#include <executorch/devtools/etdump/etdump_flatcc.h>

#include <flatring/adapters/executorch.hpp>
#include <vector>

#include "tee.hpp"

template <class Config>
class compared {
 public:
  compared() {
    platform::require(reference_.set_debug_buffer({reference_tensors_, debug_bytes}).ok() &&
                          adapter_.set_debug_buffer({adapter_tensors_, debug_bytes}).ok(),
                      "setting the debug buffers");
  }

  // Writes reference.etdp, flatring.etdp and exact.etdp, each with its .bin.
  void save() {
    save_exact();
    std::free(save("reference", reference_, reference_tensors_));
    save("flatring", adapter_, adapter_tensors_);
    platform::require(adapter_.get_num_blocks() == reference_.get_num_blocks(), "equal blocks");
  }

 private:
  static constexpr size_t debug_bytes = 1 << 16;
  alignas(64) static inline uint8_t reference_tensors_[debug_bytes];
  alignas(64) static inline uint8_t adapter_tensors_[debug_bytes];

  template <class Tracer>
  static void* save(const std::string& name, Tracer& tracer, const uint8_t* tensors) {
    const executorch::etdump::ETDumpResult dump = tracer.get_etdump_data();
    platform::save(name + ".etdp", dump.buf, dump.size);
    platform::save(name + ".bin", tensors, tracer.get_data_sink()->get_used_bytes());
    return dump.buf;
  }

  void save_exact() {
    const flatring::snapshot held(adapter_.trace());
    flatring::etdump_writer writer(held, flatring::etdump_mode::exact);
    std::vector<uint8_t> bytes(writer.dump_bytes());
    platform::require(writer.write(bytes.data(), bytes.size()).ok(), "the exact dump");
    platform::save("exact.etdp", bytes.data(), bytes.size());
    platform::save("exact.bin", adapter_tensors_, adapter_.get_data_sink()->get_used_bytes());
  }

  executorch::etdump::ETDumpGen reference_;
  flatring::executorch_tracer<Config> adapter_;

 public:
  tee both{reference_, adapter_};
};
