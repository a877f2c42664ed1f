// SPDX-License-Identifier: MIT
#include <algorithm>

#include "formats/export.hpp"
#include "formats/npy/write.hpp"
#include "platform/terminal.hpp"
#include "support/error.hpp"

namespace flatring::host {

void export_npy(const export_request& request) {
  if (request.output == "-") throw error("-o -: NumPy arrays go into a folder; give its name");
  const auto has_tensors = [](const trace& source) { return !list_tensors(source).empty(); };
  if (std::ranges::none_of(request.traces, has_tensors)) {
    throw error("{}: it holds no tensors; log them with log_tensor()", request.traces[0].source);
  }
  for (size_t index = 0; index < request.traces.size(); ++index) {
    const std::vector<logged_tensor> tensors = list_tensors(request.traces[index]);
    if (tensors.empty()) continue;
    std::filesystem::path folder = request.output;
    if (request.traces.size() > 1) folder /= fmt::format("trace{}", index + 1);
    const size_t arrays = write_npy_folder(tensors, folder);
    if (arrays == tensors.size()) continue;
    warn(fmt::format("{}: {} of {} tensors have no elements, and are only listed in index.json.",
                     request.traces[index].source, tensors.size() - arrays, tensors.size()));
  }
}

}  // namespace flatring::host
