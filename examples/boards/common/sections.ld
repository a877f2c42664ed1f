/* SPDX-License-Identifier: MIT
 *
 * The layout of every bare-metal board, whose memory.ld defines FLASH and RAM.
 * board_ram_start to board_ram_end is all the RAM in use: what to dump after a crash.
 */
ENTRY(board_entry)

/* .noinit belongs to no segment, because a loader would clear it at each reset. */
PHDRS { code PT_LOAD; note PT_NOTE; data PT_LOAD; }

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.*) } > FLASH :code
  .note.gnu.build-id : ALIGN(4) {
    board_build_id_note = .;
    KEEP(*(.note.gnu.build-id))
  } > FLASH :code :note
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > FLASH :code
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH :code
  .constructors (READONLY) : ALIGN(4) {
    __init_array_start = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    __init_array_end = .;
  } > FLASH :code

  /* The stack comes first, so that an overflow faults instead of changing data. */
  .stack (NOLOAD) : {
    board_ram_start = .;
    . += board_stack_bytes;
    board_stack_top = .;
  } > RAM :NONE
  .noinit (NOLOAD) : { *(.noinit .noinit.*) } > RAM :NONE
  .data : ALIGN(4) {
    board_data_start = .;
    *(.data .data.* .sdata .sdata.*)
    . = ALIGN(4);
    board_data_end = .;
  } > RAM AT > FLASH :data
  board_data_image = LOADADDR(.data);
  .bss (NOLOAD) : ALIGN(4) {
    board_bss_start = .;
    *(.bss .bss.* .sbss .sbss.* COMMON)
    . = ALIGN(4);
    board_bss_end = .;
    board_ram_end = .;
  } > RAM :NONE

  /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
