# SPDX-License-Identifier: MIT
"""Each header of the device library compiles alone, and strictly."""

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
