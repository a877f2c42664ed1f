# SPDX-License-Identifier: MIT
"""The boards' start-up code, and each port's clock and lock as far as QEMU models them."""

import re

import pytest
from emulation import BARE_METAL, call, compiler

FAULT_EXIT_CODE = 70


def figures(console):
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", console)}


@pytest.mark.parametrize("target", BARE_METAL)
def test_a_board_keeps_time_masks_interrupts_resets_and_faults(firmware, target, tmp_path):
    program = firmware("board_check", target)
    seen = figures(program.run(tmp_path, code=FAULT_EXIT_CODE))

    assert (tmp_path / "uart.bin").read_bytes() == b"\0\n\xff"
    assert (tmp_path / "id.bin").read_bytes().hex() == build_id(program.elf)
    ten_periods = abs(seen["after"] - seen["before"]) / seen["clock_hz"]
    assert ten_periods == pytest.approx(0.010, rel=0.01)
    assert (seen["while_locked"], seen["once_unlocked"]) == (0, 1)
    assert seen["initialised"] == seen["after_reset"] == 42
    assert "main" in call(["llvm-addr2line", "-f", "-i", "-e", program.elf, hex(seen["fault"])])


def build_id(elf):
    return re.search(r"Build ID: (\w+)", call(["llvm-readelf", "-n", elf]))[1]


@pytest.mark.parametrize("target", ["hexagon", "host"])
def test_a_process_prints_writes_files_and_exits(firmware, target, tmp_path):
    assert figures(firmware("board_check", target).run(tmp_path, code=3)) == {"initialised": 42}
    assert (tmp_path / "uart.bin").read_bytes() == b"\0\n\xff"


def test_the_hexagon_port_reads_the_user_cycle_counter(root, require, tmp_path):
    """QEMU's counter stands still, so the instruction is all that can be checked."""
    require("clang++", "llvm-objdump")
    (tmp_path / "now.cpp").write_text(
        "#include <flatring/ports/hexagon.hpp>\n"
        "uint64_t now() { return flatring::ports::hexagon::now(); }\n"
    )
    call(
        [*compiler("hexagon"), "-std=c++17", "-O2", f"-I{root}/include", "-c", "now.cpp"], tmp_path
    )
    assert re.search(r"r1:0 = (upcycle|c15:14)", call(["llvm-objdump", "-d", "now.o"], tmp_path))
