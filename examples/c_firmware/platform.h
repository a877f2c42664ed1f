/* SPDX-License-Identifier: MIT
 *
 * What main.c needs from the board.
 */
#ifndef PLATFORM_H
#define PLATFORM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

uint32_t platform_clock_hz(void);

/* Calls `handler` from an interrupt, on a board that has them. */
void platform_start_timer(uint32_t period_ns, void (*handler)(void));

/* Sinks. The UART, and the file trace.bin of the emulator's host. */
int platform_uart_write(void* context, const void* data, size_t size);
int platform_file_write(void* context, const void* data, size_t size);

#ifdef __cplusplus
}
#endif

#endif
