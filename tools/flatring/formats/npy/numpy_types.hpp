// SPDX-License-Identifier: MIT
//
// What the reader and the writer of NumPy files share.
#pragma once

#include <flatring/format/digest.hpp>
#include <string>
#include <string_view>

namespace flatring::host {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

// Beside an export's arrays, this file holds what a .npy file cannot.
inline constexpr std::string_view npy_index_name = "index.json";
inline constexpr std::string_view npy_index_format = "flatring-tensors";
inline constexpr int npy_index_version = 1;

// The dtypes that NumPy has.
inline constexpr dtype numpy_dtypes[] = {
    dtype::boolean, dtype::int8,   dtype::int16,  dtype::int32,   dtype::int64,   dtype::uint8,
    dtype::uint16,  dtype::uint32, dtype::uint64, dtype::float16, dtype::float32, dtype::float64};

// As in "f4", without the byte order.
inline std::string numpy_code(dtype type) {
  const detail::number_format format = detail::format_of(type);
  const char integer = format.kind == detail::number_kind::signed_integer ? 'i' : 'u';
  const char kind = type == dtype::boolean ? 'b' : format.is_float() ? 'f' : integer;
  return kind + std::to_string(detail::element_bytes(type));
}

}  // namespace flatring::host
