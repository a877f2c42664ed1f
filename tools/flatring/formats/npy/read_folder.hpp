// SPDX-License-Identifier: MIT
//
// Reads a folder of NumPy arrays. An export's index says what each is; without one, its name does.
#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "model/logged_tensors.hpp"

namespace flatring::host {

struct npy_folder {
  std::deque<tensor> arrays;
  std::vector<logged_tensor> tensors;  // they point into `arrays`
  std::vector<std::string> stems;      // of their files; none where an index says what each is
  std::vector<std::string> warnings;
};

// Errors name the file.
void read_npy_folder(const std::filesystem::path& folder, npy_folder& result);

// Throws where the file is damaged or its elements are not plain numbers.
tensor read_npy(byte_view bytes);

}  // namespace flatring::host
