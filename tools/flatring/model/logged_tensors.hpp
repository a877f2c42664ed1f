// SPDX-License-Identifier: MIT
//
// The tensors of a trace, each with where it came from in terms that hold across traces.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

// What produced a tensor.
struct tensor_site {
  uint64_t run = 0;   // its number
  int32_t chain = 0;  // 0 also where none was recorded
  int32_t instruction = -1;
  int32_t delegate_number = -1;
  std::string delegate_text;
  bool program_output = false;
  bool scalar = false;  // logged as a number. These are counted apart from the tensors.

  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 is the compiler's own
  auto operator<=>(const tensor_site&) const = default;
  // A runtime logs its outputs after all instructions, with instruction 0 or none.
  bool is_bare_output() const { return program_output && instruction <= 0 && !has_delegate(); }
  bool has_delegate() const { return delegate_number != -1 || !delegate_text.empty(); }
};

struct logged_tensor {
  const tensor* content = nullptr;
  tensor_site site;
  int32_t output_index = -1;  // -1 where neither the firmware nor the order says
  bool alone = true;          // no other value was logged in that execution of its site
  bool partial_run = false;
  std::string name;  // of the operator, as far as the trace tells
  bool named_by_module = false;
};

// In recorded order. They point into the trace.
std::vector<logged_tensor> list_tensors(const trace& source);

// Adds the program outputs that were logged as numbers, each as a tensor without dimensions that
// lies in `storage`, after the tensors of its run.
void add_scalar_outputs(const trace& source, std::deque<tensor>& storage,
                        std::vector<logged_tensor>& list);

// As in "instruction 7, output 1". Leaves out the run.
std::string describe_site(const logged_tensor& item);

// The same, without a delegate id that is also the name.
std::string site_beside_name(logged_tensor item);

}  // namespace flatring::host
