/* SPDX-License-Identifier: MIT
 *
 * C99 firmware that traces a two-layer int8 network and a timer interrupt, then sends an ETDump
 * over the UART. The weights are a fixed pattern, not a trained model.
 */
#include <flatring/adapters/c.h>

#include "platform.h"

enum { INPUTS = 64, HIDDEN = 32, CLASSES = 4, INFERENCES = 3 };

static uint8_t trace_memory[6 * 1024];

static void on_timer(void) {
  flatring_interrupt handler;
  flatring_begin_interrupt(&handler, FLATRING_LITERAL("timer"), 0);
  flatring_tick();
  flatring_end_interrupt(&handler);
}

static void dense(const int8_t* input, int32_t inputs, int8_t* output, int32_t outputs) {
  for (int32_t row = 0; row < outputs; ++row) {
    int32_t sum = 0;
    for (int32_t column = 0; column < inputs; ++column) {
      sum += input[column] * (((row * 5 + column * 3) & 15) - 8);
    }
    output[row] = (int8_t)(sum / 32);
  }
}

/* One layer of the backend: a delegate event, known by its number, and the tensor that it made. */
static void run_layer(int32_t layer, const int8_t* input, int32_t inputs, int8_t* output,
                      int32_t outputs) {
  const int32_t instruction = 0;
  const int32_t sizes[] = {1, outputs};
  flatring_span span;
  flatring_tensor tensor;

  flatring_begin_delegate(&span, NULL, layer, instruction);
  dense(input, inputs, output, outputs);
  flatring_end_delegate(&span, NULL, 0);

  flatring_tensor_init(&tensor, output, FLATRING_INT8, 2, sizes);
  flatring_tensor_set_delegate(&tensor, NULL, layer);
  flatring_log_tensor(instruction, &tensor);
}

static void infer(const int8_t* input) {
  int8_t hidden[HIDDEN];
  int8_t scores[CLASSES];
  flatring_span span;

  flatring_begin_run("Execute", FLATRING_NONE);
  FLATRING_BEGIN_SPAN(&span, "DELEGATE_CALL", 0);
  run_layer(0, input, INPUTS, hidden, HIDDEN);
  run_layer(1, hidden, HIDDEN, scores, CLASSES);
  flatring_end_span(&span);
}

int firmware_main(void) {
  int8_t input[INPUTS];
  for (int index = 0; index < INPUTS; ++index) input[index] = (int8_t)((index * 37 & 255) - 128);

  if (flatring_attach(trace_memory, sizeof trace_memory, platform_clock_hz()) != FLATRING_OK) {
    return 1;
  }
  platform_start_timer(200000, on_timer);
  for (int inference = 0; inference < INFERENCES; ++inference) infer(input);

  return flatring_write_etdump(platform_uart_write, NULL, platform_file_write, NULL, 0) == 0;
}
