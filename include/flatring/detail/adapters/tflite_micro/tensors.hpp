// SPDX-License-Identifier: MIT
//
// Logs the outputs of a TFLite Micro operator, with the quantization that the model gives them.
#pragma once

#include "runtime.hpp"

namespace flatring::detail::tflm {

// Such a tensor keeps only its shape, and is counted as unknown_dtype.
inline constexpr auto other_dtype = static_cast<dtype>(0xFF);

// By TfLiteType, whose numbers are fixed. Older versions lack the names of the later ones.
inline constexpr dtype dtypes[] = {other_dtype,   dtype::float32, dtype::int32,   dtype::uint8,
                                   dtype::int64,  other_dtype,    dtype::boolean, dtype::int16,
                                   other_dtype,   dtype::int8,    dtype::float16, dtype::float64,
                                   other_dtype,   dtype::uint64,  other_dtype,    other_dtype,
                                   dtype::uint32, dtype::uint16,  other_dtype,    dtype::bfloat16};

inline tensor_view view_of(const TfLiteEvalTensor& tensor, const Tensor& stored) noexcept {
  const auto type = static_cast<size_t>(tensor.type);
  tensor_view view(tensor.data.data, type < sizeof dtypes ? dtypes[type] : other_dtype,
                   static_cast<size_t>(tensor.dims->size), &tensor.dims->data[0]);
  const auto* const quantization = stored.quantization();
  const auto* const scales = quantization != nullptr ? quantization->scale() : nullptr;
  // A scale for each channel cannot be recorded. Converters give those only to weights.
  if (scales == nullptr || scales->size() != 1 || format_of(view.type).is_float()) return view;
  const auto* const zero_points = quantization->zero_point();
  view.quantized = true;
  view.scale = scales->Get(0);
  if (zero_points != nullptr && zero_points->size() != 0) {
    view.zero_point = static_cast<int32_t>(zero_points->Get(0));
  }
  return view;
}

// Call it as the operator ends: later ones reuse the memory.
template <class Config>
void log_outputs(tracer<Config>& trace, const SubGraph& subgraph, TfLiteContext* context,
                 const TfLiteNode& node, int32_t index) noexcept {
  const int count = node.outputs != nullptr ? node.outputs->size : 0;
  for (int position = 0; position < count; ++position) {
    const int number = node.outputs->data[position];
    if (number < 0) continue;  // an optional output that the model leaves out
    const TfLiteEvalTensor& tensor = *GetMicroContext(context)->GetEvalTensor(number);
    if (tensor.type == kTfLiteResource) continue;  // a variable's handle, not a value
    trace.log_tensor(origin(index).result(count > 1 ? position : -1),
                     view_of(tensor, *subgraph.tensors()->Get(static_cast<uint32_t>(number))));
  }
}

}  // namespace flatring::detail::tflm
