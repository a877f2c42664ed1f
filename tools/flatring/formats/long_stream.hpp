// SPDX-License-Identifier: MIT
//
// A capture that may be a stream too long to hold: tells whether it is, and reads it either way.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/load.hpp"
#include "formats/native/stream_follower.hpp"
#include "platform/files.hpp"

namespace flatring::host {

class long_stream {
 public:
  // Only one file alone, of frames in binary or in text lines, can be long. The arguments must
  // outlive it.
  long_stream(const std::vector<std::string>& paths, const load_options& options,
              observer& watcher);

  bool is_long() const { return is_long_; }
  bool can_read_again() const { return input_ && input_->size(); }
  size_t batch_events() const { return follow_.batch_events; }

  // Passes the picked streams to `consumer`, and returns their traces without events. Returns
  // nothing where the file turns out to hold pieces that need joining, and is small enough for
  // that.
  std::optional<std::vector<trace>> read(const std::string& label, bool cuts_spans,
                                         const batch_consumer& consumer);

  // Of the last reading; see stream_follower.
  uint64_t missed_spans() const { return missed_spans_; }

  // As load_captures(). From a pipe, only in place of read().
  std::vector<trace> load_whole();

 private:
  std::optional<uint64_t> look_at_start();
  void probe();
  bool read_ahead(uint64_t size);
  bool feed_all(stream_follower& follower, const std::string& label);
  bool can_load_whole() const;

  const std::vector<std::string>& paths_;
  const load_options& options_;
  observer& watcher_;
  std::optional<input_stream> input_;
  byte_buffer start_;  // what was read to decide
  bool is_long_ = false;
  bool is_text_ = false;
  follow_options follow_;
  known_late_spans late_;
  uint64_t missed_spans_ = 0;
};

}  // namespace flatring::host
