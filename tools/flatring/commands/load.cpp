#include "commands/load.hpp"
#include "support/error.hpp"
namespace flatring::host {
void load_options::declare(parameter_list&) {}
std::vector<trace> load_captures(const std::vector<std::string>&, const load_options&) {
  throw error("not built yet");
}
void warn_about_health(const std::vector<trace>&) {}
exit_code strict_outcome(const std::vector<trace>&, const load_options&) { return exit_code::done; }
}  // namespace flatring::host
