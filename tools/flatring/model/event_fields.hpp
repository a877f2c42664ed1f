// SPDX-License-Identifier: MIT
//
// The keys of `flatring events`, written to a json_writer or to anything with the same calls.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <variant>

#include "model/elements.hpp"
#include "model/logged_tensors.hpp"
#include "model/origins.hpp"
#include "model/tensor_statistics.hpp"
#include "model/trace.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace flatring::host {

void write_model_fields(auto& out, const instruction_label& model,
                        const std::vector<source_operator>& origins) {
  if (!model.layer.empty()) out.field("layer", model.layer);
  if (!model.operator_name.empty()) out.field("operator", model.operator_name);
  if (!model.backend.empty()) out.field("backend", model.backend);
  if (!origins.empty()) out.field("module", modules_of(origins));
  if (const std::string line = source_line_of(origins); !line.empty())
    out.field("source_line", line);
  if (model.shapes.empty()) return;
  out.key("shapes").array([&] {
    for (const auto& shape : model.shapes) out.values(shape);
  });
}

// Everything but an event's kind, run, name, task and times.
template <class Writer>
class event_fields {
 public:
  event_fields(Writer& out, const trace& source, size_t max_tensor_bytes)
      : out_(out), source_(source), max_tensor_bytes_(max_tensor_bytes) {}

  void write(const event& item) {
    write_model_label(item);
    if (const delegate_id* id = delegate_of(source_, item)) {
      if (id->number != -1) {
        out_.field("delegate_id", id->number);
      } else {
        name("delegate_id", id->text);
      }
    }
    visit_detail(source_, item, [&](const auto& detail) { write(detail); });
    if (item.crosses_gap) out_.field("crosses_gap", true);
  }

  // The calls of a list of fields.
  template <class T>
  void always(const char* key, const T& content) {
    if constexpr (std::is_enum_v<T>) {
      out_.field(key, name_of(content));
    } else {
      out_.field(key, content);
    }
  }
  template <class T>
  void operator()(const char* key, const T& content, const std::type_identity_t<T>& usual = {}) {
    if (content != usual) always(key, content);
  }
  void name(const char* key, string_id text) {
    if (text != 0) out_.field(key, source_.strings[text]);
  }
  // Addresses are text: many JSON readers round numbers above 2^53.
  void address(const char* key, uint64_t number) { out_.field(key, fmt::format("{:#x}", number)); }

 private:
  void unless_zero(const char* key, uint64_t number) {
    if (number != 0) out_.field(key, number);
  }

  void any(std::string_view key, const auto& content) {
    std::visit(
        [&]<class Value>(const Value& value) {
          if constexpr (std::is_same_v<Value, text_value>) {
            out_.field(key, source_.strings[value.text]);
          } else {
            out_.field(key, value);
          }
        },
        content);
  }

  void write_model_label(const event& item) {
    const instruction_label* known = model_label(source_, item);
    if (known == nullptr) return;
    write_model_fields(out_, *known, origins_of(source_, item, *known));
    if (item.kind == event_kind::span && known->macs) out_.field("macs", *known->macs);
  }

  template <class Detail>
  void write(const Detail& detail) {
    Detail::fields(*this, detail);
  }

  void write(const annotation& notes) {
    name("category", notes.category);
    unless_zero("correlation", notes.correlation);
    if (notes.arguments.empty()) return;
    out_.key("arguments").object([&] {
      for (const argument& given : notes.arguments) any(source_.strings[given.name], given.value);
    });
  }

  void write(const delegate_detail& delegate) {
    if (!delegate.metadata.empty()) out_.field("metadata", to_hex(delegate.metadata));
  }

  void write_agent(const std::string& key, uint32_t id) {
    out_.field(key, id);
    if (source_.system.agents.contains(id)) out_.field(key + "_name", agent_name(source_, id));
  }

  void write(const char* key, const extent& size) {
    out_.key(key).values(std::array{size.x, size.y, size.z});
  }

  void write(const dispatch_detail& dispatch) {
    write_agent("agent", dispatch.agent);
    unless_zero("queue", dispatch.queue);
    unless_zero("stream", dispatch.stream);
    unless_zero("kernel_symbol", dispatch.kernel_symbol);
    write("grid", dispatch.grid);
    write("workgroup", dispatch.workgroup);
    unless_zero("correlation", dispatch.correlation);
    if (dispatch.counters.empty()) return;
    out_.key("counters").object([&] {
      for (const counter_sample& sample : dispatch.counters) {
        any(counter_name(source_, sample.counter), sample.value);
      }
    });
  }

  void write(const copy_detail& copy) {
    out_.field("size", copy.size);
    write_agent("source_agent", copy.source_agent);
    address("source_address", copy.source_address);
    write_agent("destination_agent", copy.destination_agent);
    address("destination_address", copy.destination_address);
    unless_zero("queue", copy.queue);
    unless_zero("stream", copy.stream);
    unless_zero("correlation", copy.correlation);
  }

  void write(const allocation_detail& allocation) {
    out_.field("allocator", allocation.allocator);
    out_.field("size", allocation.size);
    if (allocation.address) address("address", *allocation.address);
    if (allocation.agent != 0) write_agent("agent", allocation.agent);
  }

  void write(const counter_sample& sample) {
    out_.field("counter", sample.counter);
    any("value", sample.value);
    const auto described = source_.system.counters.find(sample.counter);
    if (described != source_.system.counters.end()) name("unit", described->second.unit);
    unless_zero("track", sample.track);
  }

  void write(const value_detail& value) {
    constexpr const char* types[] = {"null",    "int64",  "bool",       "float32",
                                     "float64", "tensor", "tensor_list"};
    out_.field("type", types[static_cast<size_t>(value.kind)]);
    if (value.output) out_.field("output", true);
    if (value.output_index >= 0) out_.field("output_index", value.output_index);
    switch (value.kind) {
      case value_kind::null: break;
      case value_kind::integer: out_.field("value", value.integer); break;
      case value_kind::boolean: out_.field("value", value.integer != 0); break;
      case value_kind::float32:
      case value_kind::float64: out_.field("value", value.real); break;
      case value_kind::tensor:
      case value_kind::tensor_list:
        out_.key("tensors").array([&] {
          for (const tensor& item : value.tensors) out_.object([&] { write(item); });
        });
    }
  }

  void write(const tensor& item) {
    out_.field("dtype", dtype_name(item.type));
    out_.key("sizes").values(item.sizes);
    out_.key("strides").values(item.strides);
    if (item.quantized) {
      out_.field("scale", double{item.quantized->scale});
      out_.field("zero_point", item.quantized->zero_point);
    }
    if (item.contents == tensor_contents::whole) {
      const size_t shown = std::min(item.data.size(), max_tensor_bytes_);
      out_.field("data", to_hex(byte_view(item.data).first(shown)) +
                             (shown < item.data.size() ? "..." : ""));
    } else {
      constexpr const char* reasons[] = {"", "dropped", "overwritten", "unavailable"};
      out_.field("missing", reasons[static_cast<size_t>(item.contents)]);
    }
    if (item.digest) out_.key("digest").object([&] { write_digest(item); });
  }

  void write_digest(const tensor& item) {
    out_.field("checksum", fmt::format("{:08x}", item.digest->checksum));
    if (const std::optional<tensor_statistics> figures = statistics_of(item)) {
      out_.field("min", figures->minimum);
      out_.field("max", figures->maximum);
      out_.field("mean", figures->mean);
    }
    out_.field("nan_count", item.digest->nan_count);
    out_.field("infinity_count", item.digest->infinity_count);
  }

  Writer& out_;
  const trace& source_;
  size_t max_tensor_bytes_;
};

// The keys that say which tensor is meant, in a comparison and in a NumPy export's index.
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
