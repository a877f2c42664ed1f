# SPDX-License-Identifier: MIT
"""The frames and text lines of docs/reference/formats.md, with Python's own CRC and base64."""

import base64
import struct
import subprocess
import zlib
from dataclasses import dataclass

import emulation

HEADER = struct.Struct("<3sBBBHII")
MARKER = b"\xfafr"
STATUS, CLOSING, PAGE, LITERALS, CATALOG, TABLES, TENSORS = range(1, 8)


@dataclass
class Frame:
    version: int
    type: int
    flags: int
    stream: int
    sequence: int
    payload: bytes

    def __bytes__(self):
        fields = (self.version, self.type, self.flags, len(self.payload), self.stream)
        checked = HEADER.pack(MARKER, *fields, self.sequence) + self.payload
        return checked + struct.pack("<I", zlib.crc32(checked))


def split(data):
    """The frames of a stream that holds nothing else."""
    frames, at = [], 0
    while at != len(data):
        _, version, kind, flags, size, stream, sequence = HEADER.unpack_from(data, at)
        payload = data[at + HEADER.size : at + HEADER.size + size]
        frames.append(Frame(version, kind, flags, stream, sequence, payload))
        assert data.startswith(bytes(frames[-1]), at)
        at += len(bytes(frames[-1]))
    return frames


def join(frames):
    return b"".join(map(bytes, frames))


def text_data(lines):
    """The bytes of a whole dump in the text form."""
    data = b""
    for index, line in enumerate(lines):
        checked, crc = line.rsplit(":", 1)
        marker, kind, _, number, offset, digits = checked.split(":")
        assert int(crc, 16) == zlib.crc32(checked.encode())
        assert (marker, int(number, 16), int(offset, 16)) == ("@FR1", index, len(data))
        if kind == "d":
            data += base64.b64decode(digits + "==")
    return data


def record(name, data=b""):
    """Runs a scenario of scenarios/streams.cpp. The stream is its stdout."""
    program = emulation.NATIVE_BUILD / "tests" / "cli" / "streams"
    return subprocess.run([program, name], input=data, capture_output=True, timeout=60, check=True)


def steps_of(events):
    """The numbers of the scenario's steps, once each is checked to be as it was logged."""
    spans = [event for event in events if event["kind"] == "span"]
    for span in spans:
        number = span["instruction"]
        assert span["name"] == ("even", "odd")[number % 2]
        assert span["end"] - span["start"] == number % 7 + 1
    return [span["instruction"] for span in spans]
