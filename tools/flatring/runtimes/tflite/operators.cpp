// SPDX-License-Identifier: MIT
#include "runtimes/tflite/operators.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace flatring::host {
namespace {

// In the order of their codes. Those that follow are StableHLO's, which TFLite Micro does not run.
const std::vector<std::string_view>& builtin_names() {
  static const std::vector<std::string_view> names = split_words(
      "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE "
      "EMBEDDING_LOOKUP FLOOR FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D "
      "LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU "
      "RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH "
      "CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD "
      "UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB "
      "DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP "
      "TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX "
      "MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV "
      "SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN "
      "FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK "
      "REDUCE_MIN FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE "
      "RESIZE_NEAREST_NEIGHBOR LEAKY_RELU SQUARED_DIFFERENCE MIRROR_PAD ABS SPLIT_V UNIQUE CEIL "
      "REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE "
      "MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 "
      "SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL PLACEHOLDER_FOR_GREATER_OP_CODES "
      "CUMSUM CALL_ONCE BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS HASHTABLE "
      "HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE "
      "READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE "
      "RANDOM_UNIFORM MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD "
      "UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN BITCAST "
      "BITWISE_XOR RIGHT_SHIFT ");
  return names;
}

// Their work lies in a subgraph or in options, or their weights' layout has not been checked.
bool has_unknown_work(std::string_view name) {
  static const std::vector<std::string_view> names = split_words(
      "CUSTOM DELEGATE CALL CALL_ONCE IF WHILE LSTM RNN UNIDIRECTIONAL_SEQUENCE_RNN "
      "BIDIRECTIONAL_SEQUENCE_RNN BIDIRECTIONAL_SEQUENCE_LSTM CONV_3D_TRANSPOSE RFFT2D "
      "LSH_PROJECTION");
  return std::ranges::find(names, name) != names.end();
}

// Each step of each sequence multiplies by the eight matrices of the gates, and by the projection.
model_count lstm_macs(const std::vector<std::vector<int64_t>>& inputs) {
  uint64_t weights = 0;
  for (const size_t index : {1, 2, 3, 4, 5, 6, 7, 8, 16}) {
    if (index >= inputs.size() || inputs[index].empty()) continue;
    const model_count elements = product(inputs[index]);
    if (!elements) return std::nullopt;
    weights += *elements;
  }
  return times(product(inputs.front(), 0, -1), weights);
}

}  // namespace

std::string_view tflite_operator_name(int32_t code) {
  const auto index = static_cast<uint32_t>(code);
  return index < builtin_names().size() ? builtin_names()[index] : "";
}

bool is_tflite_operator(std::string_view name) {
  return std::ranges::find(builtin_names(), name) != builtin_names().end();
}

model_count tflite_macs(std::string_view name, const std::vector<std::vector<int64_t>>& inputs,
                        const std::vector<int64_t>& output) {
  if (!is_tflite_operator(name) || has_unknown_work(name)) return std::nullopt;
  const auto of_input = [&](size_t index, int64_t first, std::optional<int64_t> last = {}) {
    const bool present = index < inputs.size() && !inputs[index].empty();
    return present ? product(inputs[index], first, last) : std::nullopt;
  };
  const model_count results = output.empty() ? std::nullopt : product(output);
  // The filters are OHWI, 1HWC and DHWIO, and the weights OI.
  if (name == "CONV_2D" || name == "FULLY_CONNECTED") return times(results, of_input(1, 1));
  if (name == "DEPTHWISE_CONV_2D" || name == "CONV_3D") return times(results, of_input(1, 0, -1));
  if (name == "TRANSPOSE_CONV") return times(of_input(2, 0), of_input(1, 0, -1));
  if (name == "BATCH_MATMUL") {
    // Each row of the result takes a whole left matrix, whether or not that is transposed.
    return times(times(product(output, 0, -2), product(output, -1)), of_input(0, -2));
  }
  if (name == "SVDF") {
    const model_count features = of_input(1, 0);
    const model_count history = of_input(2, 0);
    return features && history ? times(of_input(0, 0, 1), *features + *history) : std::nullopt;
  }
  if (name == "UNIDIRECTIONAL_SEQUENCE_LSTM")
    return inputs.empty() ? std::nullopt : lstm_macs(inputs);
  return 0;
}

}  // namespace flatring::host
