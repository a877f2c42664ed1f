# SPDX-License-Identifier: MIT
"""Reads databases with Python's SQLite, and makes small ones as another tool might."""

import sqlite3
from contextlib import closing

EVENT_VIEWS = ("kernels", "regions", "memory_copies", "memory_allocations", "samples")


def rows(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


def run_script(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def foreign(path, kernels=(), memory_copies=(), regions=(), extra="", form="VIEW"):
    """Each row is (name, start, end). None leaves the view out; `extra` adds to kernels."""
    script = "PRAGMA synchronous = OFF; BEGIN;"
    for view, content in {
        "kernels": kernels,
        "memory_copies": memory_copies,
        "regions": regions,
    }.items():
        if content is None:
            continue
        script += f"CREATE TABLE raw_{view} (name TEXT, start INTEGER, end INTEGER);"
        script += "".join(f"INSERT INTO raw_{view} VALUES {row!r};" for row in content)
        columns = "*, end - start AS duration" + (extra if view == "kernels" else "")
        script += f"CREATE {form} {view} AS SELECT {columns} FROM raw_{view};"
    return run_script(path, script + "COMMIT;")
