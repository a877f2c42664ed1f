// SPDX-License-Identifier: MIT
#include "commands/load.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <utility>

#include "commands/search.hpp"
#include "read/etdump.hpp"
#include "read/pte.hpp"
#include "read/rocpd.hpp"
#include "support/error.hpp"
#include "system/console.hpp"
#include "system/files.hpp"
#include "trace/health.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_listed_traces = 20;

std::string display_name(const std::string& path) { return path == "-" ? "standard input" : path; }

// Runs `work`, and names the file in any error that it throws.
template <class Work>
auto about_file(const std::string& path, Work work) {
  try {
    return work();
  } catch (const error& problem) {
    throw error("{}: {}", display_name(path), problem.what());
  }
}

// Leaves `file` empty where the option was not given.
void open_option(std::optional<input_file>& file, const std::string& path) {
  if (!path.empty()) about_file(path, [&] { file.emplace(path); });
}

// Where an ETDump's writer would have put its debug buffer, or empty where there is none.
std::string tensors_beside(std::filesystem::path dump) {
  if (dump == "-") return {};
  if (dump.filename() == "etdump.bin") {
    dump.replace_filename("debug_buffer.bin");  // ExecuTorch's Arm runner
  } else if (dump.extension() == ".bin") {
    return {};
  }
  dump.replace_extension(".bin");
  std::error_code absent;
  return std::filesystem::is_regular_file(dump, absent) ? dump.string() : std::string();
}

void list_findings(const std::string& name, const std::vector<finding>& findings) {
  for (size_t index = 0; index < std::min(findings.size(), max_listed_traces); ++index) {
    note(fmt::format("{}#{}: {}", name, index + 1, findings[index].description));
  }
  if (findings.size() > max_listed_traces) {
    note(fmt::format("{}: and {} more", name, findings.size() - max_listed_traces));
  }
}

// Which of `count` traces the value of --pick names.
std::vector<bool> picked(std::string_view pick, size_t count) {
  std::vector<bool> chosen(count, pick == "all");
  for (size_t start = 0; pick != "all" && start <= pick.size();) {
    const size_t end = std::min(pick.find(',', start), pick.size());
    size_t number = 0;
    const char* parsed = std::from_chars(pick.data() + start, pick.data() + end, number).ptr;
    if (parsed != pick.data() + end || number == 0 || number > count) {
      throw error("--pick {} names no trace of the {} in it; give numbers from 1, or all", pick,
                  count);
    }
    chosen[number - 1] = true;
    start = end + 1;
  }
  return chosen;
}

class loader {
 public:
  explicit loader(const load_options& options) : options_(options) {
    if (options.clock_hz == 0U) throw error("--clock-hz 0: give the ticks in one second");
    open_option(tensors_, options.tensors);
    open_option(model_, options.pte);
  }

  // The file is closed again before this returns.
  void add(const std::string& path) {
    const input_file file(path);
    const std::string name = display_name(path);
    if (is_sqlite(file.bytes())) return add_database(path, file.bytes());
    search_result found = search(path, file.bytes());
    const std::vector<bool> chosen = choose(name, found.findings);
    for (size_t index = 0; index < chosen.size(); ++index) {
      if (!chosen[index]) continue;
      trace& added = traces_.emplace_back(std::move(found.findings[index].content));
      added.source = chosen.size() == 1 ? name : fmt::format("{}#{}", name, index + 1);
      for (damage& item : std::exchange(found.unreadable, {})) {
        added.health.damaged.push_back(std::move(item));
      }
    }
  }

  std::vector<trace> finish() {
    if (tensors_) check_tensors_have_one_dump();
    if (options_.clock_hz) {
      for (trace& target : traces_) set_clock(target, *options_.clock_hz);
    }
    if (model_) about_file(options_.pte, [&] { label_instructions(); });
    return std::move(traces_);
  }

 private:
  // Its traces belong together, so all are read unless --pick says otherwise.
  void add_database(const std::string& path, byte_view bytes) {
    std::error_code absent;
    const bool on_disk = path != "-" && std::filesystem::is_regular_file(path, absent);
    std::vector<trace> found =
        on_disk ? read_rocpd(std::filesystem::path(path)) : read_rocpd(bytes);
    const std::vector<bool> chosen =
        picked(options_.pick.empty() ? "all" : options_.pick, found.size());
    for (size_t index = 0; index < found.size(); ++index) {
      if (!chosen[index]) continue;
      trace& added = traces_.emplace_back(std::move(found[index]));
      added.source = found.size() == 1
                         ? display_name(path)
                         : fmt::format("{}#{} ({})", display_name(path), index + 1, added.source);
    }
  }

  search_result search(const std::string& path, byte_view bytes) const {
    search_options wanted;
    std::optional<input_file> beside;
    if (tensors_) {
      wanted.tensors = tensors_->bytes();
    } else if (etdump_size(bytes)) {
      open_option(beside, tensors_beside(path));
      if (beside && !etdump_size(beside->bytes())) wanted.tensors_beside = beside->bytes();
    }
    return search_capture(bytes, wanted);
  }

  std::vector<bool> choose(const std::string& name, const std::vector<finding>& findings) const {
    if (!options_.pick.empty()) return picked(options_.pick, findings.size());
    if (findings.size() == 1) return {true};
    list_findings(name, findings);
    if (std::ranges::any_of(findings, &finding::may_be_stale)) {
      throw error(
          "its memory holds {} traces, and some may be stale; choose with --pick N or --pick all",
          findings.size());
    }
    note(fmt::format("{}: reading all {} traces; --pick N chooses one", name, findings.size()));
    return picked("all", findings.size());
  }

  void check_tensors_have_one_dump() const {
    const auto dumps = std::ranges::count(traces_, trace_format::etdump, &trace::format);
    if (dumps == 0) warn("--tensors is not used: only an ETDump has a debug buffer");
    if (dumps > 1) {
      throw error("{}: a debug buffer belongs to one ETDump, not {}; name one file, or add --pick",
                  options_.tensors, dumps);
    }
  }

  // A DSP's capture beside the CPU's has no instructions. Where none has any, the reader refuses.
  void label_instructions() {
    const bool any = std::ranges::any_of(traces_, has_runtime_instructions);
    for (trace& target : traces_) {
      if (!any || has_runtime_instructions(target)) label_from_pte(target, model_->bytes());
    }
  }

  static void set_clock(trace& target, uint64_t hz) {
    if (target.clock.hz != 0 && target.format == trace_format::rocpd) {
      target.health.warnings.emplace_back(
          "--clock-hz is not used: the database holds nanoseconds.");
      return;
    }
    if (target.clock.hz != 0 && target.clock.hz != hz) {
      target.health.warnings.push_back(fmt::format(
          "--clock-hz {} replaces the {} Hz that the trace states.", hz, target.clock.hz));
    }
    target.clock.hz = hz;
  }

  const load_options& options_;
  std::optional<input_file> tensors_;
  std::optional<input_file> model_;
  std::vector<trace> traces_;
};

}  // namespace

void load_options::declare(parameter_list& parameters) {
  parameters.insert(
      parameters.end(),
      {
          {"--elf", &elf, "The firmware's ELF file, for the names that a RAM image lacks"},
          {"--pte", &pte, "The ExecuTorch model, to label instructions with their operators"},
          {"--tensors", &tensors, "An ETDump's debug buffer; by default the .bin beside it"},
          {"--pick", &pick, "Which traces of a file that holds several: 2, 1,3 or all"},
          {"--clock-hz", &clock_hz, "Ticks in one second, where the trace does not say"},
          {"--strict", &strict, "Exit with 1 where events were lost or input was damaged"},
      });
}

std::vector<trace> load_captures(const std::vector<std::string>& paths,
                                 const load_options& options) {
  if (std::ranges::count(paths, "-") > 1) {
    throw error("standard input can be read only once; save it to a file");
  }
  loader captures(options);
  for (const std::string& path : paths) about_file(path, [&] { captures.add(path); });
  return captures.finish();
}

void warn_about_health(const std::vector<trace>& traces) {
  for (const trace& source : traces) {
    for (const std::string& sentence : health_sentences(source)) {
      warn(fmt::format("{}: {}", source.source, sentence));
    }
  }
}

exit_code strict_outcome(const std::vector<trace>& traces, const load_options& options) {
  const auto is_whole = [](const trace& source) {
    return source.health.lost() == 0 && source.health.gaps.empty() && source.health.damaged.empty();
  };
  if (!options.strict || std::ranges::all_of(traces, is_whole)) return exit_code::done;
  note("flatring: --strict: events were lost or input was damaged");
  return exit_code::gate_failed;
}

}  // namespace flatring::host
