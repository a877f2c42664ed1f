# SPDX-License-Identifier: MIT
"""What the TFLite Micro adapter costs on a Cortex-M4 at -Os, with a stand-in for the runtime."""

from __future__ import annotations

import firmware
from emulation import ROOT
from firmware import Context, expect

FLAGS = ["-DSTAND_IN", f"-I{ROOT / 'tests' / 'tflite_micro'}"]


def measure(context: Context) -> dict[str, float]:
    flash = firmware.added_flash_bytes(context, "tflite", "tflite_micro.cpp", *FLAGS)
    figures = firmware.run(context, context.work / "tflite.elf")
    spans = [event for event in context.events("tflite.ram") if event["kind"] == "span"]
    last = [(span["name"], span["instruction"]) for span in spans[-61:]]
    operators = [("DEPTHWISE_CONV_2D" if index % 2 else "CONV_2D", index) for index in range(60)]
    expect(last == [*operators, ("net", -1)], "each operator of the last inference")
    return figures | {"tflite_flash_bytes": flash}
