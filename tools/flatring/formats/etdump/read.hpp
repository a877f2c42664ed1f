// SPDX-License-Identifier: MIT
//
// Reads ETDump files, ETDumpGen's and ours, with the official FlatBuffers library and verifier.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include "formats/etdump/input.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// The size that the dump starting here claims, prefix included, if the bytes begin like one.
// It is larger than `bytes` where the dump is truncated.
std::optional<size_t> etdump_size(byte_view bytes);

// The first bytes from offset `from` on that begin like a dump, with the size that they claim.
std::optional<byte_range> find_etdump(byte_view bytes, size_t from);

// `bytes` begin with the dump, at any alignment, and may go on; `tensors` is its debug buffer.
// Throws an error with the cause where it is truncated, damaged, too large or no ETDump.
// The content points into both.
etdump_content read_etdump(byte_view bytes, std::optional<byte_view> tensors);

// The same as one trace, or as several from an export of several.
std::vector<trace> read_etdump_traces(byte_view bytes, std::optional<byte_view> tensors);

// Where writers put a dump's debug buffer. The first name is that of ExecuTorch's Arm runner.
inline std::filesystem::path debug_buffer_beside(std::filesystem::path dump) {
  if (dump.filename() == "etdump.bin") dump.replace_filename("debug_buffer.bin");
  return dump.replace_extension(".bin");
}

}  // namespace flatring::host
