# SPDX-License-Identifier: MIT
"""--model with a .tflite, and the layer table in each output."""

import csv
import json
import re

import pytest
from model_files import save_tflite, tflite
from span_script import NOW, prose, script_fixture  # noqa: F401

NET = [
    ("CONV_2D", [[1, 12, 10, 3], [8, 3, 3, 3], [8]], [1, 6, 5, 8]),
    ("CONV_2D", [0, [32, 1, 1, 8], None], [1, 6, 5, 32]),
    ("DEPTHWISE_CONV_2D", [1, [1, 5, 3, 32], [32]], [1, 6, 5, 32]),
    ("CONV_2D", [2, [8, 1, 1, 32], [8]], [1, 6, 5, 8]),
    ("ADD", [0, 3], [1, 6, 5, 8]),
    ("FULLY_CONNECTED", [4, [7, 240], [7]], [1, 7]),
    ("npu-blob", [5], [1, 7]),
]
MACS = [240 * 27, 960 * 8, 960 * 15, 240 * 32, 0, 7 * 240, None]
SMALL = [("FULLY_CONNECTED", [[1, 4], [9, 4]], [1, 9]), ("SOFTMAX", [0], [1, 9])]


@pytest.fixture
def model(tmp_path):
    def write(*subgraphs, name="net"):
        return save_tflite(tmp_path / f"{name}.tflite", tflite(*subgraphs))

    return write


def invoke(core, operators, name="net", ticks=lambda layer: 3 * (MACS[layer] or 50)):
    core.run(name)
    with core.inside(name):
        for layer, (operator, _, _) in enumerate(operators):
            core.span(operator, ticks(layer), layer)
    return core


def layers(report):
    return sorted(
        report["instructions"], key=lambda row: (row.get("run_name", ""), row["instruction"])
    )


def test_each_layer_has_its_name_shapes_and_work(flatring, script, model):
    core = script(hz=48_000_000)
    for _ in range(3):
        invoke(core, NET).span("own work", 10, 1)
    report = flatring.json("summary", core.save(), "--model", model(NET))
    rows = [row for row in layers(report) if row["name"] != "own work"]
    assert [row.get("macs") for row in rows] == MACS
    assert [row.get("ticks_per_mac") for row in rows] == [3 if macs else None for macs in MACS]
    assert [row.get("work") for row in rows] == [None] * 6 + ["unknown"]
    assert (rows[1]["layer"], rows[1]["operator"], rows[1]["dtype"]) == (
        "block1/Relu",
        "CONV_2D",
        "int8",
    )
    assert rows[1]["shapes"] == [[1, 6, 5, 8], [32, 1, 1, 8], [1, 6, 5, 32]]
    assert "macs" not in next(row for row in report["instructions"] if row["name"] == "own work")
    # The result of layer 0 waits for the addition.
    (peak,) = report["models"]
    assert (peak["macs"], peak["peak_instruction"], peak["activation_bytes"]) == (
        37_920,
        2,
        240 + 2 * 960,
    )
    assert not any("a MAC" in finding for finding in report["findings"])


@pytest.mark.parametrize(
    ("operator", "inputs", "result", "macs"),
    [
        ("TRANSPOSE_CONV", [[4], [6, 3, 2, 5], [1, 4, 4, 5]], [1, 8, 8, 6], 80 * 36),
        ("CONV_3D", [[1, 4, 4, 4, 2], [3, 3, 3, 2, 5]], [1, 2, 2, 2, 5], 40 * 54),
        ("BATCH_MATMUL", [[2, 3, 11], [2, 11, 5]], [2, 3, 5], 30 * 11),
        ("BATCH_MATMUL", [[2, 11, 3], [2, 11, 5]], [2, 3, 5], 30 * 11),
        ("SVDF", [[2, 9], [6, 9], [6, 4]], [2, 3], 2 * (54 + 24)),
        (
            "UNIDIRECTIONAL_SEQUENCE_LSTM",
            [[1, 7, 3], *[[5, 3]] * 4, *[[5, 5]] * 4],
            [1, 7, 5],
            7 * 160,
        ),
        ("CONV_2D", [[1, 9, 9, 1], [2**30] * 4], [1, 9, 9, 2**30], None),
        ("CONV_2D", [[1, -1, 9, 1], [2, 1, 1, 1]], [1, -1, 9, 2], None),
    ],
)
def test_macs_of_the_rarer_operators(flatring, script, model, operator, inputs, result, macs):
    operators = [(operator, inputs, result)]
    report = flatring.json(
        "summary", invoke(script(), operators).save(), "--model", model(operators)
    )
    assert report["instructions"][0].get("macs") == macs


def test_the_table_is_the_same_in_every_output(flatring, script, model, tmp_path):
    core = script(hz=10**6)
    for run in range(10):
        invoke(core, NET, ticks=lambda layer, run=run: 1000 * (layer + 1) + run)
    arguments = core.save(), "--model", model(NET)
    rows = flatring.json("summary", *arguments)["instructions"]
    assert [rows[0][key] for key in ("p50", "p90", "p99")] == [7_004_000, 7_008_000, 7_009_000]

    queried = flatring.json("query", "SELECT * FROM layers", *arguments)
    listed = list(
        csv.DictReader(
            flatring("export", *arguments, "--to", "layers", "-o", "-").stdout.splitlines()
        )
    )
    page = flatring("export", *arguments, "--to", "html", "-o", "-").stdout
    assert json.JSONDecoder().raw_decode(page[page.index('{"title"') :])[0]["instructions"] == rows
    for row, in_sql, in_csv in zip(rows, queried, listed, strict=True):
        for key, value in row.items():
            assert (json.loads(in_sql[key]) if key == "shapes" else in_sql[key]) == value
            assert (in_csv[key] if isinstance(value, str) else json.loads(in_csv[key])) == value

    text = flatring("summary", *arguments).stdout
    assert "CONV_2D #1 int8 [1,6,5,8] [32,1,1,8] [1,6,5,32] block1/Relu" in text
    assert re.search(r" 7,680 +0\.261\n", text)
    assert "unknown" in text

    flatring("export", *arguments, "-o", tmp_path / "net.db")
    kept = flatring.json("summary", tmp_path / "net.db")["instructions"]
    assert kept == [{k: v for k, v in row.items() if k != "ticks_per_mac"} for row in rows]


def test_a_layer_that_is_far_dearer_than_its_kind_is_named(flatring, script, model):
    core = invoke(
        script(), NET, ticks=lambda layer: (MACS[layer] or 50) * (18 if layer == 3 else 2)
    )
    findings = flatring.json("summary", core.save(), "--model", model(NET))["findings"]
    (finding,) = (text for text in findings if "a MAC" in text)
    assert finding.startswith("CONV_2D #3 (block3/Relu) costs 9.0 times")


@pytest.mark.parametrize(
    ("traced", "reason"),
    [
        ([*NET[:2], NET[0], *NET[3:]], "CONV_2D in the trace, but DEPTHWISE_CONV_2D in the model"),
        ([*NET, NET[0]], "the model has only 7"),
        (NET[:4], "the last to run, but the model has 7"),
        ([("conv", [], [])], "no span that is named as a TFLite operator"),
    ],
)
def test_a_model_that_does_not_match_is_refused(flatring, script, model, traced, reason):
    capture = invoke(script(), traced, ticks=lambda _: 5).save()
    message = flatring("summary", capture, "--model", model(NET), code=2).stderr
    assert "does not match" in message
    assert reason in message


def test_a_capture_that_ends_inside_the_first_run_still_matches(flatring, script, model):
    capture = script().run().span("CONV_2D", 9, 0).save()
    assert flatring.events(capture, "--model", model(NET))[0]["layer"] == "block0/Relu"


def test_a_file_that_is_cut_or_too_large_or_no_model_is_refused(flatring, script, model, save):
    capture = invoke(script(), NET).save()
    whole = model(NET).read_bytes()
    for content, reason in (whole[:300], "verifier"), (whole[:8], "verifier"), (b"", "neither"):
        assert reason in flatring("summary", capture, "--model", save(content), code=2).stderr
    assert "limit" in flatring("summary", capture, "--model", model(*[[]] * 70_000), code=2).stderr


def test_models_in_runs_of_different_names_stay_apart(flatring, script, model):
    wide = [("FULLY_CONNECTED", [[1, 40], [9, 40]], [1, 9]), SMALL[1]]
    core = script()
    for _ in range(2):
        invoke(invoke(core, SMALL, "net1", lambda _: 100), wide, "net2", lambda _: 900)
        invoke(core, NET, "vision")
    capture = core.save()

    def figures(*models):
        report = flatring.json(
            "summary", capture, *(word for m in models for word in ("--model", m))
        )
        return [
            (r["run_name"], r["mean"], r.get("macs"))
            for r in layers(report)
            if r["instruction"] == 0
        ]

    assert figures() == [("net1", 100, None), ("net2", 900, None), ("vision", 19_440, None)]
    small, large = model(SMALL, name="small"), model(wide, name="wide")
    assert [row[2] for row in figures(model(NET))] == [None, None, 6480]
    assert [row[2] for row in figures(small, large)] == [None, None, None]
    assert [row[2] for row in figures(small, f"net2={large}", model(NET))] == [36, 360, 6480]
    assert "Layers of net2" in flatring("summary", capture).stdout


def test_a_pool_must_hold_the_holes_between_its_blocks(flatring, script):
    core = script().run().do("allocator", name="pool")
    core.do("allocate_at", 10, 0x4010, NOW, name="pool")
    with core.wait(1).inside("resize", 6):
        core.wait(1).do("allocate_at", 500, 0x4040, NOW, name="pool").wait(1)
    capture = core.do("free", 0x4040, NOW, name="pool").save()
    (pool,) = flatring.json("summary", capture)["memory"]
    assert (pool["peak"], pool["extent"], pool["peak_in"]) == (510, 548, "resize #6")
    assert "548" in flatring("summary", capture).stdout


def test_text_keeps_small_figures_and_tells_close_ones_apart(flatring, script):
    def capture(ticks):
        return script(hz=10**9).run().span("slow", 9 * 10**8).span("quick", ticks).save()

    assert " 0.00123 " in flatring("summary", capture(1234)).stdout
    text = flatring("diff", capture(100_000), capture(100_020), "--fail-over", "0%", code=1).stdout
    assert "quick: 0.10 -> 0.10002 ms (+0.02%)" in prose(text)


def test_the_keyword_spotter_of_mlperf_tiny(flatring, samples):
    arguments = samples / "runtimes/kws.etdp", "--model"
    report = flatring.json("summary", *arguments, samples / "models/kws_ref_model.tflite")
    assert sum(row["macs"] for row in report["instructions"]) == 2_656_768
    for other in (samples / "models").glob("*.tflite"):
        if not other.name.startswith("kws"):
            assert "does not match" in flatring("summary", *arguments, other, code=2).stderr
