// SPDX-License-Identifier: MIT
#include "model/health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "model/elements.hpp"
#include "model/slow_link.hpp"
#include "model/verdict.hpp"
#include "support/arithmetic.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_listed = 10;
constexpr uint32_t tensor_ring_alignment = 4;
constexpr uint32_t debug_buffer_alignment = 64;

struct explanation {
  const char* name;
  const char* noun;
  const char* outcome;
  const char* fix;
};

constexpr std::array<explanation, detail::status_count> explanations = {{
    {"ok", "", "", ""},
    {"ring_full", "event", "lost because the ring was full",
     "Raise event_bytes, or send the trace more often."},
    {"overwritten", "event", "lost to newer ones",
     "Raise event_bytes, or send the trace more often."},
    {"not_attached", "event", "lost because the tracer had no memory",
     "Call attach() before the first event."},
    {"frozen", "event", "lost because the trace was frozen",
     "That is expected after freeze() or a trigger."},
    {"invalid_argument", "event", "lost to a bad argument",
     "Look for null data, a number out of range, a rank above max_tensor_rank or more handlers "
     "than max_nested_interrupts."},
    {"bad_delegate_id", "event", "lost to a bad delegate id",
     "Give a name or a number, and not both."},
    {"wrong_span_kind", "span", "lost to the wrong end call",
     "End a delegate span as a delegate span, and a plain one as plain."},
    {"no_tensor_memory", "tensor", "kept without data, for lack of a tensor ring",
     "Set tensor_bytes."},
    {"tensor_ring_full", "tensor", "kept without data, for lack of room", "Raise tensor_bytes."},
    {"unknown_dtype", "tensor", "kept without data, for an unknown dtype",
     "Pass one of flatring::dtype."},
    {"name_table_full", "name", "left out because the name table was full",
     "Raise max_names or max_descriptions."},
    {"name_cut", "name", "cut short", "Raise max_name_length."},
    {"metadata_cut", "delegate event", "kept with metadata cut short", "Raise max_metadata_bytes."},
    {"late_allocator", "allocator", "registered after the first event of its run",
     "Add allocators right after begin_run()."},
    {"open_spans_full", "span", "too deep to be shown after a crash", "Raise max_open_spans."},
    // These two are doubts; see doubts_of().
    {"misuse", "", "", ""},
    {"clock_taken", "", "", ""},
}};

bool stopped_counting(uint64_t count) { return count == UINT32_MAX; }

uint64_t count_of(const trace_health& health, status reason) {
  return health.counts[static_cast<size_t>(reason)];
}

std::string ring_size(uint64_t bytes) {
  return bytes == 0 ? "" : fmt::format("; this one has {}", bytes);
}

// Digests and no tensor ring is a set-up that people choose, so it needs no fix.
bool keeps_only_digests(const trace& source) {
  if (count_of(source.health, status::no_tensor_memory) == 0) return false;
  bool any = false;
  for (const value_detail& value : source.values) {
    for (const tensor& item : value.tensors) {
      if (item.contents != tensor_contents::whole && !item.digest) return false;
      any |= item.digest.has_value();
    }
  }
  return any;
}

// Only the ExecuTorch adapter's debug buffer can be full where there is no tensor ring.
bool debug_buffer_was_full(const trace_health& health) {
  return count_of(health, status::tensor_ring_full) != 0 && health.tensor_ring_bytes == 0;
}

void add_losses(std::vector<std::string>& sentences, const trace& source, bool only_digests) {
  const trace_health& health = source.health;
  const std::optional<slow_link> link = find_slow_link(source);
  for (size_t number = 1; number < explanations.size(); ++number) {
    const uint64_t count = health.counts[number];
    const auto reason = static_cast<status>(number);
    explanation text = explanations[number];
    if (count == 0 || *text.noun == '\0') continue;
    if (only_digests && reason == status::no_tensor_memory) continue;
    if (link && (reason == status::ring_full || reason == status::overwritten)) {
      text.fix = "A larger ring would only put that off.";
    } else if (reason == status::tensor_ring_full && debug_buffer_was_full(health)) {
      text.fix = "Give the adapter a larger debug buffer, or log fewer tensors.";
    }
    sentences.push_back(fmt::format(
        "{}{} {} {} ({}). {}", stopped_counting(count) ? "At least " : "",
        counted(count, text.noun), count == 1 ? "was" : "were", text.outcome, text.name, text.fix));
  }
  if (health.lost_in_transit != 0) {
    sentences.push_back(fmt::format("{} did not arrive: the input is damaged or incomplete.",
                                    counted(health.lost_in_transit, "recorded event")));
  }
  const bool overflowed =
      count_of(health, status::ring_full) != 0 || count_of(health, status::overwritten) != 0;
  if (link) {
    sentences.push_back(describe(*link));
  } else if (overflowed && health.needed_ring_bytes != 0) {
    sentences.push_back(fmt::format("An event ring of {} bytes would have lost nothing{}.",
                                    health.needed_ring_bytes, ring_size(health.event_ring_bytes)));
  }
}

// Of all tensors, kept or not, each padded to a multiple of `alignment`.
uint64_t tensor_bytes(const trace& source, uint32_t alignment) {
  uint64_t total = 0;
  for (const value_detail& value : source.values) {
    for (const tensor& item : value.tensors) {
      const wide_int bytes = wide_int{count_elements(item)} * detail::element_bytes(item.type);
      add_saturating(total, saturate((bytes + alignment - 1) / alignment * alignment));
    }
  }
  return total;
}

void add_tensors(std::vector<std::string>& sentences, const trace& source) {
  uint64_t overwritten = 0;
  for (const value_detail& value : source.values) {
    overwritten += static_cast<uint64_t>(
        std::ranges::count(value.tensors, tensor_contents::overwritten, &tensor::contents));
  }
  if (overwritten != 0) {
    sentences.push_back(
        fmt::format("The data of {} was overwritten or damaged.", counted(overwritten, "tensor")));
  }
  if (debug_buffer_was_full(source.health)) {
    sentences.push_back(
        fmt::format("A debug buffer of {} bytes would hold every tensor in this trace.",
                    tensor_bytes(source, debug_buffer_alignment) + debug_buffer_alignment));
  } else if (const uint64_t needed = needed_tensor_bytes(source)) {
    sentences.push_back(
        fmt::format("A tensor ring of {} bytes would hold every tensor in this trace{}.{}", needed,
                    ring_size(source.health.tensor_ring_bytes),
                    source.health.lost() != 0
                        ? " Lost events may have had more, so enlarge the event ring first."
                        : ""));
  }
}

template <class Item, class Describe>
void add_list(std::vector<std::string>& sentences, const std::vector<Item>& items,
              const char* plural, Describe describe) {
  for (size_t index = 0; index < std::min(items.size(), max_listed); ++index) {
    sentences.push_back(describe(items[index]));
  }
  if (items.size() > max_listed) {
    sentences.push_back(fmt::format("There are {} {} in all; summary --json lists them.",
                                    grouped(items.size()), plural));
  }
}

// `unit` names what the trace's times count.
std::string describe_gap(const gap& hole, std::string_view unit) {
  const std::string missing =
      hole.events == 0 ? "an unknown number of events" : counted(hole.events, "event");
  if (hole.position == 0) return fmt::format("A gap of {} ends at {} {}.", missing, unit, hole.end);
  if (hole.end <= hole.start || hole.end == UINT64_MAX) {
    return fmt::format("A gap of {} begins at {} {}.", missing, unit, hole.start);
  }
  return fmt::format("A gap of {} lies between {}s {} and {}.", missing, unit, hole.start,
                     hole.end);
}

std::string describe_damage(const damage& stretch) {
  std::string_view cause = stretch.cause;
  if (cause.ends_with('.')) cause.remove_suffix(1);
  const std::string size = stretch.size == 0 ? "" : " for " + counted(stretch.size, "byte");
  return fmt::format("The input is damaged at offset {}{}: {}.", stretch.offset, size, cause);
}

}  // namespace

const char* status_name(status reason) { return explanations.at(static_cast<size_t>(reason)).name; }

bool loss_is_lower_bound(const trace_health& health) {
  for (size_t reason = 0; reason < health.counts.size(); ++reason) {
    const bool whole_event = detail::loses_event(static_cast<status>(reason));
    if (whole_event && stopped_counting(health.counts[reason])) return true;
  }
  return !health.damaged.empty() && health.lost_in_transit == 0;
}

bool clock_is_dead(const trace& source) {
  bool any = false;
  for (const event& item : source.events) {
    if (!item.has_duration() || !item.timed) continue;
    if (item.given_times && item.kind != event_kind::span) continue;
    if (item.end != item.start) return false;
    any = true;
  }
  return any;
}

uint64_t needed_tensor_bytes(const trace& source) {
  bool any_missing = false;
  for (const value_detail& value : source.values) {
    for (const tensor& item : value.tensors) {
      const bool dropped = item.contents == tensor_contents::dropped && count_elements(item) != 0 &&
                           detail::element_bytes(item.type) != 0;
      any_missing |= item.contents == tensor_contents::overwritten || (dropped && !item.digest);
    }
  }
  const bool refused = count_of(source.health, status::tensor_ring_full) != 0 ||
                       count_of(source.health, status::no_tensor_memory) != 0;
  return any_missing || refused ? tensor_bytes(source, tensor_ring_alignment) : 0;
}

std::vector<std::string> health_sentences(const trace& source) {
  const trace_health& health = source.health;
  std::vector<std::string> sentences;
  const bool only_digests = keeps_only_digests(source);
  add_losses(sentences, source, only_digests);
  if (!only_digests) add_tensors(sentences, source);
  const bool holds_ns = source.format == trace_format::rocpd && source.clock.hz != 0;
  add_list(sentences, health.gaps, "gaps",
           [&](const gap& hole) { return describe_gap(hole, holds_ns ? "nanosecond" : "tick"); });
  add_list(sentences, health.damaged, "damaged stretches", describe_damage);
  for (doubt& item : doubts_of(health)) sentences.push_back(std::move(item.message));
  const auto stopped = std::ranges::find(health.doubts, doubt_code::clock_stopped, &doubt::code);
  if (stopped == health.doubts.end() && clock_is_dead(source)) {
    sentences.emplace_back(
        "The clock did not advance during any span: each is shorter than a tick. Use a faster "
        "clock to time them.");
  }
  sentences.insert(sentences.end(), health.warnings.begin(), health.warnings.end());
  return sentences;
}

std::string why_no_spans(const trace& source) {
  if (source.follows_sent_events && source.events.empty()) {
    return "The trace holds no events: a stream or an earlier dump took them all. Give that "
           "capture too.";
  }
  const char* seen =
      source.runs.empty()
          ? "A span is recorded when it ends, and only while its category is enabled."
          : "Runs began, so the runtime probably never called its profiler.";
  return fmt::format(
      "The trace holds no spans. {} TFLite Micro records none through its profiler in a release "
      "build, which defines "
      "TF_LITE_STRIP_ERROR_STRINGS. ExecuTorch records them only if it was compiled with "
      "ET_EVENT_TRACER_ENABLED and was given the tracer when it loaded the method.",
      seen);
}

void replace_clock_rate(trace& target, uint64_t hz) {
  if (target.clock.hz != 0 && target.format == trace_format::rocpd) {
    target.health.warnings.emplace_back("--clock-hz is not used: the database holds nanoseconds.");
    return;
  }
  if (target.clock.hz != 0 && target.clock.hz != hz) {
    target.health.warnings.push_back(fmt::format(
        "--clock-hz {} replaces the {} Hz that the trace states.", hz, target.clock.hz));
  }
  target.clock.hz = hz;
}

}  // namespace flatring::host
