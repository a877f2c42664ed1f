# SPDX-License-Identifier: MIT
"""What a span costs with each core, compiler, level and counter width, beside barectf."""

from __future__ import annotations

import barectf_peer
import firmware
from bench_encode import named_spans
from emulation import call
from firmware import Context, Toolchain, expect

BUILDS = [
    (f"{core}_{compiler}_{level}", Toolchain(core, compiler), f"-{level}")
    for core in firmware.CORES
    for compiler in ("gcc", "clang")
    for level in ("O2", "Os")
]


def measure(context: Context) -> dict[str, float]:
    figures: dict[str, float] = {}
    barectf_peer.generate(context)
    for name, toolchain, level in BUILDS:
        elf = firmware.build(context, name, ["matrix.cpp"], level, toolchain=toolchain)
        instructions = firmware.run(context, elf, toolchain)
        listing = call(["llvm-nm", "--print-size", "--radix=d", elf]).splitlines()
        sizes = {row[3]: int(row[1]) for row in map(str.split, listing) if len(row) == 4}
        for counter, bits in (("wide", 32), ("narrow", 24)):
            events = context.events(f"{counter}.ram", "--elf", elf)
            last = [(event["name"], event["instruction"]) for event in events[-1900:]]
            expect(last == [("conv2d", id) for id in range(8100, 10_000)], f"the spans of {name}")
            figures[f"span_insns_{name}_{bits}"] = instructions[counter]
            one, nine = (sizes[f"{counter}_{n}"] - sizes[f"untraced_{n}"] for n in ("one", "nine"))
            figures[f"first_site_bytes_{name}_{bits}"] = one
            figures[f"site_bytes_{name}_{bits}"] = (nine - one) / 8
        peer = barectf_peer.measure(context, level, toolchain)
        figures[f"barectf_insns_{name}"] = peer.instructions

        elf = firmware.build(context, name, ["matrix_names.cpp"], level, toolchain=toolchain)
        for key, figure in firmware.run(context, elf, toolchain).items():
            spans = named_spans(context, key)
            is_total = key.startswith("encode")
            figures[f"{key}_{name}"] = round(figure / spans, 2) if is_total else figure
    return figures
