# SPDX-License-Identifier: MIT
"""What streaming costs on the device."""

from __future__ import annotations

import firmware
from firmware import Context, expect

SPANS = 6 * 1888


def measure(context: Context) -> dict[str, float]:
    figures = firmware.run(context, firmware.build(context, "drain", ["drain.cpp"]))
    for key in figures:
        spans = [(event["name"], event["instruction"]) for event in context.events(key)]
        expect(spans == [("operator", index) for index in range(SPANS)], f"every span in {key}")
    figures["stream_span_bytes"] = round((context.work / "drain_insns").stat().st_size / SPANS, 2)

    streaming = firmware.build(context, "streaming", ["drain_all.cpp"], "-Os")
    recording = firmware.build(context, "recording", ["drain_all.cpp"], "-Os", "-DWITHOUT_STREAM")
    figures["stream_flash_bytes"] = firmware.flash_bytes(streaming) - firmware.flash_bytes(
        recording
    )

    masked = firmware.build(context, "drain_masked", ["drain_all.cpp"], "-DEVERY_FEATURE")
    figures["drain_masked_insns"] = firmware.longest_masked(context, masked)
    kinds = [event["kind"] for event in context.events("drain_all.bin")]
    expect(kinds == ["span"] * 70 + ["value", "open_span"], "spans, a tensor and an open span")
    return figures
