# SPDX-License-Identifier: MIT
"""What the exports of a million spans cost on the host."""

from __future__ import annotations

from firmware import Context, expect
from host_programs import cost, record

SPANS = 1_000_000


def measure(context: Context) -> dict[str, float]:
    figures: dict[str, float] = {}
    capture = record(context, "spans", SPANS)
    for name in ("html", "perfetto", "csv"):
        output = context.work / name
        spent = cost([context.flatring, "export", capture, "--to", name, "-o", output])
        figures[f"{name}_1m_seconds"] = round(spent.seconds, 2)
        figures[f"{name}_1m_bytes"] = output.stat().st_size
    expect(f'"events":{SPANS},' in (context.work / "html").read_text(), "every span in the report")
    expect((context.work / "csv").read_bytes().count(b"\n") == SPANS + 1, "a row for each span")
    return figures
