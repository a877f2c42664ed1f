// SPDX-License-Identifier: MIT
//
// Puts the lines of one text sink in order, mends them from parity, and joins their bytes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/text/scan.hpp"
#include "formats/text/text_form.hpp"

namespace flatring::host {

class line_joiner {
 public:
  // `limit` bounds the bytes that missing lines stand for, and must outlive it.
  explicit line_joiner(dump_list& limit) : limit_(limit) {}

  void add(const logged_line& item);
  void finish();

  // Those that have ended since the last call, less any bytes that take_bytes() has returned.
  std::vector<text_dump> take_dumps() { return std::exchange(ended_, {}); }

  // For a log too long to hold: the next bytes of the dump that is still open. It keeps back the
  // last lines, among which a late one may yet find its place.
  byte_buffer take_bytes();

 private:
  // Such as "0x1f (before line 40 of the log), 0x30 to 0x32 (before line 56)".
  class line_list {
   public:
    void add(uint32_t first, uint32_t last, uint64_t place);
    void report(std::string_view what, std::vector<std::string>& warnings) const;

   private:
    std::string text_;
    size_t count_ = 0;
  };

  struct open_dump {
    std::map<uint32_t, logged_line> lines;  // by number; the first may have been joined
    text_dump result;
    line_list restored;
    line_list missing;
    uint64_t joined_until = 0;  // these two are numbers of lines
    uint32_t next_number = 0;
    std::optional<uint32_t> next_offset;
  };

  void place(const logged_line& item, uint32_t next);
  void join_until(uint64_t end);
  void end_dump();

  dump_list& limit_;
  std::optional<logged_line> waiting_;  // the line after it tells where it belongs
  open_dump open_;
  std::vector<text_dump> ended_;
};

}  // namespace flatring::host
