// SPDX-License-Identifier: MIT
//
// The names that ExecuTorch's runtime gives its own spans.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/strings.hpp"

namespace flatring::host {

enum class runtime_role : uint8_t {
  none,           // the firmware's own name
  framework,      // loading, executing, control flow
  operator_call,  // the wrapper around a kernel
  kernel,
  delegate_call,
};

inline constexpr std::string_view kernel_prefix = "native_call_";

// Follows the name of a trace that a model of ExecuTorch's cannot be matched with.
inline constexpr const char* no_runtime_spans =
    "has no OPERATOR_CALL or DELEGATE_CALL span, so it does not match the model; leave the model "
    "out, or build ExecuTorch with ET_EVENT_TRACER_ENABLED and profile all events";

inline bool is_loading(std::string_view name) {
  return name == "Method::init" || name.starts_with("Program::");
}

inline runtime_role role_of(std::string_view name) {
  if (name == "OPERATOR_CALL") return runtime_role::operator_call;
  if (name == "DELEGATE_CALL") return runtime_role::delegate_call;
  if (name.starts_with(kernel_prefix)) return runtime_role::kernel;
  const bool framework = name.starts_with("Method::") || name.starts_with("Program::") ||
                         name == "JF_CALL" || name == "MOVE_CALL" || name == "FREE_CALL";
  return framework ? runtime_role::framework : runtime_role::none;
}

// Indexed by string id.
inline std::vector<runtime_role> roles_of(const string_pool& strings) {
  std::vector<runtime_role> roles(strings.size());
  for (string_id id = 0; id < roles.size(); ++id) roles[id] = role_of(strings[id]);
  return roles;
}

}  // namespace flatring::host
