# SPDX-License-Identifier: MIT
"""Gets traces off an emulated board as off a real one: through its UART, and with gdb."""

from __future__ import annotations

import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import emulation
from emulation import FLATRING, Failure, Firmware, call

TIMEOUT = 300


def listen(firmware: Firmware, folder: Path, output: str = "stream.bin") -> str:
    """Runs the firmware with `flatring listen` on its UART. Returns that command's last line."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        # QEMU inherits the socket, and starts the firmware when the listener has connected.
        uart = f"socket,id=uart,fd={server.fileno()},server=on,wait=on"
        command = [*firmware.command(serial="chardev:uart"), "-chardev", uart]
        address = f"127.0.0.1:{server.getsockname()[1]}"
        emulator = subprocess.Popen(
            command,
            cwd=folder,
            pass_fds=[server.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    try:
        listener = subprocess.run(
            [FLATRING, "listen", address, "-o", output],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        if listener.returncode != 0:
            emulator.kill()
        console = emulator.communicate(timeout=TIMEOUT)[0]
    finally:
        emulator.kill()
    if listener.returncode != 0 or emulator.returncode != 0:
        raise Failure(f"streaming from {firmware.elf.name} failed\n{console}{listener.stderr}")
    return listener.stderr.splitlines()[-1]


def halted_on_pipe(firmware: Firmware) -> list[str]:
    """The emulator's command line, stopped at reset, with its gdb server on standard input."""
    return [*firmware.command(serial="null"), "-S", "-gdb", "stdio"]


def dump_ram(
    firmware: Firmware,
    folder: Path,
    output: str = "crash.ram",
    stop_at: str = "board::exit",
    call_number: int = 1,
) -> str:
    """Runs the firmware under gdb up to that call, and dumps its RAM. Returns gdb's output."""
    (folder / output).unlink(missing_ok=True)
    steps = [
        f"target remote | exec {shlex.join(halted_on_pipe(firmware))}",
        f"break {stop_at}",
        f"ignore 1 {call_number - 1}",
        "continue",
        "info registers",
        f"dump binary memory {output} &board_ram_start &board_ram_end",
        "kill",
        "echo",  # QEMU may end before it answers `kill`, and the last step sets the exit code
    ]
    options = [word for step in steps for word in ("-ex", step)]
    log = call(["gdb-multiarch", "-nx", "-batch", *options, firmware.elf], folder, timeout=TIMEOUT)
    if not (folder / output).exists():
        raise Failure(f"gdb did not dump the memory of {firmware.elf.name}\n{log}")
    return log


def demo_stream(folder: Path) -> str:
    """Leaves stream.bin. Returns the counts that `flatring listen` printed."""
    return listen(emulation.build("streaming"), folder)


def demo_crash(folder: Path) -> None:
    """Leaves crash.ram and crash.elf."""
    firmware = emulation.build("crash")
    shutil.copyfile(firmware.elf, folder / "crash.elf")
    dump_ram(firmware, folder)
