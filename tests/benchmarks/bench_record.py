# SPDX-License-Identifier: MIT
"""What recording costs on the device, with barectf beside it."""

from __future__ import annotations

from pathlib import Path

import firmware
from emulation import call
from firmware import Context, expect

CALLS = 10_000
LOGGED = 2 * CALLS  # one round wraps the ring, and one is measured
RING_BYTES = 32_768


def check_images(context: Context, keys: list[str]) -> None:
    for key in keys:
        events, lost = context.events(key), context.summary(key)["health"]["lost"]
        expect(lost > 0 and len(events) + lost == LOGGED, f"kept + lost = logged in {key}")
        last = events[-1]
        ids = (last.get("instruction"), last.get("delegate_id"), last.get("size"))
        expect(CALLS - 1 in ids or key == "interrupt_span_insns", f"the last id in {key}")
    data = context.events("tensor_1k_insns")[-1]["tensors"][0]["data"]
    expect(data == bytes(index * 7 % 256 for index in range(1024)).hex(), "the tensor's bytes")


def measure_barectf(context: Context) -> dict[str, float]:
    folder = context.work / "ctf"
    folder.mkdir()
    call(
        ["barectf", "generate", "-m", folder, Path(__file__).with_name("barectf.yaml")],
        context.work,
    )
    sources: list[str | Path] = ["barectf_span.cpp", context.work / "barectf.c"]
    elf = firmware.build(context, "barectf", sources, "-DNDEBUG", f"-I{context.work}")
    figures = firmware.run(context, elf)
    spans = call(["babeltrace2", folder]).splitlines()
    expect(f"id = {CALLS - 1}," in spans[-1], "barectf's last span")
    return figures | {"barectf_span_bytes": round(RING_BYTES / len(spans), 2)}


def measure(context: Context) -> dict[str, float]:
    figures = firmware.run(context, firmware.build(context, "record", ["record.cpp"]))
    check_images(context, list(figures))
    figures["span_bytes"] = round(RING_BYTES / len(context.events("span_insns")), 2)

    figures["record_flash_bytes"] = firmware.added_flash_bytes(context, "least", "record_flash.cpp")
    firmware.run(context, context.work / "least.elf")
    kinds = [event["kind"] for event in context.events("record_flash.ram")]
    expect(kinds == ["allocation", "span"], "an allocation and a span")

    masked = firmware.build(context, "masked", ["masked.cpp"])
    figures["max_masked_insns"] = firmware.longest_masked(context, masked)
    expect(context.summary("masked.ram")["health"]["lost"] > 0, "a ring that has wrapped")
    return figures | measure_barectf(context)
