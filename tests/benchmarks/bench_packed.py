# SPDX-License-Identifier: MIT
"""What a packed stream takes on the link and on the device."""

from __future__ import annotations

import firmware
from emulation import call
from firmware import Context, expect


def measure(context: Context) -> dict[str, float]:
    reported = firmware.run(context, firmware.build(context, "packed", ["packed.cpp"]))
    figures = {"packed_ram_bytes": reported.pop("ram_bytes")}
    for key, instructions in reported.items():
        packed, plain = (
            call([context.flatring, "events", "--json", name], context.work)
            for name in (f"{key}.packed", f"{key}.plain")
        )
        spans = packed.count('"kind":"span"')
        expect(packed == plain and spans >= 15_000, f"the events of a plain stream in {key}")
        size = (context.work / f"{key}.packed").stat().st_size
        figures[f"packed_{key}_bytes"] = round(size / spans, 2)
        figures[f"packed_{key}_insns"] = instructions

    with_stream, without = (
        firmware.flash_bytes(firmware.build(context, "flash", ["drain_all.cpp"], "-Os", flag))
        for flag in ("-DPACKED", "-DWITHOUT_STREAM")
    )
    return figures | {"packed_flash_bytes": with_stream - without}
