# SPDX-License-Identifier: MIT
"""The TFLite Micro adapter on the real interpreter and kernels of the tflite-micro wheel."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import manual
import numpy as np
import pytest
import tflite_wheel as models
from tflite_micro import runtime

HERE = Path(__file__).resolve().parent
CALL = "import ctypes, os, sys; _, library, what, model, number = map(os.fsencode, sys.argv);"
CALL += "sys.exit(ctypes.CDLL(os.fsdecode(library)).run(what, model, int(number)))"

LAYERS = [("ADD", 0, 0), ("MUL", 0, 1), ("ADD", 0, 2), ("SPLIT", 0, 3), ("layers", 0, -1)]
TURN = [("LESS", 1, 0), ("ADD", 2, 0), ("ADD", 2, 1)]
LOOP = [("ADD", 0, 0), *TURN, *TURN, TURN[0], ("WHILE", 0, 1), ("ADD", 0, 2), ("loop", 0, -1)]


@pytest.fixture(scope="module")
def library(root, tmp_path_factory):
    built = tmp_path_factory.mktemp("build") / "traced.so"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-fno-rtti"]
    flags += [f"-I{root / 'include'}", f"-I{root / 'tests' / 'tflite_micro'}"]
    inputs = [HERE / "programs" / "tflite_micro.cpp", Path(runtime.__file__).parent / "_runtime.so"]
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    subprocess.run([*compiler, *flags, *inputs, "-o", built], check=True)
    return built


@pytest.fixture
def run(library, tmp_path):
    (tmp_path / "layers.tflite").write_bytes(models.layers())
    (tmp_path / "loop.tflite").write_bytes(models.loop())

    def call(what, model="", number=60_000, code=0):
        command = [sys.executable, "-c", CALL, library, what, model, str(number)]
        assert subprocess.run(command, cwd=tmp_path, check=False).returncode == code
        return tmp_path / "trace.ram"

    return call


def spans_by_run(events):
    runs = {}
    for event in events:
        if event["kind"] == "span":
            span = (event["name"], event["chain"], event["instruction"])
            runs.setdefault((event["run"], event["run_name"]), []).append(span)
    return [(name, spans) for (_, name), spans in runs.items()]


@pytest.mark.parametrize("situation", ["once", "outputs"])
def test_each_operator_has_its_type_subgraph_and_index(flatring, run, situation):
    for name, expected in (("layers", LAYERS), ("loop", LOOP)):
        assert spans_by_run(flatring.events(run(situation, name), "--strict")) == [(name, expected)]


def test_outputs_equal_those_of_the_python_interpreter(flatring, run, tmp_path):
    config = runtime.InterpreterConfig.kPreserveAllTensors
    reference = runtime.Interpreter.from_bytes(models.layers(), intrepreter_config=config)
    reference.invoke()
    (tmp_path / "reference").mkdir()
    names = ["0", "1", "2", "instruction3_output0", "instruction3_output1"]
    for tensor, name in enumerate(names, 1):
        np.save(tmp_path / "reference" / name, reference.GetTensor(tensor, 0)["tensor_data"])
    compared = flatring.json("compare", tmp_path / "reference", run("outputs", "layers"))["tensors"]
    assert [(row["result"], row["scale"], row["zero_point"]) for row in compared] == [
        ("identical", *pair) for pair in [(0.5, 0), (1, 1), (1.5, 2), (1.5, 2), (1.5, 2)]
    ]


def test_outputs_inside_a_loop_belong_to_their_subgraph(flatring, run):
    values = [event for event in flatring.events(run("outputs", "loop")) if "tensors" in event]
    assert [(value["chain"], value["instruction"]) for value in values] == [
        span[1:] for span in LOOP[:-1]
    ]
    assert values[-1]["tensors"][0]["data"] == np.float32(8).tobytes().hex()


@pytest.mark.parametrize(("name", "width"), [("layers", 1), ("layers", 3001), ("loop", None)])
def test_the_reported_arena_is_the_least_that_works(flatring, run, tmp_path, name, width):
    if width:
        (tmp_path / "layers.tflite").write_bytes(models.layers(width))
    capture = run("once", name, 60_003)
    (arena,) = flatring.json("summary", capture)["memory"]
    assert arena["capacity"] == 60_003
    for_loading = arena["peak"] - arena["planned"] - arena["persistent"]
    assert (for_loading >= 16) == (width != 3001)
    run("untraced", name, arena["peak"])
    run("untraced", name, arena["peak"] - 16, code=3)
    exact = flatring.json("summary", run("once", name, arena["peak"]))["memory"]
    assert exact == [arena | {"capacity": arena["peak"]}]


def test_two_models_keep_their_names_when_the_tracer_is_attached_again(flatring, run):
    events = flatring.events(run("two", number=2), "--strict")
    assert spans_by_run(events) == [("loop", LOOP), ("layers", LAYERS)] * 2


@pytest.mark.parametrize("rounds", range(100, 103))
def test_a_ring_that_overwrites_still_has_each_arena(flatring, run, rounds):
    summary = flatring.json("summary", run("two", number=rounds))
    assert summary["health"]["lost"] > 0
    assert {row["name"] for row in summary["memory"]} == {"layers arena", "loop arena"}


@pytest.mark.parametrize("position", range(3))
def test_a_kernel_that_fails_ends_its_inference(flatring, run, tmp_path, position):
    (tmp_path / "net.tflite").write_bytes(models.flaky(position))
    operators = [("flaky" if index == position else "ADD", 0, index) for index in range(3)]
    assert spans_by_run(flatring.events(run("failing", "net"), "--strict")) == [
        ("net", [*operators[:count], ("net", 0, -1)]) for count in (3, position + 1, 3)
    ]


def test_a_model_with_too_many_types_runs_and_its_loss_is_counted(flatring, run):
    summary = flatring.json("summary", run("crowded", "layers"))
    assert summary["rows"] == []
    assert summary["health"]["lost"] > 0


@pytest.mark.parametrize("name", ["layers", "loop"])
def test_the_activations_at_the_peak_are_what_the_runtime_plans(flatring, run, tmp_path, name):
    report = flatring.json("summary", run("once", name), "--model", tmp_path / f"{name}.tflite")
    assert report["models"][0]["activation_bytes"] == report["memory"][0]["planned"]


def test_a_model_with_the_same_operators_but_other_shapes_is_refused(flatring, run, tmp_path):
    capture = run("once", "layers")
    (tmp_path / "wider.tflite").write_bytes(models.layers(101))
    arguments = "summary", capture, "--model", tmp_path / "wider.tflite"
    assert "elements" in flatring(*arguments, code=2).stderr


def make_reference(model, folder):
    """Runs the guide's script."""
    shutil.copy(model, folder / "kws.tflite")
    script = manual.blocks_for(__file__)[0].text
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)


def test_the_guide_s_script_saves_each_layer_of_the_wheel_s_trained_model(tmp_path):
    np.float32(1).tofile(tmp_path / "input.bin")
    make_reference(next(Path(runtime.__file__).parent.rglob("sine_float.tflite")), tmp_path)
    assert sorted(os.listdir(tmp_path / "reference")) == ["0.npy", "1.npy", "2.npy"]
    assert np.load(tmp_path / "reference/2.npy").item() == pytest.approx(np.sin(1), abs=0.05)


def test_the_guide_finds_the_fault_that_was_planted_on_the_board(flatring, root, samples, tmp_path):
    shutil.copy(root / "tests/cli/captures/tflite_micro/kws_fault.etdp", tmp_path / "board.etdp")
    shutil.copy(samples / "models/kws_input.bin", tmp_path / "input.bin")
    make_reference(samples / "models/kws_ref_model.tflite", tmp_path)
    _, command, shown = manual.blocks_for(__file__)
    printed = flatring(*command.text.split()[1:], code=1, cwd=tmp_path).stdout
    assert set(shown.text.splitlines()) - set(printed.splitlines()) == {"..."}
