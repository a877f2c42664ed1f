// SPDX-License-Identifier: MIT
#include "formats/rocpd/read_catalog.hpp"

#include "formats/rocpd/read_values.hpp"
#include "formats/rocpd/schema.hpp"

namespace flatring::host::rocpd {
namespace {

[[noreturn]] void fail_reference(std::string_view table, int64_t row) {
  throw error("row {} of rocpd_{} is missing; export the capture again", row, table);
}

// The stored times are already on one axis, so each clock that had a place on it counts its unit.
void restore_clocks(trace& target, trace_extras& stored) {
  const bool in_ns = stored.time_unit == "ns";
  const auto rate = [&](uint64_t hz) { return in_ns && hz != 0 ? ns_per_second : hz; };
  target.clock.hz = in_ns ? ns_per_second : 0;
  target.clock.delegate_hz = rate(stored.delegate_hz);
  target.clock.core_syncs = std::move(stored.core_syncs);
  for (const agent_clock& clock : stored.agent_clocks) {
    agent& owner = target.system.agents[clock.agent];
    owner.own_clock = true;
    owner.clock_hz = clock.aligned ? target.clock.hz : rate(clock.hz);
    if (!clock.aligned) continue;
    target.clock.agent_syncs.push_back({clock.agent, 0, 0});
    target.clock.agent_syncs.push_back({clock.agent, ns_per_second, ns_per_second});
  }
}

void restore(trace& target, trace_extras stored) {
  if (stored.version > extdata_version) {
    throw error("a newer flatring wrote it (version {}); update flatring", stored.version);
  }
  restore_clocks(target, stored);
  target.format = trace_format::rocpd;
  target.source = std::move(stored.source);
  target.build_id = std::move(stored.build_id);
  target.system.node_id = stored.node_id;
  target.system.node_name = stored.node_name;
  target.system.process_id = stored.process_id;
  target.system.process_name = stored.process_name;
  target.system.tasks = std::move(stored.tasks);
  target.health = std::move(stored.health);
  target.runs = std::move(stored.runs);
  target.lifetime = std::move(stored.lifetime);
  for (labelled_instruction& item : stored.instructions) {
    instruction_labels& labels =
        item.run_name ? target.run_instructions[target.strings.intern(*item.run_name)]
                      : target.instructions;
    instruction_label& label = labels[{item.chain, item.instruction}];
    if (item.event_name.empty()) {
      label = std::move(item.label);
    } else {
      label.delegated[item.event_name] = std::move(item.label.origins);
    }
  }
}

}  // namespace

const stored_part& part_index::at(int64_t row, size_t trace_index) const {
  const auto found = parts_.find(row);
  if (found == parts_.end() ||
      (trace_index != SIZE_MAX && found->second.trace_index != trace_index)) {
    fail_reference(table_, row);
  }
  return found->second;
}

stored_catalog::stored_catalog(sql::database& input, std::string guid, std::vector<trace>& traces)
    : input_(input), guid_(std::move(guid)), traces_(traces) {}

std::string stored_catalog::table(std::string_view name) const {
  return sql::quoted_name(table_name(name, guid_));
}

void stored_catalog::each(std::string_view columns, std::string_view name,
                          const std::function<void(const sql::statement&)>& visit,
                          std::string_view rest) {
  sql::statement rows(input_, fmt::format("SELECT {} FROM {} item {}", columns, table(name), rest));
  while (rows.step()) visit(rows);
}

string_id stored_catalog::string(size_t trace_index, int64_t row) {
  const auto found = texts_.find(row);
  if (found == texts_.end()) fail_reference("string", row);
  return traces_[trace_index].strings.intern(found->second);
}

bool stored_catalog::read_processes() {
  bool ours = true;
  each("id, extdata", "info_process", [&](const sql::statement& row) {
    ours = ours && row.text(1).find(R"("flatring":)") != std::string_view::npos;
    if (!ours) return;
    processes.add(row.integer(0), {traces_.size()});
    trace& target = traces_.emplace_back();
    restore(target, extdata.decode<process_extras>(row.text(1), target.strings).flatring);
  });
  return ours;
}

// `columns` begins with the part's name, which is column 3 of the row.
void stored_catalog::read_table(part_index* index, std::string_view name, std::string_view columns,
                                const describer& describe) {
  each(fmt::format("id, pid, extdata, {}", columns), name, [&](const sql::statement& row) {
    const size_t trace_index = processes.at(row.integer(1)).trace_index;
    trace& target = traces_[trace_index];
    const auto part = extdata.decode<part_extras>(row.text(2), target.strings);
    const string_id label = target.strings.intern(row.text(3));
    if (index != nullptr) index->add(row.integer(0), {trace_index, part.id, label});
    if (part.described) describe(target, part, label, row);
  });
}

void stored_catalog::read_agents() {
  each("id, pid, logical_index, model_name, user_name", "info_agent",
       [&](const sql::statement& row) {
         const size_t trace_index = processes.at(row.integer(1)).trace_index;
         agents.add(row.integer(0), {trace_index, row.id(2)});
         if (row.is_null(4)) return;
         agent& about = traces_[trace_index].system.agents[row.id(2)];
         about.name = traces_[trace_index].strings.intern(row.text(4));
         for (size_t kind = 0; kind < agent_kind_names.size(); ++kind) {
           if (row.text(3) == agent_kind_names[kind]) about.kind = static_cast<agent_kind>(kind);
         }
       });
}

void stored_catalog::read_tracks() {
  each("id, pid, extdata, name_id", "track", [&](const sql::statement& row) {
    const size_t trace_index = processes.at(row.integer(1)).trace_index;
    trace& target = traces_[trace_index];
    const auto part = extdata.decode<part_extras>(row.text(2), target.strings);
    const track about{string(trace_index, row.integer(3)), static_cast<uint16_t>(part.parent)};
    tracks.add(row.integer(0), {trace_index, part.id, about.name, about.task});
    if (part.described) target.system.tracks[part.id] = about;
  });
}

void stored_catalog::read_parts() {
  using row = const sql::statement&;
  each("id, string", "string", [&](row text) { texts_.emplace(text.integer(0), text.text(1)); });
  read_agents();
  read_tracks();
  read_table(&threads, "info_thread", "name",
             [](trace& target, const part_extras& part, string_id name, row) {
               target.system.threads[part.id] = name;
             });
  read_table(&queues, "info_queue", "name",
             [](trace& target, const part_extras& part, string_id name, row) {
               target.system.queues[part.id] = {name, part.parent};
             });
  read_table(&streams, "info_stream", "name",
             [](trace& target, const part_extras& part, string_id name, row) {
               target.system.streams[part.id] = name;
             });
  read_table(
      &counters, "info_pmc", "name, units",
      [](trace& target, const part_extras& part, string_id name, row more) {
        target.system.counters[part.id] = {name, target.strings.intern(more.text(4)), part.parent};
      });
  read_table(
      nullptr, "info_code_object", "uri, load_base, load_size",
      [](trace& target, const part_extras& part, string_id name, row more) {
        target.system.code_objects[part.id] = {name, part.parent, more.bits(4), more.bits(5)};
      });
  read_table(&symbols, "info_kernel_symbol", "display_name, kernel_name, kernel_object",
             [](trace& target, const part_extras& part, string_id, row more) {
               target.system.kernel_symbols[part.id] = {target.strings.intern(more.text(4)),
                                                        part.parent, more.bits(5)};
             });
}

}  // namespace flatring::host::rocpd
