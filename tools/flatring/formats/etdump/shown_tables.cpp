// SPDX-License-Identifier: MIT
#include "formats/etdump/shown_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "formats/etdump/inspector_values.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "time/timeline.hpp"

namespace flatring::host {
namespace {

bool has_table(const event& item) {
  return item.has_duration() || item.kind == event_kind::allocation ||
         item.kind == event_kind::value;
}

bool is_span(const shown_event& shown) { return shown.source->has_duration(); }

void add_runs(shown_tables& tables, const trace& source) {
  std::vector<string_id> names(source.strings.size());
  for (string_id id = 0; id < names.size(); ++id) {
    names[id] = tables.strings.intern(source.strings[id]);
  }
  const size_t first = tables.runs.size();
  for (const run& block : source.runs) {
    shown_run shown{&source, names[block.name], block.bundled_input, {}, {}};
    for (const string_id name : block.allocators) shown.allocators.push_back(names[name]);
    tables.runs.push_back(std::move(shown));
  }
  // The tables keep the recorded order, so an event of an earlier run joins the current one.
  uint32_t current = 0;
  for (const event& item : source.events) {
    if (!has_table(item)) continue;
    shown_event shown{&item, nullptr, item.start, item.end, names[item.name], 0};
    if (item.kind == event_kind::value) shown.value = &source.values[item.detail];
    if (const delegate_id* id = delegate_of(source, item)) shown.delegate_name = names[id->text];
    current = std::max(current, item.run);
    tables.runs.at(first + current).events.push_back(shown);
  }
}

class mender {
 public:
  mender(shown_tables& tables, std::span<const trace> traces) : tables_(tables), traces_(traces) {}

  void mend() {
    if (needs_conversion()) convert_times();
    size_t index = 0;
    for (const trace& source : traces_) {
      const size_t first = index;
      std::vector<bool> whole;
      for (const run& block : source.runs) {
        const size_t missing = value_changes_.missing;
        mend_run(tables_.runs[index++], block);
        whole.push_back(!block.partial && value_changes_.missing == missing);
      }
      put_whole_values_first(std::span(tables_.runs).subspan(first, whole.size()), whole);
    }
    const auto is_empty = [](const shown_run& shown) { return shown.events.empty(); };
    if (std::ranges::all_of(tables_.runs, is_empty)) {
      add_placeholder(tables_.runs.emplace_back(shown_run{&traces_.back(), 0, -1, {}, {}}));
    }
    report();
  }

 private:
  // The Inspector takes one time scale for the whole file.
  bool needs_conversion() const {
    return std::ranges::any_of(traces_, [&](const trace& source) {
      const auto has_own_rate = [](const auto& entry) { return entry.second.clock_hz != 0; };
      return source.clock.hz != traces_[0].clock.hz || !source.clock.changes.empty() ||
             std::ranges::any_of(source.system.agents, has_own_rate);
    });
  }

  void convert_times() {
    const timeline axis(traces_);
    if (axis.unit() != time_unit::ns) return;
    for (shown_run& block : tables_.runs) {
      for (shown_event& shown : block.events) {
        const interval time =
            axis.of(static_cast<size_t>(block.source - traces_.data()),
                    static_cast<size_t>(shown.source - block.source->events.data()));
        shown.start = time.start;
        shown.end = time.end;
      }
    }
    tables_.clock_hz = 1'000'000'000;
    tables_.changes.emplace_back("Converted times to nanoseconds, as the clock rates differ.");
  }

  void mend_run(shown_run& shown, const run& block) {
    allocations_ += std::erase_if(shown.events, [](const shown_event& item) {
      return item.source->kind == event_kind::allocation;
    });
    interrupts_ += std::erase_if(
        shown.events, [](const shown_event& item) { return item.source->in_interrupt(); });
    mend_name(shown.name);
    for (string_id& name : shown.allocators) mend_name(name);
    for (shown_event& item : shown.events) mend_event(item, *shown.source);
    number_repeats(shown);
    keep_span_names(shown);
    if (block.partial) {
      shown.name = with_suffix(shown.name, "(partial)");
      partial_runs_ += shown.events.empty() ? 0 : 1;
    }
    separate_by_values(shown, block.number);
    const auto is_output = [](const shown_event& item) { return item.value && item.value->output; };
    if (!shown.events.empty() && std::ranges::all_of(shown.events, is_output)) {
      add_placeholder(shown);
    }
  }

  void mend_event(shown_event& item, const trace& source) {
    if (is_span(item) && item.name == 0 && delegate_of(source, *item.source) == nullptr) {
      item.name = tables_.strings.intern(label(source, *item.source));
    }
    mend_name(item.name);
    mend_name(item.delegate_name);
    if (item.end < item.start) {
      item.end = item.start;
      ++backward_spans_;
    }
    if (item.value == nullptr) return;
    if (std::optional<value_detail> mended = mend_for_inspector(*item.value, value_changes_)) {
      item.value = &tables_.mended_values.emplace_back(std::move(*mended));
    }
  }

  void mend_name(string_id& name) {
    const auto [known, added] = valid_names_.try_emplace(name);
    if (added) {
      known->second = tables_.strings.intern(valid_utf8(tables_.strings[name]));
      if (known->second != name) ++invalid_names_;
    }
    name = known->second;
  }

  string_id with_suffix(string_id name, const std::string& suffix) {
    return tables_.strings.intern(name == 0 ? suffix : tables_.strings[name] + " " + suffix);
  }

  static int32_t delegate_number(const shown_run& block, const shown_event& item) {
    const delegate_id* id = delegate_of(*block.source, *item.source);
    return id == nullptr ? -1 : id->number;
  }

  // Of the spans in a run that share name, instruction and delegate id, it keeps only the last.
  void number_repeats(shown_run& block) {
    std::map<std::tuple<string_id, int32_t, int32_t, string_id>, size_t> seen;
    for (shown_event& item : block.events) {
      if (!is_span(item)) continue;
      const auto count = [&](string_id name) {
        return ++seen[{name, item.source->instruction, delegate_number(block, item),
                       item.delegate_name}];
      };
      size_t occurrence = count(item.name);
      if (occurrence > 1) ++repeats_;
      for (; occurrence > 1; occurrence = count(item.name)) {
        item.name = with_suffix(item.name, fmt::format("#{}", occurrence));
      }
    }
  }

  // A value's name would replace the names of its instruction's spans.
  void keep_span_names(shown_run& block) {
    const auto is_named_value = [](const shown_event& item) {
      return item.value && item.name != 0;
    };
    if (std::ranges::none_of(block.events, is_named_value)) return;
    std::set<std::pair<int32_t, int32_t>> timed;
    for (const shown_event& item : block.events) {
      if (is_span(item)) timed.emplace(item.source->chain, item.source->instruction);
    }
    for (shown_event& item : block.events) {
      if (is_named_value(item) && timed.contains({item.source->chain, item.source->instruction})) {
        item.name = 0;
        ++value_names_;
      }
    }
  }

  // It merges runs of one name, and fails unless their values compare equal.
  void separate_by_values(shown_run& block, uint64_t number) {
    if (block.events.empty()) return;
    value_fingerprint values;
    for (const shown_event& item : block.events) {
      if (item.value == nullptr) continue;
      values.add(*item.source, item.delegate_name, *item.value);
    }
    const auto key = std::tuple(block.name, block.bundled_input, values.hash());
    const string_id original = block.name;
    if (const auto same = groups_.find(key); same != groups_.end() && values.can_be_equal()) {
      block.name = same->second;
    } else {
      while (!used_names_.emplace(block.name, block.bundled_input).second) {
        block.name = with_suffix(block.name, fmt::format("#{}", number));
      }
      groups_.emplace(key, block.name);
    }
    if (block.name != original) ++separated_runs_;
  }

  // To measure numeric gaps, it takes each operator's values from the first run that has the
  // operator.
  void put_whole_values_first(std::span<shown_run> blocks, const std::vector<bool>& whole) {
    const auto lacking = std::find(whole.begin(), whole.end(), false) - whole.begin();
    for (ptrdiff_t index = 0; index < std::ssize(blocks); ++index) {
      shown_run& block = blocks[static_cast<size_t>(index)];
      const auto has_value = [](const shown_event& item) { return item.value != nullptr; };
      if (!whole[static_cast<size_t>(index)] || std::ranges::none_of(block.events, has_value))
        continue;
      if (index < lacking) return;
      block.moved = true;
      std::rotate(blocks.begin() + lacking, blocks.begin() + index, blocks.begin() + index + 1);
      tables_.changes.emplace_back(
          "Put the first run that has all its tensors before those that lack some.");
      return;
    }
  }

  // It cannot print a block, or a file, that has no rows.
  void add_placeholder(shown_run& block) {
    block.events.emplace_back();
    ++placeholders_;
  }

  void report() {
    const auto say = [&](size_t count, const char* noun, fmt::format_string<std::string> sentence) {
      if (count != 0) tables_.changes.push_back(fmt::format(sentence, counted(count, noun)));
    };
    say(allocations_, "allocation", "Withheld {}, which the Inspector cannot open.");
    say(interrupts_, "event", "Withheld {} from interrupts, so that it can average runs.");
    say(repeats_, "repeated span", "Numbered {} (\"name #2\"); it would keep only the last.");
    say(partial_runs_, "run", "Added \"(partial)\" to the name of {} that lost events.");
    say(separated_runs_, "run",
        "Numbered {} whose values differ from an earlier run's or hold NaN; it would fail to "
        "average them.");
    say(value_changes_.converted, "tensor", "Converted {} to a dtype that it opens.");
    say(value_changes_.reordered, "strided tensor", "Rewrote {} in row-major order.");
    say(value_changes_.missing, "tensor",
        "Replaced {} whose bytes are missing with None, or in a list with an empty tensor.");
    say(value_changes_.not_finite, "scalar", "Wrote {} holding NaN or infinity as rank-0 tensors.");
    say(invalid_names_, "name", "Replaced the bytes that are not UTF-8 in {}.");
    say(value_names_, "value", "Left out the name of {}, which would replace a span's.");
    say(backward_spans_, "span", "Gave no length to {} with the end before the start.");
    say(placeholders_, "empty span",
        "Added {} named \"(no spans)\", so that it has a row to print.");
  }

  shown_tables& tables_;
  std::span<const trace> traces_;
  std::unordered_map<string_id, string_id> valid_names_;
  std::map<std::tuple<string_id, int32_t, uint64_t>, string_id> groups_;
  std::set<std::pair<string_id, int32_t>> used_names_;
  value_changes value_changes_;
  size_t allocations_ = 0;
  size_t interrupts_ = 0;
  size_t repeats_ = 0;
  size_t partial_runs_ = 0;
  size_t separated_runs_ = 0;
  size_t invalid_names_ = 0;
  size_t value_names_ = 0;
  size_t backward_spans_ = 0;
  size_t placeholders_ = 0;
};

}  // namespace

shown_tables show_exactly(std::span<const trace> traces) {
  shown_tables tables;
  tables.clock_hz = traces[0].clock.hz;
  for (const trace& source : traces) {
    add_runs(tables, source);
    if (source.clock.hz != tables.clock_hz || !source.clock.changes.empty()) tables.clock_hz = 0;
  }
  return tables;
}

shown_tables show_for_inspector(std::span<const trace> traces) {
  shown_tables tables = show_exactly(traces);
  mender(tables, traces).mend();
  return tables;
}

}  // namespace flatring::host
