# SPDX-License-Identifier: MIT
"""Steps an emulated processor through gdb's remote protocol, far faster than gdb itself does."""

import re
import subprocess

import emulation
import live_capture

PACKET_BYTES = 2000  # of memory; QEMU takes 4096 characters


class Stepper:
    """Use it in a `with`. The processor starts halted at reset; `watched` names an object."""

    def __init__(self, firmware, folder, watched):
        nm = emulation.compiler(firmware.target)[0].replace("g++", "nm")
        rows = map(str.split, emulation.call([nm, "-S", firmware.elf]).splitlines())
        self.symbols = {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4}
        self.start, size = self.symbols[watched]
        self.parts = [(at, min(PACKET_BYTES, size - at)) for at in range(0, size, PACKET_BYTES)]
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

    def ask(self, *requests):
        """Only the last request may start the processor, since any byte would stop it."""
        packets = (f"+${request}#{sum(request.encode()) % 256:02x}" for request in requests)
        self.emulator.stdin.write("".join(packets).encode())
        self.emulator.stdin.flush()
        text = ""
        while text.count("#") != len(requests) or text[-3:-2] != "#":
            piece = self.emulator.stdout.read1(65536)
            assert piece, "the emulator ended"
            text += piece.decode()
        replies = re.findall(r"\$([^#]*)#", text)
        assert all(reply and not reply.startswith("E") for reply in replies), replies
        return replies

    def run_to(self, function):
        where = f"0,{self.symbols[function][0]:x},2"
        self.ask("s")
        self.ask(f"Z{where}", "c")
        self.ask(f"z{where}")

    def read_and_step(self):
        replies = self.ask(*(f"m{self.start + at:x},{size:x}" for at, size in self.parts), "s")
        return bytes.fromhex("".join(replies[:-1]))

    def write(self, data):
        for at, size in self.parts:
            self.ask(f"M{self.start + at:x},{size:x}:{data[at : at + size].hex()}")
