# SPDX-License-Identifier: MIT
"""Builds ETDumps as another writer might, and edits ours."""

import json
import struct
import subprocess
from pathlib import Path

SCHEMA = Path(__file__).resolve().parents[2] / "tools/flatring/formats/etdump/etdump.fbs"


def official_dump(path, events):
    """One run of these Event tables, written by flatc."""
    source = path.with_suffix(".json")
    source.write_text(json.dumps({"run_data": [{"name": "Execute", "events": events}]}))
    options = ["--binary", "--size-prefixed", "--no-warnings", "-o", path.parent]
    subprocess.run(["flatc", *options, SCHEMA, source], check=True)
    return source.with_suffix(".bin").rename(path)


def field_position(dump, table, slot):
    """Where the table's vtable keeps that slot."""
    return table - struct.unpack_from("<i", dump, table)[0] + 4 + 2 * slot


def follow(dump, position):
    return position + struct.unpack_from("<I", dump, position)[0]


def child(dump, table, slot):
    return follow(
        dump, table + struct.unpack_from("<H", dump, field_position(dump, table, slot))[0]
    )


def supplement_position(dump):
    return child(dump, follow(dump, 4), 30) + 4


def with_checksum(dump):
    """One of our dumps, with the checksum that docs/reference/formats.md defines."""
    total = 0x811C9DC5
    for (word,) in struct.iter_unpack("<I", dump[:-4]):
        total = (total ^ word) * 0x9E3779B1 % 2**32
        total ^= total >> 15
    return bytes(dump[:-4]) + struct.pack("<I", total)


def hide_supplement(path):
    """Leaves what every other reader sees."""
    dump = bytearray(path.read_bytes())
    struct.pack_into("<H", dump, field_position(dump, follow(dump, 4), 30), 0)
    dump[-16:] = bytes(16)  # the checksum
    path.write_bytes(dump)
    return path


def share_first_element(dump, vector):
    """Points every element of a vector of tables at the first one's table."""
    target = follow(dump, vector + 4)
    for index in range(struct.unpack_from("<I", dump, vector)[0]):
        position = vector + 4 + 4 * index
        struct.pack_into("<I", dump, position, target - position)
