/* SPDX-License-Identifier: MIT
 *
 * Traces FreeRTOS. Include it at the end of FreeRTOSConfig.h, and call flatring_attach() before the
 * first task is created. See docs/guides/rtos.md.
 *
 * It defines the kernel's trace macros as calls of the C API. They expand inside the kernel's own
 * files, where its private structures are visible. It keeps no state and changes none.
 * Context: one core, and privileged tasks.
 */
#ifndef FLATRING_ADAPTERS_FREERTOS_H
#define FLATRING_ADAPTERS_FREERTOS_H

/* Some ports include FreeRTOSConfig.h from assembly. */
#if !defined(__ASSEMBLER__) && !defined(__IASMARM__) && !defined(__IAR_SYSTEMS_ASM__)
#include "c.h"

#pragma GCC diagnostic push
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif

/* The groups of hooks. Define one as 0 before this include to leave it out. */
#ifndef FLATRING_FREERTOS_TASKS
#define FLATRING_FREERTOS_TASKS 1 /* creation, switches, readiness and delays */
#endif
#ifndef FLATRING_FREERTOS_MUTEXES
#define FLATRING_FREERTOS_MUTEXES FLATRING_FREERTOS_TASKS
#endif
#ifndef FLATRING_FREERTOS_QUEUES
#define FLATRING_FREERTOS_QUEUES FLATRING_FREERTOS_TASKS /* and semaphores */
#endif
#ifndef FLATRING_FREERTOS_NOTIFICATIONS
#define FLATRING_FREERTOS_NOTIFICATIONS FLATRING_FREERTOS_TASKS /* stream buffers, event groups */
#endif
#ifndef FLATRING_FREERTOS_HEAP
#define FLATRING_FREERTOS_HEAP 1
#endif
/* A thousand ticks a second are more than a slow UART carries. Cortex-M, kernel 11 or later. */
#ifndef FLATRING_FREERTOS_TICK
#define FLATRING_FREERTOS_TICK 0
#endif

/* A task's number in the trace. StaticTask_t is the kernel's public mirror of a task's layout, and
 * this member of it is uxTCBNumber, which counts up from 1. 0 stays the code before the first task.
 */
#define FLATRING_FREERTOS_TASK(handle)                                                 \
  flatring_detail_task_number(((const StaticTask_t*)(const void*)(handle))->uxDummy10, \
                              sizeof(UBaseType_t))

/* By bytes, since the kernel wrote the number through another type. */
static inline uint16_t flatring_detail_task_number(const void* number, size_t size) {
  const unsigned char* const bytes = (const unsigned char*)number;
  return (uint16_t)(size == 1 ? bytes[0] : bytes[0] | (bytes[1] & 0x7F) << 8);
}

/* Records how much of its stack a task has never used. It scans that stack: call it from a task. */
#define FLATRING_FREERTOS_LOG_STACK(handle) \
  flatring_log_stack_headroom(              \
      FLATRING_FREERTOS_TASK(handle),       \
      (uint32_t)(uxTaskGetStackHighWaterMark(handle) * sizeof(StackType_t)))

#ifndef configUSE_TRACE_FACILITY
#define configUSE_TRACE_FACILITY 1
#endif
#ifndef INCLUDE_xTaskGetCurrentTaskHandle
#define INCLUDE_xTaskGetCurrentTaskHandle 1
#endif

#if FLATRING_ENABLED

#if !configUSE_TRACE_FACILITY
#error "flatring: set configUSE_TRACE_FACILITY to 1, which gives each task a number"
#endif
#if !INCLUDE_xTaskGetCurrentTaskHandle
#error "flatring: set INCLUDE_xTaskGetCurrentTaskHandle to 1, which tells the task that waits"
#endif
#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#error "flatring: a tracer serves one core; run a kernel on each, or set configNUMBER_OF_CORES to 1"
#endif

/* Whether the port's clock stops in sleep is something that only the firmware's author knows. */
#if defined(configUSE_TICKLESS_IDLE) && configUSE_TICKLESS_IDLE != 0
#ifndef FLATRING_FREERTOS_CLOCK_SLEEPS
#error \
    "flatring: define FLATRING_FREERTOS_CLOCK_SLEEPS: 1 if the clock stops in tickless idle, or 0"
#elif FLATRING_FREERTOS_CLOCK_SLEEPS
#define traceINCREASE_TICK_COUNT(ticks) \
  (void)flatring_log_sleep((uint64_t)(ticks) * (1000000000U / (configTICK_RATE_HZ)))
#endif
#endif

/* Keeps the tracer's time across the counter's wraps, and leaves the tick hook free. */
#define traceTASK_INCREMENT_TICK(count) (void)flatring_tick()

#define FLATRING_DETAIL_WAIT(object, holder) \
  (void)flatring_task_blocked(FLATRING_FREERTOS_TASK(xTaskGetCurrentTaskHandle()), object, holder)

#if FLATRING_FREERTOS_TASKS

/* Older kernels have no hook that tells the idle task, so it is known by its name and priority.
 * The kernel keeps at most `room` - 1 letters of a name. */
static inline int flatring_detail_is_named(const char* name, const char* wanted, size_t room) {
  size_t at = 0;
  while (name[at] != '\0' && name[at] == wanted[at]) ++at;
  return name[at] == wanted[at] || at + 1 == room;
}

/* The scheduler's start makes the idle task, and never returns to the code before it: task 0. */
#define traceTASK_CREATE(task)                                                                     \
  do {                                                                                             \
    (void)flatring_task_created(FLATRING_FREERTOS_TASK(task), flatring_intern((task)->pcTaskName), \
                                (int32_t)(task)->uxPriority);                                      \
    if ((task)->uxPriority == 0 &&                                                                 \
        flatring_detail_is_named((task)->pcTaskName, configIDLE_TASK_NAME,                         \
                                 sizeof(task)->pcTaskName)) {                                      \
      (void)flatring_task_is_idle(FLATRING_FREERTOS_TASK(task));                                   \
      (void)flatring_task_ended(0);                                                                \
    }                                                                                              \
  } while (0)
#define traceTASK_DELETE(task) (void)flatring_task_ended(FLATRING_FREERTOS_TASK(task))

/* This alone makes a switch: it also comes first, with no SWITCHED_OUT before it. The tracer
 * records nothing where the same task goes on. */
#define traceTASK_SWITCHED_IN() (void)flatring_set_task(FLATRING_FREERTOS_TASK(pxCurrentTCB))

#define traceMOVED_TASK_TO_READY_STATE(task) (void)flatring_task_ready(FLATRING_FREERTOS_TASK(task))
#define traceTASK_DELAY() FLATRING_DETAIL_WAIT(NULL, FLATRING_NONE)
#define traceTASK_DELAY_UNTIL(time) FLATRING_DETAIL_WAIT(NULL, FLATRING_NONE)
#define traceTASK_SUSPEND(task)                                                             \
  (void)flatring_task_blocked(FLATRING_FREERTOS_TASK(task), FLATRING_LITERAL("resumption"), \
                              FLATRING_NONE)

#elif FLATRING_FREERTOS_MUTEXES || FLATRING_FREERTOS_QUEUES || FLATRING_FREERTOS_NOTIFICATIONS
#error "flatring: a wait has no end without FLATRING_FREERTOS_TASKS; leave the other groups out too"
#endif

#if FLATRING_FREERTOS_MUTEXES || FLATRING_FREERTOS_QUEUES

/* Only waits are recorded: a take or a send that succeeds at once delays nobody. The name is looked
 * up at each wait, since the registry gets it after the object is made. */
#if defined(configQUEUE_REGISTRY_SIZE) && configQUEUE_REGISTRY_SIZE > 0
#define FLATRING_DETAIL_REGISTERED(queue) flatring_intern(pcQueueGetName(queue))
#else
#define FLATRING_DETAIL_REGISTERED(queue) NULL
#endif

#define FLATRING_DETAIL_WAIT_FOR_QUEUE(queue)                                              \
  do {                                                                                     \
    const int flatring_is_mutex = (queue)->ucQueueType == queueQUEUE_TYPE_MUTEX ||         \
                                  (queue)->ucQueueType == queueQUEUE_TYPE_RECURSIVE_MUTEX; \
    if (flatring_is_mutex ? FLATRING_FREERTOS_MUTEXES : FLATRING_FREERTOS_QUEUES) {        \
      const void* const flatring_holder =                                                  \
          flatring_is_mutex ? (queue)->u.xSemaphore.xMutexHolder : NULL;                   \
      flatring_name flatring_object = FLATRING_DETAIL_REGISTERED(queue);                   \
      if (flatring_object == NULL) {                                                       \
        flatring_object = flatring_is_mutex          ? FLATRING_LITERAL("mutex")           \
                          : (queue)->uxItemSize == 0 ? FLATRING_LITERAL("semaphore")       \
                                                     : FLATRING_LITERAL("queue");          \
      }                                                                                    \
      FLATRING_DETAIL_WAIT(flatring_object, flatring_holder != NULL                        \
                                                ? FLATRING_FREERTOS_TASK(flatring_holder)  \
                                                : FLATRING_NONE);                          \
    }                                                                                      \
  } while (0)

#define traceBLOCKING_ON_QUEUE_RECEIVE(queue) FLATRING_DETAIL_WAIT_FOR_QUEUE(queue)
#define traceBLOCKING_ON_QUEUE_PEEK(queue) FLATRING_DETAIL_WAIT_FOR_QUEUE(queue)
#define traceBLOCKING_ON_QUEUE_SEND(queue) FLATRING_DETAIL_WAIT_FOR_QUEUE(queue)

#endif

#if FLATRING_FREERTOS_NOTIFICATIONS

/* The first two have an index from kernel 10.4 on, and no argument before. A stream buffer waits
 * through them, and its own hook comes even where it then does not wait. */
#define traceTASK_NOTIFY_TAKE_BLOCK(...) \
  FLATRING_DETAIL_WAIT(FLATRING_LITERAL("notification"), FLATRING_NONE)
#define traceTASK_NOTIFY_WAIT_BLOCK(...) traceTASK_NOTIFY_TAKE_BLOCK(0)
#define traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits) \
  FLATRING_DETAIL_WAIT(FLATRING_LITERAL("event group"), FLATRING_NONE)
#define traceEVENT_GROUP_SYNC_BLOCK(group, to_set, bits) \
  traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits)

#endif

#if FLATRING_FREERTOS_HEAP

/* The hook also comes for an allocation that failed. */
#define traceMALLOC(address, size)                                                       \
  (void)((address) != NULL                                                               \
             ? flatring_log_malloc(FLATRING_LITERAL("heap"), (uintptr_t)(address), size) \
             : flatring_log_instant(FLATRING_LITERAL("heap exhausted"), FLATRING_NONE))
#define traceFREE(address, size) \
  (void)flatring_log_free(FLATRING_LITERAL("heap"), (uintptr_t)(address))

#endif

#if FLATRING_FREERTOS_TICK
#if !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M'
#error "flatring: only Cortex-M ports tell when the tick begins; leave FLATRING_FREERTOS_TICK at 0"
#endif

/* The tick's number is one that no interrupt of the firmware has. */
#define FLATRING_DETAIL_TICK 0x7FFFU

static inline int flatring_detail_is_in_systick(void) {
  uint32_t exception;
  __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
  return exception == 15;
}

/* Only the tick enters, but every portYIELD_FROM_ISR() exits, even one that interrupts the tick. */
#define traceISR_ENTER()                    \
  (void)(flatring_detail_is_in_systick() && \
         flatring_enter_interrupt(FLATRING_LITERAL("tick"), FLATRING_DETAIL_TICK))
#define traceISR_EXIT() \
  (void)(flatring_detail_is_in_systick() && flatring_leave_interrupt(FLATRING_DETAIL_TICK))
#define traceISR_EXIT_TO_SCHEDULER() traceISR_EXIT()

#endif

#endif
#pragma GCC diagnostic pop
#endif
#endif
