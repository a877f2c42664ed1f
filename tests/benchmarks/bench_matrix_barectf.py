# SPDX-License-Identifier: MIT
"""barectf's span in each build of bench_matrix.py. It has no target, so CI does not run it."""

from __future__ import annotations

from bench_matrix import BUILDS
from bench_record import barectf_span, generate_barectf
from firmware import Context

# Not every toolchain has a C library. These let the compiler inline what it would with one.
HEADERS = {
    "string.h": "#include <stddef.h>\n#define memcpy __builtin_memcpy\n"
    "#define strlen __builtin_strlen\n",
    "assert.h": "#define assert(condition)\n",
}


def measure(context: Context) -> dict[str, float]:
    generate_barectf(context)
    for header, text in HEADERS.items():
        (context.work / header).write_text(text)
    return {
        f"barectf_insns_{name}": barectf_span(context, level, toolchain)[0]
        for name, toolchain, level in BUILDS
    }
