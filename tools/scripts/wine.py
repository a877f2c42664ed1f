# SPDX-License-Identifier: MIT
"""Runs flatring.exe under Wine, in a prefix of the project's own."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from emulation import Failure
from windows import CACHE

PREFIX = CACHE / "prefix"

SETTINGS = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # No Mono and no Gecko, which Wine would offer to download; no menu entries, and no debugger.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    "DISPLAY": "",
    "LC_ALL": "C.UTF-8",  # the encoding of file names and arguments
}


def run(*command: str) -> int:
    # Wine's services outlive the command, and would keep a pipe open.
    return subprocess.call(
        command,
        env=os.environ | SETTINGS,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def wine_command() -> list[str]:
    """Debian's Wine fails to start about once in 5,000 times, when the heap's random address
    covers one that Windows fixes. Some containers forbid switching that randomness off."""
    fixed_addresses = ["setarch", "--addr-no-randomize"]
    return [*fixed_addresses, "wine"] if run(*fixed_addresses, "true") == 0 else ["wine"]


@contextmanager
def launcher_of(program: Path) -> Iterator[Path]:
    """Gives a script that runs `program`. Wine stays up meanwhile, so each run is quick."""
    launcher = program.with_name("flatring-under-wine")
    wine = wine_command()
    words = ["env", *(f"{name}={value}" for name, value in SETTINGS.items()), *wine, str(program)]
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    launcher.chmod(0o755)
    PREFIX.mkdir(parents=True, exist_ok=True)
    run("wineserver", "--persistent")  # it fails where one is up already
    try:
        if run(*wine, "cmd", "/c", "exit") != 0:  # fills the prefix, and starts the services
            raise Failure(f"Wine does not start; remove {PREFIX} and try again")
        yield launcher
    finally:
        run("wineserver", "--kill")  # only that of this prefix
