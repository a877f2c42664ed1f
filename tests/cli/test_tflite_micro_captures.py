# SPDX-License-Identifier: MIT
"""What real TFLite Micro recorded under QEMU. captures/tflite_micro/README.md says how."""

from pathlib import Path

import pytest
from model_files import keyword_spotter, save_tflite

CAPTURES = Path(__file__).parent / "captures" / "tflite_micro"

# Untraced firmware ran in an arena of this size, and failed to load in one of 16 bytes fewer.
LEAST_ARENA = {"kws": 22_784, "resnet": 54_352, "person": 82_304, "lstm": 3232}
LEAST_SHARED_ARENA = 24_352
PLANTED_FAULT = {"kws": 5, "resnet": 9, "person": 17, "lstm": 2}
# The MACs were counted apart from flatring, from each layer's input, strides and padding.
MODELS = {
    "kws": ("kws_ref_model", 13, 2_656_768),
    "resnet": ("pretrainedResnet_quant", 16, 12_501_632),
    "person": ("person_detect", 31, 7_157_888),
    "lstm": ("trained_lstm_int8", 4, 113_120),
}


def capture(name):
    return CAPTURES / f"{name}.etdp"


@pytest.fixture
def spotter(tmp_path):
    return save_tflite(tmp_path / "kws.tflite", keyword_spotter())


@pytest.mark.parametrize("name", MODELS)
def test_each_build_has_every_operator_and_the_least_arena(flatring, name):
    for build in (name, f"{name}_fault"):
        report = flatring.json("summary", capture(build), "--strict")
        operators = sorted(row["instruction"] for row in report["instructions"])
        assert operators == list(range(MODELS[name][1]))
        (arena,) = report["memory"]
        assert (arena["peak"], arena["extent"]) == (LEAST_ARENA[name],) * 2
        assert arena["capacity"] == 200_000
        assert 0 <= arena["peak"] - arena["planned"] - arena["persistent"] < 16


@pytest.mark.parametrize("name", MODELS)
def test_digests_name_the_planted_fault(flatring, name):
    report = flatring.json("compare", capture(name), capture(f"{name}_fault"), code=1)
    assert report["first_divergence"]["instruction"] == PLANTED_FAULT[name]
    assert report["first_divergence"]["by_digest"]


@pytest.mark.parametrize("name", MODELS)
def test_the_real_model_gives_its_macs_and_each_other_is_refused(flatring, samples, name):
    stem, _, macs = MODELS[name]
    for path in (samples / "models").glob("*.tflite"):
        arguments = "summary", capture(name), "--model", path
        if path.stem != stem:
            assert "does not match" in flatring(*arguments, code=2).stderr
            continue
        report = flatring.json(*arguments)
        assert sum(row["macs"] for row in report["instructions"]) == macs
        assert report["models"][0]["activation_bytes"] <= report["memory"][0]["planned"]
        assert not any("a MAC" in finding for finding in report["findings"])


def test_the_boards_digests_are_those_of_the_desktops_tensors(flatring, samples):
    report = flatring.json("compare", samples / "runtimes/kws_reference", capture("kws"))
    assert report["counts"]["identical"] == 13


def test_files_pair_in_the_order_of_their_numbers(flatring, samples):
    sides = samples / "runtimes/kws_bug_in_5.etdp", samples / "runtimes/kws_reference"
    assert flatring.json("compare", *sides, code=1)["first_divergence"]["instruction"] == 5


def test_a_model_that_differs_only_in_width_is_refused(flatring, spotter, tmp_path):
    (model,) = flatring.json("summary", capture("kws_guide"), "--model", spotter)["models"]
    assert model["macs"] == MODELS["kws"][2]
    wider = save_tflite(tmp_path / "wider.tflite", keyword_spotter(channels=65))
    assert "elements" in flatring("summary", capture("kws_guide"), "--model", wider, code=2).stderr


def test_a_finding_names_the_slow_layer(flatring, spotter):
    findings = flatring.json("summary", capture("kws_slow"), "--model", spotter)["findings"]
    (finding,) = (text for text in findings if "a MAC" in text)
    assert finding.startswith("CONV_2D #6 (functional_1/activation_6/Relu) costs 6.0 times")


def test_a_loops_operators_belong_to_their_subgraphs(flatring):
    rows = flatring.json("summary", capture("loop"), "--strict")["instructions"]
    assert {(row["chain"], row["instruction"]): (row["name"], row["count"]) for row in rows} == {
        (0, 0): ("ADD", 2),
        (1, 0): ("LESS", 6),
        (2, 0): ("ADD", 4),
        (2, 1): ("ADD", 4),
        (0, 2): ("ADD", 2),
    }


def test_two_models_on_one_tracer_stay_apart(flatring, spotter):
    report = flatring.json("summary", capture("two_models"), "--model", spotter)
    rows = [(row["run_name"], row["count"], "macs" in row) for row in report["instructions"]]
    assert sorted(rows) == [("kws", 2, True)] * 13 + [("lstm", 2, False)] * 4
    assert [arena["peak"] for arena in report["memory"]] == [LEAST_SHARED_ARENA] * 2
