// SPDX-License-Identifier: MIT
//
// Parses the command line, runs one subcommand and turns errors into exit codes.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "platform/process.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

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

exit_code run(std::vector<std::string> arguments) {
  const command subcommands[] = {summary_command(), explain_command(), events_command(),
                                 export_command(),  diff_command(),    check_command(),
                                 compare_command(), query_command(),   listen_command()};
  CLI::App parser("Reads traces from microcontrollers and DSPs.", "flatring");
  parser.set_version_flag("--version", "flatring " FLATRING_VERSION);
  parser.require_subcommand(0, 1);
  parser.allow_windows_style_options(false);  // /tmp/trace.bin is a path on Windows too
  for (const command& entry : subcommands) {
    CLI::App* subparser = parser.add_subcommand(entry.name, entry.help);
    for (const parameter& item : entry.parameters) add_parameter(*subparser, item);
  }
  if (!arguments.empty() && !arguments[0].starts_with('-') &&
      std::ranges::none_of(subcommands, [&](const command& entry) {
        return std::string_view(entry.name) == arguments[0];
      })) {
    throw error("{} is not a command; try `flatring summary CAPTURE`, or see --help", arguments[0]);
  }
  try {
    std::ranges::reverse(arguments);  // as CLI11 takes them
    parser.parse(arguments);
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return exit_code::done;
  } catch (const CLI::ParseError& problem) {
    throw error("{}; see --help", problem.what());
  }
  for (const command& entry : subcommands) {
    if (parser.got_subcommand(entry.name)) return entry.run();
  }
  write_to_standard_error(parser.help());
  return exit_code::bad_input;
}

}  // namespace
}  // namespace flatring::host

int main(int count, char** arguments) {
  using namespace flatring::host;
  prepare_process(static_cast<int>(exit_code::bad_input));
  try {
    const exit_code outcome = run(arguments_in_utf8(count, arguments));
    if (std::fflush(stdout) != 0) throw error("cannot write to standard output");
    return static_cast<int>(outcome);
  } catch (const std::bad_alloc&) {
    console.note("flatring: out of memory; use fewer or smaller captures");
  } catch (const std::exception& problem) {
    console.note(std::string("flatring: ") + problem.what());
  }
  return static_cast<int>(exit_code::bad_input);
}
