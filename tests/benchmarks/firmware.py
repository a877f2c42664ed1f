# SPDX-License-Identifier: MIT
"""Builds the firmware of device/ for the Cortex-M4, and counts its instructions and bytes."""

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
BOARD_SOURCES = (
    "output",
    "bare_metal",
    "semihosting",
    "cortex_m",
    "mps",
    "memory_functions",
    "run_program",
)

COMMON_FLAGS = ["-ffunction-sections", "-fdata-sections", "-Wall", "-Wextra", "-DBOARD_MPS2_AN386"]
COMMON_FLAGS += [f"-I{folder}" for folder in (ROOT / "include", BOARDS, BOARDS / "mps2_an386")]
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


def compile_source(source: Path, output: Path, flags: Sequence[str]) -> Path:
    language = ["-x", "c", "-std=c99"] if source.suffix == ".c" else CPP_FLAGS
    call(
        [*emulation.compiler(TARGET), *language, *COMMON_FLAGS, *flags, "-c", source, "-o", output]
    )
    return output


def board_objects(context: Context) -> list[Path]:
    objects = [context.work / f"board_{name}.o" for name in BOARD_SOURCES]
    for name, output in zip(BOARD_SOURCES, objects):
        if not output.exists():
            compile_source(BOARDS / "common" / f"{name}.cpp", output, ["-Os", "-fno-builtin"])
    return objects


def build(context: Context, name: str, sources: Sequence[str | Path], *flags: str) -> Path:
    """Links sources of device/ (C or C++) with the board, at -O2 unless told, with no LTO."""
    objects = [
        compile_source(SOURCES / source, context.work / f"{name}_{index}.o", ["-O2", *flags])
        for index, source in enumerate(sources)
    ]
    scripts = [f"-T{BOARDS / 'mps2_an386/memory.ld'}", f"-T{BOARDS / 'common/sections.ld'}"]
    elf = context.work / f"{name}.elf"
    link = ["-nostdlib", "-Wl,--gc-sections", "-Wl,--build-id", *scripts, "-o", str(elf)]
    call([*emulation.compiler(TARGET), *link, *objects, *board_objects(context), "-lc", "-lgcc"])
    return elf


def run(context: Context, elf: Path) -> dict[str, float]:
    """Runs in context.work. Returns what the firmware gave to bench::report()."""
    console = emulation.Firmware(TARGET, elf).run(context.work, shift=0)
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


def longest_masked(context: Context, elf: Path) -> int:
    """The most instructions from `cpsid i` to the write of PRIMASK, in a log of every one run."""
    listing = call(["arm-none-eabi-objdump", "-d", elf])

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
