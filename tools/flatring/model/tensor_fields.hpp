// SPDX-License-Identifier: MIT
//
// The JSON keys that say which tensor is meant, in a comparison and in a NumPy export's index.
#pragma once

#include "model/dtypes.hpp"
#include "model/logged_tensors.hpp"
#include "support/json.hpp"

namespace flatring::host {

inline void write_tensor_fields(json_writer& json, const logged_tensor& item) {
  json.field("run", item.site.run);
  json.field("chain", item.site.chain);
  if (item.site.instruction >= 0) json.field("instruction", item.site.instruction);
  if (item.site.delegate_number != -1) {
    json.field("delegate_id", item.site.delegate_number);
  } else if (!item.site.delegate_text.empty()) {
    json.field("delegate_id", item.site.delegate_text);
  }
  if (item.site.program_output) json.field("output", true);
  if (item.output_index >= 0) json.field("output_index", item.output_index);
  if (!item.name.empty()) json.field("name", item.name);
  const tensor& content = *item.content;
  json.field("dtype", dtype_name(content.type));
  json.key("sizes").values(content.sizes);
  if (content.quantized) {
    json.field("scale", double{content.quantized->scale});
    json.field("zero_point", content.quantized->zero_point);
  }
}

}  // namespace flatring::host
