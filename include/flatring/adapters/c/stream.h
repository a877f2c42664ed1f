/* SPDX-License-Identifier: MIT
 *
 * The part of c.h that sends a trace while recording goes on: as frames, or as lines of text.
 * See docs/reference/streaming.md.
 *
 * Context: one caller at a time for the stream, and for each text sink.
 */
#include "../c.h"

#ifndef FLATRING_ADAPTERS_C_STREAM_H
#define FLATRING_ADAPTERS_C_STREAM_H

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
extern "C" {
#endif

/* Takes what it can of a stream's next bytes, and returns how many that was. */
typedef size_t (*flatring_stream_sink)(void* context, const void* data, size_t size);

/* Gets each line zero-terminated, with no line end, and of 104 characters at most. */
typedef void (*flatring_printer)(const char* line);

typedef struct flatring_text_sink {
  uint64_t reserved[18];
} flatring_text_sink;

/* clang-format off */

/* Calls `sink` until it takes nothing, or all that was recorded before this call is sent. Returns
 * 1 for the former, which may be within a frame: other text must then wait. So where printf shares
 * the link, use a sink that blocks until it has taken all. */
FLATRING_DETAIL_C(int, flatring_drain, (flatring_stream_sink sink, void* context))

/* Asks for a complete capture: all names once more, open spans and the final counts. Then drain. */
FLATRING_DETAIL_C(flatring_status, flatring_flush, (void))

/* For DMA: returns how many bytes wait at *data. They stay until flatring_advance() passes them. */
FLATRING_DETAIL_C(size_t, flatring_peek, (const void** data))
FLATRING_DETAIL_C(flatring_status, flatring_advance, (size_t sent))

/* Checked lines, for a console that printf shares. Sinks that print at the same time need different
 * ids. Returns `text`. */
FLATRING_DETAIL_C(flatring_text_sink*, flatring_text_init,
                  (flatring_text_sink* text, flatring_printer print, uint16_t id))
/* A flatring_stream_sink whose context is a flatring_text_sink. It takes all the bytes. */
FLATRING_DETAIL_C(size_t, flatring_text_write, (void* text, const void* data, size_t size))
/* The same as a flatring_sink, for flatring_write_etdump(). */
FLATRING_DETAIL_C(int, flatring_text_dump, (void* text, const void* data, size_t size))
/* Prints the bytes that wait for a full line. */
FLATRING_DETAIL_C(flatring_status, flatring_text_flush, (flatring_text_sink* text))
/* Ends the dump. More bytes begin another. */
FLATRING_DETAIL_C(flatring_status, flatring_text_close, (flatring_text_sink* text))

/* Finds the trace that an earlier boot left in this memory. Call it before flatring_attach(), with
 * the same arguments. Returns how many bytes to send from *data: 0 after a power-on. */
FLATRING_DETAIL_C(size_t, flatring_surviving_trace,
                  (const void* memory, size_t size, const void** data))

/* clang-format on */

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#endif
