# SPDX-License-Identifier: MIT
"""Exported models in the real runtime: the adapter beside the real ETDumpGen, call for call."""

import functools
import json
import re
import subprocess

import executorch_wheel as wheel
import inspector
import manual
import pytest
import torch
from executorch.devtools import parse_etrecord
from executorch.devtools.etdump.serialize import _convert_from_flatcc
from models import cnn

MODELS = ["cnn", "xnnpack", "branches", "loop"]
PROGRAMS = wheel.HERE / "programs"


@pytest.fixture(scope="module")
def models():
    return wheel.models()


@pytest.fixture(scope="module")
def run_model(models, tmp_path_factory):
    """Returns the folder with reference.etdp, flatring.etdp and exact.etdp."""
    program = tmp_path_factory.mktemp("build") / "run_model"
    wheel.build(PROGRAMS / "run_model.cpp", program, libraries=wheel.RUNTIME + wheel.KERNELS)

    @functools.cache
    def run(model, runs=3, values="none", spans="all", method="forward"):
        folder = tmp_path_factory.mktemp(model)
        command = [program, models / f"{model}.pte", method, str(runs), values, spans]
        subprocess.run(command, cwd=folder, check=True)
        return folder

    return run


def blocks(dump):
    """As ExecuTorch's own flatc and schema read them, with every default filled in."""
    result = json.loads(_convert_from_flatcc(dump.read_bytes()))["run_data"]
    for block in result:
        block["allocators"] = block.get("allocators", [])
        block["events"] = block.get("events", [])
        for event in block["events"]:
            # An empty string or vector, or a false flag, means the same as none.
            value = event.get("debug_event", {}).get("debug_entry", {})
            if value.get("output") == {"bool_val": False}:
                del value["output"]
            span = event.get("profile_event", {})
            for field in ("name", "delegate_debug_metadata"):
                if not span.get(field):
                    span.pop(field, None)
    return result


def values_in(block):
    return [e["debug_event"]["debug_entry"] for e in block["events"] if "debug_event" in e]


@pytest.mark.parametrize("values", ["none", "outputs", "intermediates"])
@pytest.mark.parametrize("model", MODELS)
def test_the_dumps_agree_event_for_event_and_byte_for_byte(run_model, model, values):
    folder = run_model(model, values=values)
    reference = blocks(folder / "reference.etdp")
    assert [block["name"] for block in reference] == ["Default", *["Execute"] * 3]
    assert len(reference[1]["events"]) >= 7
    assert bool(values_in(reference[1])) == (values != "none")
    assert blocks(folder / "exact.etdp") == reference

    # The default dump differs only in keeping apart runs whose values the Inspector would compare.
    if values != "none":
        reference[2]["name"], reference[3]["name"] = "Execute #3", "Execute #4"
    assert blocks(folder / "flatring.etdp") == reference
    assert (folder / "flatring.bin").read_bytes() == (folder / "reference.bin").read_bytes()


def test_the_profiling_level_applies(run_model):
    folder = run_model("cnn", spans="method")
    ours = blocks(folder / "flatring.etdp")
    assert ours == blocks(folder / "reference.etdp")
    assert [event["profile_event"]["name"] for event in ours[1]["events"]] == ["Method::execute"]


def test_every_other_call_agrees_but_for_the_documented_differences(tmp_path):
    program = wheel.build(PROGRAMS / "every_call.cpp", tmp_path / "every_call")
    subprocess.run([program], cwd=tmp_path, check=True)
    reference = blocks(tmp_path / "reference.etdp")
    assert [len(block["events"]) for block in reference] == [2, 0, 19, 31]

    # ETDumpGen loses the bundled input index, and the output flag of a scalar.
    reference[3]["bundled_input_index"] = 3
    output = next(value for value in values_in(reference[3]) if value["val"] == "Double")
    output["output"] = {"bool_val": True}

    assert blocks(tmp_path / "exact.etdp") == reference
    assert (tmp_path / "exact.bin").read_bytes() == (tmp_path / "reference.bin").read_bytes()
    inspector.open_and_print(tmp_path / "flatring.etdp")


def operators(dump, record):
    opened = inspector.open_and_print(dump, etrecord=str(record))
    return [
        (row.name, row.op_types, row.debug_handles, row.delegate_backend_name, row.perf_data.raw)
        for row in inspector.rows(opened)
    ]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("cnn", "aten.convolution.default"),
        ("xnnpack", "aten.cumsum.default"),
        ("branches", "argmax"),
    ],
)
def test_the_etrecord_maps_our_events_to_the_same_operators(run_model, models, model, expected):
    folder, record = run_model(model), models / f"{model}.etrecord"
    ours = operators(folder / "flatring.etdp", record)
    assert ours == operators(folder / "reference.etdp", record)
    assert any(expected in operator for row in ours for operator in row[1])
    assert any(row[3] == "XnnpackBackend" for row in ours) == (model == "xnnpack")


@pytest.mark.parametrize("model", MODELS)
def test_runs_with_different_tensors_open_in_the_inspector(run_model, model):
    opened = inspector.open_and_print(run_model(model, values="intermediates") / "flatring.etdp")
    assert len(opened.event_blocks) == 4
    assert all(block.run_output for block in opened.event_blocks[1:])


def test_compare_pairs_our_tensors_with_those_of_etdumpgen(flatring, run_model):
    folder = run_model("cnn", values="intermediates")
    result = flatring.json("compare", folder / "reference.etdp", folder / "flatring.etdp")
    assert result["first_divergence"] is None


def test_10000_inferences_pass_through_a_4_kib_ring(flatring, run_model):
    folder = run_model("cnn", runs=10_000)
    dump = folder / "flatring.etdp"
    logged = flatring.events(folder / "reference.etdp")
    kept = flatring.events(dump)
    assert len(logged) == 2 + 10_000 * 13
    assert flatring.json("summary", dump)["health"]["lost"] == len(logged) - len(kept)
    assert all(old.items() <= new.items() for old, new in zip(logged[-len(kept) :], kept))

    whole_runs = len(kept) // 13
    assert 10 <= whole_runs < 4096 // (13 * 16)
    opened = inspector.open_and_print(dump)
    (averaged,) = (block for block in opened.event_blocks if block.name == "Execute")
    assert len(averaged.events) == 13
    assert {len(row.perf_data.raw) for row in averaged.events} == {whole_runs}


def labels(flatring, dump, model):
    events = flatring.events(dump, "--pte", model)
    return {
        event["instruction"]: (event.get("operator") or event["backend"], event["shapes"])
        for event in events
        if event.get("name") in ("OPERATOR_CALL", "DELEGATE_CALL") and "shapes" in event
    }


@pytest.mark.parametrize("dump", ["flatring.etdp", "reference.etdp"])
def test_pte_labels_an_exported_model(flatring, run_model, models, dump):
    folder = run_model("xnnpack", values="intermediates")
    assert labels(flatring, folder / dump, models / "xnnpack.pte") == {
        0: ("XnnpackBackend", [[2, 8], [2, 16]]),
        1: ("aten::cumsum.out", [[2, 16], [2, 16]]),
        2: ("XnnpackBackend", [[2, 16], [2, 4]]),
    }


@pytest.mark.parametrize("traced", MODELS)
def test_pte_accepts_the_model_that_ran_and_no_other(flatring, run_model, models, traced):
    dump = run_model(traced, values="intermediates") / "flatring.etdp"
    assert labels(flatring, dump, models / f"{traced}.pte")
    for other in {*MODELS, "wider_cnn"} - {traced}:
        refusal = flatring("summary", dump, "--pte", models / f"{other}.pte", code=2).stderr
        assert "does not match" in refusal


def test_pte_finds_the_method_that_ran(flatring, run_model, models):
    dump = run_model("two_methods", method="squash") / "flatring.etdp"
    assert labels(flatring, dump, models / "two_methods.pte") == {0: ("aten::tanh.out", [[4], [4]])}


def test_pte_labels_a_ring_that_has_wrapped(flatring, run_model, models):
    dump = run_model("cnn", runs=10_000) / "flatring.etdp"
    assert labels(flatring, dump, models / "cnn.pte")[2] == (
        "aten::max_pool2d_with_indices.out",
        [[1, 4, 6, 6], [1, 4, 3, 3], [1, 4, 3, 3]],
    )


def inspectors_origins(row):
    """For each of its nodes: the innermost module, and the line in models.py or else the last."""
    origins = []
    for node, stack in row.module_hierarchy.items():
        frames = re.findall(r'File "(.*)", line (\d+)', row.stack_traces[node])
        own = [frame for frame in frames if "site-packages" not in frame[0]]
        origins.append((list(stack.values())[-1][0], ":".join((own or frames)[-1])))
    return origins


@pytest.mark.parametrize("model", MODELS)
def test_modules_and_source_lines_are_those_of_the_inspector(flatring, run_model, models, model):
    dump, record = run_model(model) / "flatring.etdp", models / f"{model}.etrecord"
    expected = {
        row._instruction_id: inspectors_origins(row)
        for row in inspector.rows(inspector.inspect(dump, etrecord=str(record)))
        if row.module_hierarchy
    }
    rows = flatring.json("summary", dump, "--etrecord", record)["instructions"]
    assert expected == {
        row["instruction"]: [(origin["module"], origin["source_line"]) for origin in row["origins"]]
        for row in rows
        if "origins" in row
    }
    assert expected or model == "loop"  # neither names what lies inside a loop


@pytest.mark.parametrize("traced", MODELS)
def test_the_etrecord_of_another_model_is_refused(flatring, run_model, models, traced):
    for other in set(MODELS) - {traced}:
        arguments = run_model(traced) / "flatring.etdp", "--etrecord", models / f"{other}.etrecord"
        if (traced, other) == ("branches", "loop"):  # that record maps no instruction
            assert "names no module" in flatring("summary", *arguments).stdout
        else:
            assert "does not match" in flatring("summary", *arguments, code=2).stderr


def first_input():
    """What run_model.cpp gives the CNN in its first run."""
    return ((torch.arange(64) * 7 % 11 + 1) / 8).reshape(1, 1, 8, 8)


def test_the_numeric_gap_of_a_wrapped_tensor_ring_is_that_of_a_whole_run(
    flatring, run_model, models, tmp_path
):
    def gaps(dump):
        record = parse_etrecord(str(models / "cnn.etrecord"))
        record.update_representative_inputs([(first_input(),)])
        return inspector.inspect(dump, etrecord=record).calculate_numeric_gap("MSE")

    wrapped = run_model("cnn", runs=9, values="ring") / "flatring.etdp"
    assert "was overwritten" in flatring("export", wrapped, "-o", tmp_path / "net.etdp").stderr
    whole = gaps(run_model("cnn", runs=1, values="intermediates") / "reference.etdp")
    assert list(gaps(tmp_path / "net.etdp")["aot_ops"]) == list(whole["aot_ops"]) != []


@pytest.mark.parametrize("wrong", [None, "0", "4"])
def test_the_guide_s_hooks_find_the_wrong_module(
    flatring, run_model, models, tmp_path, monkeypatch, wrong
):
    capture = run_model("cnn", runs=1, values="intermediates") / "flatring.etdp"
    torch.manual_seed(1)
    model = cnn()
    if wrong:
        model.get_submodule(wrong).bias.data[1] += 0.01
    script, command = manual.blocks_for(__file__)
    monkeypatch.chdir(tmp_path)
    exec(script.text, {"model": model, "example_input": first_input()})
    files = {"board.etdp": capture, "net.etrecord": models / "cnn.etrecord"}
    arguments = [files.get(word, word) for word in command.text.split()[1:]]
    report = flatring.json(*arguments, code=1 if wrong else 0)
    assert (report["first_divergence"] or {}).get("name") == wrong
    judged = {row["name"] for row in report["tensors"] if row["result"] != "unpaired"}
    assert judged == {"0", "1", "2", "4", "5"}  # Flatten is no instruction
