// SPDX-License-Identifier: MIT
#include "runtimes/executorch/macs.hpp"

#include <algorithm>
#include <string_view>

namespace flatring::host {

model_count pte_macs(const pte_instruction& instruction) {
  if (instruction.action != pte_action::kernel) return std::nullopt;
  const std::string_view name =
      std::string_view(instruction.name).substr(0, instruction.name.find('.'));
  const std::vector<pte_shape>& shapes = instruction.shapes;
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  const bool convolves = name == "aten::convolution";
  if (convolves || is_any({"aten::addmm", "aten::mm", "aten::bmm", "aten::linear"})) {
    if (shapes.size() < 3 || std::ranges::any_of(shapes, &pte_shape::dynamic)) return std::nullopt;
    const std::vector<int64_t>& result = shapes.back().sizes;
    if (convolves) {
      // A transposed one applies its filter once for each input, and any other once for each
      // result.
      const bool is_transposed = instruction.first_flag;
      return times(product(is_transposed ? shapes[0].sizes : result), product(shapes[1].sizes, 1));
    }
    return times(product(result), product(shapes[name == "aten::addmm" ? 1 : 0].sizes, -1));
  }
  const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
  const bool may_multiply = has("conv") || has("mm") || has("matmul") || has("attention") ||
                            has("lstm") || has("gru") || has("dist") || has("fft");
  const bool is_plain = name.starts_with("aten::") || name.starts_with("dim_order_ops::") ||
                        name.starts_with("executorch_prim::") || has("quantize_per_");
  return is_plain && !may_multiply ? model_count(0) : std::nullopt;
}

}  // namespace flatring::host
