#include "commands/command.hpp"
#include "support/error.hpp"
namespace flatring::host {
namespace {
struct pending : command {
  void declare(parameter_list&) override {}
  exit_code run() override { throw error("not built yet"); }
};
}  // namespace
std::unique_ptr<command> make_events_command() { return std::make_unique<pending>(); }
}  // namespace flatring::host
