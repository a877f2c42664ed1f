// SPDX-License-Identifier: MIT
#include "reports/summary/memory.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>

#include "runtimes/tflite/recorded_sizes.hpp"
#include "support/arithmetic.hpp"
#include "support/text_page.hpp"

namespace flatring::host {
namespace {

struct allocator_state {
  bool tracks_frees = false;
  uint32_t run = 0;
  uint64_t in_use = 0;
  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
  std::optional<size_t> peak_position;
  std::unordered_map<uint64_t, uint64_t> blocks;  // address to size

  // Returns the size that was live there, or 0.
  uint64_t release(uint64_t address) {
    const auto block = blocks.extract(address);
    return block.empty() ? 0 : block.mapped();
  }
};

// Lists the allocators, and the steps without their figures.
memory_history find_steps(const trace& source) {
  memory_history history;
  std::map<std::string, uint32_t> by_label;
  std::map<std::pair<string_id, int32_t>, uint32_t> known;
  bool any_given = false;
  bool all_timed = true;
  for (uint32_t position = 0; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (item.kind != event_kind::allocation && item.kind != event_kind::deallocation) continue;
    const auto [entry, is_new] =
        known.try_emplace({item.name, source.allocations[item.detail].allocator});
    if (is_new) {
      const auto count = static_cast<uint32_t>(history.allocators.size());
      const std::string name = label(source, item);
      entry->second = by_label.try_emplace(name, count).first->second;
      if (entry->second == count) history.allocators.push_back({name});
    }
    history.steps.push_back({position, entry->second});
    any_given |= item.given_times;
    all_timed &= item.timed;
  }
  if (any_given && all_timed) {
    std::ranges::stable_sort(history.steps, {}, [&](const memory_step& step) {
      return source.events[step.position].start;
    });
  }
  return history;
}

void apply(const event& item, const allocation_detail& block, allocator_state& state,
           allocator_row& row) {
  if (!state.tracks_frees && state.run != item.run) state.in_use = 0;
  state.run = item.run;
  // A block at this address is being freed, or its free was lost. A free of a block that the
  // trace never saw allocated takes nothing away.
  uint64_t released = item.kind == event_kind::deallocation ? block.size : 0;
  if (block.address) released = state.release(*block.address);
  state.in_use -= std::min(state.in_use, released);
  if (item.kind == event_kind::deallocation) {
    row.frees += item.context ? 0 : 1;
    return;
  }
  if (block.address) {
    state.blocks[*block.address] = block.size;
    state.lowest = std::min(state.lowest, *block.address);
    state.highest = std::max(state.highest, saturate(wide_int{*block.address} + block.size));
    row.lowest_address = state.lowest;
    row.extent = state.highest - state.lowest;
  }
  add_saturating(state.in_use, block.size);
  if (item.context) return;
  add_saturating(row.bytes, block.size);
  ++row.allocations;
  row.peak = std::max(row.peak, state.in_use);
}

// The innermost span with an instruction in which the event was logged, or nothing.
std::string layer_around(const trace& source, size_t position) {
  const event& item = source.events[position];
  while (++position < source.events.size() && source.events[position].run == item.run) {
    const event& span = source.events[position];
    if (!span.has_duration() || span.task != item.task || span.instruction < 0) continue;
    const bool holds = item.timed ? span.start < item.start : span.instruction == item.instruction;
    if (holds) return site_text(label(source, span), span.chain, span.instruction);
  }
  return {};
}

// True where an event of the chosen part comes before the allocator's next.
bool lasts_into_part(const trace& source, size_t position) {
  const string_id allocator = source.events[position].name;
  while (++position < source.events.size()) {
    const event& item = source.events[position];
    if (!item.context) return true;
    if (item.name == allocator && detail_of<allocation_detail>(source, item) != nullptr) break;
  }
  return false;
}

// The adapter records an arena's allocations first, and then its parts with "persistent" last.
void add_arenas(const trace& source, std::vector<allocator_row>& rows) {
  if (source.samples.empty()) return;
  arena_parts parts;
  for (const event& item : source.events) {
    if (const auto all = recorded_size(source, item, arena_capacity)) parts = {all->size};
    if (const auto part = recorded_size(source, item, arena_planned)) parts.planned = part->size;
    const auto last = recorded_size(source, item, arena_persistent);
    if (!last) continue;
    parts.persistent = last->size;
    const auto row = std::ranges::find(rows, last->allocator(), &allocator_row::name);
    // Otherwise some of these records were lost.
    if (row == rows.end() || parts.capacity == 0 || row->peak < parts.planned + parts.persistent) {
      continue;
    }
    row->arena = parts;
    row->extent = row->peak;
  }
}

}  // namespace

memory_history replay_memory(const trace& source) {
  if (source.allocations.empty()) return {};
  memory_history history = find_steps(source);
  std::vector<allocator_state> states(history.allocators.size());
  for (const memory_step& step : history.steps) {
    const event& item = source.events[step.position];
    states[step.allocator].tracks_frees |=
        item.kind == event_kind::deallocation || source.allocations[item.detail].address;
  }
  for (memory_step& step : history.steps) {
    const event& item = source.events[step.position];
    allocator_state& state = states[step.allocator];
    allocator_row& row = history.allocators[step.allocator];
    const uint64_t peak = row.peak;
    apply(item, source.allocations[item.detail], state, row);
    if (row.peak != peak) state.peak_position = step.position;
    step.in_use = state.in_use;
    if (state.tracks_frees) row.unfreed = state.in_use;
    if (item.context && state.tracks_frees && lasts_into_part(source, step.position)) {
      row.peak = std::max(row.peak, state.in_use);
    }
  }
  for (size_t index = 0; index < states.size(); ++index) {
    const std::optional<size_t> position = states[index].peak_position;
    if (position) history.allocators[index].peak_in = layer_around(source, *position);
  }
  add_arenas(source, history.allocators);
  return history;
}

namespace {

// Adds all but what is unfreed and the extent, and calls finish(row, part) for those.
void add_rows(std::vector<allocator_row>& rows, const std::vector<allocator_row>& parts,
              auto finish) {
  std::map<std::string, size_t> by_name;
  for (size_t index = 0; index < rows.size() && !parts.empty(); ++index)
    by_name[rows[index].name] = index;
  for (const allocator_row& part : parts) {
    const size_t index = by_name.try_emplace(part.name, rows.size()).first->second;
    if (index == rows.size()) rows.push_back({part.name});
    allocator_row& row = rows[index];
    row.allocations += part.allocations;
    row.frees += part.frees;
    add_saturating(row.bytes, part.bytes);
    if (part.peak > row.peak) row.peak_in = part.peak_in;
    if (part.arena && (!row.arena || part.peak >= row.peak)) row.arena = part.arena;
    row.peak = std::max(row.peak, part.peak);
    finish(row, part);
  }
}

}  // namespace

void add_memory(std::vector<allocator_row>& rows, const std::vector<allocator_row>& of_trace) {
  add_rows(rows, of_trace, [](allocator_row& row, const allocator_row& part) {
    row.extent = std::max(row.extent, part.extent);
    if (part.unfreed) row.unfreed = saturate(wide_int{row.unfreed.value_or(0)} + *part.unfreed);
  });
}

void continue_memory(std::vector<allocator_row>& rows, const std::vector<allocator_row>& of_batch) {
  add_rows(rows, of_batch, [](allocator_row& row, const allocator_row& part) {
    row.unfreed = part.unfreed;
    if (!part.extent) return;
    uint64_t end = part.lowest_address + *part.extent;
    if (row.extent) end = std::max(end, row.lowest_address + *row.extent);
    row.lowest_address =
        std::min(part.lowest_address, row.extent ? row.lowest_address : UINT64_MAX);
    row.extent = end - row.lowest_address;
  });
}

std::vector<allocator_row> memory_use(std::span<const trace> traces) {
  std::vector<allocator_row> rows;
  for (const trace& source : traces) add_memory(rows, replay_memory(source).allocators);
  return rows;
}

}  // namespace flatring::host
