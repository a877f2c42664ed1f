# SPDX-License-Identifier: MIT
"""Builds the programs of host/, and measures the CPU time and memory of whole processes."""

from __future__ import annotations

import os
import sqlite3
import statistics
import subprocess
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from emulation import Failure, call
from firmware import Context, expect


@dataclass(frozen=True)
class Cost:
    seconds: float  # user and system
    peak_bytes: int


def cost(command: Sequence[str | Path], output: IO[bytes] | int = subprocess.DEVNULL) -> Cost:
    with subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        errors = process.stderr.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise Failure(f"{' '.join(map(str, command))} failed\n{errors}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def medians(rounds: int, *sides: Callable[[], float]) -> list[float]:
    """Runs the sides in turn, so that a busy spell of the machine falls on all of them."""
    results = [[side() for side in sides] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*results)]


def program(context: Context, name: str) -> Path:
    target = Path("tests", "benchmarks", "host", name)
    call(["ninja", "-C", context.build, target])
    return context.build / target


def record(context: Context, workload: str, count: int) -> Path:
    image = context.work / f"{workload}_{count}.ram"
    call([program(context, "record_workload"), workload, str(count), image])
    return image


def summary_of(context: Context, capture: Path, spans: int) -> list[str | Path]:
    """The command to time, once it is known to count every span."""
    counted = sum(row["count"] for row in context.summary(capture)["rows"])
    expect(counted == spans, f"{spans} spans in the summary of {capture.name}")
    return [context.flatring, "summary", capture]


def count_rows(database: Path, view: str) -> int:
    with closing(sqlite3.connect(database)) as connection:
        return int(connection.execute(f"SELECT count(*) FROM {view}").fetchone()[0])
