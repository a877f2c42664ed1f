// SPDX-License-Identifier: MIT
#include "platform/output_folder.hpp"

#include <utility>

#include "platform/files.hpp"
#include "support/error.hpp"

namespace flatring::host {

output_folder::output_folder(std::filesystem::path destination)
    : destination_(std::move(destination)),
      hidden_(destination_ / fmt::format(".{}.part", process_number())) {
  std::error_code failure;
  made_destination_ = std::filesystem::create_directories(destination_, failure);
  // One that a killed export left behind may hold the old files.
  while (!failure && !std::filesystem::create_directory(hidden_, failure)) hidden_ += "~";
  if (failure) {
    throw error("{}: cannot make this folder: {}; give -o a folder's name", destination_.string(),
                failure.message());
  }
}

output_folder::~output_folder() {
  std::error_code ignored;
  if (!holds_old_files_) std::filesystem::remove_all(hidden_, ignored);
  if (made_destination_) std::filesystem::remove(destination_, ignored);  // only if it is empty
}

std::filesystem::path output_folder::add(const std::filesystem::path& name) {
  if (signals_.one_waits()) throw error("{}: interrupted; it is unchanged", destination_.string());
  const std::filesystem::path target = destination_ / name;
  input_guard::refuse_if_read(target);
  std::error_code ignored;  // writing the file reports it
  if (std::filesystem::is_directory(target, ignored)) {
    throw error("{}: a folder is in the way; give -o another name", target.string());
  }
  std::filesystem::create_directories((hidden_ / "new" / name).parent_path(), ignored);
  names_.push_back(name);
  return hidden_ / "new" / name;
}

void output_folder::commit() {
  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> moves;
  std::error_code failure;
  for (auto name = names_.rbegin(); name != names_.rend(); ++name) {
    if (!exists(std::filesystem::symlink_status(destination_ / *name, failure))) continue;
    moves.emplace_back(destination_ / *name, hidden_ / "old" / *name);
  }
  for (const auto& name : names_) moves.emplace_back(hidden_ / "new" / name, destination_ / name);

  for (size_t done = 0; done != moves.size(); ++done) {
    const auto& [from, to] = moves[done];
    std::filesystem::create_directories(to.parent_path(), failure);
    if (!failure) std::filesystem::rename(from, to, failure);
    if (!failure) continue;
    for (std::error_code stuck; done-- != 0; holds_old_files_ = holds_old_files_ || stuck) {
      std::filesystem::rename(moves[done].second, moves[done].first, stuck);
    }
    throw error("{}: cannot write it: {}; check the folder, its permissions and the free space",
                destination_.string(), failure.message());
  }
}

}  // namespace flatring::host
