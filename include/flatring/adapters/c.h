/* SPDX-License-Identifier: MIT
 *
 * flatring for C99. One C++ file of the firmware defines these functions by including
 * c_functions.hpp, which ties them to a tracer. See docs/reference/adapters.md.
 *
 * No call allocates, blocks or aborts, and each copies what it is given before it returns.
 * Context: any task or maskable interrupt of one core, unless a function says otherwise.
 * The structs are room for the library's own use: declare them, and never look inside.
 */
#ifndef FLATRING_ADAPTERS_C_H
#define FLATRING_ADAPTERS_C_H

#include <stddef.h>
#include <stdint.h>

/* At 0, every call compiles to nothing, and no C++ file is needed. */
#ifndef FLATRING_ENABLED
#define FLATRING_ENABLED 1
#endif

#if FLATRING_ENABLED
#define FLATRING_DETAIL_C(result, function, parameters) result function parameters;
#else
#define FLATRING_DETAIL_C(result, function, parameters)                             \
  __attribute__((always_inline, unused)) static inline result function parameters { \
    return (result)0;                                                               \
  }
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
extern "C" {
#endif

/* flatring::status. Later versions may add to these. */
typedef int flatring_status;
enum {
  FLATRING_OK = 0,
  /* The event was lost. */
  FLATRING_RING_FULL = 1,
  FLATRING_OVERWRITTEN = 2,
  FLATRING_NOT_ATTACHED = 3,
  FLATRING_FROZEN = 4,
  FLATRING_INVALID_ARGUMENT = 5,
  FLATRING_BAD_DELEGATE_ID = 6,
  FLATRING_WRONG_SPAN_KIND = 7,
  /* The event was recorded without a part of it. */
  FLATRING_NO_TENSOR_MEMORY = 8,
  FLATRING_TENSOR_RING_FULL = 9,
  FLATRING_UNKNOWN_DTYPE = 10,
  FLATRING_NAME_TABLE_FULL = 11,
  FLATRING_NAME_CUT = 12,
  FLATRING_METADATA_CUT = 13,
  FLATRING_LATE_ALLOCATOR = 14,
  FLATRING_OPEN_SPANS_FULL = 15,
  /* Nothing was lost, but times may be wrong. */
  FLATRING_MISUSE = 16,
  FLATRING_CLOCK_TAKEN = 17
};

/* ExecuTorch's ScalarType numbers. */
typedef uint8_t flatring_dtype;
enum {
  FLATRING_UINT8 = 0,
  FLATRING_INT8 = 1,
  FLATRING_INT16 = 2,
  FLATRING_INT32 = 3,
  FLATRING_INT64 = 4,
  FLATRING_FLOAT16 = 5,
  FLATRING_FLOAT32 = 6,
  FLATRING_FLOAT64 = 7,
  FLATRING_BOOL = 11,
  FLATRING_QINT8 = 12,
  FLATRING_QUINT8 = 13,
  FLATRING_QINT32 = 14,
  FLATRING_BFLOAT16 = 15,
  FLATRING_QUINT4X2 = 16,
  FLATRING_QUINT2X4 = 17,
  FLATRING_BITS16 = 22,
  FLATRING_FLOAT8_E5M2 = 23,
  FLATRING_FLOAT8_E4M3FN = 24,
  FLATRING_FLOAT8_E5M2FNUZ = 25,
  FLATRING_FLOAT8_E4M3FNUZ = 26,
  FLATRING_UINT16 = 27,
  FLATRING_UINT32 = 28,
  FLATRING_UINT64 = 29
};

/* No instruction, delegate number or bundled input. */
#define FLATRING_NONE (-1)

typedef struct flatring_span {
  uint64_t reserved[4];
} flatring_span;

typedef struct flatring_allocator {
  uint64_t reserved[3];
} flatring_allocator;

typedef struct flatring_tensor {
  uint64_t reserved[6];
  void* reserved_pointers[10];
} flatring_tensor;

/* Takes the next bytes of an output. Returns 0, or anything else to give up. It may block. */
typedef int (*flatring_sink)(void* context, const void* data, size_t size);

/* The formatter takes these lines for calls. */
/* clang-format off */

/* Set-up and time */

/* Starts an empty trace in any memory, while nothing logs. A rate of 0 is unknown. */
FLATRING_DETAIL_C(flatring_status, flatring_attach, (void* memory, size_t size, uint64_t clock_hz))

/* Lets the host tell whether an ELF file belongs to this trace. The first 20 bytes are kept. */
FLATRING_DETAIL_C(flatring_status, flatring_set_build_id, (const void* id, size_t size))

FLATRING_DETAIL_C(uint64_t, flatring_now, (void))

/* Call at least once in each half wrap of the counter. */
FLATRING_DETAIL_C(flatring_status, flatring_tick, (void))

/* How often a status has occurred since flatring_attach() or the last dump. */
FLATRING_DETAIL_C(uint32_t, flatring_count, (flatring_status reason))

/* Stops recording and makes the memory a capture that needs no ELF. Safe in a fault handler. */
FLATRING_DETAIL_C(flatring_status, flatring_freeze, (void))

/* Context */

FLATRING_DETAIL_C(flatring_status, flatring_begin_run, (const char* name, int32_t bundled_input))

/* Records a task switch, and returns the task before. For a handler, see c/system.h. */
FLATRING_DETAIL_C(uint16_t, flatring_set_task, (uint16_t task))
#define FLATRING_INTERRUPT_TASK(number) ((uint16_t)(0x8000 | (number)))

/* Spans. What became of one is known only at its end. */

/* FLATRING_BEGIN_SPAN(&span, "literal", instruction) records its name by address: no copy. */
#define FLATRING_BEGIN_SPAN(span, text, instruction)                              \
  do {                                                                            \
    __attribute__((aligned(4))) static const char flatring_text[] = "" text;      \
    flatring_detail_begin_literal_span(span, flatring_text, instruction);         \
  } while (0)
FLATRING_DETAIL_C(flatring_span*, flatring_detail_begin_literal_span,
                  (flatring_span* span, const char* aligned_literal, int32_t instruction))

/* Returns `span`. */
FLATRING_DETAIL_C(flatring_span*, flatring_begin_span,
                  (flatring_span* span, const char* name, int32_t instruction))
FLATRING_DETAIL_C(flatring_status, flatring_end_span, (const flatring_span* span))

/* Delegate events have a name and FLATRING_NONE, or NULL and a number. */

/* Returns `span`. */
FLATRING_DETAIL_C(flatring_span*, flatring_begin_delegate,
                  (flatring_span* span, const char* name, int32_t number, int32_t instruction))
FLATRING_DETAIL_C(flatring_status, flatring_end_delegate,
                  (const flatring_span* span, const void* metadata, size_t metadata_size))

/* With the backend's own times, on any clock. */
FLATRING_DETAIL_C(flatring_status, flatring_log_delegate,
                  (const char* name, int32_t number, int32_t instruction, uint64_t start,
                   uint64_t end, const void* metadata, size_t metadata_size))

/* Memory. Allocators are numbered anew in each run, before its first event. */

FLATRING_DETAIL_C(flatring_status, flatring_add_allocator,
                  (flatring_allocator* allocator, const char* name))
FLATRING_DETAIL_C(flatring_status, flatring_log_allocation,
                  (const flatring_allocator* allocator, uint64_t size))

/* Values */

FLATRING_DETAIL_C(flatring_status, flatring_log_integer, (int32_t instruction, int64_t value))
FLATRING_DETAIL_C(flatring_status, flatring_log_double, (int32_t instruction, double value))
FLATRING_DETAIL_C(flatring_status, flatring_log_bool, (int32_t instruction, int value))

/* Describes a row-major tensor. This and the calls after it return `tensor`. They keep the pointers
 * that they are given, which flatring_log_tensor() follows. */
FLATRING_DETAIL_C(flatring_tensor*, flatring_tensor_init,
                  (flatring_tensor* tensor, const void* data, flatring_dtype type, size_t rank,
                   const int32_t* sizes))
/* In elements, one for each size. */
FLATRING_DETAIL_C(flatring_tensor*, flatring_tensor_set_strides,
                  (flatring_tensor* tensor, const int32_t* strides))
/* real value = scale * (element - zero_point) */
FLATRING_DETAIL_C(flatring_tensor*, flatring_tensor_set_quantization,
                  (flatring_tensor* tensor, float scale, int32_t zero_point))
FLATRING_DETAIL_C(flatring_tensor*, flatring_tensor_set_delegate,
                  (flatring_tensor* tensor, const char* name, int32_t number))
/* Which of its operator's results it is, from 0. */
FLATRING_DETAIL_C(flatring_tensor*, flatring_tensor_set_result,
                  (flatring_tensor* tensor, int32_t index))
FLATRING_DETAIL_C(flatring_tensor*, flatring_tensor_set_program_output, (flatring_tensor* tensor))

FLATRING_DETAIL_C(flatring_status, flatring_log_tensor,
                  (int32_t instruction, const flatring_tensor* tensor))

/* The dump */

enum {
  FLATRING_DUMP_EXACT = 1, /* write everything, even what the Inspector cannot open */
  FLATRING_DUMP_KEEP = 2   /* leave the events in the ring */
};

/* Sends an ETDump to `dump`, and then its debug buffer to `tensors`, which may be NULL. Each gets
 * its own context. Returns the size of the ETDump, and frees the ring. Returns 0, and keeps the
 * events, if a sink gives up or an option is unknown. With a NULL `dump` it only returns the size.
 * Recording goes on meanwhile. */
FLATRING_DETAIL_C(size_t, flatring_write_etdump,
                  (flatring_sink dump, void* dump_context, flatring_sink tensors,
                   void* tensors_context, uint32_t options))

/* clang-format on */

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#include "c/stream.h"
#include "c/system.h"

#endif
