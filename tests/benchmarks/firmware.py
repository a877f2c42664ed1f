# SPDX-License-Identifier: MIT
"""Builds the firmware of device/, and counts its instructions and bytes."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import emulation
from emulation import ROOT, call

TARGET = "cortex-m4"
SOURCES = Path(__file__).resolve().parent / "device"
BOARDS = ROOT / "examples" / "boards"
BOARD_SOURCES = ("output", "bare_metal", "semihosting", "memory_functions", "run_program")

# The target whose board runs each core's code, and flags. QEMU's only Cortex-M0 board has too
# little RAM, and the Cortex-M4 runs the same instructions.
CORES = {
    "m0plus": (TARGET, ["-mcpu=cortex-m0plus"]),
    "m4": (TARGET, []),
    "m55": ("cortex-m55", []),
    "rv32": ("rv32", []),
}

COMMON_FLAGS = ["-ffunction-sections", "-fdata-sections", "-Wall", "-Wextra"]
COMMON_FLAGS += [f"-I{ROOT / 'include'}", f"-I{BOARDS}"]
# Clang's own uint32_t is not GCC's, and would change the symbols of the board's functions.
CLANG_FLAGS = [
    "-nostdlibinc",
    "-fshort-enums",
    "-U__UINT32_TYPE__",
    "-D__UINT32_TYPE__=unsigned long",
]
CPP_FLAGS = ["-std=c++17", "-fno-exceptions", "-fno-rtti"]


@dataclass(frozen=True)
class Context:
    root: Path
    build: Path  # the native release build
    work: Path  # an empty folder
    flatring: Path

    def events(self, *arguments: str | Path) -> list[dict[str, Any]]:
        lines = call([self.flatring, "events", "--json", *arguments], self.work).splitlines()
        return [json.loads(line) for line in lines]

    def summary(self, *arguments: str | Path) -> Any:
        return json.loads(call([self.flatring, "summary", "--json", *arguments], self.work))


def expect(condition: bool, what: str) -> None:
    """A figure counts only if the work behind it was done."""
    if not condition:
        raise emulation.Failure(f"the benchmark did not do its work: expected {what}")


@dataclass(frozen=True)
class Toolchain:
    core: str = "m4"
    compiler: str = "gcc"  # or "clang"; GCC always builds the board and links

    @property
    def target(self) -> str:
        return CORES[self.core][0]

    @property
    def board(self) -> str:
        return emulation.cross_setting(self.target, "properties", "board")[0]

    def command(self) -> list[str]:
        gcc, *processor = [*emulation.compiler(self.target), *CORES[self.core][1]]
        board = [f"-DBOARD_{self.board.upper()}", f"-I{BOARDS / self.board}"]
        if self.compiler == "gcc":
            return [gcc, *processor, *board]
        triple = f"--target={'riscv32' if self.core == 'rv32' else 'arm-none-eabi'}"
        # Clang does not know the first, and with the second it would mangle main().
        processor = [flag for flag in processor if not flag.startswith(("-misa-spec", "-ffree"))]
        return ["clang++", triple, *processor, *board, *CLANG_FLAGS]


M4_GCC = Toolchain()


def compile_source(
    source: Path, output: Path, flags: Sequence[str], toolchain: Toolchain = M4_GCC
) -> Path:
    language = ["-x", "c", "-std=c99"] if source.suffix == ".c" else CPP_FLAGS
    call([*toolchain.command(), *language, *COMMON_FLAGS, *flags, "-c", source, "-o", output])
    return output


def board_objects(context: Context, toolchain: Toolchain = M4_GCC) -> list[Path]:
    own = ["riscv_virt/devices"] if toolchain.core == "rv32" else ["common/cortex_m", "common/mps"]
    objects = []
    for name in [*(f"common/{name}" for name in BOARD_SOURCES), *own]:
        objects.append(context.work / f"board_{toolchain.core}_{Path(name).name}.o")
        if not objects[-1].exists():
            flags = ["-Os", "-fno-builtin"]
            compile_source(BOARDS / f"{name}.cpp", objects[-1], flags, Toolchain(toolchain.core))
    return objects


def build(
    context: Context,
    name: str,
    sources: Sequence[str | Path],
    *flags: str,
    toolchain: Toolchain = M4_GCC,
) -> Path:
    """Links sources of device/ (C or C++) with the board, at -O2 unless told, with no LTO."""
    objects = [
        compile_source(
            SOURCES / source, context.work / f"{name}_{index}.o", ["-O2", *flags], toolchain
        )
        for index, source in enumerate(sources)
    ]
    scripts = [f"-T{BOARDS / toolchain.board / 'memory.ld'}", f"-T{BOARDS / 'common/sections.ld'}"]
    elf = context.work / f"{name}.elf"
    link = ["-nostdlib", "-Wl,--gc-sections", "-Wl,--build-id", *scripts, "-o", str(elf)]
    libraries = ["-lgcc"] if toolchain.core == "rv32" else ["-lc", "-lgcc"]
    linker = Toolchain(toolchain.core).command()
    call([*linker, *link, *objects, *board_objects(context, toolchain), *libraries])
    return elf


def run(context: Context, elf: Path, toolchain: Toolchain = M4_GCC) -> dict[str, float]:
    """Runs in context.work. Returns what the firmware gave to bench::report()."""
    console = emulation.Firmware(toolchain.target, elf).run(context.work, shift=0)
    rows = re.findall(r"^(\w+) (\d+)/(\d+)$", console, re.MULTILINE)
    return {key: round(int(total) / int(count), 2) for key, total, count in rows}


def flash_bytes(elf: Path) -> int:
    """Code, constants and the initial values of data."""
    text, data = call(["arm-none-eabi-size", elf]).splitlines()[1].split()[:2]
    return int(text) + int(data)


def added_flash_bytes(context: Context, name: str, source: str, *flags: str) -> int:
    """At -Os, against the same program with tracing compiled out. Leaves NAME.elf."""
    untraced = build(context, f"{name}_untraced", [source], "-Os", "-DFLATRING_ENABLED=0", *flags)
    return flash_bytes(build(context, name, [source], "-Os", *flags)) - flash_bytes(untraced)


def longest_masked(context: Context, elf: Path, inside: str = "") -> int:
    """The most instructions from `cpsid i` to the write of PRIMASK, in a log of every one run.

    It counts only the locks of functions whose symbols hold `inside`.
    """
    functions = call(["arm-none-eabi-objdump", "-d", elf]).split("\n\n")
    listing = "\n".join(code for code in functions if inside in code.partition("\n")[0])

    def addresses(instruction: str) -> set[int]:
        found = re.findall(rf"^ *([0-9a-f]+):.*\t{instruction}", listing, re.MULTILINE)
        return {int(address, 16) for address in found}

    masks, restores = addresses("cpsid"), addresses(r"msr\tPRIMASK")
    log = context.work / "executed.log"
    command = emulation.Firmware(TARGET, elf).command(shift=0)
    del command[command.index("-icount") : command.index("-icount") + 2]  # it repeats device reads
    call([*command, "-singlestep", "-d", "exec,nochain", "-D", log], context.work, timeout=600)
    longest = length = depth = 0
    with log.open() as lines:
        for line in lines:
            if not line.startswith("Trace"):
                continue
            address = int(line.split("/")[1], 16)
            length = length + 1 if depth else 0
            longest = max(longest, length)
            depth += (address in masks) - (address in restores)
    log.unlink()
    expect(longest > 0 and depth == 0, "locks that are taken and released")
    return longest
