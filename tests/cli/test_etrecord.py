# SPDX-License-Identifier: MIT
"""--etrecord, on files that the tests write. tests/interop holds it against the Inspector."""

import json
import re
import subprocess
import zipfile

import numpy as np
import pytest
from model_files import ETRECORD, save_etrecord
from span_script import prose, script_fixture  # noqa: F401
from tensor_script import recorder, span, tensor


def inferences(script, kernels=("convolution", "relu"), inner=("fused_0", "scale")):
    core = script().run("Default").span("Method::init", 40, 0)
    for _ in range(3):
        with core.run().inside("Method::execute"):
            for instruction, name in enumerate(kernels):
                with core.inside("OPERATOR_CALL", instruction):
                    core.wait(1).span(
                        f"native_call_{name}.out", 100 * (instruction + 1), instruction
                    )
            with core.inside("DELEGATE_CALL", len(kernels)):
                for name in inner:
                    core.wait(70).do("delegate", core.now - 50, core.now, len(kernels), name=name)
                core.wait(5)
    return core.save()


@pytest.fixture
def record(tmp_path):
    return save_etrecord(tmp_path / "net.etrecord")


@pytest.mark.windows
def test_kernels_and_a_delegates_events_get_module_and_line(flatring, script, record):
    capture = inferences(script)
    report = flatring.json("summary", capture, "--etrecord", record)
    assert {row["name"]: (row["module"], row["source_line"]) for row in report["instructions"]} == {
        "native_call_convolution.out": ("layer1.conv", "blocks.py:10"),
        "native_call_relu.out": ("layer1.act", "blocks.py:11"),
        "fused_0": ("head.fc, head.gate", "blocks.py:20"),
        "scale": ("", "blocks.py:30"),
    }
    totals = {row["module"]: row["total"] for row in report["modules"]}
    assert totals == {"layer1.conv": 300, "layer1.act": 600, "head.fc, head.gate": 150, "": 150}
    assert sum(totals.values()) == report["breakdown"]["total_kernel_time"]
    text = prose(flatring("summary", capture, "--etrecord", record).stdout)
    assert "aten.sigmoid.default in head.gate at blocks.py:21" in text


def test_text_shortens_a_very_long_name(flatring, script, record):
    members = json.loads(json.dumps(ETRECORD).replace("layer1", "\u00e9" * 400))
    text = flatring(
        "summary", inferences(script), "--all", "--etrecord", save_etrecord(record, members)
    ).stdout
    assert re.search(r"\u00e9\.\.\.\u00e9+\.conv\n", text)
    assert max(map(len, text.splitlines())) < 200


def test_a_database_keeps_the_modules(flatring, script, record, tmp_path):
    arguments = inferences(script), "--etrecord", record
    flatring("export", *arguments, "-o", tmp_path / "net.db")
    direct = flatring.json("summary", *arguments)["modules"]
    assert flatring.json("summary", tmp_path / "net.db")["modules"] == direct


def test_loading_is_no_inference(flatring, script):
    runs = flatring.json("summary", inferences(script))["runs"]
    assert (runs["complete"], runs["loading"]) == (3, 1)


def test_a_delegate_event_with_only_a_number_gets_a_hint_or_its_operators(flatring, root, tmp_path):
    place = {"chain_index": 0, "instruction_id": 2, "start_time": 10}
    events = [
        {"delegate_debug_id_int": 31, "end_time": 80},
        {"name": "DELEGATE_CALL", "end_time": 90},
    ]
    blocks = [{"name": "Execute", "events": [{"profile_event": place | event} for event in events]}]
    (tmp_path / "dump.json").write_text(json.dumps({"run_data": blocks}))
    schema = root / "tools/flatring/formats/etdump/etdump.fbs"
    command = ["flatc", "-b", "--no-warnings", "--size-prefixed", schema, "dump.json"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert "--etrecord" in flatring("summary", tmp_path / "dump.bin").stdout

    delegates = {"forward": {"2": {"name": "Npu", "delegate_map": {"3": [5], "31": [4, 3]}}}}
    record = save_etrecord(tmp_path / "record", ETRECORD | {"delegate_map": delegates})
    report = flatring.json("summary", tmp_path / "dump.bin", "--etrecord", record)
    operators = [origin["operator"] for origin in report["instructions"][0]["origins"]]
    assert operators == ["aten.linear.default", "aten.sigmoid.default"]
    assert not any("--etrecord" in finding for finding in report["findings"])


@pytest.mark.parametrize(
    ("kernels", "reason"),
    [
        (("addmm", "tanh"), "addmm in the trace"),
        (("convolution",), "a delegate call only in the trace"),
    ],
)
def test_the_record_of_another_model_is_refused(flatring, script, record, kernels, reason):
    assert (
        reason
        in flatring("summary", inferences(script, kernels), "--etrecord", record, code=2).stderr
    )


@pytest.mark.windows
def test_a_damaged_or_oversized_record_is_refused(flatring, script, record, save):
    capture, whole = inferences(script), record.read_bytes()
    bomb = ETRECORD | {"delegate_map": "{" + " " * 5_000_000 + "}"}
    # Each of many instructions names one node with a long name.
    copies = json.loads(json.dumps(ETRECORD).replace("layer1", "x" * 4000))
    copies["debug_handle_map"]["forward"] = dict.fromkeys(range(20_000), 1)
    for content, reason in [
        (save_etrecord(record, copies).read_bytes(), "size limit"),
        (b"\x80\x04", "not an ETRecord"),
        (whole[:-30], "not a whole zip file"),
        (whole.replace(b"line 10", b"line 17"), "cannot be unpacked"),
        (save_etrecord(record, {"data.pkl": "x"}).read_bytes(), "no edge program"),
        (save_etrecord(record, ETRECORD | {"delegate_map": "[" * 99_999}).read_bytes(), "JSON"),
        (save_etrecord(record, bomb, zipfile.ZIP_DEFLATED).read_bytes(), "size limit"),
    ]:
        assert reason in flatring("summary", capture, "--etrecord", save(content), code=2).stderr


def test_compare_pairs_arrays_that_are_named_by_module(flatring, scenario, record, tmp_path):
    values = [np.arange(6, dtype="f4") + layer for layer in range(3)]
    lines = []
    for instruction, name in enumerate(["OPERATOR_CALL", "OPERATOR_CALL", "DELEGATE_CALL"]):
        lines += [tensor(instruction, values[instruction]), span(name, instruction)]
    capture = recorder(scenario, tmp_path)("board", lines)
    (tmp_path / "hooks").mkdir()
    hooked = {
        "layer1.conv": np.asfortranarray(values[0].reshape(2, 3)),  # as after a view
        "layer1.act": values[2],
        "layer1": values[2],
        "head": values[0],
        "2": values[0],  # a module that left no instruction
    }
    for module, array in hooked.items():
        np.save(tmp_path / "hooks" / f"{module}.npy", array)
    report = flatring.json("compare", tmp_path / "hooks", capture, "--etrecord", record, code=1)
    assert [(row.get("name"), row["result"]) for row in report["tensors"]] == [
        ("layer1.conv", "identical"),
        ("layer1.act", "diverged"),
        ("DELEGATE_CALL", "unpaired"),
        ("head", "unpaired"),  # the delegate goes on after it
        ("2", "unpaired"),
    ]
