// SPDX-License-Identifier: MIT
//
// Files that appear in a folder together, or not at all.
#pragma once

#include <filesystem>
#include <vector>

#include "platform/process.hpp"

namespace flatring::host {

// The files are written in a hidden folder inside the destination. Until commit() succeeds, an
// exception or a signal leaves the destination as it was. Its other files are never touched.
class output_folder {
 public:
  explicit output_folder(std::filesystem::path destination);
  ~output_folder();
  output_folder(const output_folder&) = delete;
  output_folder& operator=(const output_folder&) = delete;

  // Where to write the file that is to have this name, which may include a subfolder.
  std::filesystem::path add(const std::filesystem::path& name);

  // The files that are replaced all leave before the first new one arrives, so that old and new
  // never mix. The file added last leaves first and arrives last: let it be the index.
  void commit();

 private:
  signal_delay signals_;
  std::filesystem::path destination_;
  std::filesystem::path hidden_;
  std::vector<std::filesystem::path> names_;
  bool made_destination_ = false;
  bool holds_old_files_ = false;
};

}  // namespace flatring::host
