#include "commands/export.hpp"
#include "support/error.hpp"
namespace flatring::host {
void export_html(const export_request&) { throw error("not built yet"); }
}  // namespace flatring::host
