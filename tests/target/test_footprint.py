# SPDX-License-Identifier: MIT
"""What tracing adds to a firmware: no run-time support, and nothing at all when it is off."""

import re

import emulation
import pytest
from emulation import ROOT, TARGETS, call, compiler, cross_setting

pytestmark = pytest.mark.parametrize("target", TARGETS)

EVERY_CALL = ROOT / "tests" / "target" / "firmware" / "every_call.cpp"

RUN_TIME_SUPPORT = re.compile(
    r"_?(malloc|calloc|realloc|free|memalign|sbrk)(_r)?|abort|atexit|__dso_handle"
    r"|_Zn[wa].*|_Zd[la].*|_ZT[IS].*"  # new, delete, type information
    r"|__cxa_.*|__gxx_.*|_Unwind_.*|__aeabi_(atexit|unwind).*|__atomic_.*|__sync_.*"
)

# What a compiler calls on its own account, even in freestanding code: to copy or clear a struct,
# and for a switch on a Cortex-M0 at -Os.
COMPILER_CALLS = re.compile(r"memcpy|memset|__hexagon_memcpy_.*|__gnu_thumb1_case_.*")


@pytest.fixture(autouse=True)
def tools(require, target):
    require(*emulation.programs(target), "llvm-nm", "llvm-size")


def symbols(path, *options):
    return set(call(["llvm-nm", "--format=just-symbols", *options, path]).split())


def compile_every_call(target, output, *options):
    (board,) = cross_setting(target, "properties", "board")
    boards = ROOT / "examples" / "boards"
    paths = [f"-I{folder}" for folder in (ROOT / "include", boards, boards / board)]
    language = ["-std=c++17", "-fno-exceptions", "-fno-rtti"]
    call([*compiler(target), *language, *paths, *options, "-c", EVERY_CALL, "-o", output])
    return output


def test_no_firmware_links_an_allocator_or_a_cpp_run_time_helper(target):
    programs = emulation.build_all(target)
    assert {"starter", "device_suite"} <= set(programs)
    for name, program in programs.items():
        found = symbols(program.elf)
        assert "main" in found
        assert not set(filter(RUN_TIME_SUPPORT.fullmatch, found)), name


@pytest.mark.parametrize("level", ["-Os", "-O2"])
def test_the_library_calls_no_helper_and_has_no_constructor(target, level, tmp_path):
    code = compile_every_call(target, tmp_path / "traced.o", level)
    needed = {name for name in symbols(code, "-u") if not name.startswith(("_ZN5board", "_Z7comp"))}
    assert {name for name in needed if not COMPILER_CALLS.fullmatch(name)} == set()
    assert ".init_array" not in call(["llvm-size", "-A", code])


@pytest.mark.parametrize("level", ["-Os", "-O2"])
def test_a_disabled_build_adds_no_bytes(target, level, tmp_path):
    def text_data_bss(*options):
        code = compile_every_call(target, tmp_path / "code.o", level, *options)
        return call(["llvm-size", code]).splitlines()[1].split()[:3]

    assert text_data_bss("-DFLATRING_ENABLED=0") == text_data_bss("-DUNTRACED")
