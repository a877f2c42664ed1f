// SPDX-License-Identifier: MIT
//
// The host library as a program other than the command uses it.
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "formats/load.hpp"
#include "formats/registry.hpp"
#include "recording.hpp"
#include "reports/summary/output.hpp"

namespace {

using namespace flatring::host;
namespace fs = std::filesystem;

struct collector : observer {
  void warn(std::string_view sentence) override { warnings.emplace_back(sentence); }
  void progress(std::string_view /*label*/, uint64_t done, uint64_t total) override {
    finished += done == total ? 1 : 0;
  }

  std::vector<std::string> warnings;
  int finished = 0;
};

// Runs `work` with standard output and standard error sent to a file, and returns the file's size.
uintmax_t bytes_printed(const fs::path& file, auto work) {
  std::fflush(nullptr);
  const int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
  std::FILE* const target = std::fopen(file.c_str(), "w");
  for (const int output : {STDOUT_FILENO, STDERR_FILENO}) dup2(fileno(target), output);
  work();
  std::fflush(nullptr);
  dup2(saved[0], STDOUT_FILENO);
  dup2(saved[1], STDERR_FILENO);
  std::fclose(target);
  return fs::file_size(file);
}

}  // namespace

TEST_CASE(
    "a capture is loaded, summarised and exported through the library, which prints nothing") {
  const fs::path folder = fs::temp_directory_path() / ("flatring-" + std::to_string(getpid()));
  fs::create_directories(folder);
  recording::board<recording::config> board;
  for (int span = 0; span < 1000; ++span) {
    const auto begun = board.trace.begin_span("work");
    recording::true_time += 7;
    board.trace.end_span(begun);
  }
  std::ofstream(folder / "trace.ram", std::ios::binary) << as_text(board.memory->bytes);

  collector watcher;
  std::vector<trace> traces;
  summary report;
  std::vector<size_t> events_read_back;
  CHECK(bytes_printed(folder / "printed", [] { std::fputs("x", stderr); }) == 1);
  CHECK(bytes_printed(folder / "printed", [&] {
          traces = load_captures({folder / "trace.ram"}, {}, watcher);
          warn_about_health(traces, watcher);
          report = summarize(timeline(traces), watcher);
          for (const char* name : {"a.etdp", "a.db", "a.pftrace", "a.csv", "a.html"}) {
            export_format("", name).write({traces, folder / name, false, watcher});
          }
          for (const char* name : {"a.etdp", "a.db"}) {
            events_read_back.push_back(load_captures({folder / name}).at(0).events.size());
          }
        }) == 0);

  CHECK(report.events + report.health.lost == 1000);
  CHECK(report.rows.at(0).max == 7);
  CHECK(events_read_back == std::vector<size_t>(2, report.events));
  for (const char* name : {"a.pftrace", "a.csv", "a.html"})
    CHECK(fs::file_size(folder / name) > 1000);
  CHECK(watcher.warnings.at(0).find("overwritten") != std::string::npos);
  CHECK(watcher.finished == 5);  // the summary, and each export but the ETDump
  fs::remove_all(folder);
}
