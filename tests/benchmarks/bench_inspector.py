# SPDX-License-Identifier: MIT
"""`flatring summary` of an ETDump, beside the time that ExecuTorch's Inspector takes to show it."""

from __future__ import annotations

import importlib
import resource
import sys

from emulation import call
from firmware import Context, expect
from host_programs import cost, medians, record, summary_of

INTEROP = True
SPANS = 100_000


def cpu_seconds() -> float:
    """With children: the Inspector runs flatc to read a dump."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(context: Context) -> dict[str, float]:
    sys.path.insert(0, str(context.root / "tests" / "interop"))
    inspector = importlib.import_module("inspector")
    dump = context.work / "spans.etdp"
    call([context.flatring, "export", record(context, "spans", SPANS), "-o", dump])
    summary = summary_of(context, dump, SPANS)

    def inspect() -> float:
        start = cpu_seconds()
        opened = inspector.inspect(dump)
        inspector.printed(opened)
        seconds = cpu_seconds() - start
        times = sum(len(row.perf_data.raw) for row in inspector.rows(opened))
        expect(times == SPANS, "every span in the Inspector")
        return seconds

    ours, theirs = medians(3, lambda: medians(5, lambda: cost(summary).seconds)[0], inspect)
    return {
        "summary_vs_inspector": round(theirs / ours, 1),
        "etdump_summary_seconds": round(ours, 4),
        "inspector_seconds": round(theirs, 2),
    }
