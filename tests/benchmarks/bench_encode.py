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


def named_spans(context: Context, key: str) -> int:
    """How many the capture `key` holds. Its name says how many names they go through."""
    spans = context.events(key)
    count = int(key.split("_")[1])
    numbered = all(int(span["name"][-3:]) == span["instruction"] % count for span in spans)
    expect(numbered and len(spans) > 1800, f"a ring of spans with their own names in {key}")
    return len(spans)


def many_names(context: Context) -> dict[str, float]:
    totals = firmware.run(context, firmware.build(context, "names", ["encode_names.cpp"]))
    return {key: round(total / named_spans(context, key), 2) for key, total in totals.items()}


def flash_bytes(context: Context, kinds: list[str], *flags: str) -> int:
    added = firmware.added_flash_bytes(context, "flash", "etdump_flash.cpp", *flags)
    firmware.run(context, context.work / "flash.elf")
    events = context.events("flash.etdp")
    expect([event["kind"] for event in events] == kinds, "one event of each kind")
    expect(events[-1]["name"] == "conv2d", "the span's name")
    tensors = [event["tensors"][0]["data"] for event in events if "tensors" in event]
    expect(tensors == ["00" * 1024] * kinds.count("value"), "the tensor's bytes")
    return added


def least_ram(context: Context) -> dict[str, float]:
    figures = firmware.run(context, firmware.build(context, "least", ["least_ram.cpp"], "-Os"))
    kept = [span["instruction"] for span in context.events("least.etdp")]
    lost = context.summary("least.etdp")["health"]["lost"]
    expect(len(kept) > 6 and kept == list(range(lost, 1000)), "the newest spans in two pages")
    return figures


def measure(context: Context) -> dict[str, float]:
    fast, spans = run_encoder(context, "-O2")
    small, _ = run_encoder(context, "-Os")
    mixed = ["allocation", "value", "span", "span"]
    flash = flash_bytes(context, mixed)
    recording = firmware.added_flash_bytes(context, "bare", "etdump_flash.cpp", "-DNO_ENCODER")
    return {
        "encode_insns": round(fast["insns"] / spans, 2),
        "encode_insns_os": round(small["insns"] / spans, 2),
        "etdump_span_bytes": round(fast["bytes"] / spans, 2),
        "encode_stack_bytes": max(fast[key] for key in STACKS),
        "encode_stack_bytes_os": max(small[key] for key in STACKS),
        "etdump_flash_bytes": flash,
        "etdump_encoder_flash_bytes": flash - recording,
        "etdump_own_kinds_flash_bytes": flash_bytes(context, mixed, "-DOWN_KINDS"),
        "etdump_spans_flash_bytes": flash_bytes(context, ["span"], "-DONLY_SPANS"),
        **many_names(context),
        **least_ram(context),
    }
