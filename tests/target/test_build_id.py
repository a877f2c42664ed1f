# SPDX-License-Identifier: MIT
"""The manual's linker rule for the build id gives firmware that boots and knows its id."""

import re

import manual
from emulation import ROOT, Firmware, call, cross_setting

SCRIPT = """
MEMORY {{ FLASH (rx) : ORIGIN = 0, LENGTH = 64K }}
SECTIONS {{
  .text : {{ KEEP(*(.vectors)) *(.text* .rodata*) }} > FLASH
  {rule}
}}
"""

# Writes the id to the UART of the MPS2, and exits through semihosting.
PROGRAM = """
#include <flatring/adapters/c.h>
flatring_status flatring_set_build_id(const void* id, size_t size) {
  volatile uint32_t* const uart = (volatile uint32_t*)0x40004000;
  uart[4] = 16;
  uart[2] = 1;
  for (size_t index = 0; index != size; ++index) uart[0] = ((const uint8_t*)id)[index];
  return 0;
}
static void start(void) {
  name_the_build();
  __asm__ volatile("movs r0, #0x18\\n ldr r1, =0x20026\\n bkpt 0xAB\\n .ltorg");
}
__attribute__((used, section(".vectors"))) static void* const vectors[] = {
    (void*)0x20001000, (void*)start};
"""


def test_the_rule_keeps_the_vector_table_first(require, tmp_path):
    require("arm-none-eabi-gcc", "qemu-system-arm")
    rule, code = (block.text for block in manual.blocks_for(__file__))
    (tmp_path / "main.c").write_text(code + PROGRAM)

    def table_address(rule):
        (tmp_path / "layout.ld").write_text(SCRIPT.format(rule=rule))
        flags = [*cross_setting("cortex-m4", "constants", "processor"), f"-I{ROOT / 'include'}"]
        link = ["-nostdlib", "-Wl,--build-id", "-Wl,-e,0", "-Tlayout.ld", "-omain.elf"]
        call(["arm-none-eabi-gcc", *flags, "main.c", *link], tmp_path)
        return int(re.search(r"(\w+) . vectors", call(["nm", "main.elf"], tmp_path))[1], 16)

    assert table_address("build_id_note = 0;") != 0
    assert table_address(rule) == 0
    Firmware("cortex-m4", tmp_path / "main.elf").run(tmp_path)
    stated = re.search(r"Build ID: (\w+)", call(["readelf", "-n", "main.elf"], tmp_path))[1]
    assert (tmp_path / "uart.bin").read_bytes().hex() == stated
