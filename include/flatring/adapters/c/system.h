/* SPDX-License-Identifier: MIT
 *
 * The part of c.h for tracing a whole system: tasks, interrupts, instants, counters, regions, the
 * clock and the flight recorder. Each function does what its namesake of the tracer does.
 *
 * A function that needs a member of the config names it. Without that member, or without its kind
 * in the config's `kinds`, it records nothing, and returns and counts FLATRING_INVALID_ARGUMENT.
 */
#include "../c.h"

#ifndef FLATRING_ADAPTERS_C_SYSTEM_H
#define FLATRING_ADAPTERS_C_SYSTEM_H

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
extern "C" {
#endif

/* From FLATRING_LITERAL() or flatring_intern(), and good until the next flatring_attach().
 * NULL is no name. It is no address: never follow it. */
typedef const struct flatring_detail_name* flatring_name;

/* A string literal as a name that is recorded by its address: no copy and no look-up. */
#define FLATRING_LITERAL(text)                                               \
  (__extension__({                                                           \
    __attribute__((aligned(4))) static const char flatring_text[] = "" text; \
    flatring_detail_literal(flatring_text);                                  \
  }))

/* In place of a time: the tracer reads its clock. */
#define FLATRING_NOW UINT64_MAX

typedef struct flatring_interrupt {
  uint64_t reserved[5];
} flatring_interrupt;

typedef uint8_t flatring_agent_kind;
enum { FLATRING_CPU = 0, FLATRING_DSP = 1, FLATRING_NPU = 2, FLATRING_GPU = 3 };

/* An argument of a region. `text` is its value, or `number` if that is NULL. */
typedef struct flatring_argument {
  flatring_name name;
  flatring_name text;
  int64_t number;
} flatring_argument;
#define FLATRING_MAX_ARGUMENTS 4

/* clang-format off */

/* Names */

/* Copies any string into the name table, the first time that it is seen. */
FLATRING_DETAIL_C(flatring_name, flatring_intern, (const char* text))
FLATRING_DETAIL_C(flatring_name, flatring_detail_literal, (const char* aligned_literal))

/* Returns `span`. */
FLATRING_DETAIL_C(flatring_span*, flatring_begin_named_span,
                  (flatring_span* span, flatring_name name, int32_t instruction))

FLATRING_DETAIL_C(flatring_status, flatring_set_chain, (int32_t chain))

/* Interrupts. A task switch between the two calls of either pair holds after the handler. */

/* First and last in a handler, with `handler` as one of its locals. Returns `handler`. */
FLATRING_DETAIL_C(flatring_interrupt*, flatring_begin_interrupt,
                  (flatring_interrupt* handler, flatring_name name, uint32_t number))
FLATRING_DETAIL_C(flatring_status, flatring_end_interrupt, (const flatring_interrupt* handler))

/* The same for hooks that share no scope. They need max_nested_interrupts. */
FLATRING_DETAIL_C(flatring_status, flatring_enter_interrupt, (flatring_name name, uint32_t number))
FLATRING_DETAIL_C(flatring_status, flatring_leave_interrupt, (uint32_t number))

/* Tasks, which are numbers below 32768. flatring_set_task() records the switches. */

FLATRING_DETAIL_C(flatring_status, flatring_task_created,
                  (uint16_t task, flatring_name name, int32_t priority))
FLATRING_DETAIL_C(flatring_status, flatring_task_is_idle, (uint16_t task))
FLATRING_DETAIL_C(flatring_status, flatring_task_ended, (uint16_t task))
FLATRING_DETAIL_C(flatring_status, flatring_task_ready, (uint16_t task))
/* `object` is NULL for a delay, and `holder` is a task or FLATRING_NONE. */
FLATRING_DETAIL_C(flatring_status, flatring_task_blocked,
                  (uint16_t task, flatring_name object, int32_t holder))
FLATRING_DETAIL_C(flatring_status, flatring_log_stack_headroom, (uint16_t task, uint32_t bytes))
/* Needs max_descriptions. */
FLATRING_DETAIL_C(flatring_status, flatring_describe_task, (uint16_t task, flatring_name name))

/* Events */

FLATRING_DETAIL_C(flatring_status, flatring_log_instant, (flatring_name name, int32_t instruction))
FLATRING_DETAIL_C(flatring_status, flatring_log_counter, (flatring_name name, int64_t value))
FLATRING_DETAIL_C(flatring_status, flatring_log_counter_double, (flatring_name name, double value))
/* Needs max_descriptions. */
FLATRING_DETAIL_C(flatring_status, flatring_describe_counter,
                  (flatring_name name, flatring_name unit))

/* Between two readings of flatring_now(); `end` may be FLATRING_NOW. */
FLATRING_DETAIL_C(flatring_status, flatring_log_span,
                  (flatring_name name, uint64_t start, uint64_t end, int32_t instruction))
/* The same with a category, which may be NULL, and up to FLATRING_MAX_ARGUMENTS arguments. */
FLATRING_DETAIL_C(flatring_status, flatring_log_region,
                  (flatring_name name, flatring_name category, uint64_t start, uint64_t end,
                   const flatring_argument* arguments, size_t argument_count))

/* A kernel that an accelerator ran, and a transfer. Agent 0 is this core. */
FLATRING_DETAIL_C(flatring_status, flatring_log_dispatch,
                  (flatring_name kernel, uint32_t agent, uint64_t start, uint64_t end,
                   int32_t instruction))
FLATRING_DETAIL_C(flatring_status, flatring_log_copy,
                  (flatring_name name, uint32_t source_agent, uint32_t destination_agent,
                   uint64_t size, uint64_t start, uint64_t end))

/* Names an accelerator. `clock_hz` is the rate of its own clock, or 0 if it is timed by the
 * tracer's. Needs max_descriptions. */
FLATRING_DETAIL_C(flatring_status, flatring_describe_agent,
                  (uint32_t agent, flatring_name name, flatring_agent_kind kind, uint64_t clock_hz))
/* Says what the agent's own clock reads now. Needs max_sync_marks. */
FLATRING_DETAIL_C(flatring_status, flatring_sync_agent, (uint32_t agent, uint64_t agent_time))

/* A heap that frees. It is known by its name, and needs no flatring_add_allocator(). */
FLATRING_DETAIL_C(flatring_status, flatring_log_malloc,
                  (flatring_name heap, uintptr_t address, size_t size))
FLATRING_DETAIL_C(flatring_status, flatring_log_free, (flatring_name heap, uintptr_t address))

/* The clock. The first two need max_clock_changes, and the third max_sync_marks. */

FLATRING_DETAIL_C(flatring_status, flatring_change_clock, (uint64_t hz))
FLATRING_DETAIL_C(flatring_status, flatring_log_sleep, (uint64_t nanoseconds))
FLATRING_DETAIL_C(flatring_status, flatring_sync_cores, (uint32_t id))

/* Statistics */

/* Takes the new records into the totals and the longest run. Call it in idle time, before the ring
 * has turned once. Needs max_statistics or worst_run_bytes. */
FLATRING_DETAIL_C(flatring_status, flatring_fold, (void))

/* The flight recorder */

/* For a fault that the firmware survives. */
FLATRING_DETAIL_C(flatring_status, flatring_log_fault, (uintptr_t pc, uintptr_t lr, uint32_t cause))
/* In a fault handler: records the fault, and then does what flatring_freeze() does. */
FLATRING_DETAIL_C(flatring_status, flatring_freeze_at_fault,
                  (uintptr_t pc, uintptr_t lr, uint32_t cause))
FLATRING_DETAIL_C(flatring_status, flatring_resume, (void))
/* 0 while detached or frozen. */
FLATRING_DETAIL_C(int, flatring_recording, (void))
/* Needs triggers. */
FLATRING_DETAIL_C(flatring_status, flatring_trigger,
                  (flatring_name name, uint32_t before, uint32_t after))

/* 1 if any of these category bits is on. */
FLATRING_DETAIL_C(int, flatring_categories_on, (uint32_t categories))
/* Needs runtime_categories. */
FLATRING_DETAIL_C(flatring_status, flatring_set_categories, (uint32_t categories))

/* clang-format on */

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#endif
