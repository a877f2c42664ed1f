// SPDX-License-Identifier: MIT
//
// Takes the bytes of one text sink out of a log that is too long to hold.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/text/line_joiner.hpp"

namespace flatring::host {

// It follows the sink whose line comes first.
class long_log {
 public:
  // Gets the bytes in order, with zeros for those of missing lines. With the last bytes of each
  // dump come its warnings.
  using consumer =
      std::function<void(byte_buffer, std::optional<std::vector<std::string>> warnings)>;

  explicit long_log(consumer output) : output_(std::move(output)) {}
  long_log(const long_log&) = delete;
  long_log& operator=(const long_log&) = delete;

  // Throws where the lines that are missing at one place stand for too many bytes.
  void feed(byte_view log);
  void finish();

  // It passed over the lines of another sink, or over binary frames.
  bool has_other_pieces() const { return has_other_pieces_; }

 private:
  void take_lines(size_t size);
  void hand_over();

  consumer output_;
  byte_buffer held_;  // the start of a line
  line_finder finder_;
  dump_list limit_{max_hole_bytes};
  line_joiner joiner_{limit_};
  std::optional<uint16_t> id_;
  bool has_other_pieces_ = false;

  static constexpr uint64_t max_hole_bytes = 32 << 20;
};

}  // namespace flatring::host
