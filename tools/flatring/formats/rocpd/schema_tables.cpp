// SPDX-License-Identifier: MIT
//
// AMD's strictest reader compares type names, the spelling of defaults and checks, and the order
// of foreign keys, so none of these may change.
#include <fmt/core.h>

#include <vector>

#include "formats/rocpd/schema.hpp"

namespace flatring::host::rocpd {
namespace {

struct column {
  std::string_view name;
  std::string declaration = "INTEGER";
  std::string_view target{};  // the table that it refers to
  bool key_first = false;     // its foreign key stands before the previous column's

  column required() const { return {name, declaration + " NOT NULL", target, key_first}; }
  column unique() const { return {name, declaration + " NOT NULL UNIQUE"}; }
  column listed_earlier() const { return {name, declaration, target, true}; }
};

struct table {
  std::string_view name;
  std::vector<column> columns;  // after id and guid
  bool large = false;
  size_t unwritten = 0;  // columns at the end that always have their defaults
};

column number(std::string_view name) { return {name}; }
column big(std::string_view name) { return {name, "BIGINT"}; }
column text(std::string_view name) { return {name, "TEXT"}; }
column json(std::string_view name) { return {name, R"(JSONB DEFAULT "{}" NOT NULL)"}; }
column key(std::string_view name, std::string_view target) { return {name, "INTEGER", target}; }
column choice(std::string_view name, std::string_view values) {
  return {name, fmt::format(R"(TEXT CHECK ("{}" IN ({})))", name, values)};
}

std::vector<table> describe_tables() {
  const column node = key("nid", "info_node").required();
  const column process = key("pid", "info_process").required();
  const column thread = key("tid", "info_thread");
  const column agent = key("agent_id", "info_agent");
  const column queue = key("queue_id", "info_queue");
  const column stream = key("stream_id", "info_stream");
  const column event = key("event_id", "event");
  const column name = key("name_id", "string");
  const column region_name = key("region_name_id", "string");
  const column start = big("start").required();
  const column end = big("end").required();
  const column size = number("size").required();
  const column extdata = json("extdata");
  constexpr bool large = true;
  // clang-format off
  return {
      {"metadata", {text("tag").required(), text("value").required()}},
      {"string", {text("string").unique()}},
      {"info_node",
       {big("hash").unique(), text("machine_id").unique(), text("system_name"), text("hostname"),
        text("release"), text("version"), text("hardware_name"), text("domain_name")}},
      {"info_process",
       {node, number("ppid"), number("pid").required(), big("init"), big("fini"), big("start"),
        big("end"), text("command"), json("environment"), extdata}},
      {"info_thread",
       {node, number("ppid"), process, number("tid").required(), text("name"), big("start"),
        big("end"), extdata}},
      {"info_agent",
       {node, process, choice("type", "'CPU', 'GPU'"), number("absolute_index"),
        number("logical_index"), number("type_index"), number("uuid"), text("name"),
        text("model_name"), text("vendor_name"), text("product_name"), text("user_name"), extdata}},
      {"info_queue", {node, process, text("name"), extdata}},
      {"info_stream", {node, process, text("name"), extdata}},
      {"info_pmc",
       {node, process, agent, choice("target_arch", "'CPU', 'GPU'"), {"event_code", "INT"},
        number("instance_id"), text("name").required(), text("symbol").required(),
        text("description"), {"long_description", R"(TEXT DEFAULT "")"}, text("component"),
        {"units", R"(TEXT DEFAULT "")"}, choice("value_type", "'ABS', 'ACCUM', 'RELATIVE'"),
        text("block"), text("expression"), number("is_constant"), number("is_derived"), extdata}},
      {"info_code_object",
       {node, process, agent, text("uri"), big("load_base"), big("load_size"), big("load_delta"),
        choice("storage_type", "'FILE', 'MEMORY'"), extdata}},
      {"info_kernel_symbol",
       {node, process, key("code_object_id", "info_code_object").required(), text("kernel_name"),
        text("display_name"), number("kernel_object"), number("kernarg_segment_size"),
        number("kernarg_segment_alignment"), number("group_segment_size"),
        number("private_segment_size"), number("sgpr_count"), number("arch_vgpr_count"),
        number("accum_vgpr_count"), extdata}},
      {"track", {node, key("pid", "info_process"), thread, name, extdata}},
      {"event",
       {key("category_id", "string"), number("stack_id"), number("parent_stack_id"),
        number("correlation_id"), json("call_stack"), json("line_info"), extdata},
       large, 3},
      {"arg",
       {event.required(), number("position").required(), text("type").required(),
        text("name").required(), text("value"), extdata},
       large, 1},
      {"pmc_event",
       {event, key("pmc_id", "info_pmc").required().listed_earlier(),
        {"value", "REAL DEFAULT 0.0"}, {"extdata", R"(JSONB DEFAULT "{}")"}},
       large},
      {"region", {node, process, thread.required(), start, end, name.required(), event, extdata},
       large},
      {"sample",
       {key("track_id", "track").required(), big("timestamp").required(), event, extdata}, large},
      {"kernel_dispatch",
       {node, process, thread, agent.required(), key("kernel_id", "info_kernel_symbol").required(),
        number("dispatch_id").required(), queue.required(), stream.required(), start, end,
        number("private_segment_size"), number("group_segment_size"),
        number("workgroup_size_x").required(), number("workgroup_size_y").required(),
        number("workgroup_size_z").required(), number("grid_size_x").required(),
        number("grid_size_y").required(), number("grid_size_z").required(), region_name, event,
        extdata},
       large},
      {"memory_copy",
       {node, process, thread, start, end, name.required(), key("dst_agent_id", "info_agent"),
        number("dst_address"), key("src_agent_id", "info_agent"), number("src_address"), size,
        queue, stream.listed_earlier(), region_name, event, extdata},
       large},
      {"memory_allocate",
       {node, process, thread, agent, choice("type", "'ALLOC', 'FREE', 'REALLOC', 'RECLAIM'"),
        choice("level", "'REAL', 'VIRTUAL', 'SCRATCH'"), start, end, number("address"), size,
        queue, stream.listed_earlier(), event, extdata},
       large},
  };
  // clang-format on
}

std::string create_table(const table& described, std::string_view guid) {
  std::string body = R"("id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT)";
  if (described.name != "metadata") {
    body += fmt::format(",\n  \"guid\" TEXT DEFAULT \"{}\" NOT NULL", guid);
  }
  std::vector<const column*> keys;
  for (const column& item : described.columns) {
    body += fmt::format(",\n  \"{}\" {}", item.name, item.declaration);
    if (!item.target.empty()) keys.insert(keys.end() - (item.key_first ? 1 : 0), &item);
  }
  for (const column* item : keys) {
    body += fmt::format(",\n  FOREIGN KEY ({}) REFERENCES {} (id) ON UPDATE CASCADE", item->name,
                        table_name(item->target, guid));
  }
  return fmt::format("CREATE TABLE {} (\n  {}\n)", table_name(described.name, guid), body);
}

std::string create_bare_table(const table& described, std::string_view guid) {
  std::string body = fmt::format("id INTEGER PRIMARY KEY, guid DEFAULT '{}'", guid);
  for (size_t index = 0; index < described.columns.size() - described.unwritten; ++index) {
    body += fmt::format(", \"{}\"", described.columns[index].name);
  }
  return fmt::format("CREATE TABLE {} ({})", table_name(described.name, guid), body);
}

const std::vector<table>& all_tables() {
  static const std::vector<table> tables = describe_tables();
  return tables;
}

}  // namespace

std::string table_name(std::string_view table, std::string_view guid) {
  return fmt::format("rocpd_{}_{}", table, guid);
}

std::string opening_statements(std::string_view guid) {
  std::string statements;
  for (const table& described : all_tables()) {
    statements += fmt::format(
        "{};\nCREATE VIEW rocpd_{} AS SELECT * FROM {};\n",
        described.large ? create_bare_table(described, guid) : create_table(described, guid),
        described.name, table_name(described.name, guid));
  }
  return statements + fmt::format(
                          "INSERT INTO {0} (tag, value) VALUES ('schema_version', '3.0.0'), "
                          "('schema_version_major', '3'), ('schema_version_minor', '0'), "
                          "('schema_version_patch', '0'), ('uuid', '_{1}'), ('guid', '{1}');",
                          table_name("metadata", guid), guid);
}

// This is SQLite's procedure for a change of schema that leaves the stored rows as they are. A row
// reads the defaults for the columns that it lacks, as after ALTER TABLE ADD COLUMN.
std::string closing_statements(std::string_view guid) {
  std::string statements = "PRAGMA writable_schema = ON;\n";
  for (const table& described : all_tables()) {
    if (!described.large) continue;
    std::string literal;
    for (const char character : create_table(described, guid)) {
      literal.append(character == '\'' ? 2 : 1, character);
    }
    statements += fmt::format(
        "INSERT INTO sqlite_sequence SELECT '{0}', id FROM {0} ORDER BY id DESC LIMIT 1;\n"
        "UPDATE sqlite_master SET sql = '{1}' WHERE name = '{0}';\n",
        table_name(described.name, guid), literal);
  }
  return statements + "PRAGMA writable_schema = RESET;";
}

}  // namespace flatring::host::rocpd
