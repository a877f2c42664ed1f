// SPDX-License-Identifier: MIT
//
// Reads members of a zip file that is in memory.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "support/bytes.hpp"

namespace flatring::host {

class zip_archive {
 public:
  // `file` must outlive the archive.
  explicit zip_archive(byte_view file);
  ~zip_archive();
  zip_archive(const zip_archive&) = delete;
  zip_archive& operator=(const zip_archive&) = delete;

  // Whether the list of members could be read to its end.
  bool is_whole() const;

  // The size that the member claims to unpack to. Nothing where there is no such member.
  std::optional<uint64_t> size_of(const std::string& name) const;

  // Nothing where the member is absent or damaged. It allocates size_of(name) bytes: check that.
  std::optional<std::string> unpack(const std::string& name);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace flatring::host
