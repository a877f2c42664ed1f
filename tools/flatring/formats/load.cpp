// SPDX-License-Identifier: MIT
#include "formats/load.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>

#include "formats/elf/elf.hpp"
#include "formats/etdump/read.hpp"
#include "formats/pick.hpp"
#include "formats/rocpd/read.hpp"
#include "formats/search.hpp"
#include "model/health.hpp"
#include "platform/files.hpp"
#include "platform/terminal.hpp"
#include "runtimes/executorch/pte.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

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

std::vector<finding> read_database(const std::string& path, byte_view bytes) {
  std::error_code absent;
  const bool on_disk = path != "-" && std::filesystem::is_regular_file(path, absent);
  std::vector<finding> found;
  for (trace& item : on_disk ? read_rocpd(std::filesystem::path(path)) : read_rocpd(bytes)) {
    found.emplace_back().content = std::make_unique<trace>(std::move(item));
    found.back().joins_previous = found.size() > 1;
  }
  if (found.empty()) throw error("the database holds no trace; export it again");
  return found;
}

class loader {
 public:
  explicit loader(const load_options& options) : options_(options) {
    if (options.clock_hz == 0U || options.delegate_clock_hz == 0U) {
      throw error("a clock rate cannot be 0; give the ticks in one second");
    }
    open_option(tensors_, options.tensors);
    open_option(model_, options.pte);
    open_option(elf_, options.elf);
    if (elf_) about_file(options.elf, [&] { firmware_ = literals_of(elf_->bytes()); });
  }

  // The file is closed again before this returns.
  void add(const std::string& path) {
    const input_file file(path);
    std::vector<finding> found =
        is_sqlite(file.bytes()) ? read_database(path, file.bytes()) : search(path, file.bytes());
    const bool merged = std::ranges::any_of(found, &finding::joins_previous);
    size_t etdumps = 0;
    for (trace& item : pick_traces(std::move(found), display_name(path), options_.pick)) {
      if (item.format == trace_format::etdump) ++etdumps;
      traces_.push_back(std::move(item));
    }
    etdumps_ += merged ? std::min<size_t>(etdumps, 1) : etdumps;
  }

  std::vector<trace> finish() {
    if (tensors_) check_tensors_have_one_dump();
    for (trace& target : traces_) {
      if (options_.clock_hz) set_clock(target, *options_.clock_hz);
      if (options_.delegate_clock_hz) target.clock.delegate_hz = *options_.delegate_clock_hz;
    }
    if (model_) about_file(options_.pte, [&] { label_instructions(); });
    return std::move(traces_);
  }

 private:
  std::vector<finding> search(const std::string& path, byte_view bytes) const {
    search_options wanted;
    if (firmware_) wanted.firmware = &*firmware_;
    std::optional<input_file> beside;
    if (tensors_) {
      wanted.tensors = tensors_->bytes();
    } else if (etdump_size(bytes)) {
      open_option(beside, tensors_beside(path));
      if (beside && !etdump_size(beside->bytes())) wanted.tensors_beside = beside->bytes();
    }
    return search_capture(bytes, wanted);
  }

  void check_tensors_have_one_dump() const {
    if (etdumps_ == 0) warn("--tensors is not used: only an ETDump has a debug buffer");
    if (etdumps_ > 1) {
      throw error("{}: a debug buffer belongs to one ETDump, not {}; name one file, or add --pick",
                  options_.tensors, etdumps_);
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
  std::optional<input_file> elf_;
  std::optional<literal_source> firmware_;
  std::vector<trace> traces_;
  size_t etdumps_ = 0;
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
          {"--delegate-clock-hz", &delegate_clock_hz,
           "The same for delegate events that carry the backend's own times"},
          {"--strict", &strict, "Exit with 1 on lost events, damaged input or a dead clock"},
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
    return source.health.lost() == 0 && source.health.gaps.empty() &&
           source.health.damaged.empty() && !clock_is_dead(source);
  };
  if (!options.strict || std::ranges::all_of(traces, is_whole)) return exit_code::done;
  note("flatring: --strict: events were lost, input was damaged or a clock stood still");
  return exit_code::gate_failed;
}

}  // namespace flatring::host
