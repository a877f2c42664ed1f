/* SPDX-License-Identifier: MIT
 *
 * Every function and macro of the release's C API. Exits with the line of the first failure.
 */
#include <flatring/adapters/c.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) \
  if (!(condition)) exit(__LINE__)

void pass_time(void);

static int write_file(void* file, const void* data, size_t size) {
  return fwrite(data, 1, size, file) != size;
}

static void log_spans(void) {
  flatring_span outer;
  flatring_span inner;
  FLATRING_BEGIN_SPAN(&outer, "literal", 1);
  REQUIRE(flatring_begin_span(&inner, "copied", FLATRING_NONE) == &inner);
  pass_time();
  REQUIRE(flatring_end_span(&inner) == FLATRING_OK);

  const uint16_t before = flatring_set_task(FLATRING_INTERRUPT_TASK(3));
  flatring_begin_delegate(&inner, "npu", FLATRING_NONE, 2);
  pass_time();
  flatring_end_delegate(&inner, "\1\2", 2);
  flatring_set_task(before);
  flatring_log_delegate(NULL, 9, 3, flatring_now() - 5, flatring_now(), NULL, 0);
  flatring_end_span(&outer);

  const flatring_status outcome = flatring_log_delegate("both", 1, 0, 0, 0, NULL, 0);
  REQUIRE(outcome == FLATRING_BAD_DELEGATE_ID && flatring_count(outcome) == 1);
}

static void log_values(void) {
  static const int16_t elements[] = {1, 2, 3, 4, 5, 6};
  static const int32_t sizes[] = {2, 3};
  static const int32_t by_columns[] = {1, 2};
  const flatring_dtype type = FLATRING_INT16;
  flatring_tensor tensor;
  flatring_log_integer(4, -5000000000);
  flatring_log_double(5, 0.5);
  flatring_log_bool(6, 2);
  flatring_tensor_init(&tensor, elements, type, 2, sizes);
  flatring_tensor_set_strides(&tensor, by_columns);
  flatring_tensor_set_quantization(&tensor, 0.25F, -3);
  flatring_tensor_set_result(&tensor, 1);
  flatring_log_tensor(7, flatring_tensor_set_delegate(&tensor, "npu", FLATRING_NONE));
  flatring_tensor_init(&tensor, elements, type, 0, NULL);
  flatring_log_tensor(8, flatring_tensor_set_program_output(&tensor));
}

static void dump(void) {
  const flatring_sink sink = write_file;
  FILE* const events = fopen("c.etdp", "wb");
  FILE* const tensors = fopen("c.bin", "wb");
  const uint32_t options = FLATRING_DUMP_EXACT | FLATRING_DUMP_KEEP;
  const size_t size = flatring_write_etdump(NULL, NULL, NULL, NULL, options);
  REQUIRE(events != NULL && tensors != NULL && size != 0);
  REQUIRE(flatring_write_etdump(sink, events, sink, tensors, options) == size);
  REQUIRE(fclose(events) == 0 && fclose(tensors) == 0);
}

int main(void) {
  static uint8_t memory[8192];
  flatring_allocator arena;
  REQUIRE(flatring_attach(memory, sizeof memory, 1000000) == FLATRING_OK);
  flatring_begin_run("Execute", 4);
  flatring_add_allocator(&arena, "arena");
  flatring_log_allocation(&arena, 640);
  log_spans();
  log_values();
  flatring_tick();
  REQUIRE(flatring_freeze() == FLATRING_OK);
  dump();
  return 0;
}
