// SPDX-License-Identifier: MIT
//
// Picks the firmware's own text out of the bytes of a live link, in which frames may interrupt it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/native/frames.hpp"

namespace flatring::host {

// Its text is printable, without colour codes. It leaves out the lines of the text form, and those
// that hold what is left of a damaged frame.
class console_text {
 public:
  void feed(byte_view bytes);

  // The lines that have ended since the last call.
  std::vector<std::string> take_lines() { return std::exchange(lines_, {}); }

  // What has come of the next one, such as a prompt.
  std::string unfinished() const;

 private:
  void add_text(std::string_view text);

  frame_decoder decoder_;
  std::string held_;  // the input from `taken_` on
  uint64_t taken_ = 0;
  std::string line_;
  std::vector<std::string> lines_;
};

}  // namespace flatring::host
