// SPDX-License-Identifier: MIT
#include "model/trace.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flatring::host {
namespace {

template <class Described>
string_id described_name(const std::map<uint32_t, Described>& parts, uint32_t id) {
  const auto found = parts.find(id);
  return found == parts.end() ? 0 : found->second.name;
}

}  // namespace

uint64_t trace_health::lost() const {
  uint64_t total = lost_in_transit;
  for (size_t reason = 0; reason < counts.size(); ++reason) {
    if (detail::loses_event(static_cast<status>(reason))) total += counts[reason];
  }
  return total;
}

uint32_t delegate_pool::index_in(trace& target, delegate_id id, byte_view metadata) {
  const auto next = static_cast<uint32_t>(target.delegates.size());
  const uint64_t key = (uint64_t{id.text} << 32) | static_cast<uint32_t>(id.number);
  const uint32_t index = metadata.empty() ? shared_.try_emplace(key, next).first->second : next;
  if (index == next) target.delegates.push_back({id, {metadata.begin(), metadata.end()}});
  return index;
}

const std::string& source_of(const trace& source, size_t position) {
  const auto after = std::ranges::upper_bound(source.pieces, position, {}, &trace_piece::position);
  return after == source.pieces.begin() ? source.source : (after - 1)->source;
}

const delegate_id* delegate_of(const trace& source, const event& item) {
  const delegate_id* id = nullptr;
  if (const auto* span = detail_of<delegate_detail>(source, item)) id = &span->id;
  if (const auto* value = detail_of<value_detail>(source, item)) id = &value->delegate;
  return id != nullptr && id->is_set() ? id : nullptr;
}

std::string label(const trace& source, const event& item) {
  if (item.name != 0) return source.strings[item.name];
  if (const delegate_id* id = delegate_of(source, item)) {
    return id->text != 0 ? source.strings[id->text] : fmt::format("delegate {}", id->number);
  }
  if (const auto* block = detail_of<allocation_detail>(source, item)) {
    return fmt::format("allocator {}", block->allocator);
  }
  if (item.kind == event_kind::counter) {
    return counter_name(source, source.samples[item.detail].counter);
  }
  return std::string(traits_of(item.kind).unnamed);
}

const instruction_label* model_label(const trace& source, const event& item) {
  const instruction_labels* labels = &source.instructions;
  if (!source.run_instructions.empty() && item.run < source.runs.size()) {
    const auto own = source.run_instructions.find(source.runs[item.run].name);
    if (own != source.run_instructions.end()) labels = &own->second;
  }
  const auto found = labels->find({item.chain, item.instruction});
  if (found == labels->end()) return nullptr;
  // ExecuTorch's operators have a namespace, and all spans at their instruction are theirs. A
  // TFLite operator is one span, which has its name; the firmware's own spans may have the same
  // number.
  const std::string& name = found->second.operator_name;
  const bool is_foreign = item.kind == event_kind::span && !name.empty() &&
                          name.find("::") == name.npos &&
                          !name.starts_with(source.strings[item.name]);
  return is_foreign ? nullptr : &found->second;
}

std::string task_name(const trace& source, uint16_t task) {
  const auto described = source.system.threads.find(task);
  if (described != source.system.threads.end() && described->second != 0) {
    return source.strings[described->second];
  }
  if (task >= detail::first_interrupt_task) {
    return fmt::format("interrupt {}", task - detail::first_interrupt_task);
  }
  return task == 0 ? "main" : fmt::format("task {}", task);
}

std::string agent_name(const trace& source, uint32_t id) {
  if (const string_id name = described_name(source.system.agents, id)) return source.strings[name];
  return id == 0 ? "cpu" : fmt::format("agent {}", id);
}

std::string counter_name(const trace& source, uint32_t id) {
  const string_id name = described_name(source.system.counters, id);
  return name != 0 ? source.strings[name] : fmt::format("counter {}", id);
}

void mark_spans_across_gaps(trace& target) {
  const std::vector<gap>& gaps = target.health.gaps;
  for (size_t index = 0; index < gaps.size(); ++index) {
    const size_t last = index + 1 < gaps.size() ? gaps[index + 1].position : target.events.size();
    // A span that ended after this gap crosses it unless it also began after it.
    for (size_t position = gaps[index].position; position < last; ++position) {
      event& item = target.events[position];
      const bool on_this_clock =
          item.kind == event_kind::span || (item.kind == event_kind::delegate && !item.given_times);
      if (on_this_clock && item.start < gaps[index].end && item.end >= gaps[index].start) {
        item.crosses_gap = true;
      }
    }
  }
}

}  // namespace flatring::host
