# SPDX-License-Identifier: MIT
"""The C API, from C99 firmware under QEMU."""

import re

import pytest
from emulation import ROOT, call, compiler

EXAMPLE = ROOT / "examples" / "c_firmware"
HEADER = ROOT / "include" / "flatring" / "adapters" / "c.h"
TARGETS = ["cortex-m0", "cortex-m4", "cortex-m55", "rv32", "hexagon", "host"]
STRICT_C = ["-xc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wstrict-prototypes", "-Werror"]


def run(firmware, name, target, folder):
    firmware(name, target).run(folder)
    return (folder / "uart.bin").rename(folder / "trace.etdp")


def dense(inputs, count):
    sums = (
        sum(value * ((row * 5 + column * 3) % 16 - 8) for column, value in enumerate(inputs))
        for row in range(count)
    )
    return [int(total / 32) for total in sums]


@pytest.mark.parametrize("target", TARGETS)
def test_the_example_gives_its_spans_and_the_tensors_that_it_computed(
    firmware, flatring, tmp_path, target
):
    events = flatring.events(run(firmware, "c_firmware", target, tmp_path), "--strict")
    hidden = dense([index * 37 % 256 - 128 for index in range(64)], 32)
    expected = [bytes(value % 256 for value in layer).hex() for layer in (hidden, dense(hidden, 4))]
    assert [event["tensors"][0]["data"] for event in events if "tensors" in event] == expected * 3

    spans = [event.get("name", event.get("delegate_id")) for event in events if "end" in event]
    assert [name for name in spans if name != "timer"] == [0, 1, "DELEGATE_CALL"] * 3
    assert ("timer" in spans) == (target not in ("hexagon", "host"))


@pytest.mark.parametrize("target", ["cortex-m0", "rv32", "host"])
def test_each_function_records_what_it_is_given(firmware, flatring, tmp_path, target):
    dump = run(firmware, "c_calls", target, tmp_path)
    strided = {"dtype": "int16", "sizes": [2, 3], "strides": [1, 2], "scale": 0.25}
    expected = [
        {"kind": "allocation", "name": "arena", "size": 640, "run_name": "run"},
        {"kind": "task_switch", "task": 3},
        {"kind": "task_switch", "from": 3},
        {"name": "copied", "instruction": 2},
        {"name": "literal", "instruction": 1},
        {"delegate_id": 0, "instruction": 3},
        {"delegate_id": "npu", "instruction": 4, "metadata": "0102"},
        {"delegate_id": 9, "instruction": 5, "start": 100, "end": 1 << 40},
        {"instruction": 6, "value": -5_000_000_000},
        {"instruction": 7, "value": 0.5},
        {"instruction": 8, "value": True},
        {"instruction": 9, "delegate_id": "npu", "zero_point": -3, **strided},
        {"instruction": 10, "output": True, "dtype": "bfloat16", "data": "0100"},
        {"instruction": 11, "sizes": [200], "data": None},
    ]
    events = [event | event.get("tensors", [{}])[0] for event in flatring.events(dump)]
    assert len(events) == len(expected)
    assert [{key: got.get(key) for key in want} for got, want in zip(events, expected)] == expected
    assert flatring.json("summary", dump)["health"]["lost"] == 5


@pytest.fixture(scope="module")
def system_log(firmware, tmp_path_factory):
    return run(firmware, "c_system", "cortex-m0", tmp_path_factory.mktemp("system"))


def test_a_switch_inside_a_handler_holds_after_it(flatring, system_log):
    task_of = {event.get("name"): event.get("task") for event in flatring.events(system_log)}
    assert task_of["inside"] == task_of["scoped"] == 0x8005
    assert (task_of["after scoped"], task_of["hooked"], task_of["after hooked"]) == (2, 0x8006, 1)


def test_each_system_function_records_what_it_is_given(flatring, system_log):
    expected = {
        "inside": {"kind": "instant", "instruction": 7},
        "after scoped": {"task_name": "high"},
        "depth": {"kind": "counter", "value": 17},
        "volts": {"value": 3.25},
        "region": {"category": "dsp", "arguments": {"rows": -12, "mode": "fast"}},
        "given": {"instruction": 4, "chain": 3},
        "gemm": {"agent": 2, "instruction": 8},
        "dma": {"size": 640, "destination_agent": 2},
        "heap": {"kind": "deallocation", "address": "0x2000"},
        "trigger": {"kind": "instant"},
    }
    events = {event.get("name"): event for event in flatring.events(system_log)}
    found = {name: {key: events[name].get(key) for key in keys} for name, keys in expected.items()}
    assert found == expected
    assert events["trigger"]["start_ns"] - events["depth"]["start_ns"] > 7_000_000
    summary = flatring.json("summary", system_log)
    faults = [(fault["pc"], fault["cause"]) for fault in summary["faults"]]
    assert faults == [("0x4320", 3), ("0x1234", 9)]
    assert "given" in {row["name"] for row in summary["lifetime"]}
    assert summary["traces"][0]["build_id"] == "abcd"
    assert summary["health"]["lost"] == 3  # two calls that the config lacks, and one too late


def test_a_config_with_only_spans_still_defines_every_function(tmp_path):
    source = (EXAMPLE / "tracing.cpp").read_text()
    (tmp_path / "only.cpp").write_text(
        source.replace("size_t tensor_bytes = 256", "uint32_t kinds = 0")
    )
    folders = [
        f"-I{ROOT / name}" for name in ("include", "examples/boards", "examples/boards/host")
    ]
    call(
        ["g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *folders, "only.cpp"],
        tmp_path,
    )


def test_the_constants_are_those_of_the_cpp_api():
    def numbers(path, pattern):
        public = path.read_text().split("namespace detail")[0]
        found = re.findall(pattern, public, re.MULTILINE)
        return {name.upper().replace("BOOLEAN", "BOOL"): number for name, number in found}

    in_c = numbers(HEADER, r"^  FLATRING_(?!DUMP)(\w+) = (\d+)")
    assert len(in_c) > 30
    assert in_c == numbers(HEADER.parent.parent / "format/vocabulary.hpp", r"^  (\w+) = (\d+),")


@pytest.mark.parametrize("name", ["gcc", "clang"])
def test_with_tracing_off_strict_c99_needs_no_cpp_file(require, tmp_path, name):
    require(name)
    for enabled in (0, 1):
        flags = [*STRICT_C, f"-DFLATRING_ENABLED={enabled}", f"-I{ROOT / 'include'}"]
        call([name, *flags, "-c", EXAMPLE / "main.c", "-o", "main.o"], tmp_path)
        assert ("flatring_" in call(["nm", "-u", "main.o"], tmp_path)) == bool(enabled)


@pytest.mark.parametrize("enabled", [1, 0])
def test_the_definitions_pass_the_strict_warnings(require, enabled):
    require(compiler("cortex-m0")[0])
    strict = (ROOT / "tests" / "target" / "strict_warnings.txt").read_text().split()
    boards = ROOT / "examples" / "boards"
    folders = [f"-I{folder}" for folder in (ROOT / "include", boards, boards / "microbit")]
    flags = ["-std=c++17", "-Werror", "-fsyntax-only", f"-DFLATRING_ENABLED={enabled}"]
    call([*compiler("cortex-m0"), *strict, *flags, *folders, EXAMPLE / "tracing.cpp"])
