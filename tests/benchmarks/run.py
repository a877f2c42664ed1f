# SPDX-License-Identifier: MIT
"""The steps of tools/bench: runs each bench_*.py, and prints its figures beside their targets."""

from __future__ import annotations

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from emulation import FLATRING, NATIVE_BUILD, ROOT, Failure, call, compiler
from firmware import Context
from targets import TARGETS, Target

FOLDER = Path(__file__).resolve().parent
GATED_COMPILER = "12.2"
Figures = dict[str, float]


def needs_interop(topic: str) -> bool:
    """Read from the text, since such a module may not import outside its environment."""
    return "\nINTEROP = True" in (FOLDER / f"bench_{topic}.py").read_text()


def measure(topic: str) -> Figures:
    environment = Path(os.environ.get("FLATRING_INTEROP", sys.prefix))
    if needs_interop(topic) and Path(sys.prefix).resolve() != environment.resolve():
        command = [str(environment / "bin" / "python"), __file__, "--interop", "--json", topic]
        return dict(json.loads(subprocess.check_output(command).splitlines()[-1]))
    print(f"Measuring {topic}", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=NATIVE_BUILD) as work:
        context = Context(ROOT, NATIVE_BUILD, Path(work), FLATRING)
        return dict(importlib.import_module(f"bench_{topic}").measure(context))


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def print_table(figures: Figures) -> None:
    rest = dict(figures)
    print(f"{'':32}{'measured':>10}  {'target':10}{'':8}peers (* measured in this run)")
    for target in TARGETS:
        if target.key not in figures:
            continue
        value = rest.pop(target.key)
        live = [f"{name} {number(rest.pop(key))}*" for name, key in target.live if key in rest]
        limit = f"{'>=' if target.at_least else '<='} {number(target.limit)}"
        verdict = "met" if target.is_met(value) else "MISSED"
        peers = ", ".join([*live, *filter(None, [target.recorded])])
        print(f"{target.key:32}{number(value):>10}  {limit:10}{verdict:8}{peers}".rstrip())
    print()
    for key, value in rest.items():
        print(f"{key:56}{number(value):>14}")
    print("\n_insns figures are instructions, not cycles. See docs/performance.md for the method.")


def failed_gates(figures: Figures, gates: list[Target]) -> list[str]:
    return [
        gate.key
        for gate in gates
        if gate.key not in figures or not gate.passes_gate(figures[gate.key])
    ]


def main() -> int:
    topics = sorted(path.stem.removeprefix("bench_") for path in FOLDER.glob("bench_*.py"))
    parser = argparse.ArgumentParser(
        prog="tools/bench", description="Measures flatring beside its peers."
    )
    parser.add_argument(
        "topics", nargs="*", metavar="TOPIC", help=f"only these: {', '.join(topics)}"
    )
    parser.add_argument("--json", action="store_true", help="print one flat object")
    parser.add_argument("--interop", action="store_true", help="add the rows that need ExecuTorch")
    parser.add_argument("--gate", action="store_true", help="only exact counts; exit 1 if worse")
    options = parser.parse_args()
    available = [topic for topic in topics if options.interop or not needs_interop(topic)]
    for topic in set(options.topics) - set(available):
        parser.error(f"{topic} needs --interop" if topic in topics else f"no topic {topic}")

    chosen = options.topics or available
    gates = [target for target in TARGETS if target.exact and target.topic in chosen]
    if options.gate:
        chosen = list(dict.fromkeys(gate.topic for gate in gates))
    figures: Figures = {}
    try:
        for topic in chosen:
            figures |= measure(topic)
    except (Failure, subprocess.CalledProcessError) as failure:
        print(failure, file=sys.stderr)
        return 2
    if options.json:
        print(json.dumps(figures))
    else:
        print_table(figures)
    failed = failed_gates(figures, gates) if options.gate else []
    version = call([compiler("cortex-m4")[0], "-dumpversion"]).strip() if failed else ""
    if failed and not version.startswith(GATED_COMPILER) and not os.environ.get("CI"):
        print(
            f"Not gated: the targets are for GCC {GATED_COMPILER}, not {version}", file=sys.stderr
        )
        failed = []
    if failed:
        print("Missed:", ", ".join(failed), file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
