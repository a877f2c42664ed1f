# SPDX-License-Identifier: MIT
"""What it costs the device to write an ETDump."""

from __future__ import annotations

import firmware
from firmware import Context, expect

LOGGED = 10_000
NAMES = 16
STACKS = ("span_stack", "mixed_stack")


def run_encoder(context: Context, level: str) -> tuple[dict[str, float], int]:
    """Returns what the firmware reported, and the number of spans in its first dump."""
    figures = firmware.run(context, firmware.build(context, "encode", ["encode.cpp"], level))
    spans = context.events("spans.etdp")
    lost = context.summary("spans.etdp")["health"]["lost"]
    expect(lost > 0 and len(spans) + lost == LOGGED, "kept + lost = logged")
    expect(len({span["name"] for span in spans}) == NAMES, f"{NAMES} distinct names")
    size = (context.work / "spans.etdp").stat().st_size
    expect(figures["bytes"] == size, "the timed dump to be as long as the saved one")
    kinds = {event["kind"] for event in context.events("mixed.etdp")}
    expect(kinds == {"span", "allocation", "value"}, "a mixed trace for the stack figure")
    return figures, len(spans)


def measure(context: Context) -> dict[str, float]:
    fast, spans = run_encoder(context, "-O2")
    small, _ = run_encoder(context, "-Os")
    flash = firmware.added_flash_bytes(context, "flash", "etdump_flash.cpp")
    firmware.run(context, context.work / "flash.elf")
    events = context.events("flash.etdp")
    kinds = [event["kind"] for event in events]
    expect(kinds == ["allocation", "value", "span", "span"], "one event of each kind")
    expect(events[1]["tensors"][0]["data"] == "00" * 1024, "the tensor's bytes")
    recording = firmware.added_flash_bytes(context, "bare", "etdump_flash.cpp", "-DNO_ENCODER")
    return {
        "encode_insns": round(fast["insns"] / spans, 2),
        "encode_insns_os": round(small["insns"] / spans, 2),
        "etdump_span_bytes": round(fast["bytes"] / spans, 2),
        "encode_stack_bytes": max(fast[key] for key in STACKS),
        "encode_stack_bytes_os": max(small[key] for key in STACKS),
        "etdump_flash_bytes": flash,
        "etdump_encoder_flash_bytes": flash - recording,
    }
