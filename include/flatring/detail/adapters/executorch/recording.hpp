// SPDX-License-Identifier: MIT
//
// ExecuTorch's EventTracer over a flatring tracer: each call of the runtime becomes a record.
//
// Context: one thread at a time, as for ETDumpGen. Interrupts log through trace().
#pragma once

#include <executorch/runtime/core/event_tracer.h>
#include <executorch/runtime/core/span.h>

#include "../../../tracer.hpp"
#include "../quick_span.hpp"
#include "name_cache.hpp"
#include "tensors.hpp"

namespace flatring::detail {

namespace runtime = ::executorch::runtime;

template <class Config>
class FLATRING_DETAIL_SWITCHED executorch_recording : public runtime::EventTracer {
  using entry = runtime::EventTracerEntry;
  using delegate_number = runtime::DelegateDebugIntId;
  using id_type = runtime::DelegateDebugIdType;
  using logged = runtime::Result<bool>;
  using tensor_type = ::executorch::aten::Tensor;
  using span = typename tracer<Config>::span;

 public:
  using config = Config;

  // For your own spans, and for the ways out. The first call attaches it and reads the clock, so it
  // comes after runtime_init() and before any interrupt logs.
  tracer<Config>& trace() noexcept {
    if (!attached_) attach();
    return trace_;
  }

  void create_event_block(const char* name) noexcept override {
    restart_if_dumped();
    ++blocks_;
    values_ = 0;
    trace_.begin_run(stored(name), bundled_input_index_);
    block_start_ = trace_.now();
  }

  entry start_profiling(
      const char* name, runtime::ChainID chain = runtime::kUnsetChainId,
      runtime::DebugHandle handle = runtime::kUnsetDebugHandle) noexcept override {
    // Filled in ahead of the calls, so that few registers have to outlast them.
    entry result;
    result.delegate_event_id_type = id_type::kNone;
    result.chain_id = chain_id_;
    result.debug_handle = debug_handle_;
    if (__builtin_expect(chain != runtime::kUnsetChainId, 0)) {
      result.chain_id = chain;
      result.debug_handle = handle;
    }
    names_.find(name, result.event_id, *this);
    if constexpr (Config::max_open_spans != 0) {
      enter_chain(result.chain_id);
      const span begun = trace_.begin_span(name_access::stored(result.event_id & UINT32_MAX),
                                           static_cast<int32_t>(result.debug_handle));
      result.event_id = pack(begun);
      result.start_time = begun.start;
    } else {
      result.start_time = recorder().span_start();
    }
    return result;
  }

  void end_profiling(entry begun) noexcept override {
    values_ = 0;
    const auto fetch = [&](span& plain) {
      plain = unpack(begun, begun.debug_handle);
      return begun.delegate_event_id_type == id_type::kNone && is_current(begun.chain_id);
    };
    if (__builtin_expect(!try_end_span(recorder(), fetch), 0)) end_in_full(begun);
  }

  entry start_profiling_delegate(const char* name, delegate_number number) noexcept override {
    const span begun = trace_.begin_delegate(id_of(name, number), instruction());
    return {pack(begun), chain_id_, debug_handle_, begun.start,
            (begun.flags & named_delegate) != 0 ? id_type::kStr : id_type::kInt};
  }

  void end_profiling_delegate(entry begun, const void* metadata = nullptr,
                              size_t metadata_size = 0) noexcept override {
    // As in ETDumpGen, a delegate span belongs to the instruction that is current at its end.
    enter_chain(chain_id_);
    trace_.end_delegate(unpack(begun, debug_handle_), {metadata, metadata_size});
  }

  void log_profiling_delegate(const char* name, delegate_number number, et_timestamp_t start,
                              et_timestamp_t end, const void* metadata = nullptr,
                              size_t metadata_size = 0) noexcept override {
    const delegate_id id = id_of(name, number);
    if (end < start && start <= UINT32_MAX) end += uint64_t{1} << 32;
    const uint64_t shift = ticks_wrapped_before(start);
    trace_.log_delegate(id, start + shift, end + shift, instruction(), {metadata, metadata_size},
                        chain_id_);
  }

  runtime::AllocatorID track_allocator([[maybe_unused]] const char* name) noexcept override {
    allocator added;
    if constexpr (logs(kinds::allocations)) added = trace_.add_allocator(stored(name));
    if (added.id - 1U < named_allocators) allocator_names_[added.id - 1U] = added.stored_name;
    return added.id;
  }

  void track_allocation(runtime::AllocatorID id, [[maybe_unused]] size_t size) noexcept override {
    if (id > UINT16_MAX || !logs(kinds::allocations)) {
      return static_cast<void>(refuse(status::invalid_argument));
    }
    allocator pool;
    pool.id = static_cast<uint16_t>(id);
    if (id - 1 < named_allocators) pool.stored_name = allocator_names_[id - 1];
    if constexpr (logs(kinds::allocations)) trace().log_allocation(pool, size);
  }

  logged log_evalue(const runtime::EValue& value,
                    runtime::LoggedEValueType type =
                        runtime::LoggedEValueType::kIntermediateOutput) noexcept override {
    // The runtime logs an instruction's results in their order, and the program's likewise.
    origin from = origin(instruction()).result(values_ <= max_output_index ? values_ : -1);
    from.is_output = type == runtime::LoggedEValueType::kProgramOutput;
    if (values_ <= max_output_index) ++values_;
    if (value.isTensor()) return result_of(log(from, value.toTensor()));
    if (value.isTensorList()) {
      const runtime::ArrayRef<tensor_type> list = value.toTensorList();
      if (list.size() > 1) values_ += static_cast<int32_t>(list.size()) - 1;
      return result_of(log(from, list));
    }
    if (value.isInt()) return result_of(log(from, scalar(value.toInt())));
    if (value.isDouble()) return result_of(log(from, scalar(value.toDouble())));
    if (value.isBool()) return result_of(log(from, scalar(value.toBool())));
    return result_of(refuse(status::invalid_argument));
  }

  logged log_intermediate_output_delegate(const char* name, delegate_number number,
                                          const tensor_type& output) noexcept override {
    return log_from_delegate(name, number, output);
  }
  logged log_intermediate_output_delegate(const char* name, delegate_number number,
                                          runtime::ArrayRef<tensor_type> output) noexcept override {
    return log_from_delegate(name, number, output);
  }
  logged log_intermediate_output_delegate(const char* name, delegate_number number,
                                          const int& output) noexcept override {
    return log_from_delegate(name, number, scalar(output));
  }
  logged log_intermediate_output_delegate(const char* name, delegate_number number,
                                          const bool& output) noexcept override {
    return log_from_delegate(name, number, scalar(output));
  }
  logged log_intermediate_output_delegate(const char* name, delegate_number number,
                                          const double& output) noexcept override {
    return log_from_delegate(name, number, scalar(output));
  }

  void set_delegation_intermediate_output_filter(
      runtime::EventTracerFilterBase* filter) noexcept override {
    filter_ = filter;
  }

  // Tensor bytes go to the buffer or the sink as they are logged. Without either, they go to the
  // tensor ring, if the config has one.
  logged set_debug_buffer(runtime::Span<uint8_t> buffer) noexcept {
    if (buffer.data() == nullptr || buffer.empty()) return runtime::Error::InvalidArgument;
    debug_buffer_.assign(buffer.data(), buffer.size());
    sink_ = &debug_buffer_;
    return true;
  }
  void set_data_sink(::executorch::etdump::DataSinkBase* sink) noexcept { sink_ = sink; }
  ::executorch::etdump::DataSinkBase* get_data_sink() const noexcept { return sink_; }

  // Blocks that went into the last dump, or have begun since. Overwritten ones count.
  size_t get_num_blocks() const noexcept { return blocks_; }

 protected:
  executorch_recording(void* memory, size_t size) noexcept : memory_(memory), size_(size) {}

  // The debug buffer and the number of blocks describe that dump until recording goes on.
  void mark_dumped() noexcept { dumped_ = true; }
  bool dumped() const noexcept { return dumped_; }

  void restart_if_dumped() noexcept {
    if (!dumped_) return;
    dumped_ = false;
    blocks_ = 0;
    debug_buffer_.rewind();
  }

 private:
  static constexpr uint32_t named_allocators = 8;

  // The runtime may make any call, so one of a kind that the config leaves out is refused.
  static constexpr bool logs(uint32_t kind) noexcept { return has_any(Config::kinds, kind); }

  auto& recorder() noexcept { return tracer_access::recorder(trace_); }
  int32_t instruction() const noexcept { return static_cast<int32_t>(debug_handle_); }
  status refuse(status reason) noexcept { return tracer_access::recorder(trace()).refuse(reason); }

  FLATRING_DETAIL_OUTLINE void attach() noexcept {
    attached_ = true;
    if constexpr (enabled) trace_.attach(memory_, size_, Config::clock_hz());
  }

  event_name stored(const char* text) noexcept {
    int64_t ref = no_name;
    names_.find(text, ref, *this);
    return name_access::stored(static_cast<name_ref>(ref));
  }

  FLATRING_DETAIL_OUTLINE delegate_id id_of(const char* name, delegate_number number) noexcept {
    const event_name known = stored(name);
    if (name_access::ref(known) == refused_name && number == -1) return number_for_name(name);
    return {known, number};
  }

  FLATRING_DETAIL_OUTLINE void end_in_full(const entry& begun) noexcept {
    enter_chain(begun.chain_id);
    trace_.end_span(unpack(begun, begun.debug_handle));
  }

  FLATRING_DETAIL_INLINE bool is_current(int32_t chain) noexcept {
    return chain == chain_or_current(recorder(), current_chain);
  }
  void enter_chain(int32_t chain) noexcept {
    if (!is_current(chain)) trace_.set_chain(chain);
  }

  // The runtime's EventTracerEntry carries a span from its start to its end. This is its event_id.
  FLATRING_DETAIL_INLINE static int64_t pack(const span& begun) noexcept {
    return int64_t{begun.identity} | int64_t{begun.tracked} << 32;
  }
  FLATRING_DETAIL_INLINE static span unpack(const entry& begun,
                                            runtime::DebugHandle handle) noexcept {
    uint8_t flags = begun.delegate_event_id_type == id_type::kNone ? 0 : is_delegate;
    if (begun.delegate_event_id_type == id_type::kStr) flags |= named_delegate;
    return {static_cast<decltype(span::start)>(begun.start_time),
            static_cast<uint32_t>(begun.event_id), static_cast<int32_t>(handle), flags,
            static_cast<uint8_t>(begun.event_id >> 32)};
  }

  // Backends such as XNNPACK give readings of the platform's counter, which may have wrapped. A
  // start that the counter showed during this block is taken for one. Other clocks stay as given.
  uint64_t ticks_wrapped_before(uint64_t start) noexcept {
    const uint64_t now = trace_.now();
    if (start == 0 || now <= UINT32_MAX || runtime::pal_current_ticks() > UINT32_MAX) return 0;
    const uint64_t extended = block_start_ + static_cast<uint32_t>(start - block_start_);
    return extended <= now ? extended - start : 0;
  }

  // Value is a scalar, a tensor or a list of tensors.
  template <class Value>
  status log([[maybe_unused]] const origin& from, [[maybe_unused]] const Value& value) noexcept {
    constexpr bool is_tensor = is_same<Value, tensor_type>;
    constexpr bool is_list = is_same<Value, runtime::ArrayRef<tensor_type>>;
    if constexpr (!logs(is_tensor ? kinds::tensors
                        : is_list ? kinds::tensor_lists
                                  : kinds::scalars)) {
      return refuse(status::invalid_argument);
    } else {
      prepare_value();
      if constexpr (is_tensor) {
        return record_tensor(recorder(), source_of(recorder(), from, value_type::tensor),
                             view_of(value), sink_store(recorder(), sink_));
      } else if constexpr (is_list) {
        return record_tensor_list(recorder(), source_of(recorder(), from, value_type::tensor_list),
                                  tensor_views{value.data()}, value.size(),
                                  sink_store(recorder(), sink_));
      } else {
        return trace_.log_value(from, value);
      }
    }
  }
  void prepare_value() noexcept {
    trace();
    restart_if_dumped();
    enter_chain(chain_id_);
  }

  template <class Value>
  logged log_from_delegate(const char* name, delegate_number number, const Value& value) noexcept {
    origin from(instruction());
    logged wanted = admit(name, number, from);
    if (!wanted.ok() || !*wanted) return wanted;
    return result_of(log(from, value));
  }

  // False for a delegate's value that the filter leaves out. Otherwise `from` gets the delegate.
  FLATRING_DETAIL_OUTLINE logged admit(const char* name, delegate_number number,
                                       origin& from) noexcept {
    if (!delegate_id(name, number).is_valid()) return result_of(refuse(status::bad_delegate_id));
    if (filter_ != nullptr) {
      logged left_out = filter_->filter(name, number);
      if (!left_out.ok()) return left_out;
      if (*left_out) return false;
    }
    from = from.in(id_of(name, number));
    return true;
  }

  static logged result_of(status outcome) noexcept {
    if (outcome == status::ok) return true;
    const bool misuse = outcome == status::invalid_argument || outcome == status::bad_delegate_id;
    return misuse ? runtime::Error::InvalidArgument : runtime::Error::OutOfResources;
  }

  tracer<Config> trace_;
  void* memory_;
  size_t size_;
  bool attached_ = false;
  bool dumped_ = false;
  int32_t values_ = 0;  // logged since the last span ended
  size_t blocks_ = 0;
  uint64_t block_start_ = 0;
  runtime::EventTracerFilterBase* filter_ = nullptr;
  ::executorch::etdump::DataSinkBase* sink_ = nullptr;
  debug_buffer_sink debug_buffer_;
  name_ref allocator_names_[named_allocators] = {};
  name_cache names_;
};

}  // namespace flatring::detail
