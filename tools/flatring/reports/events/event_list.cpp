// SPDX-License-Identifier: MIT
#include "reports/events/event_list.hpp"

#include <fmt/core.h>

#include <concepts>
#include <utility>

#include "model/event_fields.hpp"
#include "support/json.hpp"

namespace flatring::host {
namespace {

constexpr size_t tensor_bytes_in_text = 16;

// Takes json_writer's calls and writes key=value pairs.
class pair_writer {
 public:
  void value(const auto& content) {
    separate();
    text_ += fmt::format("{}", content);
  }
  pair_writer& key(std::string_view name) {
    value(name);
    open('=');
    return *this;
  }
  void field(std::string_view name, const auto& content) { key(name).value(content); }
  void object(std::invocable auto write_fields) { enclose('{', write_fields, '}'); }
  void array(std::invocable auto write_items) { enclose('[', write_items, ']'); }
  void values(const auto& range) {
    array([&] {
      for (const auto& item : range) value(item);
    });
  }

  const std::string& text() const { return text_; }

 private:
  void separate() {
    if (!std::exchange(just_opened_, false)) text_ += ' ';
  }
  void open(char mark) {
    text_ += mark;
    just_opened_ = true;
  }
  void enclose(char opening, auto write_content, char closing) {
    separate();
    open(opening);
    write_content();
    text_ += closing;
    just_opened_ = false;
  }

  std::string text_;
  bool just_opened_ = false;
};

class text_lines {
 public:
  text_lines(const timeline& axis, size_t trace_index, const line_consumer& output)
      : axis_(axis), index_(trace_index), source_(axis.traces()[trace_index]), output_(output) {
    if (axis.traces().size() > 1) output_(printable(source_.source));
    const char* unit = unit_name(axis.unit());
    output_(fmt::format(layout, fmt::format("start ({})", unit), "duration", "kind", "name"));
  }

  void add(const run& block) const {
    pair_writer out;
    if (block.name != 0) out.value(source_.strings[block.name]);
    if (block.bundled_input >= 0) out.field("bundled_input", block.bundled_input);
    for (const string_id name : block.allocators) out.field("allocator", source_.strings[name]);
    if (block.partial) out.value("(partial)");
    output_(fmt::format("run {}{}", block.number, printable(out.text())));
  }

  void add(const gap& hole) const {
    const std::string missing = hole.events == 0 ? "events" : counted(hole.events, "event");
    output_(fmt::format(layout, "", "", "gap", missing + " missing"));
  }

  void add(size_t position) const {
    const event& item = source_.events[position];
    const interval time = axis_.of(index_, position);
    const bool placed = item.timed && time.place == placement::on_axis;
    const bool lasts = item.has_duration() && item.timed && time.place != placement::foreign_ticks;
    pair_writer out;
    if (item.task != 0) out.field("task", task_name(source_, item.task));
    if (item.chain > 0) out.field("chain", item.chain);
    if (item.instruction != -1) out.field("instruction", item.instruction);
    if (time.place != placement::on_axis) {
      out.field("other_clock", fmt::format("{}..{}", item.start, item.end));
    }
    event_fields(out, source_, tensor_bytes_in_text).write(item);
    output_(fmt::format(layout, placed ? std::to_string(time.start) : "",
                        lasts ? std::to_string(time.duration()) : "", traits_of(item.kind).name,
                        printable(label(source_, item) + out.text())));
  }

 private:
  static constexpr std::string_view layout = "{:>14} {:>11}  {:<12} {}";

  const timeline& axis_;
  size_t index_;
  const trace& source_;
  const line_consumer& output_;
};

class json_lines {
 public:
  json_lines(const timeline& axis, size_t trace_index, const event_list_options& options,
             const line_consumer& output)
      : axis_(axis),
        index_(trace_index),
        source_(axis.traces()[trace_index]),
        output_(output),
        options_(options) {}

  void add(const run& block) {
    if (!options_.runs) return;
    line("run", [&] {
      write_run(block);
      if (block.partial) out_.field("partial", true);
      if (block.allocators.empty()) return;
      out_.key("allocators").array([&] {
        for (const string_id name : block.allocators) out_.value(source_.strings[name]);
      });
    });
  }

  void add(const gap& hole) {
    if (!options_.gaps) return;
    line("gap", [&] {
      out_.field("start", hole.start);
      out_.field("end", hole.end);
      if (hole.events != 0) out_.field("events", hole.events);
    });
  }

  void add(size_t position) {
    const event& item = source_.events[position];
    const kind_traits& kind = traits_of(item.kind);
    next_position_ = position;
    line(kind.has_duration ? "span" : kind.name, [&] {
      // A delegate's span is known by its delegate_id.
      if (kind.has_duration && item.kind != event_kind::span && item.kind != event_kind::delegate) {
        out_.field("type", kind.name);
      }
      if (item.run < source_.runs.size()) write_run(source_.runs[item.run]);
      if (item.name != 0 || item.kind == event_kind::counter) {
        out_.field("name", label(source_, item));
      }
      if (kind.has_instruction || item.chain != -1) out_.field("chain", item.chain);
      if (kind.has_instruction || item.instruction != -1)
        out_.field("instruction", item.instruction);
      if (item.task != 0) {
        out_.field("task", item.task);
        out_.field("task_name", task_name(source_, item.task));
      }
      if (item.timed) write_times(item, axis_.of(index_, position));
      event_fields(out_, source_, SIZE_MAX).write(item);
    });
    next_position_ = position + 1;
  }

 private:
  void line(std::string_view kind, std::invocable auto write_fields) {
    out_.clear();
    out_.object([&] {
      out_.field("kind", kind);
      if (axis_.traces().size() > 1 || !source_.pieces.empty()) {
        out_.field("source", source_of(source_, next_position_));
      }
      write_fields();
    });
    output_(out_.text());
  }

  void write_run(const run& block) {
    out_.field("run", block.number);
    out_.field("run_name", source_.strings[block.name]);
    if (block.bundled_input >= 0) out_.field("bundled_input", block.bundled_input);
  }

  void write_times(const event& item, const interval& time) {
    out_.field("start", item.start);
    if (item.has_duration()) out_.field("end", item.end);
    if (time.place != placement::on_axis) out_.field("other_clock", true);
    if (axis_.unit() != time_unit::ns) return;
    if (time.place == placement::duration_only) out_.field("duration_ns", time.duration());
    if (time.place != placement::on_axis) return;
    out_.field("start_ns", time.start);
    if (item.has_duration()) out_.field("end_ns", time.end);
  }

  const timeline& axis_;
  size_t index_;
  const trace& source_;
  const line_consumer& output_;
  const event_list_options& options_;
  json_writer out_;
  size_t next_position_ = 0;
};

// Puts each run and gap before the events that follow it.
void walk(const trace& source, auto lines) {
  const std::vector<gap>& gaps = source.health.gaps;
  size_t next_run = 0;
  size_t next_gap = 0;
  for (size_t position = 0; position <= source.events.size(); ++position) {
    while (next_gap < gaps.size() && gaps[next_gap].position <= position) {
      lines.add(gaps[next_gap++]);
    }
    const bool more = position < source.events.size();
    while (next_run < source.runs.size() && (!more || next_run <= source.events[position].run)) {
      lines.add(source.runs[next_run++]);
    }
    if (more && !source.events[position].context) lines.add(position);
  }
}

}  // namespace

void list_events(const timeline& axis, const event_list_options& options,
                 const line_consumer& output) {
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    if (options.json) {
      walk(axis.traces()[index], json_lines(axis, index, options, output));
    } else {
      walk(axis.traces()[index], text_lines(axis, index, output));
    }
  }
}

}  // namespace flatring::host
