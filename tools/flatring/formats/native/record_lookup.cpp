// SPDX-License-Identifier: MIT
//
// Collects names and descriptions, and turns them into the model's ids.
#include <fmt/core.h>

#include <utility>

#include <algorithm>
#include <cstring>
#include <flatring/format/walk.hpp>
#include <vector>
#include "formats/native/record_events.hpp"
#include "formats/native/record_names.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

// Ids from 1, in order of first use.
uint32_t id_for(std::unordered_map<string_id, uint32_t>& ids, string_id name) {
  return ids.try_emplace(name, static_cast<uint32_t>(ids.size() + 1)).first->second;
}

}  // namespace

event_decoder::event_decoder(trace& target, record_sources sources,
                             const detail::image_layout& layout)
    : target_(target),
      sources_(std::move(sources)),
      pointer_bytes_(layout.pointer_bytes),
      stamps_count_down_((layout.flags & detail::image_layout::stamps_count_down) != 0),
      tasks_(target) {
  if (sources_.firmware != nullptr && pointer_bytes_ > 4) anchor_ = sources_.firmware->anchor();
  describe_new(true);
}

void event_decoder::describe_new(bool even_unnamed) {
  const auto has_come = [&](detail::name_ref ref) {
    return even_unnamed || !detail::is_literal(ref) || sources_.names.find(ref) != nullptr;
  };
  if (described_.size() == sources_.names.descriptions().size()) return;
  for (const auto& [offset, item] : sources_.names.descriptions()) {
    if (described_.contains(offset)) continue;
    if (!has_come(item.name) || !has_come(item.unit)) return;
    described_.insert(offset);
    describe(item);
  }
}

std::optional<std::string_view> event_decoder::text_in_firmware(detail::name_ref ref) const {
  if (sources_.firmware == nullptr || !detail::is_literal(ref)) return std::nullopt;
  const literal_source& firmware = *sources_.firmware;
  const bool is_distance = pointer_bytes_ > 4;
  if (is_distance && !anchor_) return std::nullopt;
  const uint64_t address =
      is_distance ? *anchor_ + static_cast<uint64_t>(static_cast<int32_t>(ref)) : ref;
  if ((target_.build_id.empty() || firmware.build_id.empty()) && !firmware.begins_name(address)) {
    throw error(
        "the ELF file is not this firmware's: no name begins at {:#x}, where the trace has one; "
        "give --elf the build that made the trace, or leave it out",
        address);
  }
  return firmware.text_at(address);
}

string_id event_decoder::look_up(detail::name_ref ref) {
  const auto [entry, is_new] = names_.try_emplace(ref, 0);
  if (is_new && ref != detail::no_name) {
    std::string text;
    if (ref == detail::refused_name) {
      text = detail::refused_name_text;
    } else if (const std::string* sent = sources_.names.find(ref)) {
      text = *sent;
    } else if (const auto constant = text_in_firmware(ref)) {
      text = constant->substr(0, 4096);
    } else {
      ++(detail::is_literal(ref) ? unknown_literals_ : unknown_copies_);
      text = fmt::format("name@{:#x}", ref);
    }
    entry->second = target_.strings.intern(text);
  }
  recent_[ref * 0x9E3779B1U >> 22] = *entry;
  return entry->second;
}

uint32_t event_decoder::counter_id(string_id counter) {
  const uint32_t id = id_for(counters_, counter);
  target_.system.counters.try_emplace(id, host::counter{counter, 0, 0});
  return id;
}

uint32_t event_decoder::track_id(string_id track, uint16_t task) {
  if (track == 0) return 0;
  const uint32_t id = id_for(tracks_, track);
  target_.system.tracks.try_emplace(id, host::track{track, task});
  return id;
}

void event_decoder::describe(const detail::description& item) {
  system_description& system = target_.system;
  const string_id text = name(item.name);
  switch (item.what) {
    case detail::subject::node:
      system.node_id = item.id;
      system.node_name = text;
      break;
    case detail::subject::process:
      system.process_id = item.id;
      system.process_name = text;
      break;
    case detail::subject::thread:
    case detail::subject::created_task:
    case detail::subject::idle_task: tasks_.describe(item, text); break;
    case detail::subject::agent: {
      const bool known_kind = item.owner <= static_cast<uint32_t>(agent_kind::gpu);
      const agent_kind kind = known_kind ? static_cast<agent_kind>(item.owner) : agent_kind::npu;
      system.agents[item.id] = {text, kind, item.first != 0, item.second};
      break;
    }
    case detail::subject::queue: system.queues[item.id] = {text, item.owner}; break;
    case detail::subject::stream: system.streams[item.id] = text; break;
    case detail::subject::code_object:
      system.code_objects[item.id] = {text, item.owner, item.first, item.second};
      break;
    case detail::subject::kernel:
      system.kernel_symbols[id_for(kernels_, text)] = {text, item.owner, item.first};
      break;
    case detail::subject::counter:
      system.counters[id_for(counters_, text)] = {text, name(item.unit), item.owner};
      break;
    case detail::subject::track:
      system.tracks[id_for(tracks_, text)] = {text, static_cast<uint16_t>(item.owner)};
      break;
  }
}

// Each way out cuts long literals at its own length.
void record_names::add_all(const record_names& other) {
  for (const auto& [name, text] : other.texts_) {
    std::string& known = texts_[name];
    if (text.size() > known.size()) known = text;
  }
  descriptions_.insert(other.descriptions_.begin(), other.descriptions_.end());
}

bool record_names::agrees_with(const record_names& other) const {
  const auto same_text = [&](const auto& entry) {
    const std::string* known = find(entry.first);
    if (known == nullptr || *known == entry.second) return true;
    return detail::is_literal(entry.first) &&
           (known->starts_with(entry.second) || entry.second.starts_with(*known));
  };
  const auto same_description = [&](const auto& entry) {
    const auto known = descriptions_.find(entry.first);
    return known == descriptions_.end() ||
           std::memcmp(&known->second, &entry.second, sizeof entry.second) == 0;
  };
  return std::ranges::all_of(other.texts_, same_text) &&
         std::ranges::all_of(other.descriptions_, same_description);
}

void record_names::add_catalog(byte_view entries, uint32_t offset) {
  std::vector<uint32_t> aligned(entries.size() / 4 + 1);
  std::ranges::copy(entries, detail::at_offset<uint8_t>(aligned.data()));
  const auto add_entry = [&](uint32_t at, detail::entry_head head, const void* /*payload*/) {
    const byte_view payload = entries.subspan(at + sizeof head, head.bytes);
    const auto text_from = [&](size_t start) {
      return as_text(payload.subspan(start, payload.size() - start - 1));
    };
    if (head.kind == detail::entry_kind::name && !payload.empty()) {
      texts_[offset + at + 1] = text_from(0);
    } else if (head.kind == detail::entry_kind::literal && payload.size() > 4) {
      add_literal(load<detail::name_ref>(payload), text_from(4));
    } else if (head.kind == detail::entry_kind::description &&
               payload.size() >= sizeof(detail::description)) {
      descriptions_[offset + at] = load<detail::description>(payload);
    }
  };
  detail::for_each_entry(aligned.data(), static_cast<uint32_t>(entries.size()), add_entry);
}

}  // namespace flatring::host
