# SPDX-License-Identifier: MIT
"""What recording costs on the device, with barectf beside it."""

from __future__ import annotations

import barectf_peer
import firmware
from firmware import Context, Toolchain, expect

CALLS = 10_000
LOGGED = 2 * CALLS  # one round wraps the ring, and one is measured
RING_BYTES = 32_768


def check_images(context: Context, keys: list[str]) -> None:
    for key in keys:
        events, lost = context.events(key), context.summary(key)["health"]["lost"]
        expect(lost > 0 and len(events) + lost == LOGGED, f"kept + lost = logged in {key}")
        last = events[-1]
        ids = (last.get("instruction"), last.get("delegate_id"), last.get("size"))
        expect(CALLS - 1 in ids or key.startswith("interrupt"), f"the last id in {key}")


def measure_beside_barectf(context: Context) -> dict[str, float]:
    """Each tracer's instructions and flash come from one program, less the same without tracing."""
    barectf_peer.generate(context)
    figures: dict[str, float] = {}
    for level, suffix in (("-O2", ""), ("-Os", "_Os")):
        untraced = firmware.build(context, "none", ["one_span.cpp"], level, "-DFLATRING_ENABLED=0")
        rest = firmware.flash_bytes(untraced)
        ours = firmware.build(context, "one_span", ["one_span.cpp"], level)
        figures[f"one_span_insns{suffix}"] = firmware.run(context, ours)["one_span_insns"]
        figures[f"one_span_flash_bytes{suffix}"] = firmware.flash_bytes(ours) - rest
        check_images(context, ["one_span_insns"])
        theirs = barectf_peer.measure(context, level, Toolchain())
        figures[f"barectf_span_insns{suffix}"] = theirs.instructions
        figures[f"barectf_flash_bytes{suffix}"] = firmware.flash_bytes(theirs.elf) - rest
        figures["barectf_span_bytes"] = round(RING_BYTES / theirs.spans_kept, 2)
    return figures


def measure_scheduler(context: Context) -> dict[str, float]:
    """Instructions at -O2, and the larger stack of -O2 and -Os."""
    small = firmware.run(context, firmware.build(context, "scheduler", ["scheduler.cpp"], "-Os"))
    figures = firmware.run(context, firmware.build(context, "scheduler", ["scheduler.cpp"]))
    for key in figures.keys() - {"hook_stack_bytes"}:
        events, lost = context.events(key), context.summary(key)["health"]["lost"]
        expect(lost > 0 and len(events) + lost == LOGGED + 1, f"kept + lost = logged in {key}")
    changes = {event.get("change") for event in context.events("hooks.ram")}
    expect(changes >= {"created", "idle", "blocked", "stack", "ready", "ended"}, "each hook")
    figures["hook_stack_bytes"] = max(figures["hook_stack_bytes"], small["hook_stack_bytes"])
    return figures


def measure_masked(context: Context) -> dict[str, float]:
    figures: dict[str, float] = {}
    for key, core, flags in (
        ("max_masked_insns", "m4", ["-O2"]),
        ("max_masked_insns_Os", "m4", ["-Os"]),
        ("max_masked_insns_m0plus", "m0plus", ["-Os", "-DSYSTICK"]),
    ):
        masked = firmware.build(context, key, ["masked.cpp"], *flags, toolchain=Toolchain(core))
        figures[key] = firmware.longest_masked(context, masked)
        expect(context.summary("masked.ram")["health"]["lost"] > 0, "a ring that has wrapped")
    return figures


def measure(context: Context) -> dict[str, float]:
    figures = firmware.run(context, firmware.build(context, "record", ["record.cpp"]))
    check_images(context, list(figures))
    figures["span_bytes"] = round(RING_BYTES / len(context.events("span_insns")), 2)

    figures["record_flash_bytes"] = firmware.added_flash_bytes(context, "least", "record_flash.cpp")
    firmware.run(context, context.work / "least.elf")
    kinds = [event["kind"] for event in context.events("record_flash.ram")]
    expect(kinds == ["allocation", "span"], "an allocation and a span")

    figures |= measure_beside_barectf(context)
    return figures | measure_scheduler(context) | measure_masked(context)
