/* SPDX-License-Identifier: MIT
 *
 * The C functions for tasks, interrupts, system events and streams. The trace goes to the UART as
 * text lines. Returns the line of the first failure.
 */
#include <flatring/adapters/c.h>

#include "platform.h"

#define CHECK(condition) \
  if (!(condition)) return __LINE__
#define SUCCEEDS(call) CHECK((call) == FLATRING_OK)

static uint8_t memory[6 * 1024];

static void print(const char* line) {
  for (; *line != '\0'; ++line) platform_uart_write(NULL, line, 1);
  platform_uart_write(NULL, "\n", 1);
}

static size_t take_nothing(void* context, const void* data, size_t size) {
  (void)context, (void)data, (void)size;
  return 0;
}

static int switch_inside_handlers(void) {
  flatring_interrupt handler;
  SUCCEEDS(flatring_task_created(1, FLATRING_LITERAL("low"), 1));
  SUCCEEDS(flatring_describe_task(2, flatring_intern("high")));
  flatring_set_task(1);
  flatring_begin_interrupt(&handler, FLATRING_LITERAL("scoped"), 5);
  flatring_set_task(2);
  SUCCEEDS(flatring_log_instant(FLATRING_LITERAL("inside"), 7));
  SUCCEEDS(flatring_end_interrupt(&handler));
  SUCCEEDS(flatring_log_instant(FLATRING_LITERAL("after scoped"), FLATRING_NONE));
  SUCCEEDS(flatring_enter_interrupt(FLATRING_LITERAL("hooked"), 6));
  flatring_set_task(1);
  SUCCEEDS(flatring_leave_interrupt(6));
  SUCCEEDS(flatring_log_instant(FLATRING_LITERAL("after hooked"), FLATRING_NONE));
  return 0;
}

static int log_system_events(void) {
  const flatring_argument arguments[] = {{FLATRING_LITERAL("rows"), NULL, -12},
                                         {FLATRING_LITERAL("mode"), flatring_intern("fast"), 0}};
  const uint64_t start = flatring_now();
  SUCCEEDS(flatring_describe_counter(FLATRING_LITERAL("depth"), FLATRING_LITERAL("items")));
  SUCCEEDS(flatring_log_counter(FLATRING_LITERAL("depth"), 17));
  SUCCEEDS(flatring_log_counter_double(FLATRING_LITERAL("volts"), 3.25));
  SUCCEEDS(flatring_log_region(FLATRING_LITERAL("region"), FLATRING_LITERAL("dsp"), start,
                               FLATRING_NOW, arguments, 2));
  SUCCEEDS(flatring_set_chain(3));
  SUCCEEDS(flatring_log_span(FLATRING_LITERAL("given"), start, start + 9, 4));
  SUCCEEDS(flatring_describe_agent(2, FLATRING_LITERAL("npu"), FLATRING_NPU, 0));
  SUCCEEDS(flatring_log_dispatch(FLATRING_LITERAL("gemm"), 2, start, start + 5, 8));
  SUCCEEDS(flatring_log_copy(FLATRING_LITERAL("dma"), 0, 2, 640, start, start + 3));
  SUCCEEDS(flatring_log_malloc(FLATRING_LITERAL("heap"), 0x2000, 24));
  SUCCEEDS(flatring_log_free(FLATRING_LITERAL("heap"), 0x2000));
  SUCCEEDS(flatring_log_sleep(7000000));
  SUCCEEDS(flatring_change_clock(platform_clock_hz()));
  SUCCEEDS(flatring_set_categories(2));
  CHECK(flatring_categories_on(3) && !flatring_categories_on(1));
  SUCCEEDS(flatring_log_fault(0x4320, 0x8765, 3));
  SUCCEEDS(flatring_fold());
  /* The config has no room for these. */
  CHECK(flatring_sync_cores(1) == FLATRING_INVALID_ARGUMENT);
  CHECK(flatring_sync_agent(2, 0) == FLATRING_INVALID_ARGUMENT);
  return 0;
}

static int stop_and_go(void) {
  SUCCEEDS(flatring_trigger(FLATRING_LITERAL("trigger"), 0, 0));
  CHECK(flatring_log_instant(FLATRING_LITERAL("too late"), FLATRING_NONE) == FLATRING_FROZEN);
  CHECK(!flatring_recording());
  flatring_resume();
  CHECK(flatring_recording());
  SUCCEEDS(flatring_freeze_at_fault(0x1234, 0x5679, 9));
  return 0;
}

int firmware_main(void) {
  flatring_text_sink text;
  const void* data = NULL;
  int failure = 0;
  CHECK(flatring_surviving_trace(memory, sizeof memory, &data) == 0);
  SUCCEEDS(flatring_attach(memory, sizeof memory, platform_clock_hz()));
  SUCCEEDS(flatring_set_build_id("\xAB\xCD", 2));
  failure = switch_inside_handlers();
  if (failure == 0) failure = log_system_events();
  if (failure == 0) failure = stop_and_go();
  CHECK(flatring_surviving_trace(memory, sizeof memory, &data) > sizeof memory / 2);

  flatring_text_init(&text, print, 3);
  flatring_flush();
  CHECK(flatring_drain(take_nothing, NULL));
  CHECK(flatring_peek(&data) > 5);
  flatring_advance(flatring_text_write(&text, data, 5));
  flatring_text_flush(&text);
  CHECK(!flatring_drain(flatring_text_write, &text));
  flatring_text_close(&text);
  return failure;
}
