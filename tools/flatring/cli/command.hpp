// SPDX-License-Identifier: MIT
//
// What a subcommand is. Only main.cpp knows the argument parser, which is slow to compile.
#pragma once

#include <cstdint>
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

class command {
 public:
  virtual ~command() = default;
  // Adds parameters whose targets are members of this object.
  virtual void declare(parameter_list& parameters) = 0;
  virtual exit_code run() = 0;
};

std::unique_ptr<command> make_summary_command();
std::unique_ptr<command> make_events_command();
std::unique_ptr<command> make_export_command();
std::unique_ptr<command> make_diff_command();
std::unique_ptr<command> make_compare_command();
std::unique_ptr<command> make_query_command();
std::unique_ptr<command> make_listen_command();

}  // namespace flatring::host
