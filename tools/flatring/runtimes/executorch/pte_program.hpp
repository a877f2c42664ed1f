// SPDX-License-Identifier: MIT
//
// The methods and instructions of an ExecuTorch program (.pte), read in place.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/bytes.hpp"

namespace flatring::pte {
struct Method;
}

namespace flatring::host {

enum class pte_action : uint8_t { unknown, kernel, delegate, move, jump, free };

struct pte_shape {
  std::vector<int64_t> sizes;
  int8_t element_type = 0;
  bool dynamic = false;  // the sizes are those of the largest case
};

struct pte_instruction {
  pte_action action = pte_action::unknown;
  std::string name;               // as "aten::add.out", or the backend's
  std::vector<pte_shape> shapes;  // of the tensor arguments: inputs, then outputs
  bool more_shapes = false;       // there were too many to list
  bool first_flag = false;        // its first boolean argument: whether a convolution is transposed
  int32_t destination = 0;        // of a jump
};

// Points into the file's bytes.
class pte_method {
 public:
  explicit pte_method(const pte::Method* table) : table_(table) {}

  std::string name() const;
  size_t instruction_count(int32_t chain) const;

  // Nothing where the method has no such instruction. Throws where it refers to nothing.
  std::optional<pte_instruction> instruction(int32_t chain, int32_t index) const;

 private:
  const pte::Method* table_;
};

// The methods that have instructions. Throws unless the file passes the FlatBuffers verifier.
std::vector<pte_method> read_pte_methods(byte_view file);

}  // namespace flatring::host
