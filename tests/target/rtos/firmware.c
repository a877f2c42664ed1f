/* SPDX-License-Identifier: MIT
 *
 * An audio interrupt feeds a feature task. An inference runs every 50 ms under a mutex, which a
 * less urgent logger once holds for too long. The trace is streamed beside the logger's text.
 * At its end the firmware prints the times that it measured for itself.
 */
#include "kernel.h"

#ifndef RUNS
#define RUNS 12
#endif

static struct queue samples = {.ucQueueType = queueQUEUE_TYPE_BASE, .uxItemSize = 4};
static struct queue flash = {.ucQueueType = queueQUEUE_TYPE_MUTEX, .count = 1, .name = "flash"};
static struct queue console = {.ucQueueType = queueQUEUE_TYPE_MUTEX, .count = 1};

enum { filter, conv, dense, write_log, kinds_of_work };
static const char* const work_names[kinds_of_work] = {"filter", "conv", "dense", "write_log"};
static uint32_t work_time[kinds_of_work];
static uint32_t longest;
static uint32_t waited;
static uint32_t lines;
static struct task* logger_task;
static volatile int finished;

/* An emulated instruction takes 32 ns, and the emulator is quickest with those that do nothing. */
static void spin(uint32_t microseconds) {
  for (; microseconds != 0; --microseconds) __asm__ volatile(".rept 25\n nop\n .endr");
}

static void work(int kind, uint32_t microseconds) {
  flatring_span span;
  flatring_begin_named_span(&span, flatring_intern(work_names[kind]), kind);
  const uint32_t before = own_time();
  spin(microseconds);
  work_time[kind] += own_time() - before;
  flatring_end_span(&span);
}

void on_audio(void) {
  static uint32_t count;
  spin(500);
  if (++count % 5 == 0) give(&samples);
}

static void features(void) {
  for (;;) {
    take(&samples);
    work(filter, 2500);
  }
}

static void inference(void) {
  for (uint32_t run = 1; run <= RUNS; ++run) {
    flatring_span span;
    sleep_until(50 * run - 7);
    notify(logger_task);
    sleep_until(50 * run + 2);
    flatring_begin_run("Execute", FLATRING_NONE);
    FLATRING_BEGIN_SPAN(&span, "inference", FLATRING_NONE);
    const uint32_t start = true_time();
    take(&flash);
    const uint32_t wait = true_time() - start;
    work(conv, 9000);
    work(dense, 4000);
    give(&flash);
    const uint32_t took = true_time() - start;
    flatring_end_span(&span);
    if (took > longest) {
      longest = took;
      waited = wait;
    }
  }
  FLATRING_FREERTOS_LOG_STACK(xTaskGetCurrentTaskHandle());
  finished = 1;
  end_task();
}

static void print(const char* text) {
  take(&console);
  while (*text != '\0') {
    if (paced_uart(NULL, text, 1) != 0) {
      ++text;
    } else {
      sleep_until(tick_count() + 1);
    }
  }
  ++lines;
  give(&console);
}

static void logger(void) {
  take(&console); /* so that the sender once waits for a mutex that has no name */
  sleep_until(12);
  give(&console);
  for (int has_dawdled = 0;;) {
    wait_for_notification();
    take(&flash);
    const int dawdles = !has_dawdled && tick_count() > 300;
    has_dawdled |= dawdles;
    work(write_log, dawdles ? 19000 : 1200);
    give(&flash);
    use_the_heap();
    print("log: saved\n");
  }
}

static void print_figures(void) {
  print_figure("truth", "clock_hz", true_hz);
  print_figure("truth", "longest", longest);
  print_figure("truth", "waited", waited);
  print_figure("truth", "lines", lines);
  print_figure("running", "audio", audio_ran);
  for (const struct task* task = tasks; task != tasks + max_tasks; ++task) {
    print_figure("running", task->pcTaskName, task->ran);
  }
  for (int kind = 0; kind != kinds_of_work; ++kind) {
    print_figure("self", work_names[kind], work_time[kind]);
  }
  print_hook_stacks();
}

/* A frame goes out whole, so the console is held until the stream has caught up. */
static void sender(void) {
  for (int is_last = 0; !is_last;) {
    sleep_until(tick_count() + 10);
    take(&console);
    is_last = finished;
    if (is_last) {
      mask_interrupts();
      own_time();
      flatring_freeze();
    }
    while (flatring_drain(paced_uart, NULL)) {
      if (!is_last) sleep_until(tick_count() + 10);
    }
    if (!is_last) give(&console);
  }
  print_figures();
  end_program();
}

int main(void) {
  static uint8_t memory[5888];
  flatring_attach(memory, sizeof memory, tracer_hz);
  create_task(features, "features", 4);
  create_task(inference, "inference", 3);
  create_task(sender, "sender", 2);
  logger_task = create_task(logger, "logger", 1);
  start_kernel();
  return 1;
}
