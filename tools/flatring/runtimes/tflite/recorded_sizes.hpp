// SPDX-License-Identifier: MIT
//
// The sizes that the TFLite Micro adapter records: counters on a track with the model's name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "model/trace.hpp"

namespace flatring::host {

inline constexpr std::string_view model_elements = "model elements";
inline constexpr std::string_view arena_capacity = "arena capacity";
inline constexpr std::string_view arena_planned = "arena planned";
inline constexpr std::string_view arena_persistent = "arena persistent";

struct model_size {
  std::string model;
  uint64_t size = 0;

  std::string allocator() const { return model + " arena"; }
};

// Nothing unless the event is a sample of that counter.
inline std::optional<model_size> recorded_size(const trace& source, const event& item,
                                               std::string_view counter) {
  if (item.kind != event_kind::counter) return std::nullopt;
  const counter_sample& sample = source.samples[item.detail];
  const int64_t* const size = std::get_if<int64_t>(&sample.value);
  const auto track = source.system.tracks.find(sample.track);
  if (size == nullptr || *size < 0 || track == source.system.tracks.end() ||
      label(source, item) != counter) {
    return std::nullopt;
  }
  return model_size{source.strings[track->second.name], static_cast<uint64_t>(*size)};
}

}  // namespace flatring::host
