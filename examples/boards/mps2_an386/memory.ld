/* SPDX-License-Identifier: MIT
 *
 * The two SRAMs of the MPS2 with the AN386 image.
 */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
board_stack_bytes = 8K;
