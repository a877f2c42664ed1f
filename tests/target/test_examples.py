# SPDX-License-Identifier: MIT
"""The starter, the README's example and the keyword spotter, from firmware to answer."""

import re

import numpy as np
import pytest
import spotter_model
from emulation import TARGETS, call, compiler

SPOTTER_TARGETS = ["cortex-m4", "cortex-m55", "rv32", "hexagon", "host"]


@pytest.fixture
def trace_of(firmware, tmp_path):
    def run(name, target="cortex-m4"):
        firmware(name, target).run(tmp_path / target / name)
        return tmp_path / target / name / "trace.etdp"

    return run


@pytest.mark.parametrize("target", [*TARGETS, "host"])
def test_the_starter_sends_a_dump_through_its_uart(firmware, flatring, target, tmp_path):
    assert firmware("starter", target).run(tmp_path) == "hello\n" * 3
    summary = flatring.json("summary", tmp_path / "uart.bin")
    assert [(row["name"], row["count"]) for row in summary["rows"]] == [("greet", 3)]
    assert summary["health"]["lost"] == 0


@pytest.mark.parametrize(
    ("target", "header", "port"),
    [("cortex-m0", "cortex_m", "cortex_m_systick"), ("rv32", "riscv", "riscv")],
)
def test_the_readme_example_needs_one_include_path(root, require, tmp_path, target, header, port):
    require(compiler(target)[0])
    example = re.search(r"```cpp\n(.*?)```", (root / "README.md").read_text(), re.DOTALL)[1]
    example = re.sub(r"ports/\w+", f"ports/{header}", example)
    example = re.sub(r"ports::\w+", f"ports::{port}", example)
    if target == "rv32":
        example = example.replace("config::port::start()", "true")  # mcycle needs no starting
    (tmp_path / "example.cpp").write_text(example)
    call([*compiler(target), "-std=c++17", f"-I{root}/include", "-c", "example.cpp"], tmp_path)


def test_a_capture_without_events_names_the_missing_switch(firmware, flatring, tmp_path):
    firmware("nothing_logged", "cortex-m0").run(tmp_path)
    assert "ET_EVENT_TRACER_ENABLED" in flatring("summary", tmp_path / "uart.bin").stdout


@pytest.mark.parametrize("target", SPOTTER_TARGETS)
def test_the_dump_holds_the_tensors_that_the_kernels_computed(flatring, trace_of, target):
    values = [e for e in flatring.events(trace_of("keyword_spotter", target)) if "tensors" in e]
    assert len(values) == 3 * 12
    for run in range(3):
        expected = spotter_model.infer(run)
        *layers, output = values[12 * run : 12 * run + 12]
        assert [layer["delegate_id"] for layer in layers] == spotter_model.LAYERS
        for layer in layers:
            (tensor,) = layer["tensors"]
            logged = np.frombuffer(bytes.fromhex(tensor["data"]), tensor["dtype"])
            assert np.array_equal(logged.reshape(tensor["sizes"]), expected[layer["delegate_id"]])
        assert output["output"]
        assert output["tensors"][0]["data"] == expected["fully_connected"].tobytes().hex()


def test_the_demo_shows_each_layer_the_interrupt_and_the_arenas(flatring, demo):
    summary = flatring.json("summary", demo / "trace.etdp")
    rows = {row["name"]: row for row in summary["rows"]}
    assert [rows[name]["count"] for name in spotter_model.LAYERS] == [3] * 11
    periods = rows["DELEGATE_CALL"]["total"] / 20e6
    assert rows["audio_interrupt"]["count"] == pytest.approx(periods, abs=2)
    assert summary["unit"] == "ns"
    assert (summary["health"]["lost"], summary["health"]["damaged"]) == (0, 0)
    arenas = {arena["name"]: arena["bytes"] for arena in summary["memory"]}
    assert arenas == {"parameters": 22_016 + 4 * 588, "activations": 16_000}


def test_compare_names_the_buggy_layer_from_two_kib_of_digests(flatring, trace_of):
    reference = trace_of("keyword_spotter", "host")
    sound = trace_of("keyword_spotter_digests")
    tensors = [event["tensors"][0] for event in flatring.events(sound) if "tensors" in event]
    assert [("digest" in tensor, "data" in tensor) for tensor in tensors] == [(True, False)] * 12
    assert flatring.json("compare", reference, sound)["first_divergence"] is None

    buggy = trace_of("keyword_spotter_rounding_bug")
    first = flatring.json("compare", reference, buggy, code=1)["first_divergence"]
    assert (first["run"], first["delegate_id"]) == (1, "depthwise_3")


def test_diff_names_the_slowed_kernel(flatring, demo, trace_of):
    base = demo / "trace.etdp"
    flatring("diff", base, trace_of("keyword_spotter"), "--fail-over", "5%")
    report = flatring.json(
        "diff", base, trace_of("keyword_spotter_slow"), "--fail-over", "5%", code=1
    )
    assert [row["name"] for row in report["operators"] if row["over_limit"]] == ["pointwise_2"]
