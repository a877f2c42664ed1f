# SPDX-License-Identifier: MIT
"""The steps of tools/demo, which sets up what they need. The tests call make_files()."""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path

import emulation
import live_capture
from emulation import FLATRING, ROOT, Failure, call

EXPORTS = ("trace.db", "trace.pftrace", "report.html")


def trace_keyword_spotter(folder: Path) -> None:
    firmware = emulation.build("keyword_spotter")
    shutil.copy(firmware.elf, folder / "firmware.elf")
    firmware.run(folder)
    (folder / "uart.bin").unlink()


def export(folder: Path) -> None:
    for name in EXPORTS:
        call([FLATRING, "export", "trace.etdp", "-o", name], folder)


def make_files(folder: Path) -> None:
    live_capture.demo_stream(folder)
    live_capture.demo_crash(folder)
    trace_keyword_spotter(folder)
    export(folder)


def show(*arguments: str | Path) -> None:
    print("\n$ flatring", *arguments, flush=True)
    subprocess.run([FLATRING, *arguments], cwd=ROOT, check=True)


def main() -> None:
    folder = Path("build", "demo")
    shutil.rmtree(ROOT / folder, ignore_errors=True)
    (ROOT / folder).mkdir(parents=True)
    print("Building the firmware and running it on an emulated Cortex-M4", flush=True)
    make_files(ROOT / folder)

    print("\nA keyword spotter with seeded weights; its times are emulated, not a real part's.")
    show("summary", folder / "trace.etdp")

    print(f"\nIn {folder}:", *sorted(path.name for path in (ROOT / folder).iterdir()))
    print(f"The command: {FLATRING}")


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError, subprocess.SubprocessError) as failure:
        sys.exit(f"tools/demo: {failure}")
