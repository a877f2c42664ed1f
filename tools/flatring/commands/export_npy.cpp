#include "commands/export.hpp"
#include "support/error.hpp"
namespace flatring::host {
void export_npy(const export_request&) { throw error("not built yet"); }
}  // namespace flatring::host
