/* SPDX-License-Identifier: MIT
 *
 * The tightly coupled memories of the MPS3 with the AN547 image.
 */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 512K
}
board_stack_bytes = 8K;
