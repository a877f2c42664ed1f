# SPDX-License-Identifier: MIT
"""Each header of the device library includes only what docs/design.md allows it."""

import re

from emulation import ROOT

LIBRARY = ROOT / "include" / "flatring"
HEADERS = sorted(path for path in LIBRARY.rglob("*") if path.is_file())

# A header may include its own part, and the parts of earlier rows. A part is a header, or a folder,
# or both of one name; what lies in detail/ belongs to the part of the same name outside it.
LAYERS = [
    "compiler",
    "memory",
    "ring",
    "format",
    "flatbuffer ports",
    "core",
    "etdump stream",
    "flatring",
    "adapters",
]
RANK = {part: rank for rank, row in enumerate(LAYERS) for part in row.split()}
CORE = {
    "config",
    "macros",
    "names",
    "snapshot",
    "storage",
    "system",
    "tasks",
    "tracer",
    "values",
    "recording",
    "statistics",
}

# This only includes the header that now defines FLATRING_ENABLED.
KEPT_PATHS = {"ring/memory.hpp"}


def includes(header):
    text = header.read_text(encoding="utf-8")
    return re.findall(r'^# *include +[<"](.+)[>"]', text, re.MULTILINE)


def resolve(header, name):
    """The library's header of that name, or None for one from outside."""
    candidates = (header.parent / name, LIBRARY.parent / name)
    return next((path.resolve() for path in candidates if path.exists()), None)


def part_of(header):
    path = header.relative_to(LIBRARY).as_posix().removeprefix("detail/")
    name = path.split("/")[0].removesuffix(".hpp")
    return "core" if name in CORE else name


def test_every_header_belongs_to_a_layer():
    assert {part_of(header) for header in HEADERS} == set(RANK)


def test_a_header_includes_only_its_own_part_and_earlier_layers():
    for header in HEADERS:
        for included in filter(None, (resolve(header, name) for name in includes(header))):
            own, other = part_of(header), part_of(included)
            assert own == other or RANK[other] < RANK[own], f"{header} includes {included}"


def test_the_core_includes_only_what_every_bare_toolchain_has():
    for header in HEADERS:
        if re.search(r"executorch|tflite_micro|/host\.hpp", header.relative_to(LIBRARY).as_posix()):
            continue
        allowed = {"stddef.h", "stdint.h", "limits.h"}
        if header.name == "c.h":
            allowed.add("stdbool.h")
        outside = {name for name in includes(header) if resolve(header, name) is None}
        assert outside <= allowed, header


def test_a_header_with_nothing_for_users_lies_under_detail():
    public = re.compile(r'^(namespace flatring(::ports)? \{|#define FLATRING_|extern "C")', re.M)
    for header in HEADERS:
        path = header.relative_to(LIBRARY).as_posix()
        if not path.startswith(("detail/", "format/")) and path not in {
            *KEPT_PATHS,
            "flatring.hpp",
        }:
            assert public.search(header.read_text(encoding="utf-8")), path
