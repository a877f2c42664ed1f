// SPDX-License-Identifier: MIT
//
// An operator resolver that hands out the user's kernels with a span around each.
//
// The runtime's profiler hook would not do: builds that strip error strings never call it, and it
// gives neither the operator's index nor its tensors.
// Context: the task that uses the interpreter. Cost: 40 bytes for each type of operator.
#pragma once

#include "model_recorder.hpp"
#include "tensors.hpp"

namespace flatring::detail::tflm {

template <class Config>
class traced_resolver final : public MicroOpResolver {
 public:
  // The interpreter keeps a pointer to this beside each node of the type.
  struct kernel : TFLMRegistration {
    const TFLMRegistration* original;
    traced_resolver* owner;
    name_ref name;
  };

  traced_resolver(tracer<Config>& owner, const char* model_name, const Model* loaded,
                  const MicroOpResolver& original, const watched_arena* watched, kernel* kernels,
                  size_t room) noexcept
      : model_recorder_(owner, model_name, watched),
        model_(loaded),
        original_(original),
        kernels_(kernels),
        end_(kernels),
        limit_(kernels + room) {}
  traced_resolver(const traced_resolver&) = delete;
  traced_resolver& operator=(const traced_resolver&) = delete;

  // Keeps the virtual destructor from linking a heap. This object is only ever a member.
  static void operator delete(void* /*object*/) noexcept {}  // NOLINT(misc-new-delete-overloads)

  const TFLMRegistration* FindOp(BuiltinOperator type) const override {
    return const_cast<traced_resolver*>(this)->wrap(original_.FindOp(type));
  }
  const TFLMRegistration* FindOp(const char* name) const override {
    return const_cast<traced_resolver*>(this)->wrap(original_.FindOp(name));
  }
  TfLiteBridgeBuiltinParseFunction GetOpDataParser(BuiltinOperator type) const override {
    return original_.GetOpDataParser(type);
  }

  // Through a pointer, so that firmware which never asks links no code for tensors.
  void log_outputs(bool wanted) noexcept {
    log_outputs_ = wanted ? &tflm::log_outputs<Config> : nullptr;
    plain_operators_ = 0;
  }

 private:
  FLATRING_DETAIL_INLINE static const kernel& kernel_of(const TfLiteNode* node) noexcept {
    // A node is the first member of this pair.
    return *static_cast<const kernel*>(
        reinterpret_cast<const NodeAndRegistration*>(node)->registration);
  }

  const TFLMRegistration* wrap(const TFLMRegistration* found) noexcept {
    if (found == nullptr) return nullptr;
    for (const kernel* known = kernels_; known != end_; ++known) {
      if (known->original == found) return known;
    }
    if (end_ == limit_) {
      too_many_types_ = true;
      return found;
    }
    kernel& added = *end_++;
    added = {*found, found, this, refused_name};
    added.invoke = &invoke;
    if (model_recorder_.names_are_stored()) {
      store_name(added);
    } else {
      store_names();
    }
    return &added;
  }

  void store_name(kernel& type) noexcept {
    const auto code = static_cast<BuiltinOperator>(type.builtin_code);
    type.name = name_access::ref(model_recorder_.trace().intern(
        code == BuiltinOperator_CUSTOM ? type.custom_name : EnumNameBuiltinOperator(code)));
  }
  void store_names() noexcept {
    model_recorder_.store_names();
    for (kernel* type = kernels_; type != end_; ++type) store_name(*type);
  }

  // The hot path serves the main subgraph's operators between its first and its last.
  static TfLiteStatus invoke(TfLiteContext* context, TfLiteNode* node) {
    const kernel& type = kernel_of(node);
    traced_resolver& self = *type.owner;
    const uintptr_t index = (address_of(node) - self.first_node_) / sizeof(NodeAndRegistration);
    if (index - 1 >= self.plain_operators_) return self.invoke_in_full(context, node);
    const TfLiteStatus result = self.invoke_in_span(type, context, node, static_cast<int>(index));
    if (result != kTfLiteOk) self.model_recorder_.end_inference();
    return result;
  }

  FLATRING_DETAIL_INLINE TfLiteStatus invoke_in_span(const kernel& type, TfLiteContext* context,
                                                     TfLiteNode* node, int index) {
    auto& recorder = tracer_access::recorder(model_recorder_.trace());
    const auto span = begin_span(recorder, type.name, index, 0);
    const TfLiteStatus result = type.original->invoke(context, node);
    end_span(recorder, span, false, {});
    return result;
  }

  FLATRING_DETAIL_OUTLINE TfLiteStatus invoke_in_full(TfLiteContext* context, TfLiteNode* node) {
    const kernel& type = kernel_of(node);
    tracer<Config>& trace = model_recorder_.trace();
    auto& recorder = tracer_access::recorder(trace);
    if (too_many_types_) {  // a trace that lacked some operators would look whole
      recorder.refuse(status::invalid_argument);
      return type.original->invoke(context, node);
    }
    auto& graph = static_cast<MicroInterpreterGraph&>(GetMicroContext(context)->graph());
    const int subgraph = graph.GetCurrentSubgraphIndex();
    const int index = graph.GetCurrentOperatorIndex();
    if (subgraph == 0 && index == 0) begin_inference(node);

    const int32_t outer_chain = chain_or_current(recorder, current_chain);
    if (subgraph != 0) trace.set_chain(subgraph);
    const TfLiteStatus result = invoke_in_span(type, context, node, index);
    if (log_outputs_ != nullptr && result == kTfLiteOk) {
      log_outputs_(trace, subgraph_at(subgraph), context, *node, index);
    }
    if (subgraph != 0) {
      trace.set_chain(outer_chain);
    } else if (result != kTfLiteOk || static_cast<uint32_t>(index) + 1 == operators_) {
      model_recorder_.end_inference();
    }
    return result;
  }

  void begin_inference(const TfLiteNode* first) noexcept {
    if (operators_ == 0) {
      operators_ = subgraph_at(0).operators()->size();
      model_recorder_.measure(subgraph_at(0));
    }
    first_node_ = address_of(first);
    plain_operators_ = log_outputs_ == nullptr && operators_ > 2 ? operators_ - 2 : 0;
    if (!model_recorder_.names_are_stored()) store_names();
    model_recorder_.begin_inference();
  }

  const SubGraph& subgraph_at(int index) const noexcept {
    return *model_->subgraphs()->Get(static_cast<uint32_t>(index));
  }

  model_recorder<Config> model_recorder_;
  uintptr_t first_node_ = 0;      // of the main subgraph, whose nodes are an array
  uint32_t plain_operators_ = 0;  // that may take the hot path
  uint32_t operators_ = 0;        // of the main subgraph
  decltype(&tflm::log_outputs<Config>) log_outputs_ = nullptr;
  const Model* model_;
  const MicroOpResolver& original_;
  kernel* kernels_;
  kernel* end_;
  kernel* limit_;
  bool too_many_types_ = false;
};

}  // namespace flatring::detail::tflm
