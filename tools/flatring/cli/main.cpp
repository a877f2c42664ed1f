// SPDX-License-Identifier: MIT
//
// Parses the command line, runs one subcommand and turns errors into exit codes.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

struct subcommand {
  const char* name;
  const char* help;
  std::unique_ptr<command> implementation;
};

void add_parameter(CLI::App& parser, const parameter& item) {
  CLI::Option* option = std::visit(
      [&]<class Target>(Target* target) {
        if constexpr (std::is_same_v<Target, bool>) {
          return parser.add_flag(item.name, *target, item.help);
        } else if constexpr (std::is_same_v<Target, std::optional<uint64_t>>) {
          return parser.add_option(item.name, *target, item.help)
              ->check([](const std::string& text) {
                return text.find_first_not_of("0123456789") == std::string::npos
                           ? ""
                           : "give a whole number, in digits only";
              });
        } else {
          return parser.add_option(item.name, *target, item.help);
        }
      },
      item.target);
  const bool positional = item.name.front() != '-';
  option->required(item.required || positional);
  if (!positional) option->allow_extra_args(false);
}

exit_code run(int count, char** arguments) {
  const subcommand subcommands[] = {
      {"summary", "Where the time went, memory use, and whether the trace can be trusted",
       make_summary_command()},
      {"events", "Every event, in recorded order", make_events_command()},
      {"export", "Convert to ETDump, Perfetto, rocpd, CSV, NumPy or HTML", make_export_command()},
      {"diff", "Timing and memory changes between two captures", make_diff_command()},
      {"compare", "Tensor differences, and the first that diverges", make_compare_command()},
      {"query", "SQL over one or many captures", make_query_command()},
      {"listen", "Record from a serial port or a TCP address", make_listen_command()},
  };
  CLI::App parser("Reads traces from microcontrollers and DSPs.", "flatring");
  parser.set_version_flag("--version", "flatring " FLATRING_VERSION);
  parser.require_subcommand(0, 1);
  for (const subcommand& entry : subcommands) {
    parameter_list parameters;
    entry.implementation->declare(parameters);
    CLI::App* subparser = parser.add_subcommand(entry.name, entry.help);
    for (const parameter& item : parameters) add_parameter(*subparser, item);
  }
  if (count > 1 && arguments[1][0] != '-' &&
      std::ranges::none_of(subcommands, [&](const subcommand& entry) {
        return std::string_view(entry.name) == arguments[1];
      })) {
    throw error("{} is not a command; try `flatring summary CAPTURE`, or see --help", arguments[1]);
  }
  try {
    parser.parse(count, arguments);
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return exit_code::done;
  } catch (const CLI::ParseError& problem) {
    throw error("{}; see --help", problem.what());
  }
  for (const subcommand& entry : subcommands) {
    if (parser.got_subcommand(entry.name)) return entry.implementation->run();
  }
  fmt::print(stderr, "{}", parser.help());
  return exit_code::bad_input;
}

}  // namespace
}  // namespace flatring::host

int main(int count, char** arguments) {
  using namespace flatring::host;
  try {
    const exit_code outcome = run(count, arguments);
    if (std::fflush(stdout) != 0) throw error("cannot write to standard output");
    return static_cast<int>(outcome);
  } catch (const std::bad_alloc&) {
    console.note("flatring: out of memory; use fewer or smaller captures");
  } catch (const std::exception& problem) {
    console.note(std::string("flatring: ") + problem.what());
  }
  return static_cast<int>(exit_code::bad_input);
}
