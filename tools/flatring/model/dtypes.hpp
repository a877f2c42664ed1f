// SPDX-License-Identifier: MIT
//
// The names of dtypes: NumPy's, and PyTorch's for those that NumPy lacks.
#pragma once

#include <flatring/format/vocabulary.hpp>
#include <string>

namespace flatring::host {

inline std::string dtype_name(dtype type) {
  switch (type) {
    case dtype::uint8: return "uint8";
    case dtype::int8: return "int8";
    case dtype::int16: return "int16";
    case dtype::int32: return "int32";
    case dtype::int64: return "int64";
    case dtype::float16: return "float16";
    case dtype::float32: return "float32";
    case dtype::float64: return "float64";
    case dtype::boolean: return "bool";
    case dtype::qint8: return "qint8";
    case dtype::quint8: return "quint8";
    case dtype::qint32: return "qint32";
    case dtype::bfloat16: return "bfloat16";
    case dtype::quint4x2: return "quint4x2";
    case dtype::quint2x4: return "quint2x4";
    case dtype::bits16: return "bits16";
    case dtype::float8_e5m2: return "float8_e5m2";
    case dtype::float8_e4m3fn: return "float8_e4m3fn";
    case dtype::float8_e5m2fnuz: return "float8_e5m2fnuz";
    case dtype::float8_e4m3fnuz: return "float8_e4m3fnuz";
    case dtype::uint16: return "uint16";
    case dtype::uint32: return "uint32";
    case dtype::uint64: return "uint64";
  }
  return "unknown_" + std::to_string(static_cast<unsigned>(type));
}

}  // namespace flatring::host
