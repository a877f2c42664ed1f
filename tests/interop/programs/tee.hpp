// SPDX-License-Identifier: MIT
//
// An EventTracer that makes each call on two others. The clock stands still in between, so their
// dumps must agree in their times too.
#pragma once

#include <executorch/runtime/core/event_tracer.h>

#include <map>
#include <utility>

#include "platform.hpp"

namespace et = executorch::runtime;

class tee final : public et::EventTracer {
 public:
  using entry = et::EventTracerEntry;
  using number = et::DelegateDebugIntId;
  using logged = et::Result<bool>;
  using tensor = executorch::aten::Tensor;

  tee(et::EventTracer& first, et::EventTracer& second) : first_(first), second_(second) {}

  void create_event_block(const char* name) override {
    both([&](auto& to) { to.create_event_block(name); });
  }
  entry start_profiling(const char* name, et::ChainID chain, et::DebugHandle handle) override {
    return start([&](auto& to) { return to.start_profiling(name, chain, handle); });
  }
  void end_profiling(entry span) override {
    end(span, [](auto& to, entry own) { to.end_profiling(own); });
  }
  entry start_profiling_delegate(const char* name, number id) override {
    return start([&](auto& to) { return to.start_profiling_delegate(name, id); });
  }
  void end_profiling_delegate(entry span, const void* metadata, size_t size) override {
    end(span, [&](auto& to, entry own) { to.end_profiling_delegate(own, metadata, size); });
  }
  void log_profiling_delegate(const char* name, number id, et_timestamp_t from,
                              et_timestamp_t until, const void* metadata, size_t size) override {
    both([&](auto& to) { to.log_profiling_delegate(name, id, from, until, metadata, size); });
  }
  void track_allocation(et::AllocatorID id, size_t size) override {
    both([&](auto& to) { to.track_allocation(id, size); });
  }
  et::AllocatorID track_allocator(const char* name) override {
    const et::AllocatorID id = first_.track_allocator(name);
    platform::require(second_.track_allocator(name) == id, "equal allocator ids");
    return id;
  }
  logged log_evalue(const et::EValue& value, et::LoggedEValueType type) override {
    return agree([&](auto& to) { return to.log_evalue(value, type); });
  }
  logged log_intermediate_output_delegate(const char* name, number id,
                                          const tensor& value) override {
    return output(name, id, value);
  }
  logged log_intermediate_output_delegate(const char* name, number id,
                                          et::ArrayRef<tensor> value) override {
    return output(name, id, value);
  }
  logged log_intermediate_output_delegate(const char* name, number id, const int& value) override {
    return output(name, id, value);
  }
  logged log_intermediate_output_delegate(const char* name, number id, const bool& value) override {
    return output(name, id, value);
  }
  logged log_intermediate_output_delegate(const char* name, number id,
                                          const double& value) override {
    return output(name, id, value);
  }
  void set_delegation_intermediate_output_filter(et::EventTracerFilterBase* filter) override {
    both([&](auto& to) { to.set_delegation_intermediate_output_filter(filter); });
  }

 private:
  // The runtime sets the context without a virtual call, so it is handed on before each call.
  void prepare() {
    platform::ticks += 1000;
    for (et::EventTracer* to : {&first_, &second_}) {
      to->set_chain_debug_handle(chain_id_, debug_handle_);
      to->set_bundled_input_index(bundled_input_index_);
    }
  }

  template <class Call>
  void both(Call call) {
    prepare();
    call(first_);
    call(second_);
  }

  template <class Call>
  entry start(Call call) {
    prepare();
    entry span{};
    span.event_id = ++started_;
    open_[span.event_id] = {call(first_), call(second_)};
    return span;
  }

  template <class Call>
  void end(entry span, Call call) {
    prepare();
    const auto own = open_.extract(span.event_id).mapped();
    call(first_, own.first);
    call(second_, own.second);
  }

  template <class Call>
  logged agree(Call call) {
    prepare();
    const logged expected = call(first_);
    logged result = call(second_);
    platform::require(result.error() == expected.error() && (!result.ok() || *result == *expected),
                      "equal results");
    return result;
  }

  template <class Value>
  logged output(const char* name, number id, const Value& value) {
    return agree([&](auto& to) { return to.log_intermediate_output_delegate(name, id, value); });
  }

  et::EventTracer& first_;
  et::EventTracer& second_;
  std::map<int64_t, std::pair<entry, entry>> open_;
  int64_t started_ = 0;
};
