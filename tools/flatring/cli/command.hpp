// SPDX-License-Identifier: MIT
//
// What a subcommand is. Only main.cpp knows the argument parser, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace flatring::host {

enum class exit_code : int { done = 0, gate_failed = 1, bad_input = 2 };

// `name` is "--flag", "-o,--output", or in capitals for a positional argument, which is required.
struct parameter {
  std::string name;
  std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<double>*,
               std::optional<uint64_t>*>
      target;
  std::string help;
  bool required = false;
};

using parameter_list = std::vector<parameter>;

struct command {
  const char* name;
  const char* help;
  parameter_list parameters;  // their targets live as long as `run`
  std::function<exit_code()> run;
};

// `Options` holds what the parameters point to, and has declare(parameters) and run().
template <class Options>
command make_command(const char* name, const char* help) {
  const auto options = std::make_shared<Options>();
  command made{name, help, {}, [options] { return options->run(); }};
  options->declare(made.parameters);
  return made;
}

command summary_command();
command events_command();
command explain_command();
command export_command();
command diff_command();
command check_command();
command compare_command();
command query_command();
command listen_command();

}  // namespace flatring::host
