#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Builds a firmware for a target and runs it under QEMU, for the demo, tests and benchmarks.

From a shell: emulation.py TARGET NAME, which runs it in the current directory.
"""

from __future__ import annotations

import ast
import configparser
import fcntl
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NATIVE_BUILD = Path(os.environ.get("FLATRING_BUILD", ROOT / "build" / "native")).resolve()
FLATRING = NATIVE_BUILD / "tools" / "flatring" / "flatring"

BARE_METAL = ("cortex-m0", "cortex-m4", "cortex-m55", "rv32")
TARGETS = (*BARE_METAL, "hexagon")  # "host" is accepted too
XTENSA = "xtensa"  # runs the device suite only, since Clang's tools do not know it

# The suffix of a test firmware that tests/target/meson.build builds at each of these levels.
LEVELS = {"-O2": "", "-Os": "_for_size"}

# An instruction takes 2**5 ns of emulated time: about one cycle of the boards' clocks.
DEFAULT_SHIFT = 5


class Failure(Exception):
    """A command ended with an unexpected exit code. The message holds its output."""


def call(
    command: Sequence[str | Path], folder: Path = ROOT, code: int = 0, timeout: float | None = None
) -> str:
    """Runs a command and returns its standard output."""
    result = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
        check=False,
    )
    if result.returncode != code:
        line = " ".join(map(str, command))
        raise Failure(f"{line}\nexited with {result.returncode}\n{result.stdout}{result.stderr}")
    return result.stdout


def cross_file(target: str) -> Path:
    return ROOT / "tools" / "cross" / f"{target}.ini"


def cross_setting(target: str, section: str, key: str) -> list[str]:
    """A string or a list of strings from the target's cross file, as a list."""
    settings = configparser.ConfigParser()
    settings.read(cross_file(target))
    value = ast.literal_eval(settings[section][key])
    return [value] if isinstance(value, str) else list(value)


def compiler(target: str) -> list[str]:
    """The C++ compiler with the flags that select the processor."""
    flags = cross_setting(target, "constants", "processor")
    return cross_setting(target, "binaries", "cpp") + flags


def programs(target: str) -> list[str]:
    """The compiler and the emulator that a target needs."""
    if target == "host":
        return []
    return [compiler(target)[0], cross_setting(target, "properties", "emulator")[0]]


@dataclass(frozen=True)
class Firmware:
    target: str
    elf: Path

    def command(self, serial: str = "file:uart.bin", shift: int = DEFAULT_SHIFT) -> list[str]:
        """The emulator's command line. `serial` is QEMU's name for the UART's other end."""
        if self.target == "host":
            return [str(self.elf)]
        command = cross_setting(self.target, "properties", "emulator")
        if self.target == XTENSA:  # -kernel would ignore the entry point
            command += ["-display", "none", "-monitor", "none", "-serial", "none", "-semihosting"]
            command += ["-icount", f"shift={shift},sleep=off"]
            return [*command, "-device", f"loader,file={self.elf},cpu-num=0"]
        if self.target in BARE_METAL:
            command += ["-display", "none", "-monitor", "none", "-serial", serial]
            command += ["-semihosting-config", "enable=on,target=native"]
            command += ["-icount", f"shift={shift},sleep=off", "-kernel"]
        return [*command, str(self.elf)]

    def run(self, folder: Path, code: int = 0, shift: int = DEFAULT_SHIFT) -> str:
        """Runs to the end in `folder`, which gets its files and uart.bin. Returns the console."""
        folder.mkdir(parents=True, exist_ok=True)
        return call(self.command(shift=shift), folder, code, timeout=300)


def build_all(target: str, name: str | None = None) -> dict[str, Firmware]:
    """Builds every executable of a target, or the one called `name`."""
    folder = NATIVE_BUILD if target == "host" else ROOT / "build" / target
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "firmware.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # tests may run side by side
        if not (folder / "build.ninja").exists():
            cross = ["--cross-file", str(cross_file(target))]
            call(["meson", "setup", folder, *([] if target == "host" else cross)])
        call(["ninja", "-C", folder, "build.ninja"])
        listing = json.loads((folder / "meson-info" / "intro-targets.json").read_text())
        found = {
            entry["name"]: Path(entry["filename"][0])
            for entry in listing
            if entry["type"] == "executable" and name in (None, entry["name"])
        }
        if not found:
            raise Failure(f"there is no firmware called {name} for {target}")
        call(["ninja", "-C", folder, *(path.relative_to(folder) for path in found.values())])
    return {key: Firmware(target, path) for key, path in found.items()}


def build(name: str, target: str = "cortex-m4") -> Firmware:
    return build_all(target, name)[name]


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in (*TARGETS, XTENSA, "host"):
        sys.exit(f"usage: {sys.argv[0]} {'|'.join(TARGETS)}|{XTENSA}|host FIRMWARE")
    try:
        sys.exit(subprocess.call(build(sys.argv[2], sys.argv[1]).command()))
    except Failure as failure:
        sys.exit(str(failure))
