# SPDX-License-Identifier: MIT
"""What the device's own statistics cost."""

from __future__ import annotations

from pathlib import Path

import firmware
from firmware import Context, expect

USUAL = {"LAYERS": 30, "JITTER": 10, "KEYS": 48, "WORST_RUN_BYTES": 0, "RUNS": 2000}
VARIANTS: dict[str, tuple[str, dict[str, int]]] = {
    "fold_insns": ("-O2", {}),
    "fold_insns_8_layers": ("-O2", {"LAYERS": 8, "JITTER": 100, "KEYS": 16}),
    "fold_insns_120_layers": ("-O2", {"LAYERS": 120, "JITTER": 300, "KEYS": 128, "RUNS": 1000}),
    "fold_insns_worst_run": ("-O2", {"WORST_RUN_BYTES": 2048}),
    "fold_insns_Os": ("-Os", {}),
}


def build(context: Context, name: str, level: str, changes: dict[str, int]) -> Path:
    defines = [f"-D{key}={value}" for key, value in (USUAL | changes).items()]
    return firmware.build(context, name, ["fold.cpp"], level, *defines)


def measure(context: Context) -> dict[str, float]:
    figures, storage = {}, {}
    for key, (level, changes) in VARIANTS.items():
        elf = build(context, key, level, changes)
        reported = firmware.run(context, elf)
        summary = context.summary("fold.ram", "--elf", elf)
        counted = sum(row["count"] for row in summary["lifetime"])
        expect(summary["lifetime_health"]["whole"] and counted == reported["spans"], "every span")
        figures[key], storage[key] = reported["fold"], reported["storage"]
    added = storage["fold_insns"] - storage["fold_insns_8_layers"]
    figures["statistics_key_bytes"] = added / (48 - 16)
    short = build(context, "fold_masked", "-O2", {"RUNS": 3, "WORST_RUN_BYTES": 2048})
    figures["fold_masked_insns"] = firmware.longest_masked(context, short, inside="folder")
    return figures
