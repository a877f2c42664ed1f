# SPDX-License-Identifier: MIT
"""Each header of the device library compiles alone, strictly, and keeps to its layer."""

import re

import pytest
from emulation import ROOT, call, compiler

LIBRARY = ROOT / "include" / "flatring"
HEADERS = sorted(path for path in LIBRARY.rglob("*") if path.is_file())

STRICT = (ROOT / "tests" / "target" / "strict_warnings.txt").read_text().split()
COMPILERS = {
    "gcc": ["g++", "-std=c++20"],
    "clang": ["clang++", "-std=c++17"],
    **{target: [*compiler(target), "-std=c++17"] for target in ("cortex-m0", "rv32", "hexagon")},
}


def needs_executorch(header):
    """The interop tests compile these."""
    return "executorch" in str(header.relative_to(LIBRARY))


@pytest.mark.parametrize(("name", "enabled"), [*((name, 1) for name in COMPILERS), ("hexagon", 0)])
def test_each_header_compiles_alone(require, tmp_path, name, enabled):
    require(COMPILERS[name][0])
    sources = []
    for index, header in enumerate(HEADERS):
        hosted_only = header.name == "host.hpp" and name not in ("gcc", "clang")
        needs_a_tracer = header.name == "c_functions.hpp"  # test_c_api.py compiles it
        if not (needs_executorch(header) or hosted_only or needs_a_tracer):
            sources.append(tmp_path / f"{index}_{header.stem}.cpp")
            sources[-1].write_text(f'#include "{header}"\n' * 2)
    assert len(sources) > 5
    options = ["-fsyntax-only", "-fno-exceptions", "-fno-rtti", f"-DFLATRING_ENABLED={enabled}"]
    call([*COMPILERS[name], *STRICT, "-Werror", *options, f"-I{LIBRARY.parent}", *sources])


def includes(header):
    return re.findall(r'^# *include +[<"](.+)[>"]', header.read_text(), re.MULTILINE)


def test_the_core_includes_only_what_every_bare_toolchain_has():
    for header in HEADERS:
        if not needs_executorch(header) and header.name != "host.hpp":
            outside = {name for name in includes(header) if resolve(header, name) is None}
            assert outside <= {"stddef.h", "stdint.h", "limits.h", "stdbool.h"}, header


def resolve(header, name):
    candidates = (header.parent / name, LIBRARY.parent / name)
    return next((path.resolve() for path in candidates if path.exists()), None)


def layer(header):
    """A header at the top that is named after a folder belongs to that folder's layer."""
    order = {"ring": 0, "flatbuffer": 1, "format": 2, "ports": 3, "etdump": 5, "stream": 5}
    order |= {"flatring": 5, "adapters": 6}
    return order.get(header.relative_to(LIBRARY).parts[0].removesuffix(".hpp"), 4)


def test_each_layer_includes_only_those_before_it():
    for header in HEADERS:
        for included in filter(None, (resolve(header, name) for name in includes(header))):
            assert layer(included) <= layer(header), f"{header} includes {included}"
