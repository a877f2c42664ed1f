# SPDX-License-Identifier: MIT
"""Doubts: what is said where nothing was lost, but the figures may be wrong."""

import pytest
from span_script import (
    GIGAHERTZ,
    by_name,
    prose,
    script_fixture,  # noqa: F401
)

MEGAHERTZ = 10**6


def doubts(flatring, *captures):
    """The messages by code. --strict must agree."""
    health = flatring.json("summary", *captures)["health"]
    sound = not health["doubts"] and not health["lost"]
    flatring("summary", *captures, "--strict", code=0 if sound else 1)
    return {doubt["code"]: doubt["message"] for doubt in health["doubts"]}


def stops_in_run(script, dead_from):
    core = script(hz=80 * MEGAHERTZ)
    for run in range(9):
        core.run()
        for layer in range(3):
            core.span("conv", 7000 if run < dead_from else 0, layer)
    return core.save()


@pytest.mark.parametrize("dead_from", [1, 3, 8])
def test_a_stopped_clock_is_dated_and_not_explained_away(flatring, script, dead_from):
    capture = stops_in_run(script, dead_from)
    message = doubts(flatring, capture)["clock_stopped"]
    assert f"from run {dead_from} " in message
    assert "DEMCR" in message
    assert flatring.json("summary", capture)["findings"] == []
    assert "Health: the figures are in doubt (clock_stopped)" in flatring("summary", capture).stdout
    assert "stood still" in flatring("events", capture).stderr


@pytest.mark.parametrize("suffix", ["db", "etdp"])
def test_a_doubt_survives_export(flatring, script, tmp_path, suffix):
    core = script(hz=48 * MEGAHERTZ, start=900_000).run().span("a", 500).at(20).span("b", 500)
    capture, exported = core.save(), tmp_path / f"out.{suffix}"
    flatring("export", capture, "-o", exported)
    assert list(doubts(flatring, capture)) == ["clock_stepped"]
    assert doubts(flatring, exported) == doubts(flatring, capture)


def test_spans_that_are_all_shorter_than_a_tick_raise_no_doubt(flatring, script):
    core = script(hz=1000)
    for _ in range(6):
        core.run().span("a", 0).span("b", 0).span("c", 0).wait(40)
    assert doubts(flatring, core.save()) == {}
    assert "shorter than a tick" in prose(flatring("summary", core.path).stdout)


@pytest.mark.parametrize(
    ("core_ticks", "said"),
    [(3_000_000, "the core counts 3 times"), (250_000, "rtc counts 4 times"), (0, "stood still")],
)
def test_a_reference_clock_that_disagrees_gives_the_factor(flatring, script, core_ticks, said):
    def record(ticks):
        core = script(hz=MEGAHERTZ).do("agent", 1, 32_768, name="rtc").span("boot", 50)
        for second in range(3):
            core.do("sync_agent", 1, 32_768 * second).wait(ticks)
        return core.save()

    assert said in doubts(flatring, record(core_ticks))["clock_disagrees"]
    assert doubts(flatring, record(1_004_000)) == {}


def test_marks_a_few_ticks_apart_do_not_disagree_by_rounding(flatring, script):
    core = script(hz=GIGAHERTZ, start=0).do("agent", 1, 32_768, name="rtc")
    for _ in range(4):
        core.do("sync_agent", 1, core.now * 32_768 // GIGAHERTZ).span("work", 45_000)
    assert doubts(flatring, core.save()) == {}


def test_overwritten_sleeps_raise_a_doubt(flatring, script):
    core = script(hz=MEGAHERTZ, mode="overwrite", ring=1024).run()
    with core.inside("wait"):
        for _ in range(90):
            core.wait(7).do("sleep", 3_000_000)
    assert "max_clock_changes" in doubts(flatring, core.save())["clock_changes_lost"]


def core_with_marks(script, name, marks, start, other_id=None):
    """A mark every 10 us, all with one id, and 2 us after each a span numbered like it."""
    core = script(hz=GIGAHERTZ, mode="overwrite", ring=1024, start=start)
    for number in range(marks):
        core.at(start + 10_000 * number).do("sync_cores", 5)
        if other_id is not None:
            core.do("sync_cores", other_id)
        core.wait(2000).span(name, 10, number)
        for _ in range(30):
            core.span("filler", 1)
    return core.save()


def test_marks_with_one_id_pair_by_number_after_the_first_are_lost(flatring, script):
    captures = core_with_marks(script, "a", 12, 700), core_with_marks(script, "b", 13, 90_000)
    starts = {
        event["name"]: event["start_ns"] - 10_000 * event["instruction"]
        for event in flatring.events(*captures)
        if event["name"] != "filler"
    }
    assert starts["a"] == starts["b"]
    assert doubts(flatring, *captures) == {}


def test_marks_that_cannot_be_paired_raise_a_doubt(flatring, script):
    captures = core_with_marks(script, "a", 12, 700, 6), core_with_marks(script, "b", 13, 0, 6)
    assert list(doubts(flatring, *captures)) == ["cores_ambiguous"]
    assert not flatring.json("summary", *captures)["aligned"]


def test_given_times_that_run_backwards_are_misuse(flatring, script):
    capture = script().run().span("fine", 9).do("region", 800, 650, name="reversed").save()
    assert "reversed ends before it starts" in doubts(flatring, capture)["misuse"]
    assert by_name(flatring.json("summary", capture)["rows"])["reversed"]["total"] == 0


def test_an_empty_capture_raises_a_doubt_unless_another_core_has_events(flatring, script):
    empty = script().run("sine").run("sine").save()
    assert "TF_LITE_STRIP_ERROR_STRINGS" in doubts(flatring, empty)["no_events"]
    assert doubts(flatring, empty, script().span("op", 4).save()) == {}
