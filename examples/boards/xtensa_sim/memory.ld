/* SPDX-License-Identifier: MIT
 *
 * Everything lies in the sim machine's system RAM. Literals come before the code that loads them.
 */
ENTRY(board_entry)

SECTIONS {
  . = 0x60000000;
  .text : { *(.literal .text .literal.* .text.*) }
  .rodata : ALIGN(4) {
    __init_array_start = .;
    KEEP(*(.init_array .ctors))
    __init_array_end = .;
    *(.rodata .rodata.*)
  }
  .data : { *(.data .data.*) }
  .bss : {
    *(.noinit .bss .bss.* COMMON)
    . = ALIGN(16) + 64K;
    board_stack_top = .;
  }
  /DISCARD/ : { *(.eh_frame) }
}
