# SPDX-License-Identifier: MIT
"""The steps of tools/demo, which sets up what they need. The tests call make_files()."""

from __future__ import annotations

import os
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


def make_files(folder: Path) -> str:
    """Returns what `flatring listen` counted."""
    trace_keyword_spotter(folder)
    export(folder)
    live_capture.demo_crash(folder)
    return live_capture.demo_stream(folder)


def main() -> None:
    folder = Path("build", "demo")
    shutil.rmtree(ROOT / folder, ignore_errors=True)
    (ROOT / folder).mkdir(parents=True)
    print("Building three firmwares and running them on an emulated Cortex-M4", flush=True)
    counts = make_files(ROOT / folder)

    print("\n1. A packed stream, live through the UART, from a ring far smaller than the trace")
    print(f"$ flatring listen ADDRESS -o {folder}/stream.bin\n{counts}")
    size = (ROOT / folder / "stream.bin").stat().st_size
    events = len(call([FLATRING, "events", "--json", folder / "stream.bin"]).splitlines())
    print(f"That is {size / events:.1f} bytes an event, with names, tensors and checksums.")

    print("\n2. What a firmware was doing when it took a HardFault, from gdb's dump of its RAM")
    print(f"$ flatring summary {folder}/crash.ram")
    paragraphs = call([FLATRING, "summary", folder / "crash.ram"]).split("\n\n")
    print(
        *(paragraph for paragraph in paragraphs if paragraph.startswith("Still open")),
        "...",
        sep="\n",
    )

    print("\n3. A keyword spotter with seeded weights. Its times are emulated, not a real part's")
    print(f"$ flatring summary {folder}/trace.etdp", flush=True)
    subprocess.run([FLATRING, "summary", folder / "trace.etdp"], cwd=ROOT, check=True)

    print(f"\nIn {folder}:", *sorted(path.name for path in (ROOT / folder).iterdir()))
    print(
        f"Open {folder}/report.html in a browser, or go on with {os.path.relpath(FLATRING, ROOT)}"
    )


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError, subprocess.SubprocessError) as failure:
        sys.exit(f"tools/demo: {failure}")
