// SPDX-License-Identifier: MIT
//
// The trace model as bytes, and back, for a file format that has no field for most of it.
// The encoding is a stored format: see docs/reference/formats.md.
#pragma once

#include <string_view>

#include "model/trace.hpp"

namespace flatring::host {

// Names and tensor bytes are stored elsewhere, by the caller.
class packing_context {
 public:
  virtual ~packing_context() = default;
  virtual uint64_t reference(string_id name) = 0;  // 0 for 0
  virtual uint64_t offset(const tensor& item) = 0;
};

class unpacking_context {
 public:
  virtual ~unpacking_context() = default;
  virtual string_id name(uint64_t reference) = 0;
  virtual void fill(tensor& item, uint64_t offset, uint64_t bytes) = 0;
  // Called before memory is taken, with the size that the items would have in another format.
  virtual void charge(uint64_t bytes) = 0;
  // Throws. `cause` goes on from a subject, as in "is cut short".
  virtual void refuse(std::string_view cause) = 0;
};

// Everything but the events: build id, clock, system, health and runs.
byte_buffer pack_description(const trace& source, packing_context& context);
byte_buffer pack_event(const trace& source, const event& item, packing_context& context);

void unpack_description(byte_view bytes, unpacking_context& context, trace& target);

// Appends the event, unless it is of a kind from a later version.
void unpack_event(byte_view bytes, unpacking_context& context, trace& target);

}  // namespace flatring::host
