// SPDX-License-Identifier: MIT
//
// The few fields of a .tflite file that the adapter reads, under the names of the real accessors.
#pragma once

#include <stdint.h>

namespace tflite {

enum BuiltinOperator : int32_t { BuiltinOperator_CUSTOM = 32 };

// Those of the tests' models.
inline const char* EnumNameBuiltinOperator(BuiltinOperator code) {
  const char* const first[] = {"ADD", "AVERAGE_POOL_2D", "CONCATENATION", "CONV_2D",
                               "DEPTHWISE_CONV_2D"};
  if (code < 5) return first[code];
  return code == 18 ? "MUL" : code == 49 ? "SPLIT" : code == 58 ? "LESS" : "WHILE";
}

// A place in a FlatBuffer.
class place {
 protected:
  template <class Number>
  Number number_at(int32_t offset) const {
    Number number;
    __builtin_memcpy(&number, reinterpret_cast<const char*>(this) + offset, sizeof number);
    return number;
  }

  template <class Target>
  const Target* follow(int32_t offset) const {
    return reinterpret_cast<const Target*>(reinterpret_cast<const char*>(this) + offset +
                                           number_at<int32_t>(offset));
  }

  template <class Target>
  const Target* field(int32_t number) const {
    const int32_t vtable = -number_at<int32_t>(0);
    if (4 + 2 * number >= number_at<uint16_t>(vtable)) return nullptr;
    const int32_t offset = number_at<uint16_t>(vtable + 4 + 2 * number);
    return offset != 0 ? follow<Target>(offset) : nullptr;
  }
};

template <class Number>
struct numbers : place {
  uint32_t size() const { return number_at<uint32_t>(0); }
  Number Get(uint32_t index) const {
    return number_at<Number>(static_cast<int32_t>(4 + index * sizeof(Number)));
  }
};

template <class Table>
struct tables : place {
  uint32_t size() const { return number_at<uint32_t>(0); }
  const Table* Get(uint32_t index) const {
    return follow<Table>(static_cast<int32_t>(4 + 4 * index));
  }
};

struct QuantizationParameters : place {
  auto* scale() const { return field<numbers<float>>(2); }
  auto* zero_point() const { return field<numbers<int64_t>>(3); }
};
struct Tensor : place {
  auto* shape() const { return field<numbers<int32_t>>(0); }
  auto* quantization() const { return field<QuantizationParameters>(4); }
};
struct SubGraph : place {
  auto* tensors() const { return field<tables<Tensor>>(0); }
  auto* operators() const { return field<tables<place>>(3); }
};
struct Model : place {
  auto* subgraphs() const { return field<tables<SubGraph>>(2); }
};

struct file : place {
  auto* root() const { return follow<Model>(0); }
};
inline const Model* GetModel(const void* bytes) { return static_cast<const file*>(bytes)->root(); }

}  // namespace tflite
