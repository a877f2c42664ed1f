# SPDX-License-Identifier: MIT
"""Builds captures with exact times, through the device library (scenarios/span_script.cpp)."""

import itertools
import subprocess
from contextlib import contextmanager

import pytest

GIGAHERTZ = 10**9
INTERRUPT = 0x8000
NOW = 2**64 - 1


class Script:
    """What one tracer records. The clock moves only when the script says so."""

    def __init__(self, program, path, hz=0, mode="drop", ring=1 << 16, start=1000):
        self.command = [program, path, mode, str(ring), str(hz)]
        self.path = path
        self.lines = []
        self.handles = itertools.count()
        self.at(start)

    def do(self, action, *numbers, name=""):
        """Adds one step; see the scenario for the actions."""
        name = name if isinstance(name, bytes) else name.encode()
        padded = [str(number % 2**64) for number in (*numbers, 0, 0, 0, 0, 0, 0)[:6]]
        self.lines.append(f"{action} x{name.hex()} {' '.join(padded)}\n")
        return self

    def at(self, ticks):
        self.now = ticks
        return self.do("at", ticks)

    def wait(self, ticks):
        return self.at(self.now + ticks)

    def run(self, name="Execute"):
        return self.do("run", name=name)

    def begin(self, name, instruction=-1):
        handle = next(self.handles)
        self.do("begin", handle, instruction, name=name)
        return handle

    def end(self, handle):
        return self.do("end", handle)

    @contextmanager
    def inside(self, name, instruction=-1):
        handle = self.begin(name, instruction)
        yield
        self.end(handle)

    def span(self, name, ticks, instruction=-1):
        with self.inside(name, instruction):
            self.wait(ticks)
        return self

    def interrupt(self, ticks):
        return self.do("task", INTERRUPT + 3).span("timer", ticks).do("task", 0)

    def save(self):
        self.ends = subprocess.check_output(
            self.command, input="".join(self.lines), text=True, timeout=60
        )
        return self.path

    def pieces(self):
        """The bytes of each dump, image, drain and flush that sent any."""
        data = self.save().read_bytes()
        return [data[a:b] for a, b in itertools.pairwise([0, *map(int, self.ends.split())])]


@pytest.fixture(name="script")
def script_fixture(build, tmp_path):
    """Starts a Script, each with its own file."""
    numbers = itertools.count()
    program = build / "tests" / "cli" / "span_script"
    return lambda **options: Script(program, tmp_path / f"core{next(numbers)}.ram", **options)


def by_name(rows):
    return {row["name"]: row for row in rows}


def table_row(text, name):
    """The cells after the name, in the first row of a text report that starts with it."""
    line = next(line for line in text.splitlines() if line.startswith(f"  {name}  "))
    return line[len(name) + 2 :].split()


def prose(text):
    """A text report with its line breaks undone."""
    return " ".join(text.split())
