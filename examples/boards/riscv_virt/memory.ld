/* SPDX-License-Identifier: MIT
 *
 * QEMU's virt board has RAM only; its first part stands in for flash.
 */
MEMORY {
  FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x80400000, LENGTH = 4M
}
board_stack_bytes = 8K;
