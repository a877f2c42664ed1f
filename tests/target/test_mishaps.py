# SPDX-License-Identifier: MIT
"""A SysTick that other code takes over, and a real fault, on an emulated Cortex-M4."""

import pytest

FAULT_EXIT_CODE = 70


@pytest.fixture(scope="module")
def program(firmware):
    return firmware("mishaps", "cortex-m4")


@pytest.fixture(scope="module")
def captures(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mishaps")
    program.run(folder, code=FAULT_EXIT_CODE)
    return folder


@pytest.mark.parametrize("form", [".ram", ".etdp"])
@pytest.mark.parametrize("change", ["reload", "source", "enable"])
def test_a_systick_that_was_taken_over_raises_a_doubt(flatring, captures, change, form):
    report = flatring.json("summary", captures / (change + form), "--strict", code=1)
    assert report["traces"][0]["losses"]["clock_taken"] == 1
    assert "clock_stepped" in [doubt["code"] for doubt in report["health"]["doubts"]]


@pytest.mark.parametrize("form", [".ram", ".etdp"])
def test_a_systick_that_was_left_alone_raises_none(flatring, captures, form):
    assert flatring.json("summary", captures / f"sound{form}", "--strict")["health"]["doubts"] == []


@pytest.mark.parametrize("form", [".ram", ".etdp"])
def test_the_elf_file_names_the_function_that_faulted(flatring, program, captures, form):
    (bare,) = flatring.events(captures / f"fault{form}")
    (named,) = flatring.events(captures / f"fault{form}", "--elf", program.elf)
    assert (bare["kind"], bare["cause"]) == ("fault", 3)
    assert named == {**bare, "function": "codec::decode(int)", "caller": "play"}
