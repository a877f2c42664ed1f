// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "model/health.hpp"
#include "reports/lifetime/lifetime.hpp"
#include "reports/summary/output.hpp"

namespace flatring::host {
namespace {

class summary_document {
 public:
  // Without `limits`, it writes everything as it was recorded.
  summary_document(json_writer& out, const timeline& axis, const summary& report,
                   const excerpt_limits* limits)
      : axis_(axis), report_(report), out_(out), limits_(limits) {}

  void write_fields() {
    out_.field("unit", unit_name(report_.unit));
    out_.field("events", report_.events);
    out_.field("aligned", axis_.aligned());
    out_.field("traced_time", report_.traced_time);
    member("runs", report_.runs);
    list("rows", report_.rows);
    list("foreign_rows", report_.foreign_rows);
    member("breakdown", report_.breakdown);
    list("hotspots", report_.hotspots);
    list("instructions", report_.instructions);
    list("modules", totals_by_module(report_.instructions));
    list("models", totals_by_model(report_.instructions));
    list("copies", report_.copies);
    list("agents", report_.agents);
    list("counters", report_.counters);
    list("memory", report_.memory);
    list("open_spans", report_.open_spans);
    list("tasks", report_.tasks);
    list("interrupts", report_.interrupts);
    list("faults", report_.faults);
    write_lifetime_fields(out_, axis_, limits_ != nullptr ? limits_->rows : SIZE_MAX,
                          limits_ != nullptr ? limits_->shown_name : nullptr);
    sentences("findings", report_.findings);
    member("health", report_.health);
    if (limits_ == nullptr) list("traces", pieces());
  }

 private:
  // A trace, or one of the pieces that it was joined from.
  struct listed_piece {
    size_t trace_index;
    const std::string& name;
    uint64_t events;
    const trace_health& health;
  };

  std::vector<listed_piece> pieces() const {
    std::vector<listed_piece> all;
    for (size_t index = 0; index < axis_.traces().size(); ++index) {
      const trace& source = axis_.traces()[index];
      const uint64_t events = source.earlier_events + source.events.size();
      if (source.pieces.empty())
        all.push_back({index, source.source, own_events(source), source.health});
      for (const trace_piece& piece : source.pieces) {
        const uint64_t end = &piece == &source.pieces.back() ? events : (&piece + 1)->position;
        all.push_back({index, piece.source, end - piece.position, piece.health});
      }
    }
    return all;
  }

  void member(const char* key, const auto& item) {
    out_.key(key).object([&] { write(item); });
  }

  void list(const char* key, const auto& items) {
    const size_t shown = std::min(items.size(), limits_ != nullptr ? limits_->rows : SIZE_MAX);
    out_.key(key).array([&] {
      for (const auto& item : std::span(items).first(shown)) out_.object([&] { write(item); });
    });
    if (shown < items.size()) out_.field(std::string(key) + "_omitted", items.size() - shown);
  }

  void sentences(const char* key, const std::vector<std::string>& all) {
    if (limits_ == nullptr) return out_.key(key).values(all);
    const size_t shown = std::min(all.size(), limits_->sentences);
    out_.key(key).array([&] {
      for (const std::string& sentence : std::span(all).first(shown))
        out_.value(printable(sentence));
      if (shown < all.size()) out_.value(fmt::format("And {} more.", all.size() - shown));
    });
  }

  void name(const char* key, const std::string& text) {
    out_.field(key, limits_ != nullptr ? limits_->shown_name(text) : text);
  }

  void unless_zero(const char* key, uint64_t number) {
    if (number != 0) out_.field(key, number);
  }

  void write(const run_counts& runs) {
    out_.field("complete", runs.complete);
    out_.field("partial", runs.partial);
    out_.field("absent", runs.absent);
    unless_zero("loading", report_.loading_runs);
  }

  void write(const run_spread& spread) {
    out_.field("runs", spread.runs);
    out_.field("min", spread.min);
    out_.field("mean", spread.mean);
    out_.field("max", spread.max);
    out_.field("deviation", spread.deviation);
  }

  void write(const summary_row& row) {
    name("name", row.name);
    out_.field("count", row.count);
    out_.field("total", row.total);
    out_.field("self", row.self);
    if (!report_.tasks.empty()) {
      out_.field("preempted", row.preempted);
      out_.field("blocked", row.blocked);
    }
    out_.field("mean", row.mean);
    out_.field("min", row.min);
    out_.field("p50", row.p50);
    out_.field("p90", row.p90);
    out_.field("p99", row.p99);
    out_.field("max", row.max);
    if (row.error_percent != 0) out_.field("error_percent", row.error_percent);
    if (row.has_children) out_.field("unattributed", row.self);
    if (row.per_run.runs != 0) member("per_run", row.per_run);
  }

  void write(const time_breakdown& parts) {
    out_.field("total_kernel_time", parts.total_kernel_time);
    out_.field("total_memcpy_time", parts.total_memcpy_time);
    out_.field("total_runtime", parts.total_runtime);
    if (parts.normalized_runtime) out_.field("normalized_runtime", *parts.normalized_runtime);
    out_.field("kernel_percent", parts.kernel_percent);
    out_.field("memcpy_percent", parts.memcpy_percent);
    out_.field("overhead_percent", parts.overhead_percent);
    if (report_.tasks.empty()) return;
    out_.field("idle_percent", percent(parts.idle_time, parts.whole()));
    out_.field("other_tasks_percent", percent(parts.other_time, parts.whole()));
  }

  void write(const layer_row& row) {
    write_layer_fields(out_, row, [&](const std::string& text) {
      return limits_ != nullptr ? limits_->shown_name(text) : text;
    });
    if (row.error_percent != 0) out_.field("error_percent", row.error_percent);
  }

  void write(const module_row& row) {
    if (!row.run_name.empty()) name("run_name", row.run_name);
    name("module", row.module);
    out_.field("count", row.count);
    out_.field("total", row.total);
    out_.field("percent", row.percent);
  }

  void write(const model_row& row) {
    if (!row.run_name.empty()) name("run_name", row.run_name);
    out_.field("macs", row.macs);
    unless_zero("unknown_layers", row.unknown_layers);
    if (row.peak == nullptr) return;
    out_.field("activation_bytes", row.peak->model.live_bytes);
    name("peak_layer", row.peak->model.layer);
    out_.field("peak_chain", row.peak->chain);
    out_.field("peak_instruction", row.peak->instruction);
  }

  void write(const kernel_row& row) {
    name("name", row.name);
    out_.field("count", row.count);
    out_.field("total", row.total);
    out_.field("mean", row.mean());
    out_.field("min", row.min);
    out_.field("max", row.max);
    out_.field("percent", percent(row.total, report_.breakdown.total_kernel_time));
  }

  void write(const copy_row& row) {
    name("source", row.source);
    name("destination", row.destination);
    out_.field("count", row.count);
    out_.field("bytes", row.bytes);
    out_.field("time", row.time);
    if (report_.unit == time_unit::ns && row.time != 0) {
      out_.field("bytes_per_second",
                 static_cast<double>(row.bytes) * 1e9 / static_cast<double>(row.time));
    }
  }

  void write(const agent_row& row) {
    name("name", row.name);
    out_.field("dispatches", row.dispatches);
    out_.field("busy", row.busy);
    out_.field("idle", row.idle);
  }

  void write(const counter_row& row) {
    if (!row.kernel.empty()) name("kernel", row.kernel);
    if (row.instruction >= 0) out_.field("instruction", row.instruction);
    name("name", row.name);
    if (!row.unit.empty()) name("unit", row.unit);
    out_.field("count", row.count);
    out_.field("sum", row.sum);
    out_.field("min", row.min);
    out_.field("max", row.max);
  }

  void write(const allocator_row& row) {
    name("name", row.name);
    out_.field("allocations", row.allocations);
    out_.field("frees", row.frees);
    out_.field("bytes", row.bytes);
    out_.field("peak", row.peak);
    if (row.unfreed) out_.field("unfreed", *row.unfreed);
    if (row.extent) out_.field("extent", *row.extent);
    if (!row.peak_in.empty()) name("peak_in", row.peak_in);
    if (!row.arena) return;
    out_.field("capacity", row.arena->capacity);
    out_.field("planned", row.arena->planned);
    out_.field("persistent", row.arena->persistent);
  }

  void write(const open_span_row& span) {
    name("name", span.name);
    if (span.instruction >= 0) out_.field("instruction", span.instruction);
    name("task_name", span.task);
    name("source", axis_.traces()[span.trace_index].source);
    out_.field("start", span.start);
    out_.field("age", span.age);
  }

  void source_of_row(size_t trace_index) {
    if (axis_.traces().size() > 1) name("source", axis_.traces()[trace_index].source);
  }

  void write(const task_row& row) {
    out_.field("task", row.task);
    name("name", row.name);
    source_of_row(row.trace_index);
    out_.field("running", row.running);
    out_.field("percent", row.percent);
    if (row.task >= detail::first_interrupt_task) return;
    out_.field("preempted", row.preempted);
    out_.field("blocked", row.blocked);
    if (row.idle) out_.field("idle", true);
    if (row.priority) out_.field("priority", *row.priority);
    if (row.stack_headroom) out_.field("stack_headroom", *row.stack_headroom);
  }

  void write(const interrupt_row& row) {
    out_.field("task", row.task);
    name("name", row.name);
    source_of_row(row.trace_index);
    out_.field("count", row.count);
    if (row.periods == 0) return;
    out_.field("period_min", row.period_min);
    out_.field("period_mean", row.period_mean);
    out_.field("period_max", row.period_max);
    out_.field("jitter", row.jitter());
  }

  void write(const fault_row& row) {
    name("name", row.name);
    name("task_name", row.task);
    source_of_row(row.trace_index);
    out_.field("time", row.time);
    out_.field("pc", fmt::format("{:#x}", row.pc));
    out_.field("lr", fmt::format("{:#x}", row.lr));
    out_.field("cause", row.cause);
    if (!row.function.empty()) name("function", row.function);
    if (!row.caller.empty()) name("caller", row.caller);
  }

  void write(const health_report& health) {
    out_.field("lost", health.lost);
    out_.field("lost_is_lower_bound", health.lost_is_lower_bound);
    out_.field("damaged", health.damaged);
    out_.field("spans_across_gaps", health.spans_across_gaps);
    out_.field("dead_clock", health.dead_clock);
    out_.field("checked", health.checked);
    out_.key("doubts").array([&] {
      for (const doubt& item : health.doubts) {
        out_.object([&] {
          out_.field("code", doubt_name(item.code));
          out_.field("message", item.message);
        });
      }
    });
    sentences("warnings", health.sentences);
  }

  void write(const gap& hole) {
    out_.field("start", hole.start);
    out_.field("end", hole.end);
    unless_zero("events", hole.events);
  }

  void write(const damage& stretch) {
    out_.field("offset", stretch.offset);
    out_.field("size", stretch.size);
    out_.field("cause", stretch.cause);
  }

  void write(const listed_piece& piece) {
    const trace& source = axis_.traces()[piece.trace_index];
    const trace_health& health = piece.health;
    out_.field("source", piece.name);
    out_.field("trace", piece.trace_index);
    out_.field("events", piece.events);
    unless_zero("clock_hz", source.clock.hz);
    if (!source.build_id.empty()) out_.field("build_id", to_hex(source.build_id));
    out_.key("losses").object([&] {
      for (size_t reason = 1; reason < health.counts.size(); ++reason) {
        unless_zero(status_name(static_cast<status>(reason)), health.counts[reason]);
      }
      unless_zero("in_transit", health.lost_in_transit);
    });
    unless_zero("event_ring_bytes", health.event_ring_bytes);
    unless_zero("needed_event_bytes", health.needed_ring_bytes);
    unless_zero("tensor_ring_bytes", health.tensor_ring_bytes);
    if (source.pieces.empty() || &health == &source.pieces.back().health) {
      unless_zero("needed_tensor_bytes", needed_tensor_bytes(source));
    }
    list("gaps", health.gaps);
    list("damage", health.damaged);
  }

  const timeline& axis_;
  const summary& report_;
  json_writer& out_;
  const excerpt_limits* limits_;
};

}  // namespace

std::string summary_json(const timeline& axis, const summary& report) {
  json_writer out;
  out.object([&] { summary_document(out, axis, report, nullptr).write_fields(); });
  return std::string(out.text()) + '\n';
}

void write_summary_excerpt(json_writer& out, const timeline& axis, const summary& report,
                           const excerpt_limits& limits) {
  summary_document(out, axis, report, &limits).write_fields();
}

}  // namespace flatring::host
