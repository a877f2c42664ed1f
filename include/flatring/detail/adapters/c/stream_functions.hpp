// SPDX-License-Identifier: MIT
//
// Defines the functions of adapters/c/stream.h. Only c_functions.hpp includes it.
#pragma once

#include "../../../stream.hpp"
#include "binding.hpp"

#if FLATRING_ENABLED && defined(FLATRING_C_TRACER)

namespace flatring::detail::c {

// Being inline, it has a section of its own, which the linker drops where nothing streams.
inline stream<c_config> the_stream;

FLATRING_DETAIL_INLINE text_sink& text_in(void* room) noexcept {
  return content_of<text_sink>(static_cast<flatring_text_sink*>(room));
}

// NOLINTBEGIN(misc-definitions-in-headers)
extern "C" {

int flatring_drain(flatring_stream_sink write, void* context) {
  const auto take = [=](const void* data, size_t size) { return write(context, data, size); };
  return the_stream.drain(flatring_detail_c_tracer(), take) ? 0 : 1;
}

flatring_status flatring_flush() {
  the_stream.flush();
  return FLATRING_OK;
}

size_t flatring_peek(const void** data) {
  const bytes_view next = the_stream.peek(flatring_detail_c_tracer());
  *data = next.data;
  return next.size;
}

flatring_status flatring_advance(size_t sent) {
  the_stream.advance(sent);
  return FLATRING_OK;
}

flatring_text_sink* flatring_text_init(flatring_text_sink* room, flatring_printer print,
                                       uint16_t id) {
  text_in(room) = text_sink(print, id);
  return room;
}

size_t flatring_text_write(void* room, const void* data, size_t size) {
  text_in(room)(data, size);
  return size;
}

int flatring_text_dump(void* room, const void* data, size_t size) {
  flatring_text_write(room, data, size);
  return 0;
}

flatring_status flatring_text_flush(flatring_text_sink* room) {
  text_in(room).flush();
  return FLATRING_OK;
}

flatring_status flatring_text_close(flatring_text_sink* room) {
  text_in(room).close();
  return FLATRING_OK;
}

size_t flatring_surviving_trace(const void* memory, size_t size, const void** data) {
  const bytes_view found = surviving_trace(memory, size);
  *data = found.data;
  return found.size;
}

}  // extern "C"
// NOLINTEND(misc-definitions-in-headers)

}  // namespace flatring::detail::c

#endif
