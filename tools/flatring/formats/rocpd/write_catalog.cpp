// SPDX-License-Identifier: MIT
#include "formats/rocpd/write_catalog.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/rocpd/schema.hpp"
#include "support/text.hpp"

namespace flatring::host::rocpd {
namespace {

template <class Index>
row_id find_or_add(Index& index, const typename Index::key_type& key, auto add) {
  if (const auto known = index.find(key); known != index.end()) return known->second;
  const row_id added = add();
  index.emplace(key, added);
  return added;
}

uint64_t joined(uint32_t high, uint64_t low) { return uint64_t{high} << 32 | low; }

// The firmware's description, or an empty one.
template <class Part>
Part described(const std::map<uint32_t, Part>& parts, uint32_t id) {
  const auto found = parts.find(id);
  return found == parts.end() ? Part{} : found->second;
}

}  // namespace

row_id pending_table::add(std::initializer_list<sql::cell> cells) {
  for (sql::cell value : cells) {
    if (value.type == sql::cell::kind::text)
      value.text = texts_.emplace_back(valid_utf8(value.text));
    cells_.push_back(value);
  }
  return ++rows_;
}

void pending_table::write(sql::database& target, std::string_view guid) const {
  const auto count = static_cast<size_t>(rows_);
  sql::insert_rows(target, table_name(name_, guid), columns_, count,
                   [&](size_t index, sql::row& row) {
                     const size_t width = cells_.size() / count;
                     row.assign(std::span(cells_).subspan(index * width, width));
                   });
}

row_id catalog::string(std::string_view text) {
  return row_id{strings_.intern(valid_utf8(text))} + 1;
}

void catalog::write(sql::database& target, std::string_view guid) const {
  sql::insert_rows(
      target, table_name("string", guid), "string", strings_.size(),
      [&](size_t index, sql::row& row) { row.set(strings_[static_cast<string_id>(index)]); });
  for (const pending_table* table : {&nodes_, &processes_, &threads_, &agents_, &queues_, &streams_,
                                     &counters_, &code_objects_, &symbols_, &tracks_}) {
    table->write(target, guid);
  }
}

process_catalog::process_catalog(catalog& shared, const trace& source)
    : shared_(shared),
      source_(source),
      system_(source.system),
      extdata_(source),
      process_(shared.processes_.size() + 1),
      strings_(source.strings.size()) {
  const std::string host = valid_utf8(name_or(system_.node_name, "node", system_.node_id));
  const std::string machine = fmt::format("{}:{}", system_.node_id, host);
  node_ = find_or_add(shared.node_rows_, machine, [&] {
    return shared.nodes_.add({shared.nodes_.size() + 1, machine, host});
  });
  agent(0);
  for (const auto& [id, name] : system_.threads) thread(id);
  for (const auto& [id, about] : system_.agents) agent(id);
  for (const auto& [id, about] : system_.queues) queue(id, about.agent);
  for (const auto& [id, name] : system_.streams) stream(id);
  for (const auto& [id, about] : system_.counters) counter(id);
  for (const auto& [id, about] : system_.code_objects) code_object(id);
  for (const auto& [id, about] : system_.kernel_symbols) symbol(id, string(about.name));
  for (const auto& [id, about] : system_.tracks) track(id, about.task, string(about.name));
}

bool process_catalog::is_host(uint32_t agent_id) const {
  return described(system_.agents, agent_id).kind == agent_kind::cpu;
}

row_id process_catalog::string(string_id id) {
  if (strings_[id] == 0) strings_[id] = shared_.string(source_.strings[id]);
  return strings_[id];
}

row_id process_catalog::label_of(const event& item) {
  return item.name != 0 ? string(item.name) : shared_.string(label(source_, item));
}

row_id process_catalog::thread(uint32_t task) {
  if (last_thread_.first != task || last_thread_.second == 0) {
    last_thread_ = {
        task, find_or_add(threads_, task, [&] {
          const string_id name = described(system_.threads, task);
          return shared_.threads_.add(
              {node_, process_, task,
               name != 0 ? source_.strings[name] : task_name(source_, static_cast<uint16_t>(task)),
               part(task, system_.threads.contains(task))});
        })};
  }
  return last_thread_.second;
}

// The schema knows only CPUs and GPUs, so the true kind is the model's name.
row_id process_catalog::agent(uint32_t id) {
  return find_or_add(agents_, id, [&] {
    const host::agent about = described(system_.agents, id);
    const auto kind = std::min(static_cast<size_t>(about.kind), agent_kind_names.size() - 1);
    return shared_.agents_.add(
        {node_, process_, is_host(id) ? "CPU" : "GPU", shared_.agents_.size(), id,
         agents_of_type_[is_host(id) ? 0 : 1]++, agent_name(source_, id), agent_kind_names[kind],
         system_.agents.contains(id) ? sql::cell(source_.strings[about.name]) : sql::cell()});
  });
}

// Each agent has a default queue of its own, under its name.
row_id process_catalog::queue(uint32_t id, uint32_t agent_id) {
  const bool known = system_.queues.contains(id);
  return find_or_add(queues_, joined(id, id == 0 && !known ? agent_id : 0), [&] {
    const host::queue about = described(system_.queues, id);
    const std::string name =
        id == 0 && !known ? agent_name(source_, agent_id) : name_or(about.name, "queue", id);
    return shared_.queues_.add({node_, process_, name, part(id, known, about.agent)});
  });
}

row_id process_catalog::stream(uint32_t id) {
  return find_or_add(streams_, id, [&] {
    return shared_.streams_.add({node_, process_,
                                 name_or(described(system_.streams, id), "stream", id),
                                 part(id, system_.streams.contains(id))});
  });
}

row_id process_catalog::counter(uint32_t id) {
  return find_or_add(counters_, id, [&] {
    const host::counter about = described(system_.counters, id);
    const std::string name = counter_name(source_, id);
    return shared_.counters_.add(
        {node_, process_, agent(about.agent), is_host(about.agent) ? "CPU" : "GPU", name, name,
         source_.strings[about.unit], part(id, system_.counters.contains(id), about.agent)});
  });
}

row_id process_catalog::code_object(uint32_t id) {
  return find_or_add(code_objects_, id, [&] {
    const host::code_object about = described(system_.code_objects, id);
    return shared_.code_objects_.add(
        {node_, process_, agent(about.agent), name_or(about.name, "code object", id), about.address,
         about.size, part(id, system_.code_objects.contains(id), about.agent)});
  });
}

// A kernel's name is its symbol's, so a symbol has a row for each name that it ran under.
row_id process_catalog::symbol(uint32_t id, row_id name) {
  return find_or_add(symbols_, joined(id, static_cast<uint64_t>(name)), [&] {
    const kernel_symbol about = described(system_.kernel_symbols, id);
    const std::string& shown = shared_.strings_[static_cast<string_id>(name - 1)];
    const row_id object = code_object(about.code_object);
    return shared_.symbols_.add(
        {node_, process_, object, about.name != 0 ? source_.strings[about.name] : shown, shown,
         about.address, part(id, system_.kernel_symbols.contains(id), about.code_object)});
  });
}

// A sample takes its name and its thread from its track, so a track has a row for each pair.
row_id process_catalog::track(uint32_t id, uint16_t task, row_id name) {
  return find_or_add(tracks_, {id, task, static_cast<uint64_t>(name)}, [&] {
    const auto found = system_.tracks.find(id);
    const bool as_described = found != system_.tracks.end() && found->second.task == task &&
                              string(found->second.name) == name;
    const row_id owner = thread(task);
    return shared_.tracks_.add({node_, process_, owner, name, part(id, as_described, task)});
  });
}

void process_catalog::finish(const timeline& axis, size_t trace_index, interval lifetime) {
  // Readers tell processes apart by this number, and most firmware gives none.
  uint64_t id = std::max<uint64_t>(system_.process_id, 1);
  if (shared_.process_ids_.contains(id)) id = *shared_.process_ids_.rbegin() + 1;
  shared_.process_ids_.insert(id);
  shared_.processes_.add(
      {node_, id, lifetime.start, lifetime.end, lifetime.start, lifetime.end,
       system_.process_name != 0 ? source_.strings[system_.process_name] : source_.source,
       extdata_.encode(process_extras{extras_of(axis, trace_index)})});
}

std::string process_catalog::name_or(string_id name, std::string_view kind, uint32_t id) const {
  return name != 0 ? source_.strings[name] : fmt::format("{} {}", kind, id);
}

std::string_view process_catalog::part(uint32_t id, bool described, uint32_t parent) {
  return extdata_.encode(part_extras{id, described, parent});
}

}  // namespace flatring::host::rocpd
