// SPDX-License-Identifier: MIT
#include "formats/load.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <utility>

#include "formats/elf/elf.hpp"
#include "formats/etdump/read.hpp"
#include "formats/haystack.hpp"
#include "formats/native/stored_statistics.hpp"
#include "formats/registry.hpp"
#include "model/health.hpp"
#include "platform/files.hpp"
#include "runtimes/models.hpp"
#include "support/error.hpp"
#include "time/examination.hpp"

namespace flatring::host {
namespace {

// Leaves `file` empty where the option was not given.
void open_option(std::optional<input_file>& file, const std::string& path) {
  if (!path.empty()) about_file(path, [&] { file.emplace(path); });
}

void name_faults(trace& target, const literal_source& firmware) {
  // A database is read whatever its build, and another build's functions would be wrong.
  if (!firmware.build_id.empty() &&
      !as_text(firmware.build_id).starts_with(as_text(target.build_id)))
    return;
  for (fault_detail& fault : target.faults) {
    fault.function = target.strings.intern(firmware.function_at(fault.pc));
    // The call lies before the return address, which may be past the end of its function.
    fault.caller = target.strings.intern(firmware.function_at((fault.lr & ~uint64_t{1}) - 1));
  }
}

}  // namespace

class loader {
 public:
  loader(const load_options& options, observer& watcher) : options_(options), watcher_(watcher) {
    if (options.clock_hz == 0U || options.delegate_clock_hz == 0U) {
      throw error("a clock rate cannot be 0; give the ticks in one second");
    }
    open_option(tensors_, options.tensors);
    if (!options.pte.empty()) add_model(options.pte, open_pte);
    for (const std::string& path : options.models) add_model(path, open_model);
    for (const std::string& path : options.etrecords) add_model(path, open_etrecord);
    open_option(elf_, options.elf);
    if (elf_) about_file(options.elf, [&] { firmware_ = literals_of(elf_->bytes()); });
  }

  // The file's bytes stay until finish(), but its descriptor is closed before this returns.
  void add(const std::string& path) {
    const byte_view bytes =
        options_.piped ? *options_.piped : files_.emplace_back(std::in_place, path)->bytes();
    picker_.add_file(search(path, bytes), display_name(path), options_.pick, watcher_);
  }

  std::vector<trace> finish() {
    traces_ = picker_.take_traces(firmware(), !options_.no_join);
    files_.clear();
    if (tensors_) check_tensors_have_one_dump();
    for (trace& target : traces_) {
      const uint64_t stated_hz = target.clock.hz;
      if (options_.clock_hz) replace_clock_rate(target, *options_.clock_hz);
      if (options_.delegate_clock_hz) target.clock.delegate_hz = *options_.delegate_clock_hz;
      if (firmware_) name_faults(target, *firmware_);
      settle_lifetime(target, stated_hz);
    }
    raise_doubts(traces_);
    label(traces_);
    return std::move(traces_);
  }

  const literal_source* firmware() const { return firmware_ ? &*firmware_ : nullptr; }
  void label(std::span<trace> traces) const { label_traces(traces, models_); }

 private:
  std::vector<piece> search(const std::string& path, byte_view bytes) {
    search_options wanted;
    wanted.watcher = &watcher_;
    if (is_regular_file(path)) wanted.on_disk = path;
    if (firmware_) wanted.firmware = &*firmware_;
    if (tensors_) {
      wanted.tensors = tensors_->bytes();
    } else if (etdump_size(bytes)) {
      std::optional<input_file>& beside = files_.emplace_back();
      const std::string buffer = debug_buffer_beside(path).string();
      if (path != "-" && buffer != path && is_regular_file(buffer)) open_option(beside, buffer);
      if (beside && !etdump_size(beside->bytes())) wanted.tensors_beside = beside->bytes();
    }
    return search_capture(bytes, wanted);
  }

  void check_tensors_have_one_dump() const {
    const size_t etdumps = picker_.etdumps();
    if (etdumps == 0) watcher_.warn("--tensors is not used: only an ETDump has a debug buffer");
    if (etdumps > 1) {
      throw error("{}: a debug buffer belongs to one ETDump, not {}; name one file, or add --pick",
                  options_.tensors, etdumps);
    }
  }

  // From FILE, or from NAME=FILE for only the runs of that name.
  void add_model(const std::string& option, model_file (*open)(const std::string&, byte_view)) {
    std::error_code absent;
    const size_t equals = std::filesystem::exists(option, absent) ? option.npos : option.find('=');
    const std::string path = option.substr(equals + 1);
    about_file(path,
               [&] { models_.push_back(open(path, model_bytes_.emplace_back(path).bytes())); });
    if (equals != option.npos) models_.back().run_name = option.substr(0, equals);
  }

  const load_options& options_;
  observer& watcher_;
  std::optional<input_file> tensors_;
  std::deque<input_file> model_bytes_;
  std::vector<model_file> models_;
  std::optional<input_file> elf_;
  std::optional<literal_source> firmware_;
  std::deque<std::optional<input_file>> files_;
  piece_picker picker_;
  std::vector<trace> traces_;
};

std::vector<trace> load_captures(const std::vector<std::string>& paths, const load_options& options,
                                 observer& watcher) {
  if (std::ranges::count(paths, "-") > 1) {
    throw error("standard input can be read only once; save it to a file");
  }
  loader captures(options, watcher);
  for (const std::string& path : paths) about_file(path, [&] { captures.add(path); });
  return captures.finish();
}

side_files::side_files(const load_options& options, observer& watcher)
    : files_(std::make_unique<loader>(options, watcher)) {}
side_files::~side_files() = default;
const literal_source* side_files::firmware() const { return files_->firmware(); }
void side_files::name_faults_of(trace& target) const {
  if (const literal_source* const elf = firmware()) name_faults(target, *elf);
}
void side_files::label(std::span<trace> traces) const { files_->label(traces); }

void warn_about_health(const std::vector<trace>& traces, observer& watcher) {
  for (const trace& source : traces) {
    for (const std::string& sentence : health_sentences(source)) {
      watcher.warn(fmt::format("{}: {}", source.source, sentence));
    }
  }
}

loaded_tensors load_tensors(const std::string& path, const load_options& options,
                            std::string_view pick_option, observer& watcher) {
  loaded_tensors result;
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) {
    read_npy_folder(path, result.folder);
    result.tensors = result.folder.tensors;
  } else {
    result.traces = load_captures({path}, options, watcher);
    warn_about_health(result.traces, watcher);
  }
  for (const trace& source : result.traces) {
    std::vector<logged_tensor> found = list_tensors(source);
    add_scalar_outputs(source, result.scalars, found);
    if (found.empty()) continue;
    if (!result.tensors.empty()) {
      throw error("{}: several of its traces hold tensors; choose one with {} N", path,
                  pick_option);
    }
    result.tensors = std::move(found);
  }
  if (result.tensors.empty())
    throw error("{}: it holds no tensors; log them with log_tensor()", path);
  return result;
}

}  // namespace flatring::host
