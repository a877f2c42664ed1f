# SPDX-License-Identifier: MIT
"""The adapter beside the real ETDumpGen, on the host: instructions a span, and dump sizes.

Callgrind counts the difference between 110 inferences and 10, less that of a null tracer. So the
figure has both virtual calls, the copy or look-up of the name, and two clock readings. The adapter
has its default config, and its ring has wrapped. ETDumpGen has a static buffer.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

from emulation import ROOT, call
from firmware import Context, expect

sys.path.append(str(ROOT / "tests" / "interop"))
import executorch_wheel as wheel

INTEROP = True

SPANS_IN_A_RUN = 100
FEW, MANY = 10, 110
TRACERS = {"adapter": "flatring", "etdumpgen": "etdumpgen"}


def instructions(context: Context, program: Path, tracer: str, clock: str) -> float:
    def count(runs: int) -> int:
        report = context.work / f"{tracer}-{clock}.callgrind"
        valgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={report}"]
        call(
            [*valgrind, "--toggle-collect=*measured_inference*", program, tracer, clock, str(runs)]
        )
        return int(re.findall(r"^totals: (\d+)", report.read_text(), re.MULTILINE)[0])

    return (count(MANY) - count(FEW)) / ((MANY - FEW) * SPANS_IN_A_RUN)


def dump_bytes(context: Context, program: Path, tracer: str, runs: int) -> int:
    dump = context.work / f"{tracer}.etdp"
    call([program, tracer, "counter", str(runs), dump])
    events, lost = context.events(dump), context.summary(dump)["health"]["lost"]
    expect(len(events) + lost == runs * SPANS_IN_A_RUN, f"kept + lost = logged in {dump.name}")
    expect(events[-2]["name"] == "native_call_relu.out", f"the last kernel in {dump.name}")
    expect((lost > 0) == (runs == MANY and tracer == "flatring"), "losses only from a wrapped ring")
    return dump.stat().st_size


def measure(context: Context) -> dict[str, float]:
    source = wheel.HERE / "programs" / "span_cost.cpp"
    program = wheel.build(source, context.work / "span_cost", ["-O2"])
    figures: dict[str, float] = {}
    for clock, suffix in (("counter", ""), ("system", "_system_clock")):
        baseline = instructions(context, program, "none", clock)
        cost = {
            name: instructions(context, program, tracer, clock) - baseline
            for name, tracer in TRACERS.items()
        }
        figures |= {f"{name}_span_insns{suffix}": round(cost[name], 1) for name in TRACERS}
        figures[f"adapter_vs_etdumpgen{suffix}"] = round(cost["etdumpgen"] / cost["adapter"], 1)
    for name, tracer in TRACERS.items():
        dump_bytes(context, program, tracer, MANY)
        figures[f"{name}_dump_bytes_400_spans"] = dump_bytes(context, program, tracer, 4)
    return figures
