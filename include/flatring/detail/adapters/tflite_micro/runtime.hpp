// SPDX-License-Identifier: MIT
//
// TFLite Micro's headers, and a namespace in which its names are found in any version.
#pragma once

#include <tensorflow/lite/micro/memory_planner/greedy_memory_planner.h>
#include <tensorflow/lite/micro/micro_interpreter.h>

#include "../../../tracer.hpp"

// Versions up to August 2026 have their classes in tflite, and later ones in tflite::micro.
namespace tflite::micro {}

namespace flatring::detail::tflm {
using namespace ::tflite;         // NOLINT(google-build-using-namespace)
using namespace ::tflite::micro;  // NOLINT(google-build-using-namespace)
}  // namespace flatring::detail::tflm
