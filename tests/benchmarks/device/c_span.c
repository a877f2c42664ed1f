/* SPDX-License-Identifier: MIT
 *
 * A span through the C API, and the same function without one.
 */
#include <flatring/adapters/c.h>

void c_span(int32_t instruction);
void c_nothing(int32_t instruction);

void c_span(int32_t instruction) {
  flatring_span span;
  FLATRING_BEGIN_SPAN(&span, "conv2d", instruction);
  flatring_end_span(&span);
}

void c_nothing(int32_t instruction) { (void)instruction; }
