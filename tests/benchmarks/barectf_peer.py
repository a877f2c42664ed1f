# SPDX-License-Identifier: MIT
"""The same span through the tracer that barectf generates, in any build."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import firmware
from emulation import call
from firmware import Context, Toolchain, expect

CALLS = 10_000

# Not every toolchain has a C library. These let the compiler inline what it would with one.
HEADERS = {
    "string.h": "#include <stddef.h>\n#define memcpy __builtin_memcpy\n"
    "#define strlen __builtin_strlen\n",
    "assert.h": "#define assert(condition)\n",
}


@dataclass(frozen=True)
class Result:
    instructions: float
    spans_kept: int
    elf: Path  # until the next measurement


def generate(context: Context) -> None:
    folder = context.work / "ctf"
    folder.mkdir()
    settings = Path(__file__).with_name("barectf.yaml")
    call(["barectf", "generate", "-m", folder, settings], context.work)
    for header, text in HEADERS.items():
        (context.work / header).write_text(text)


def measure(context: Context, level: str, toolchain: Toolchain) -> Result:
    """Call generate() first."""
    sources: list[str | Path] = ["barectf_span.cpp", context.work / "barectf.c"]
    flags = [level, "-DNDEBUG", f"-I{context.work}"]
    elf = firmware.build(context, "barectf", sources, *flags, toolchain=toolchain)
    instructions = firmware.run(context, elf, toolchain)["barectf_span_insns"]
    spans = call(["babeltrace2", context.work / "ctf"]).splitlines()
    expect(f"id = {CALLS - 1}," in spans[-1], "barectf's last span")
    return Result(instructions, len(spans), elf)
