# SPDX-License-Identifier: MIT
"""What a span costs through the C API, with its two calls and its caller's stack frame."""

from __future__ import annotations

import firmware
from bench_record import CALLS, LOGGED
from firmware import Context, expect


def measure(context: Context) -> dict[str, float]:
    figures = firmware.run(context, firmware.build(context, "c_api", ["c_api.cpp", "c_span.c"]))
    events, lost = context.events("c_span.ram"), context.summary("c_span.ram")["health"]["lost"]
    expect(lost > 0 and len(events) + lost == LOGGED, "kept + lost = logged")
    expect(
        (events[-1]["name"], events[-1]["instruction"]) == ("conv2d", CALLS - 1), "the last span"
    )
    return figures
