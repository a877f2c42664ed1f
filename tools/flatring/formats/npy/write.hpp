// SPDX-License-Identifier: MIT
//
// Writes a folder of NumPy arrays, one for each tensor, and an index of them all.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "model/logged_tensors.hpp"

namespace flatring::host {

// Returns the number of arrays: a tensor without its elements is only in the index. File names
// are made of numbers and fixed words, and of a delegate id's ASCII letters and digits.
size_t write_npy_folder(const std::vector<logged_tensor>& tensors,
                        const std::filesystem::path& folder);

}  // namespace flatring::host
