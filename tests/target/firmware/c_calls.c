/* SPDX-License-Identifier: MIT
 *
 * Every function of the C API, rightly and wrongly used. Returns the line of the first failure.
 */
#include <flatring/adapters/c.h>

#include "platform.h"

#define CHECK(condition) \
  if (!(condition)) return __LINE__

static uint8_t memory[5 * 1024];

static int count_bytes(void* total, const void* data, size_t size) {
  (void)data;
  *(size_t*)total += size;
  return 0;
}

static int give_up(void* context, const void* data, size_t size) {
  (void)context, (void)data, (void)size;
  return -1;
}

static int log_spans(void) {
  flatring_span outer;
  flatring_span inner;
  char temporary[] = "copied";
  FLATRING_BEGIN_SPAN(&outer, "literal", 1);
  flatring_begin_span(&inner, temporary, 2);
  temporary[0] = 'X';
  CHECK(flatring_end_span(&inner) == FLATRING_OK);
  CHECK(flatring_end_span(&outer) == FLATRING_OK);

  CHECK(flatring_end_delegate(flatring_begin_delegate(&inner, NULL, 0, 3), NULL, 0) == FLATRING_OK);
  CHECK(flatring_end_delegate(flatring_begin_delegate(&inner, "npu", FLATRING_NONE, 4), "\1\2",
                              2) == FLATRING_OK);
  CHECK(flatring_log_delegate(NULL, 9, 5, 100, (uint64_t)1 << 40, NULL, 0) == FLATRING_OK);

  CHECK(flatring_end_delegate(&outer, NULL, 0) == FLATRING_WRONG_SPAN_KIND);
  CHECK(flatring_end_span(&inner) == FLATRING_WRONG_SPAN_KIND);
  CHECK(flatring_log_delegate("both", 1, 0, 0, 0, NULL, 0) == FLATRING_BAD_DELEGATE_ID);
  CHECK(flatring_count(FLATRING_WRONG_SPAN_KIND) == 2 && flatring_count(-1) == 0);
  return 0;
}

static int log_values(void) {
  static const int16_t elements[] = {1, 2, 3, 4, 5, 6};
  static const int32_t sizes[] = {2, 3};
  static const int32_t by_columns[] = {1, 2};
  static const int32_t too_many[] = {200};
  flatring_tensor tensor;

  CHECK(flatring_log_integer(6, -5000000000) == FLATRING_OK);
  CHECK(flatring_log_double(7, 0.5) == FLATRING_OK);
  CHECK(flatring_log_bool(8, 2) == FLATRING_OK);

  flatring_tensor_init(&tensor, elements, FLATRING_INT16, 2, sizes);
  flatring_tensor_set_strides(&tensor, by_columns);
  flatring_tensor_set_quantization(&tensor, 0.25F, -3);
  flatring_tensor_set_result(&tensor, 1);
  CHECK(flatring_log_tensor(9, flatring_tensor_set_delegate(&tensor, "npu", -1)) == FLATRING_OK);

  flatring_tensor_init(&tensor, elements, FLATRING_BFLOAT16, 0, NULL);
  CHECK(flatring_log_tensor(10, flatring_tensor_set_program_output(&tensor)) == FLATRING_OK);
  flatring_tensor_init(&tensor, memory, FLATRING_UINT16, 1, too_many);
  CHECK(flatring_log_tensor(11, &tensor) == FLATRING_TENSOR_RING_FULL);
  flatring_tensor_init(&tensor, NULL, FLATRING_INT8, 2, sizes);
  CHECK(flatring_log_tensor(12, &tensor) == FLATRING_INVALID_ARGUMENT);
  return 0;
}

/* Enough spans to turn many pages; none may go uncounted. */
static int overflow(void) {
  flatring_span span;
  for (int32_t index = 0; index < 1000; ++index) {
    FLATRING_BEGIN_SPAN(&span, "many", index);
    CHECK(flatring_end_span(&span) == FLATRING_OK);
  }
  CHECK(flatring_count(FLATRING_OVERWRITTEN) > 500 && flatring_count(FLATRING_OVERWRITTEN) < 1000);
  CHECK(flatring_freeze() == FLATRING_OK && flatring_end_span(&span) == FLATRING_FROZEN);
  return 0;
}

static int dump(void) {
  const size_t size = flatring_write_etdump(NULL, NULL, NULL, NULL, 0);
  size_t written = 0;
  CHECK(flatring_write_etdump(give_up, NULL, NULL, NULL, 0) == 0);
  CHECK(flatring_write_etdump(count_bytes, &written, NULL, NULL, 64) == 0);
  CHECK(flatring_write_etdump(count_bytes, &written, NULL, NULL, FLATRING_DUMP_KEEP) == size);
  CHECK(written == size);
  CHECK(flatring_write_etdump(platform_uart_write, NULL, platform_file_write, NULL,
                              FLATRING_DUMP_EXACT) > size);
  CHECK(flatring_write_etdump(NULL, NULL, NULL, NULL, 0) < size / 2);
  return 0;
}

int firmware_main(void) {
  flatring_allocator pool;
  flatring_span span;
  int failure = 0;
  CHECK(flatring_attach(memory, 16, 0) == FLATRING_NOT_ATTACHED);
  FLATRING_BEGIN_SPAN(&span, "too early", FLATRING_NONE);
  CHECK(flatring_end_span(&span) == FLATRING_NOT_ATTACHED);

  CHECK(flatring_attach(memory + 1, sizeof memory - 1, platform_clock_hz()) == FLATRING_OK);
  const uint64_t start = flatring_now();
  CHECK(flatring_begin_run("run", 4) == FLATRING_OK);
  CHECK(flatring_add_allocator(&pool, "arena") == FLATRING_OK);
  CHECK(flatring_log_allocation(&pool, 640) == FLATRING_OK);
  CHECK(flatring_set_task(3) == 0 && flatring_set_task(0) == 3);
  failure = log_spans();
  if (failure == 0) failure = log_values();
  CHECK(flatring_tick() == FLATRING_OK && flatring_now() > start);
  if (failure == 0) failure = dump();
  return failure != 0 ? failure : overflow();
}
