# SPDX-License-Identifier: MIT
"""What recording costs on the device, with barectf beside it."""

from __future__ import annotations

from pathlib import Path

import firmware
from emulation import call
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


def generate_barectf(context: Context) -> None:
    folder = context.work / "ctf"
    folder.mkdir()
    call(
        ["barectf", "generate", "-m", folder, Path(__file__).with_name("barectf.yaml")],
        context.work,
    )


def barectf_span(context: Context, level: str, toolchain: Toolchain) -> tuple[float, float]:
    """Its instructions and its bytes."""
    sources: list[str | Path] = ["barectf_span.cpp", context.work / "barectf.c"]
    flags = [level, "-DNDEBUG", f"-I{context.work}"]
    elf = firmware.build(context, "barectf", sources, *flags, toolchain=toolchain)
    instructions = firmware.run(context, elf, toolchain)["barectf_span_insns"]
    spans = call(["babeltrace2", context.work / "ctf"]).splitlines()
    expect(f"id = {CALLS - 1}," in spans[-1], "barectf's last span")
    return instructions, round(RING_BYTES / len(spans), 2)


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

    generate_barectf(context)
    figures["barectf_span_insns"], figures["barectf_span_bytes"] = barectf_span(
        context, "-O2", Toolchain()
    )
    return figures | measure_scheduler(context) | measure_masked(context)
