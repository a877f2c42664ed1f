/* SPDX-License-Identifier: MIT
 *
 * The nRF51822 of the BBC micro:bit.
 */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}
board_stack_bytes = 2560;
