# SPDX-License-Identifier: MIT
"""The device library compiles, without a warning, with the oldest and the newest compilers.

They come from conda-forge. FLATRING_COMPILERS names others, as in "g++-13 clang++-18". The system's
own GCC and Clang are tried by tests/target/test_headers.py.
"""

import os
from pathlib import Path

import pytest
from emulation import ROOT, call

COMPILERS = os.environ.get("FLATRING_COMPILERS", "g++-9 g++-16 clang++-23").split()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "flatring" / "compilers"

# The package of each family, and the program in it.
PACKAGES = {
    "g++": ("gxx_impl_linux-64", "x86_64-conda-linux-gnu-g++"),
    "clang++": ("clang", "clang"),
}
# Clang's package has no C++ library, which the host's port needs.
SYSTEMS_LIBRARY = ["--target=x86_64-linux-gnu", "--sysroot=/", "--gcc-toolchain=/usr"]

LIBRARY = ROOT / "include" / "flatring"
BOARDS = ROOT / "examples" / "boards"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def installed(name):
    family, version = name.split("-")
    package, program = PACKAGES[family]
    path = CACHE / name / "bin" / program
    if not path.exists():
        options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge"]
        call(["micromamba", "create", *options, f"--prefix={CACHE / name}", f"{package}={version}"])
    return path


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """One file with every call, the C API's functions, and each header that needs no other code."""
    lines = [f'#include "{ROOT}/tests/target/firmware/every_call.cpp"']
    lines += ["#define FLATRING_C_TRACER trace", "#include <flatring/adapters/c_functions.hpp>"]
    for header in sorted(LIBRARY.rglob("*.h*")):
        if "adapters" not in header.relative_to(LIBRARY).parts:
            lines.append(f'#include "{header}"')
    source = tmp_path_factory.mktemp("compilers") / "everything.cpp"
    source.write_text("\n".join(lines) + "\n")
    return source


@pytest.mark.parametrize("name", COMPILERS)
def test_every_header_and_call_compiles(require, everything, name):
    require("micromamba")
    compiler = [installed(name), *(SYSTEMS_LIBRARY if name.startswith("clang") else [])]
    assert call([*compiler, "-dumpversion"]).split(".")[0].strip() == name.split("-")[1]
    folders = [f"-I{folder}" for folder in (LIBRARY.parent, BOARDS, BOARDS / "host")]
    language = ["-fsyntax-only", "-fno-exceptions", "-fno-rtti", "-Os", *WARNINGS]
    for options in (["-std=c++17"], ["-std=c++2a"], ["-std=c++17", "-DFLATRING_ENABLED=0"]):
        call([*compiler, *language, *options, *folders, everything])
