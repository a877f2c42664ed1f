// SPDX-License-Identifier: MIT
#include "runtimes/kernels.hpp"

#include <algorithm>

#include "runtimes/executorch/span_names.hpp"

namespace flatring::host {
namespace {

class kernel_finder {
 public:
  kernel_finder(const timeline& axis, size_t trace_index, const nesting& tree)
      : axis_(axis),
        index_(trace_index),
        events_(axis.traces()[trace_index].events),
        parents_(tree.parent),
        roles_(roles_of(axis.traces()[trace_index].strings)),
        own_numbers_(firmware_numbers_its_spans()),
        shelter_(events_.size()) {}

  std::vector<bool> find() {
    std::vector<bool> kernels(events_.size());
    std::vector<bool> holds_kernel(events_.size());
    for (uint32_t position = 0; position < events_.size(); ++position) {
      const event& item = events_[position];
      if (item.kind == event_kind::dispatch) {
        kernels[position] = true;
        if (axis_.of(index_, position).place == placement::foreign_ticks) continue;
      } else if (is_operator(position) && !in_whole_kernel(position)) {
        kernels[position] = !holds_kernel[position];
      } else {
        continue;
      }
      for (uint32_t outer = parents_[position]; outer != no_parent && !holds_kernel[outer];
           outer = parents_[outer]) {
        holds_kernel[outer] = true;
        if (events_[outer].kind != event_kind::dispatch) kernels[outer] = false;
      }
    }
    return kernels;
  }

 private:
  enum class shelter : uint8_t { unknown, none, kernel };

  // Under ExecuTorch every span inherits the current instruction, so a number proves nothing.
  bool firmware_numbers_its_spans() const {
    const auto is_own = [](runtime_role role) { return role == runtime_role::none; };
    const trace& source = axis_.traces()[index_];
    const bool from_etdumpgen =
        source.format == trace_format::etdump && source.health.event_ring_bytes == 0;
    if (!from_etdumpgen && std::ranges::all_of(roles_, is_own)) return true;
    for (size_t position = 0; position < events_.size(); ++position) {
      const event& item = events_[position];
      if (item.kind != event_kind::span || !is_own(roles_[item.name]) || item.instruction <= 0 ||
          item.in_interrupt()) {
        continue;
      }
      const uint32_t outer = parents_[position];
      if (item.chain < 0 || outer == no_parent || events_[outer].instruction != item.instruction) {
        return true;
      }
    }
    return false;
  }

  bool is_operator(uint32_t position) const {
    const event& item = events_[position];
    if (item.in_interrupt()) return false;
    if (item.kind == event_kind::delegate) {
      if (!item.given_times) return true;
      // A backend's coarse clock may give it no length. Its delegate call then says more.
      const interval time = axis_.of(index_, position);
      return time.place == placement::on_axis && time.duration() != 0;
    }
    if (item.kind != event_kind::span || item.detail != no_detail) return false;
    const runtime_role role = roles_[item.name];
    if (role != runtime_role::none) return role != runtime_role::framework;
    if (own_numbers_ && item.instruction >= 0) return true;
    const uint32_t outer = parents_[position];
    return outer != no_parent && roles_[events_[outer].name] == runtime_role::operator_call;
  }

  // A dispatch or a native call is one kernel, whatever spans it has inside.
  bool in_whole_kernel(uint32_t position) {
    shelter found = shelter::none;
    uint32_t stop = parents_[position];
    for (; stop != no_parent; stop = parents_[stop]) {
      const event& outer = events_[stop];
      if (outer.kind == event_kind::dispatch || roles_[outer.name] == runtime_role::kernel) {
        shelter_[stop] = shelter::kernel;
      }
      if (shelter_[stop] != shelter::unknown) {
        found = shelter_[stop];
        break;
      }
    }
    for (uint32_t outer = parents_[position]; outer != stop; outer = parents_[outer]) {
      shelter_[outer] = found;
    }
    return found == shelter::kernel;
  }

  const timeline& axis_;
  size_t index_;
  const std::vector<event>& events_;
  const std::vector<uint32_t>& parents_;
  std::vector<runtime_role> roles_;
  bool own_numbers_;
  std::vector<shelter> shelter_;  // what each span is to those inside it
};

}  // namespace

std::vector<bool> find_kernels(const timeline& axis, size_t trace_index, const nesting& tree) {
  return kernel_finder(axis, trace_index, tree).find();
}

}  // namespace flatring::host
