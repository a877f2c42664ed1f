# SPDX-License-Identifier: MIT
"""What a tensor and a digest cost on each core."""

from __future__ import annotations

import struct

import firmware
from firmware import Context, Toolchain, expect

BUILDS = {
    "": (Toolchain(), "-O2"),
    "_Os": (Toolchain(), "-Os"),
    "_m55": (Toolchain("m55"), "-O2"),
    "_m0plus_Os": (Toolchain("m0plus"), "-Os"),
}

WORDS = [index * 0x9E3779B1 % 2**32 for index in range(1025)]
BYTES = struct.pack("<1025I", *WORDS)
TENSORS = {
    "tensor_1k_insns": BYTES[:1024],
    "tensor_1k_unaligned_insns": BYTES[1:1025],
    "tensor_view_1k_insns": BYTES[:1024],
    "tensor_12_insns": BYTES[:12],
}
DIGESTS = {
    "digest_1k_int8_insns": list(BYTES[:1024]),
    "digest_1k_float32_insns": [word & 0x83FFFFFF | 0x3C000000 for word in WORDS[:1024]],
    "digest_1k_rising_float32_insns": [0x3C000000 + index for index in range(1024)],
}


def checksum(elements: list[int]) -> int:
    result = 0x811C9DC5
    for element in elements:
        result = (result ^ element) * 0x9E3779B1 % 2**32
        result ^= result >> 15
    return result


def measure_build(context: Context, toolchain: Toolchain, level: str) -> dict[str, float]:
    elf = firmware.build(context, "tensors", ["tensors.cpp"], level, toolchain=toolchain)
    figures = firmware.run(context, elf, toolchain)
    for key in figures:
        last = context.events(key)[-1]["tensors"][0]
        if key in TENSORS:
            expect(last["data"] == TENSORS[key].hex(), f"the tensor's bytes in {key}")
        else:
            stored = int(last["digest"]["checksum"], 16)
            expect(stored == checksum(DIGESTS[key]), f"the digest in {key}")
    return figures


def measure(context: Context) -> dict[str, float]:
    return {
        key + suffix: value
        for suffix, build in BUILDS.items()
        for key, value in measure_build(context, *build).items()
    }
