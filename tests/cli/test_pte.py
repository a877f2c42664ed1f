# SPDX-License-Identifier: MIT
"""--pte, on models and traces that flatc builds. tests/interop repeats it on exported models."""

import json
import random
import subprocess

import pytest

TENSORS = [[2, 8], [2, 16], [2, 16], [2, 4], [2]]
TWO_RESULTS = len(TENSORS)  # the index of a list value that holds tensors 3 and 4


def action(kind, **fields):
    return {"action_type": kind, "action": fields}


def method(name="forward", operator="aten::relu", tensors=TENSORS, extra=(), dynamism=0):
    values = [
        {"content_type": "Tensor", "content": {"sizes": sizes, "dynamism": dynamism}}
        for sizes in tensors
    ]
    values.append({"content_type": "Tensors", "content": {"members": [3, 4]}})
    instructions = [
        action("Delegate", target=0, arguments=[0, 1]),
        action("Kernel", target=0, arguments=[1, 2, 2]),
        action("Jump", destination=4),
        action("Move"),
        action("Kernel", target=1, arguments=[2, 3, 4, TWO_RESULTS]),
        *extra,
    ]
    return {
        "name": name,
        "values": values,
        "chains": [{"instructions": instructions}],
        "operators": [{"name": operator, "overload": "out"}, {"name": "custom::split"}],
        "backends": [{"name": "EthosUBackend"}],
    }


def span(name, instruction, chain=0):
    start, end = (10 * instruction + 1, 10 * instruction + 9) if chain >= 0 else (0, 100)
    place = {"chain_index": chain, "instruction_id": instruction}
    return {"profile_event": {"name": name, "start_time": start, "end_time": end, **place}}


def tensor(instruction, sizes):
    content = {"sizes": sizes, "strides": [1] * len(sizes), "offset": -1}
    entry = {"type": "Tensor", "tensor": content}
    return {"debug_event": {"instruction_id": instruction, "debug_entry": entry}}


def inference(kernel="relu.out", extra=()):
    return [
        span("DELEGATE_CALL", 0),
        *extra,
        span(f"native_call_{kernel}", 1),
        span("OPERATOR_CALL", 1),
        span("JF_CALL", 2),
        span("native_call_split", 4),
        span("OPERATOR_CALL", 4),
        span("Method::execute", 0, chain=-1),
    ]


@pytest.fixture
def files(root, tmp_path):
    """Returns the arguments that name a trace of these runs and a model of these methods."""

    def encode(schema, content, *options):
        source = tmp_path / f"{schema}-file.json"
        source.write_text(json.dumps(content))
        (definition,) = (root / "tools/flatring").rglob(f"{schema}.fbs")
        command = ["flatc", "--binary", "--no-warnings", *options, "-o", tmp_path]
        subprocess.run([*command, definition, source], check=True)
        return source.with_suffix(".bin").rename(tmp_path / f"model.{schema}")

    def make(runs, methods):
        blocks = [{"name": "Execute", "events": events} for events in runs]
        trace = encode("etdump", {"run_data": blocks}, "--size-prefixed")
        return trace, "--pte", encode("pte", {"methods": methods})

    return make


def labels(events):
    keys = ("operator", "backend", "shapes")
    return {
        event["instruction"]: {key: event[key] for key in keys if event.get(key)}
        for event in events
        if event.get("name") in ("OPERATOR_CALL", "DELEGATE_CALL")
    }


def test_instructions_get_operator_backend_and_shapes(flatring, files):
    assert labels(flatring.events(*files([inference()], [method()]))) == {
        0: {"backend": "EthosUBackend", "shapes": [[2, 8], [2, 16]]},
        1: {"operator": "aten::relu.out", "shapes": [[2, 16], [2, 16]]},
        4: {"operator": "custom::split", "shapes": [[2, 16], [2, 4], [2]]},
    }


def test_the_summary_shows_the_labels(flatring, files):
    assert "EthosUBackend" in flatring("summary", *files([inference()], [method()])).stdout


def test_the_method_that_fits_is_chosen(flatring, files):
    methods = [method(), {"name": "constant"}, method("decode", "aten::tanh")]
    events = flatring.events(*files([inference("tanh.out")], methods))
    assert labels(events)[1]["operator"] == "aten::tanh.out"


def test_logged_tensors_tell_apart_methods_with_the_same_operators(flatring, files):
    methods = [method("prefill", tensors=[[9, 9]] * 5), method("decode")]
    events = flatring.events(*files([inference(extra=[tensor(1, [2, 16])])], methods))
    assert labels(events)[1]["shapes"] == [[2, 16], [2, 16]]


def test_methods_that_cannot_be_told_apart_give_only_what_they_share(flatring, files):
    arguments = files([inference()], [method("prefill", tensors=[[9, 9]] * 5), method("decode")])
    assert labels(flatring.events(*arguments))[1] == {"operator": "aten::relu.out"}
    assert "Several methods" in flatring("events", *arguments).stderr


def test_runs_of_different_methods_never_get_each_others_labels(flatring, files):
    methods = [method(), method("decode", "aten::tanh")]
    found = labels(flatring.events(*files([inference(), inference("tanh.out")], methods)))
    assert found[1] == {}
    assert found[0]["backend"] == "EthosUBackend"


def test_a_dynamic_tensor_may_be_smaller_than_the_model_says(flatring, files):
    arguments = files([inference(extra=[tensor(1, [1, 16])])], [method(dynamism=1)])
    assert labels(flatring.events(*arguments))[1]["operator"] == "aten::relu.out"


def test_a_run_that_failed_halfway_still_matches(flatring, files):
    assert labels(flatring.events(*files([inference()[:3]], [method()]))).keys() == {0, 1}


@pytest.mark.parametrize(
    ("events", "model", "reason"),
    [
        (inference("relu.out"), method(operator="aten::tanh"), "but aten::tanh.out in the model"),
        (inference("relu"), method(), "native_call_relu in the trace, but aten::relu.out"),
        ([span("OPERATOR_CALL", 0)], method(), "but a call of EthosUBackend in the model"),
        ([span("DELEGATE_CALL", 3)], method(), "but a move in the model"),
        ([span("OPERATOR_CALL", 5)], method(), "instruction 5, but the method has only 5"),
        ([span("OPERATOR_CALL", 1, chain=1)], method(), "instruction 1 of chain 1"),
        (inference(), method(extra=[action("Free")]), "ended after instruction 4"),
        (inference(extra=[tensor(1, [2, 17])]), method(), "a tensor of shape [2,17]"),
        ([span("conv2d", 1)], method(), "ET_EVENT_TRACER_ENABLED"),
        (inference(), {"name": "constant"}, "0 methods"),
        (inference(), method() | {"operators": []}, "damaged"),
        (inference(), method() | {"values": []}, "damaged"),
    ],
)
def test_a_model_that_does_not_match_is_refused_with_the_reason(
    flatring, files, events, model, reason
):
    result = flatring("events", *files([events], [model]), code=2)
    assert reason in result.stderr
    assert "model.pte" in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not an ExecuTorch program"),
        (b"\x10\0\0\0TFL3" + bytes(32), "not an ExecuTorch program"),
        (b"\x10\0\0\0BP08" + bytes(32), "bundled program"),
        (b"\xff\xff\0\0ET12" + bytes(32), "verifier"),
    ],
)
def test_a_file_that_is_no_model_is_refused(flatring, files, content, reason):
    trace, option, model = files([inference()], [method()])
    model.write_bytes(content)
    assert reason in flatring("events", trace, option, model, code=2).stderr


def test_a_damaged_model_never_crashes_the_command(flatring, files):
    trace, option, model = files([inference(extra=[tensor(1, [2, 16])])], [method()])
    whole = model.read_bytes()
    generator = random.Random(3)
    codes = set()
    for _ in range(150):
        damaged = bytearray(whole[: generator.choice([len(whole), generator.randrange(9, 999)])])
        damaged[generator.randrange(len(damaged))] = generator.choice([0, 1, 4, 128, 255])
        model.write_bytes(damaged)
        command = [flatring.path, "events", trace, option, model]
        codes.add(subprocess.run(command, capture_output=True, timeout=60, check=False).returncode)
    assert codes == {0, 2}


@pytest.mark.parametrize(
    ("operator", "tensors", "transposed", "macs"),
    [
        ("convolution", [[1, 6, 9, 9], [4, 3, 3, 3], [1, 4, 7, 7]], False, 196 * 27),
        ("convolution", [[1, 4, 3, 3], [4, 4, 2, 2], [1, 4, 6, 6]], True, 36 * 16),
        ("bmm", [[2, 3, 5], [2, 5, 7], [2, 3, 7]], False, 42 * 5),
        ("maximum", [[3], [3], [3]], False, 0),
    ],
)
def test_a_kernel_has_its_macs_and_a_delegate_has_none(
    flatring, files, operator, tensors, transposed, macs
):
    program = method(operator=f"aten::{operator}", tensors=[*tensors, [1], [1]])
    program["values"].append({"content_type": "Flag", "content": {"value": transposed}})
    program["chains"][0]["instructions"][1] = action("Kernel", target=0, arguments=[0, 1, 6, 2, 2])
    trace, _, model = files([inference(f"{operator}.out")], [program])
    rows = flatring.json("summary", trace, "--model", model)["instructions"]
    assert {row["instruction"]: row.get("macs") for row in rows} == {0: None, 1: macs, 4: None}
