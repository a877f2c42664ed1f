# SPDX-License-Identifier: MIT
"""Steps an emulated processor through gdb's remote protocol, far faster than gdb itself does."""

import subprocess

import emulation
import live_capture

PC_REGISTER = {"rv32": 32}  # on Arm, 15
READ_BYTES = 2048


class Stepper:
    """Use it in a `with`. The processor starts halted at reset."""

    def __init__(self, firmware, folder):
        self.pc_register = PC_REGISTER.get(firmware.target, 15)
        nm = emulation.compiler(firmware.target)[0].replace("g++", "nm")
        rows = map(str.split, emulation.call([nm, "-S", firmware.elf]).splitlines())
        self.symbols = {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4}
        self.emulator = subprocess.Popen(
            live_capture.halted_on_pipe(firmware),
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.emulator.kill()
        self.emulator.communicate()

    def ask(self, request):
        self.emulator.stdin.write(f"+${request}#{sum(request.encode()) % 256:02x}".encode())
        self.emulator.stdin.flush()
        reply = b""
        while reply[-3:-2] != b"#":
            piece = self.emulator.stdout.read1(65536)
            assert piece, "the emulator ended"
            reply += piece
        return reply[reply.index(b"$") + 1 : -3].decode()

    def run_to(self, function):
        address = self.symbols[function][0]
        self.ask(f"Z0,{address:x},2")
        self.ask("c")
        self.ask(f"z0,{address:x},2")
        assert self.is_at(function)

    def is_at(self, function):
        digits = self.ask("g")[8 * self.pc_register :][:8]
        return int.from_bytes(bytes.fromhex(digits), "little") == self.symbols[function][0]

    def step(self):
        self.ask("s")

    def read(self, symbol):
        start, size = self.symbols[symbol]
        parts = range(0, size, READ_BYTES)
        return bytes.fromhex(
            "".join(self.ask(f"m{start + at:x},{min(READ_BYTES, size - at):x}") for at in parts)
        )
