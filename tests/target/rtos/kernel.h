/* SPDX-License-Identifier: MIT
 *
 * A small preemptive kernel that calls the hooks of adapters/freertos.h where FreeRTOS calls them,
 * and as awkwardly. Only the names that those hooks use are FreeRTOS's.
 *
 * It also measures each task's running time, with a timer that the tracer does not use.
 */
#ifndef KERNEL_H
#define KERNEL_H

#define configTICK_RATE_HZ 1000
#define configQUEUE_REGISTRY_SIZE 1
#define configIDLE_TASK_NAME "IDLE"
#if defined(__ARM_ARCH_6M__) || (defined(__arm__) && defined(MEASURE_STACK))
#define FLATRING_FREERTOS_TICK 1
#endif
#include <flatring/adapters/freertos.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t UBaseType_t;
typedef uint32_t StackType_t;

enum { stack_words = 200, max_tasks = 5 };

typedef struct task {
  void* saved_stack;
  UBaseType_t uxDummy10[2]; /* the first is its number */
  UBaseType_t uxPriority;
  UBaseType_t base_priority;
  char pcTaskName[12];
  enum { unused, ready, waiting } state;
  const void* waits_for; /* NULL in a delay */
  uint32_t wake_tick;
  uint32_t ran;
  __attribute__((aligned(16))) StackType_t stack[stack_words];
} StaticTask_t;

enum { queueQUEUE_TYPE_BASE, queueQUEUE_TYPE_MUTEX, queueQUEUE_TYPE_RECURSIVE_MUTEX };

/* A queue of items without content, or a mutex. */
struct queue {
  uint8_t ucQueueType;
  UBaseType_t uxItemSize;
  UBaseType_t count;
  const char* name;
  struct {
    struct {
      struct task* xMutexHolder;
    } xSemaphore;
  } u;
};

extern struct task tasks[max_tasks];
extern uint32_t audio_ran;
extern const int tick_is_traced;

struct task* create_task(void (*body)(void), const char* name, UBaseType_t priority);
void start_kernel(void);
void end_task(void);
void sleep_until(uint32_t tick);
uint32_t tick_count(void);
void take(struct queue* object);
void give(struct queue* object);
void wait_for_notification(void);
void notify(struct task* task);
struct task* xTaskGetCurrentTaskHandle(void);
UBaseType_t uxTaskGetStackHighWaterMark(const struct task* task);

/* Calls the heap's hooks, as for a block that is freed and for one that cannot be had. */
void use_the_heap(void);

/* How long the calling task has run. */
uint32_t own_time(void);

/* In a build with MEASURE_STACK, prints the most stack that each hook took. */
void print_hook_stacks(void);

/* From the firmware: the work of the audio interrupt, which comes at every fourth tick. */
void on_audio(void);

/* From the kernel, for the processor's file. */
int kernel_tick(void); /* returns whether the audio interrupt is due */
void kernel_audio(void);
void* kernel_switch(void* stack);

/* From the processor's file. */
void start_timers(void);
void* first_frame(StackType_t* top, void (*body)(void));
void request_switch(void);
void raise_audio_interrupt(void); /* Cortex-M only */
uint32_t mask_interrupts(void);
void restore_interrupts(uint32_t before);
uint32_t true_time(void);

/* From board_glue.cpp. */
extern const uint32_t tracer_hz;
extern const uint32_t true_hz;
void print_figure(const char* group, const char* name, uint32_t value);
size_t paced_uart(void* context, const void* data, size_t size);
void end_program(void);

#ifdef __cplusplus
}
#endif

#endif
