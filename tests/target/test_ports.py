# SPDX-License-Identifier: MIT
"""The ports that the boards' own check does not cover."""

import re

from emulation import ROOT, call, compiler

INCLUDE = f"-I{ROOT / 'include'}"


def test_the_esp32c_port_uses_espressifs_counter(require, tmp_path):
    require(compiler("rv32")[0])
    (tmp_path / "port.cpp").write_text("""
        #include <flatring/ports/esp32c.hpp>
        uint32_t read() { flatring::ports::esp32c::start(); return flatring::ports::esp32c::now(); }
    """)
    call([*compiler("rv32"), "-std=c++17", "-O2", INCLUDE, "-c", "port.cpp"], tmp_path)
    code = call(["riscv64-unknown-elf-objdump", "-d", "port.o"], tmp_path)
    assert re.findall(r"csr(w|r)i?\s+(\S+)", code) == [
        ("w", "0x7e0,1"),
        ("w", "0x7e1,1"),
        ("r", "a0,0x7e2"),
    ]


def test_on_zephyr_executorchs_port_reads_the_cycle_counter(tmp_path):
    stand_ins = {
        "executorch/runtime/platform/platform.h": "",
        "zephyr/kernel.h": """
            inline unsigned cycles = 0xD0000000;
            inline unsigned k_cycle_get_32() { return cycles += 0x20000000; }
            inline int sys_clock_hw_cycles_per_sec() { return 96000000; }
        """,
        "main.cpp": """
            #include <flatring/adapters/executorch/platform.hpp>
            using port = flatring::ports::executorch_platform<>;
            int main() {
              return port::now() != 0xF0000000 || port::now() != 0x110000000 ||
                     port::ticks_per_second() != 96000000;
            }
        """,
    }
    for name, text in stand_ins.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    call(["c++", "-std=c++17", "-D__ZEPHYR__", "-I.", INCLUDE, "main.cpp"], tmp_path)
    call(["./a.out"], tmp_path)


def test_the_xtensa_port_counts_cycles_and_nests_its_lock(firmware, tmp_path):
    firmware("xtensa_port", "xtensa").run(tmp_path)
