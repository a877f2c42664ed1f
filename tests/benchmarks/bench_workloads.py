# SPDX-License-Identifier: MIT
"""The workloads of profiler-hub's writer benchmark, from the device API to the finished database.

The time is the CPU time of two processes: one records and writes its RAM image, one exports that.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from firmware import Context, expect
from host_programs import cost, count_rows, program

Rows = dict[str, int]
EVENT_SIZES = (10_000, 100_000, 1_000_000)
SCHEMA_THREADS = {100: 12, 1000: 64, 10_000: 256}  # by the number of kernel symbols


def full_schema(symbols: int) -> Rows:
    threads = SCHEMA_THREADS[symbols]
    return {"kernel_symbols": symbols, "threads": threads, "rocpd_track": threads}


def mixed(count: int) -> Rows:
    shares = {"regions": 70, "kernels": 20, "memory_copies": 5, "memory_allocations": 5}
    return {view: count * percent // 100 for view, percent in shares.items()}


def only(view: str) -> Callable[[int], Rows]:
    return lambda count: {view: count}


# Each workload's sizes, and the rows that its events must become.
WORKLOADS: dict[str, tuple[tuple[int, ...], Callable[[int], Rows]]] = {
    "register_threads": (EVENT_SIZES[:2], only("threads")),
    "register_kernel_symbols": (EVENT_SIZES[:2], only("kernel_symbols")),
    "register_pmc_info": (EVENT_SIZES[:2], only("pmc_info")),
    "register_full_schema": (tuple(SCHEMA_THREADS), full_schema),
    "kernel_dispatch": (EVENT_SIZES, only("kernels")),
    "memory_copy": (EVENT_SIZES, only("memory_copies")),
    "memory_alloc": (EVENT_SIZES, only("memory_allocations")),
    "region": (EVENT_SIZES, only("regions")),
    "region_with_args": (EVENT_SIZES, only("regions")),
    "pmc_event": (EVENT_SIZES, only("samples JOIN rocpd_pmc_event USING (event_id)")),
    "end_to_end_mixed": (EVENT_SIZES, mixed),
}


def export(context: Context, workload: str, image: Path, database: Path) -> float:
    """Returns its seconds. The trace must be sound, but one that only registers has no events."""
    command: list[str | Path] = [context.flatring, "export", image, "-o", database]
    if not workload.startswith("register"):
        return cost([*command, "--strict"]).seconds
    health = context.summary(image)["health"]
    found = (health["lost"], health["damaged"], [doubt["code"] for doubt in health["doubts"]])
    expect(found == (0, 0, ["no_events"]), f"no loss and no other doubt from {workload}")
    return cost(command).seconds


def measure(context: Context) -> dict[str, float]:
    recorder = program(context, "record_workload")
    image, database = context.work / "workload.ram", context.work / "workload.db"
    figures: dict[str, float] = {}
    for workload, (sizes, rows_of) in WORKLOADS.items():
        for size in sizes:
            seconds = cost([recorder, workload, str(size), image]).seconds
            seconds += export(context, workload, image, database)
            rows = rows_of(size)
            events = sum(rows.values())
            if workload == "region_with_args":
                rows["rocpd_arg"] = sum(index % 6 for index in range(size))
            for view, count in rows.items():
                expect(count_rows(database, view) == count, f"{count} {view} from {workload}")
            figures[f"{workload}_{size}_events_per_second"] = round(events / seconds)
            figures[f"{workload}_{size}_bytes_per_event"] = round(
                database.stat().st_size / events, 1
            )
            database.unlink()
    return figures
