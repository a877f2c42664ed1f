// SPDX-License-Identifier: MIT
//
// Writes a trace to files for the Python tests to decode.
#pragma once

#include <flatring/etdump.hpp>
#include <flatring/flatring.hpp>

#include "board.hpp"

// "name", or "name007", with an extension.
class file_name {
 public:
  file_name(const char* stem, const char* extension, int32_t number = -1) {
    append(stem);
    for (int32_t unit = 100; number >= 0 && unit != 0; unit = unit == 100  ? 10
                                                              : unit == 10 ? 1
                                                                           : 0) {
      char digit[] = "0";
      for (; number >= unit; number -= unit) ++digit[0];  // Hexagon has no division here
      append(digit);
    }
    append(extension);
  }
  operator const char*() const { return text_; }

 private:
  void append(const char* part) {
    while (*part != '\0') text_[size_++] = *part++;
  }
  char text_[32] = {};
  size_t size_ = 0;
};

// Freezes the trace, so that the image needs no ELF.
template <class Config>
bool write_image(flatring::tracer<Config>& trace, const void* memory, size_t size, const char* stem,
                 int32_t number = -1) {
  const bool named = trace.freeze() == flatring::status::ok;
  board::file(file_name(stem, ".ram", number))(memory, size);
  return named;
}

template <class Config>
bool write_dump(flatring::tracer<Config>& trace, const char* stem, int32_t number = -1) {
  const board::file dump(file_name(stem, ".etdp", number));
  const board::file tensors(file_name(stem, ".bin", number));
  return flatring::write_etdump(trace, dump, tensors, flatring::etdump_mode::exact).ok();
}
