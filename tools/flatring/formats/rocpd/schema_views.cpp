// SPDX-License-Identifier: MIT
//
// The views have the columns of AMD's, and drop the same rows: those that fail an inner join.
#include <fmt/core.h>

#include "formats/rocpd/schema.hpp"
#include "support/text.hpp"

namespace flatring::host::rocpd {
namespace {

// A view with a row for each row of one table, which the columns call `item`.
class view {
 public:
  view(std::string_view name, std::string_view table)
      : name_(name), source_(fmt::format("rocpd_{} item", table)) {}

  // Joins the row of `table` whose id is `key`, and calls it `alias`.
  view& needs(std::string_view table, std::string_view alias, std::string_view key) {
    return join("JOIN", table, alias, "id", key);
  }
  view& may_have(std::string_view table, std::string_view alias, std::string_view key) {
    return join("LEFT JOIN", table, alias, "id", key);
  }
  // Joins the rows of `table` that share the item's event.
  view& shares_event(std::string_view table, std::string_view alias) {
    return join("JOIN", table, alias, "event_id", "item.event_id");
  }

  view& with_process(std::string_view key = "item.pid") {
    return needs("info_process", "process", key);
  }
  view& with_thread(std::string_view key = "item.tid") {
    return needs("info_thread", "thread", key);
  }
  view& with_event() {
    return needs("event", "event", "item.event_id")
        .may_have("string", "category", "event.category_id");
  }
  view& with_queue_and_stream() {
    return may_have("info_queue", "queue", "item.queue_id")
        .may_have("info_stream", "stream", "item.stream_id");
  }

  // Each word is "expression", "name=expression", or a column of the item.
  std::string select(std::string_view columns, std::string_view ending = "") const {
    std::string list;
    for (const std::string_view word : split_words(columns)) {
      const size_t equals = word.find('=');
      const std::string_view expression = word.substr(equals + 1);  // npos + 1 is 0
      const std::string_view name = equals != std::string_view::npos
                                        ? word.substr(0, equals)
                                        : word.substr(word.find('.') + 1);
      const bool bare = expression.find_first_of(".(") == std::string_view::npos;
      list += fmt::format("{}\n  {}{} AS \"{}\"", list.empty() ? "" : ",", bare ? "item." : "",
                          expression, name);
    }
    return fmt::format("CREATE VIEW {} AS SELECT{}\nFROM {}{};\n", name_, list, source_, ending);
  }

 private:
  view& join(std::string_view how, std::string_view table, std::string_view alias,
             std::string_view column, std::string_view key) {
    source_ += fmt::format("\n  {0} rocpd_{1} {2} ON {2}.{3} = {4} AND {2}.guid = item.guid", how,
                           table, alias, column, key);
    return *this;
  }

  std::string_view name_;
  std::string source_;
};

// Groups of columns that several views have.
#define OWNER " id guid nid process.pid "
#define CATEGORY " category=category.string "
#define SPAN " start end duration=(item.end-item.start) "
#define STACK " event.stack_id event.parent_stack_id corr_id=event.correlation_id "
#define EVENT " event_id" STACK "event.extdata event.call_stack event.line_info"
#define AGENT(prefix, alias)                                                                   \
  " " prefix "agent_abs_index=" alias ".absolute_index " prefix "agent_log_index=" alias       \
  ".logical_index " prefix "agent_type_index=" alias ".type_index " prefix "agent_type=" alias \
  ".type "
#define NODE                                                                        \
  "nid node.machine_id node.system_name node.hostname system_release=node.release " \
  "system_version=node.version guid "
#define EXTDATA(name, path) " " name "=json_extract(item.extdata,'$." path "') "

std::string system_views() {
  return view("processes", "info_process")
             .needs("info_node", "node", "item.nid")
             .select(NODE "ppid pid init start end fini command") +
         view("threads", "info_thread")
             .with_process()
             .needs("info_node", "node", "item.nid")
             .select(NODE "process.ppid process.pid tid start end name") +
         view("code_objects", "info_code_object")
             .with_process()
             .needs("info_agent", "agent", "item.agent_id")
             .select(OWNER
                     "agent_abs_index=agent.absolute_index uri load_base load_size "
                     "load_delta storage_type_str=storage_type"  //
                     EXTDATA("code_object_size", "size")         //
                     EXTDATA("storage_type", "storage_type")     //
                     EXTDATA("memory_base", "memory_base")       //
                     EXTDATA("memory_size", "memory_size")) +
         view("kernel_symbols", "info_kernel_symbol")
             .with_process()
             .select(OWNER
                     "code_object_id kernel_name display_name kernel_object "
                     "kernarg_segment_size kernarg_segment_alignment group_segment_size "
                     "private_segment_size sgpr_count arch_vgpr_count accum_vgpr_count"         //
                     EXTDATA("kernel_symbol_size", "size")                                      //
                     EXTDATA("kernel_id", "kernel_id")                                          //
                     EXTDATA("kernel_code_entry_byte_offset", "kernel_code_entry_byte_offset")  //
                     EXTDATA("formatted_kernel_name", "formatted_kernel_name")                  //
                     EXTDATA("demangled_kernel_name", "demangled_kernel_name")                  //
                     EXTDATA("truncated_kernel_name", "truncated_kernel_name")                  //
                     EXTDATA("kernel_address", "kernel_address.handle")) +
         view("pmc_info", "info_pmc")
             .with_process()
             .needs("info_agent", "agent", "item.agent_id")
             .select(OWNER
                     "agent_abs_index=agent.absolute_index is_constant is_derived name "
                     "description block expression");
}

std::string region_views() {
  return view("regions", "region")
             .with_event()
             .needs("string", "label", "item.name_id")
             .with_process()
             .with_thread()
             .select("id guid" CATEGORY "name=label.string nid process.pid thread.tid" SPAN EVENT) +
         view("region_args", "region")
             .needs("event", "event", "item.event_id")
             .shares_event("arg", "argument")
             .with_process()
             .select(OWNER "argument.type argument.name argument.value") +
         view("samples", "sample")
             .with_event()
             .needs("track", "track", "item.track_id")
             .may_have("string", "label", "track.name_id")
             .with_process("track.pid")
             .with_thread("track.tid")
             .select("id guid" CATEGORY
                     "name=label.string track.nid process.pid thread.tid timestamp" EVENT) +
         view("events_args", "arg")
             .with_event()
             .select("event_id" CATEGORY
                     "event.stack_id event.parent_stack_id event.correlation_id "
                     "arg_position=position arg_type=type arg_name=name arg_value=value "
                     "event.call_stack event.line_info extdata") +
         view("stream_args", "arg")
             .needs("info_stream", "stream", "json_extract(item.extdata, '$.stream_id')")
             .with_process("stream.pid")
             .select(
                 "argument_id=id event_id arg_position=position arg_type=type arg_value=value "
                 "stream_id=stream.id stream.nid process.pid stream_name=stream.name "
                 "stream.extdata",
                 "\nWHERE item.name = 'stream'") +
         R"(CREATE VIEW sample_regions AS SELECT
  id, guid, category, name, nid, pid, tid, timestamp AS start, timestamp AS "end", 0 AS duration,
  event_id, stack_id, parent_stack_id, corr_id, extdata, call_stack, line_info
FROM samples;
CREATE VIEW regions_and_samples AS SELECT * FROM regions UNION ALL SELECT * FROM sample_regions;
)";
}

view counter_view(std::string_view name) {
  return view(name, "pmc_event")
      .with_event()
      .needs("info_pmc", "counter", "item.pmc_id")
      .shares_event("kernel_dispatch", "kernel")
      .with_process("kernel.pid");
}

std::string kernel_views() {
  return view("kernels", "kernel_dispatch")
             .with_event()
             .needs("string", "region", "item.region_name_id")
             .needs("info_agent", "agent", "item.agent_id")
             .needs("info_kernel_symbol", "symbol", "item.kernel_id")
             .with_queue_and_stream()
             .with_process("queue.pid")
             .with_thread()
             .select("id guid thread.tid" CATEGORY
                     "region=region.string name=symbol.display_name nid process.pid"  //
                     AGENT("", "agent")                                               //
                     "symbol.code_object_id kernel_id dispatch_id stream_id queue_id "
                     "queue=queue.name stream=stream.name" SPAN
                     "grid_x=grid_size_x grid_y=grid_size_y grid_z=grid_size_z "
                     "workgroup_x=workgroup_size_x workgroup_y=workgroup_size_y "
                     "workgroup_z=workgroup_size_z lds_size=group_segment_size "
                     "scratch_size=private_segment_size vgpr_count=symbol.arch_vgpr_count "
                     "symbol.accum_vgpr_count symbol.sgpr_count "
                     "static_lds_size=symbol.group_segment_size "
                     "static_scratch_size=symbol.private_segment_size" STACK) +
         counter_view("pmc_events")
             .may_have("info_kernel_symbol", "symbol", "kernel.kernel_id")
             .select("id guid pmc_id event_id" CATEGORY
                     "name=symbol.display_name kernel.nid process.pid kernel.dispatch_id "
                     "kernel.start kernel.end duration=(kernel.end-kernel.start) "
                     "counter_name=counter.name counter_value=value") +
         counter_view("counters_collection")
             .needs("info_agent", "agent", "kernel.agent_id")
             .needs("info_kernel_symbol", "symbol", "kernel.kernel_id")
             .may_have("string", "region", "kernel.region_name_id")
             .with_thread("kernel.tid")
             .select(
                 "id=min(item.id) guid kernel.dispatch_id kernel.kernel_id event_id "
                 "event.correlation_id event.stack_id event.parent_stack_id process.pid "
                 "thread.tid kernel.agent_id"  //
                 AGENT("", "agent")            //
                 "kernel.queue_id kernel.grid_size_x kernel.grid_size_y kernel.grid_size_z "
                 "grid_size=(grid_size_x*grid_size_y*grid_size_z) "
                 "kernel_name=symbol.display_name kernel_region=region.string "
                 "kernel.workgroup_size_x kernel.workgroup_size_y kernel.workgroup_size_z "
                 "workgroup_size=(workgroup_size_x*workgroup_size_y*workgroup_size_z) "
                 "lds_block_size=kernel.group_segment_size "
                 "scratch_size=kernel.private_segment_size vgpr_count=symbol.arch_vgpr_count "
                 "symbol.accum_vgpr_count symbol.sgpr_count counter_name=counter.name "
                 "counter_symbol=counter.symbol counter.component counter.description "
                 "counter.block counter.expression counter.value_type counter_id=counter.id "
                 "value=sum(item.value) kernel.start kernel.end counter.is_constant "
                 "counter.is_derived duration=(kernel.end-kernel.start)" CATEGORY
                 "kernel.nid event.extdata symbol.code_object_id",
                 "\nGROUP BY item.guid, kernel.dispatch_id, counter.name, kernel.agent_id");
}

view memory_view(std::string_view name, std::string_view table) {
  return view(name, table).with_event().with_process().with_thread().with_queue_and_stream();
}

std::string memory_views() {
  return memory_view("memory_copies", "memory_copy")
             .needs("string", "label", "item.name_id")
             .may_have("string", "region", "item.region_name_id")
             .needs("info_agent", "target", "item.dst_agent_id")
             .needs("info_agent", "source", "item.src_agent_id")
             .select("id guid" CATEGORY "nid process.pid thread.tid" SPAN
                     "name=label.string region_name=region.string stream_id queue_id "
                     "stream_name=stream.name queue_name=queue.name size dst_device=target.name"  //
                     AGENT("dst_", "target") "dst_address src_device=source.name"                 //
                     AGENT("src_", "source") "src_address" STACK) +
         memory_view("memory_allocations", "memory_allocate")
             .may_have("info_agent", "agent", "item.agent_id")
             .select("id guid" CATEGORY "nid process.pid thread.tid" SPAN
                     "type level agent_name=agent.name"  //
                     AGENT("", "agent")                  //
                     "address size queue_id queue_name=queue.name stream_id "
                     "stream_name=stream.name" STACK) +
         memory_view("scratch_memory", "memory_allocate")
             .may_have("info_agent", "agent", "item.agent_id")
             .select(OWNER "operation=type agent_name=agent.name"  //
                     AGENT("", "agent") "queue_id thread.tid"      //
                     EXTDATA("alloc_flags", "flags")               //
                     SPAN "size address event.correlation_id" STACK CATEGORY
                          "event_extdata=event.extdata",
                     "\nWHERE item.level = 'SCRATCH' ORDER BY item.start");
}

// Ranks the rows of `timed` by name, in microseconds.
std::string ranking(std::string_view name, std::string_view timed) {
  return fmt::format(R"(CREATE VIEW {} AS WITH timed (name, duration) AS (
  {})
SELECT name, count(*) AS total_calls, sum(duration) / 1000.0 AS total_duration,
  sum(duration) / count(*) / 1000.0 AS average,
  100.0 * sum(duration) / sum(sum(duration)) OVER () AS percentage
FROM timed GROUP BY name ORDER BY total_duration DESC;
)",
                     name, timed);
}

std::string summary_views() {
  const auto durations = [](const char* table, const char* names, const char* name,
                            const char* key) {
    return fmt::format(
        "SELECT label.{}, item.end - item.start FROM rocpd_{} item\n"
        "    JOIN rocpd_{} label ON label.id = item.{} AND label.guid = item.guid",
        name, table, names, key);
  };
  const std::string kernels =
      durations("kernel_dispatch", "info_kernel_symbol", "display_name", "kernel_id");
  return ranking("top_kernels", kernels) +
         ranking("top", fmt::format("{}\n  UNION ALL {}\n  UNION ALL {}", kernels,
                                    durations("memory_copy", "string", "string", "name_id"),
                                    durations("region", "string", "string", "name_id"))) +
         R"(CREATE VIEW busy AS WITH work (agent_id, guid, start, stop) AS (
  SELECT agent_id, guid, start, "end" FROM rocpd_kernel_dispatch
  UNION ALL SELECT dst_agent_id, guid, start, "end" FROM rocpd_memory_copy),
wall (time) AS (SELECT max(stop) - min(start) FROM work)
SELECT agent_id, agent.type AS type, sum(stop - start) AS GpuTime, wall.time AS WallTime,
  1.0 * sum(stop - start) / wall.time AS Busy
FROM work, wall JOIN rocpd_info_agent agent ON agent.id = agent_id AND agent.guid = work.guid
GROUP BY work.guid, agent_id;
)";
}

}  // namespace

const std::string& view_statements() {
  static const std::string statements =
      system_views() + region_views() + kernel_views() + memory_views() + summary_views();
  return statements;
}

}  // namespace flatring::host::rocpd
