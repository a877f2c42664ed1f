# SPDX-License-Identifier: MIT
"""The host's rows for streams: speed without huge pages, scaling, and memory at any length."""

from __future__ import annotations

import ctypes
import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from firmware import Context, expect
from host_programs import cost, medians, program, record, summary_of

MILLION = 1_000_000


@contextmanager
def without_huge_pages() -> Iterator[None]:
    """For the programs that this process starts."""
    set_thp_disable = 41
    prctl = ctypes.CDLL(None).prctl
    expect(prctl(set_thp_disable, 1, 0, 0, 0) == 0, "Linux to switch huge pages off")
    try:
        yield
    finally:
        prctl(set_thp_disable, 0, 0, 0, 0)


def seconds(command: Sequence[str | Path]) -> float:
    return cost(command).seconds


def measure_speed(context: Context, peer: Sequence[str | Path]) -> dict[str, float]:
    figures = {}
    for form, workload in (
        ("image", "spans"),
        ("plain", "plain_stream"),
        ("packed", "packed_stream"),
    ):
        command = summary_of(context, record(context, workload, MILLION), MILLION)
        with without_huge_pages():
            ours, theirs = medians(9, partial(seconds, command), partial(seconds, peer))
        figures[f"small_pages_{form}_vs_babeltrace"] = round(theirs / ours, 2)
    return figures


def measure_scaling(context: Context) -> dict[str, float]:
    """From 1M spans to 10M, which crosses from a whole reading to batches."""
    small, large = (record(context, "plain_stream", count) for count in (MILLION, 10 * MILLION))
    commands: dict[str, list[str | Path]] = {
        "summary": ["summary"],
        "check": ["check", "--limit", "operator_0.p99=1s"],
        "events": ["events", "--run", "9000"],
        "export": ["export", "--run", "9000", "-o", context.work / "part.pftrace"],
    }
    figures = {}
    for name, words in commands.items():
        sides = (partial(seconds, [context.flatring, *words, path]) for path in (small, large))
        once, tenfold = medians(5, *sides)
        figures[f"stream_{name}_scaling"] = round(tenfold / once, 2)
    return figures


def measure_memory(context: Context, form: str, megabytes: int) -> dict[str, float]:
    """Of an inference under a scheduler."""
    stream, report = context.work / "long.bin", context.work / "report.json"
    with stream.open("wb") as file:
        command: list[str | Path] = [program(context, "long_stream"), str(megabytes), form, "rtos"]
        said = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, check=True).stderr
    events = int(said.split()[0])
    with report.open("wb") as file:
        summary = cost([context.flatring, "summary", "--json", "--strict", stream], file)
    found = json.loads(report.read_text())
    expect(found["events"] == events, f"{events} events in the summary")
    expect(not any("error_percent" in row for row in found["rows"]), "exact percentiles")
    limits = ["--limit", "inference.p99=1s", "--limit", "timer.period=1s"]
    check = cost([context.flatring, "check", *limits, stream])
    stream.unlink()
    return {
        f"{form}_summary_peak_mb": round(summary.peak_bytes / MILLION),
        f"{form}_check_peak_mb": round(check.peak_bytes / MILLION),
        f"{form}_summary_seconds": round(summary.seconds, 1),
        f"{form}_check_seconds": round(check.seconds, 1),
        f"{form}_stream_events": events,
    }


def measure_streams(context: Context, peer: Sequence[str | Path]) -> dict[str, float]:
    """FLATRING_STREAM_MB=10000 takes 10 GB of disk, and some minutes."""
    megabytes = int(os.environ.get("FLATRING_STREAM_MB", "1000"))
    return (
        measure_speed(context, peer)
        | measure_scaling(context)
        | measure_memory(context, "plain", megabytes)
        | measure_memory(context, "packed", 250)
    )
