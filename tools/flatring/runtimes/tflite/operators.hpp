// SPDX-License-Identifier: MIT
//
// What is known of TensorFlow Lite's built-in operators.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtimes/sizes.hpp"

namespace flatring::host {

// As in "CONV_2D". Empty for a code that is newer than this list.
std::string_view tflite_operator_name(int32_t code);

bool is_tflite_operator(std::string_view name);

// The multiply-accumulates of one call: 0 for an operator that has no weights and no inner product,
// and none where they are not known. An absent input has no sizes.
model_count tflite_macs(std::string_view name, const std::vector<std::vector<int64_t>>& inputs,
                        const std::vector<int64_t>& output);

}  // namespace flatring::host
