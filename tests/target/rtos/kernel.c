/* SPDX-License-Identifier: MIT */
#include "kernel.h"

struct task tasks[max_tasks];
uint32_t audio_ran;
const int tick_is_traced = FLATRING_FREERTOS_TICK;

static struct task* pxCurrentTCB;
static volatile uint32_t ticks;
static uint32_t tasks_made;

static uint32_t* account; /* where time goes now */
static uint32_t account_since;

#ifdef MEASURE_STACK
enum { on_create, on_delete, on_switch, on_ready, on_wait, on_tick, on_interrupt, on_heap, hooks };
static uint32_t deepest[hooks];

/* Paints the stack below this frame, and sees how much of that the hook changes. */
#define HOOK(which, call)                                                      \
  do {                                                                         \
    const uint32_t masked = mask_interrupts();                                 \
    volatile uint32_t* top;                                                    \
    uint32_t words = 56;                                                       \
    __asm__ volatile(READ_STACK_POINTER : "=r"(top) : : "memory");             \
    for (uint32_t word = words; word != 0; --word) *(top - word) = 0xA5A5A5A5; \
    call;                                                                      \
    while (words != 0 && *(top - words) == 0xA5A5A5A5) --words;                \
    if (4 * words > deepest[which]) deepest[which] = 4 * words;                \
    restore_interrupts(masked);                                                \
  } while (0)
#ifdef __riscv
#define READ_STACK_POINTER "mv %0, sp"
#else
#define READ_STACK_POINTER "mov %0, sp"
#endif

void print_hook_stacks(void) {
  static const char* const names[hooks] = {"create", "delete", "switch",    "ready",
                                           "wait",   "tick",   "interrupt", "heap"};
  for (int which = 0; which != hooks; ++which) print_figure("stack", names[which], deepest[which]);
}
#else
#define HOOK(which, call) call
void print_hook_stacks(void) {}
#endif

#ifndef traceISR_ENTER
#define traceISR_ENTER() (void)0
#define traceISR_EXIT() (void)0
#define traceISR_EXIT_TO_SCHEDULER() (void)0
#endif

#define pcQueueGetName(object) ((object)->name)

/* Returns the account before. */
static uint32_t* charge_to(uint32_t* next) {
  const uint32_t before = mask_interrupts();
  const uint32_t now = true_time();
  uint32_t* const last = account;
  if (last != NULL) *last += now - account_since;
  account_since = now;
  account = next;
  restore_interrupts(before);
  return last;
}

uint32_t own_time(void) {
  const uint32_t before = mask_interrupts();
  const uint32_t time = *charge_to(account);
  restore_interrupts(before);
  return time;
}

struct task* xTaskGetCurrentTaskHandle(void) {
  return pxCurrentTCB;
}
uint32_t tick_count(void) { return ticks; }

UBaseType_t uxTaskGetStackHighWaterMark(const struct task* task) {
  UBaseType_t words = 0;
  while (task->stack[words] == 0) ++words;
  return words;
}

static void make_ready(struct task* task) {
  HOOK(on_ready, traceMOVED_TASK_TO_READY_STATE(task));
  task->state = ready;
}

struct task* create_task(void (*body)(void), const char* name, UBaseType_t priority) {
  const uint32_t before = mask_interrupts();
  struct task* const task = &tasks[tasks_made++];
  task->uxDummy10[0] = tasks_made;
  task->uxPriority = task->base_priority = priority;
  for (int at = 0; name[at] != '\0'; ++at) task->pcTaskName[at] = name[at];
  task->saved_stack = first_frame(task->stack + stack_words, body);
  HOOK(on_create, traceTASK_CREATE(task));
  make_ready(task);
  restore_interrupts(before);
  return task;
}

static struct task* most_urgent(void) {
  struct task* best = NULL;
  for (struct task* task = tasks; task != tasks + max_tasks; ++task) {
    if (task->state == ready && (best == NULL || task->uxPriority > best->uxPriority)) best = task;
  }
  return best;
}

/* The hook comes even where the same task goes on. */
static void choose_task(void) {
  const uint32_t before = mask_interrupts();
  pxCurrentTCB = most_urgent();
  charge_to(&pxCurrentTCB->ran);
  HOOK(on_switch, traceTASK_SWITCHED_IN());
  restore_interrupts(before);
}

void* kernel_switch(void* stack) {
  static struct task* on_processor;
  if (on_processor != NULL) on_processor->saved_stack = stack;
  choose_task();
  on_processor = pxCurrentTCB;
  return on_processor->saved_stack;
}

static void idle(void) {
  for (;;) __asm__ volatile(".rept 30\n nop\n .endr");
}

/* The first switch is announced before the tick's timer runs. */
void start_kernel(void) {
  const uint32_t before = mask_interrupts();
  create_task(idle, configIDLE_TASK_NAME, 0);
  choose_task();
  start_timers();
  request_switch();
  restore_interrupts(before);
  idle();
}

/* Masked. The task goes on once it is ready again. */
static void block(const void* object, uint32_t unmasked) {
  pxCurrentTCB->state = waiting;
  pxCurrentTCB->waits_for = object;
  request_switch();
  restore_interrupts(unmasked);
  mask_interrupts();
}

static void wake_all(const void* object) {
  for (struct task* task = tasks; task != tasks + max_tasks; ++task) {
    if (task->state == waiting && task->waits_for == object &&
        (object != NULL || task->wake_tick == ticks)) {
      make_ready(task);
    }
  }
  if (most_urgent() != pxCurrentTCB) request_switch();
}

void end_task(void) {
  const uint32_t before = mask_interrupts();
  HOOK(on_delete, traceTASK_DELETE(pxCurrentTCB));
  block(tasks, before);
}

void sleep_until(uint32_t tick) {
  const uint32_t before = mask_interrupts();
  if (tick > ticks) {
    pxCurrentTCB->wake_tick = tick;
    HOOK(on_wait, traceTASK_DELAY_UNTIL(tick));
    block(NULL, before);
  }
  restore_interrupts(before);
}

void take(struct queue* object) {
  const uint32_t before = mask_interrupts();
  while (object->count == 0) {
    struct task* const holder = object->u.xSemaphore.xMutexHolder;
    HOOK(on_wait, traceBLOCKING_ON_QUEUE_RECEIVE(object));
    if (holder != NULL && holder->uxPriority < pxCurrentTCB->uxPriority) {
      holder->uxPriority = pxCurrentTCB->uxPriority;
      if (holder->state == ready) make_ready(holder); /* a new priority makes it ready again */
    }
    block(object, before);
  }
  --object->count;
  if (object->ucQueueType == queueQUEUE_TYPE_MUTEX)
    object->u.xSemaphore.xMutexHolder = pxCurrentTCB;
  restore_interrupts(before);
}

void give(struct queue* object) {
  const uint32_t before = mask_interrupts();
  struct task* const holder = object->u.xSemaphore.xMutexHolder;
  if (holder != NULL && holder->uxPriority != holder->base_priority) {
    holder->uxPriority = holder->base_priority;
    make_ready(holder);
  }
  object->u.xSemaphore.xMutexHolder = NULL;
  ++object->count;
  wake_all(object);
  restore_interrupts(before);
}

void wait_for_notification(void) {
  const uint32_t before = mask_interrupts();
  HOOK(on_wait, traceTASK_NOTIFY_WAIT_BLOCK(0));
  block(pxCurrentTCB, before);
  restore_interrupts(before);
}

void notify(struct task* task) {
  const uint32_t before = mask_interrupts();
  wake_all(task);
  restore_interrupts(before);
}

void use_the_heap(void) {
  void* volatile none = NULL;
  void* volatile block_of_memory = &tasks_made;
  HOOK(on_heap, traceMALLOC(block_of_memory, 48));
  HOOK(on_heap, traceMALLOC(none, 0));
  HOOK(on_heap, traceFREE(block_of_memory, 48));
}

int kernel_tick(void) {
#if FLATRING_FREERTOS_TICK
  static uint32_t tick_ran;
  uint32_t* const interrupted = charge_to(&tick_ran);
#endif
  const uint32_t before = mask_interrupts();
  HOOK(on_interrupt, traceISR_ENTER());
  HOOK(on_tick, traceTASK_INCREMENT_TICK(ticks));
  ++ticks;
  wake_all(NULL);
  restore_interrupts(before);
#ifdef __arm__
  /* The audio interrupt is the more urgent, so its unmatched exit hook comes inside the tick's. */
  if (ticks % 4 == 0) raise_audio_interrupt();
#endif
  HOOK(on_interrupt, traceISR_EXIT());
#if FLATRING_FREERTOS_TICK
  charge_to(interrupted);
#endif
  return ticks % 4 == 0;
}

void kernel_audio(void) {
  flatring_interrupt handler;
  uint32_t* interrupted = charge_to(&audio_ran);
  flatring_begin_interrupt(&handler, FLATRING_LITERAL("audio"), 9);
  on_audio();
  traceISR_EXIT_TO_SCHEDULER();
#ifdef __riscv
  /* As in FreeRTOS's port for RISC-V, the switch is made inside the handler. */
  pxCurrentTCB = most_urgent();
  traceTASK_SWITCHED_IN();
  interrupted = &pxCurrentTCB->ran;
#endif
  charge_to(interrupted);
  flatring_end_interrupt(&handler);
}
