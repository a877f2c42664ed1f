# SPDX-License-Identifier: MIT
"""The speed and memory of the flatring command and module, beside babeltrace2, inserts and CSV."""

from __future__ import annotations

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import python_wheel
from emulation import call
from firmware import Context, expect
from host_programs import cost, count_rows, medians, program, record, summary_of
from host_streams import measure_streams

FOLDER = Path(__file__).resolve().parent
MILLION = 1_000_000


def record_with_barectf(context: Context, spans: int) -> Path:
    folder = context.work / "ctf"
    folder.mkdir()
    call(["barectf", "generate", "-m", folder, FOLDER / "barectf.yaml"], context.work)
    sources: list[str | Path] = [FOLDER / "host" / "barectf_spans.cpp", "-x", "c", "barectf.c"]
    call(["c++", "-O1", "-I.", *sources, "-o", "barectf_spans"], context.work)
    call([context.work / "barectf_spans", str(spans), folder / "stream"])
    counts = call(["babeltrace2", folder, "-c", "sink.utils.counter", "-p", "step=+0"])
    expect(re.findall(r"(\d+) Event messages", counts) == [str(spans)], "barectf's spans")
    return folder


def measure_summary(context: Context, peer: list[str | Path]) -> dict[str, float]:
    small = summary_of(context, record(context, "spans", MILLION), MILLION)
    ours, theirs = medians(9, lambda: cost(small).seconds, lambda: cost(peer).seconds)

    large = summary_of(context, record(context, "spans", 10 * MILLION), 10 * MILLION)
    once, tenfold = medians(9, lambda: cost(small).seconds, lambda: cost(large).seconds)
    return {
        "summary_vs_babeltrace": round(theirs / ours, 2),
        "summary_spans_per_second": round(MILLION / ours),
        "babeltrace_spans_per_second": round(MILLION / theirs),
        "host_bytes_per_event": round(cost(large).peak_bytes / (10 * MILLION), 1),
        "host_scaling": round(tenfold / once, 2),
    }


def same_rows(first: Path, second: Path) -> bool:
    with closing(sqlite3.connect(first)) as connection:
        connection.execute("ATTACH ? AS other", [str(second)])
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'rocpd%'"
        for (table,) in connection.execute(tables).fetchall():
            columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            equal = " AND ".join(f'a."{column}" IS b."{column}"' for column in columns)
            matches = f"SELECT count(*) FROM main.{table} a JOIN other.{table} b ON {equal}"
            (matched,) = connection.execute(matches).fetchone()
            if not matched == count_rows(first, table) == count_rows(second, table):
                return False
    return True


def measure_rocpd(context: Context) -> dict[str, float]:
    """Our side is the whole export. The peer's is only its inserts and its backup."""
    image = record(context, "end_to_end_mixed", MILLION)
    inserter = program(context, "row_inserts")
    exported, inserted = context.work / "exported.db", context.work / "inserted.db"

    def export() -> float:
        exported.unlink(missing_ok=True)
        return cost([context.flatring, "export", image, "-o", exported]).seconds

    def insert() -> float:
        inserted.unlink(missing_ok=True)
        return float(call([inserter, exported, inserted]))

    ours, theirs = medians(5, export, insert)
    expect(count_rows(exported, "rocpd_event") == MILLION, "a million events in the database")
    expect(same_rows(exported, inserted), "the same rows on both sides")
    return {
        "rocpd_vs_row_inserts": round(theirs / ours, 2),
        "rocpd_events_per_second": round(MILLION / ours),
        "row_inserts_events_per_second": round(MILLION / theirs),
    }


def measure_python(context: Context) -> dict[str, float]:
    """Both sides are whole processes, and then the same without Python's start and imports."""
    image, table = record(context, "spans", MILLION), context.work / "spans.csv"
    reader: list[str | Path] = [
        python_wheel.install_in(context.work / "environment"),
        FOLDER / "host" / "data_frame.py",
    ]
    export: list[str | Path] = [context.flatring, "export", image, "-o", table]
    call(export)
    rows, *sums = call([*reader, image]).split()[1:]
    expect(int(rows) == MILLION, "a row for each span")
    expect(call([*reader, table]).split()[1:] == [rows, *sums], "the same times on both sides")

    def after_imports(path: Path) -> float:
        return float(call([*reader, path]).split()[0])

    ours, exporting, reading, ours_whole, reading_whole = medians(
        5,
        lambda: after_imports(image),
        lambda: cost(export).seconds,
        lambda: after_imports(table),
        lambda: cost([*reader, image]).seconds,
        lambda: cost([*reader, table]).seconds,
    )
    return {
        "python_vs_csv": round((exporting + reading_whole) / ours_whole, 2),
        "python_vs_csv_after_imports": round((exporting + reading) / ours, 2),
        "python_process_seconds": round(ours_whole, 3),
        "python_after_imports_seconds": round(ours, 3),
    }


def measure(context: Context) -> dict[str, float]:
    peer: list[str | Path] = ["babeltrace2", record_with_barectf(context, MILLION), "-o", "dummy"]
    return (
        measure_summary(context, peer)
        | measure_streams(context, peer)
        | measure_rocpd(context)
        | measure_python(context)
    )
