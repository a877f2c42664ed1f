# SPDX-License-Identifier: MIT
"""Clock rates, sleep, other clocks and sync marks."""

import re

import pytest
from span_script import (
    GIGAHERTZ,
    by_name,
    prose,
    script_fixture,  # noqa: F401
    table_row,
)

MEGAHERTZ = 10**6


def times(flatring, *captures):
    events = flatring.events(*captures)
    return {event.get("name"): (event.get("start_ns"), event.get("end_ns")) for event in events}


def call_with_npu_work(core, action, npu_start, npu_hz):
    """A span of 28.1 ms at 100 MHz, with 20.25 ms of work on a clock of 500 MHz."""
    if npu_hz is not None:
        core.do("agent", 1, npu_hz, name="npu")
    with core.run().inside("DELEGATE_CALL", 0):
        core.wait(2_810_000)
        last = 1 if action == "dispatch" else 0
        core.do(action, npu_start, npu_start + 10_000_000, last, name="conv")
        second = npu_start and npu_start + 10_000_000
        core.do(action, second, second + 125_000, last, name="pool")
    return core.save()


@pytest.mark.parametrize("action", ["delegate", "dispatch"])
@pytest.mark.parametrize("npu_start", [5 * 10**9, 7])
def test_another_clock_is_shown_in_the_one_unit(flatring, script, action, npu_start):
    capture = call_with_npu_work(script(hz=100 * MEGAHERTZ), action, npu_start, 500 * MEGAHERTZ)
    rows = by_name(flatring.json("summary", capture)["rows"])
    assert rows["conv"]["total"] + rows["pool"]["total"] == 20_250_000
    assert rows["DELEGATE_CALL"]["unattributed"] == 7_850_000
    text = flatring("summary", capture, "--all").stdout
    assert set(re.findall(r"\((ticks|[num]?s)\)", text)) == {"ms"}
    section = text[text.index("Time that no child accounts for") :]
    assert table_row(section, "DELEGATE_CALL") == ["28.100", "7.850", "27.9%"]


@pytest.mark.parametrize("npu_start", [0, 7, 5 * 10**9])
def test_times_of_an_unknown_clock_stay_apart_as_ticks(flatring, script, npu_start):
    capture = call_with_npu_work(
        script(hz=100 * MEGAHERTZ, start=10**8), "delegate", npu_start, None
    )
    report = flatring.json("summary", capture)
    assert [(row["name"], row["self"]) for row in report["rows"]] == [("DELEGATE_CALL", 28_100_000)]
    assert report["breakdown"]["total_kernel_time"] == 28_100_000
    assert by_name(report["foreign_rows"])["conv"]["total"] == 10_000_000
    text = flatring("summary", capture).stdout
    assert table_row(text[text.index("their own ticks") :], "conv")[:2] == ["1", "10000000"]


@pytest.mark.parametrize("npu_start", [0, 1500, 5 * 10**9])
def test_the_user_can_state_the_delegates_rate(flatring, script, npu_start):
    capture = call_with_npu_work(script(hz=100 * MEGAHERTZ), "delegate", npu_start, None)
    report = flatring.json("summary", capture, "--delegate-clock-hz", 500 * MEGAHERTZ)
    assert by_name(report["rows"])["DELEGATE_CALL"]["unattributed"] == 7_850_000


def test_an_agents_clock_is_not_assumed_where_the_result_is_absurd(flatring, script):
    core = script(hz=GIGAHERTZ).do("agent", 1, GIGAHERTZ, name="npu").do("sync_agent", 1, 70_000)
    with core.inside("call"):
        core.wait(500).do("delegate", 70_100, 70_200, name="npu's")
        core.do("delegate", 10**9, 10**9 + 5, name="far").do("delegate", 0, 9000, name="long")
    report = flatring.json("summary", core.save())
    assert set(by_name(report["foreign_rows"])) == {"far", "long"}
    assert by_name(report["rows"])["call"]["self"] == 400


def test_without_a_rate_nothing_is_called_seconds(flatring, script):
    capture = call_with_npu_work(script(), "dispatch", 7, 500 * MEGAHERTZ)
    assert flatring.json("summary", capture)["unit"] == "ticks"
    for command in ("summary", "events"):
        assert not re.search(r"\b[num]s\b|\(s\)|/s\b", flatring(command, capture).stdout)
    assert flatring.json("summary", capture, "--clock-hz", 100 * MEGAHERTZ)["unit"] == "ns"


def test_a_delegate_time_counts_only_inside_the_call_that_logged_it(flatring, script):
    core = script().run()
    with core.inside("Method::execute"):
        core.span("OPERATOR_CALL", 500, 0)
        with core.inside("DELEGATE_CALL", 1):
            core.wait(100).do("delegate", 1510, 1590, 1, name="true")
            core.do("delegate", 1100, 1200, 1, name="by chance within the run")
    report = flatring.json("summary", core.save())
    rows = by_name(report["rows"])
    assert (rows["OPERATOR_CALL"]["self"], rows["DELEGATE_CALL"]["self"]) == (500, 20)
    assert list(by_name(report["foreign_rows"])) == ["by chance within the run"]


def test_a_rate_change_and_a_sleep_are_applied(flatring, script):
    core = script(hz=100 * MEGAHERTZ)
    with core.inside("slowed"):
        core.wait(1000).do("rate", 25 * MEGAHERTZ).wait(1000)
    with core.wait(1).inside("slept"):
        core.wait(1000).do("sleep", 5_000_000).wait(250)
    rows = by_name(flatring.json("summary", core.save())["rows"])
    assert (rows["slowed"]["total"], rows["slept"]["total"]) == (50_000, 5_050_000)


def test_a_rate_change_and_a_sleep_hold_after_their_records_are_overwritten(flatring, script):
    core = script(hz=100 * MEGAHERTZ, mode="overwrite", ring=1024, start=0)
    with core.inside("whole"):
        core.wait(1000).do("rate", 25 * MEGAHERTZ).wait(1).do("sleep", 5_000_000).wait(499)
        for _ in range(500):
            core.span("filler", 1)
    capture = core.span("last", 1000).save()
    assert flatring.json("summary", capture)["health"]["lost"] > 400
    placed = times(flatring, capture)
    assert placed["whole"] == (0, 5_050_000)
    assert placed["last"] == (5_050_000, 5_090_000)


@pytest.mark.parametrize("hz", [32_768, 168 * MEGAHERTZ, 3 * GIGAHERTZ + 1])
@pytest.mark.parametrize("start", [1000, 2**47 + 1, 2**63 + 1])
def test_large_readings_convert_without_overflow(flatring, script, hz, start):
    ticks = 2**40 + 12_345
    (row,) = flatring.json("summary", script(hz=hz, start=start).span("long", ticks).save())["rows"]
    assert 0 <= row["total"] - ticks * GIGAHERTZ // hz <= 1


def two_cores(script, marks):
    """In true time: marks at 10 and 110 us, a send until 30 us, and its receipt from 31 us."""
    sender = script(hz=400 * MEGAHERTZ, start=900_000)
    receiver = script(hz=160 * MEGAHERTZ, start=0)
    for core, origin, per_us, name, start in [
        (sender, 900_000, 400, "send", 20),
        (receiver, 50, 160, "receive", 31),
    ]:
        if marks:
            core.at(origin + 10 * per_us).do("sync_cores", 1)
        core.at(origin + start * per_us).span(name, 10 * per_us)
        if marks > 1:
            core.at(origin + 110 * per_us).do("sync_cores", 2)
    return sender.save(), receiver.save()


@pytest.mark.parametrize("marks", [1, 2])
@pytest.mark.parametrize("order", [1, -1])
def test_cores_with_sync_marks_share_one_timeline(flatring, script, marks, order):
    captures = two_cores(script, marks)[::order]
    placed = times(flatring, *captures)
    assert [time - placed["send"][0] for time in placed["send"] + placed["receive"]] == [
        *(0, 10_000),
        *(11_000, 21_000),
    ]
    report = flatring.json("summary", *captures)
    assert report["aligned"]
    assert report["health"]["warnings"] == []


def test_cores_without_marks_are_said_not_to_be_aligned(flatring, script):
    captures = two_cores(script, 0)
    assert not flatring.json("summary", *captures)["aligned"]
    assert "not aligned" in prose(flatring("summary", *captures).stdout)
    assert "not aligned" in flatring("events", *captures).stderr


def test_a_core_is_tied_through_another_and_its_drift_is_taken_out(flatring, script):
    first = script(hz=GIGAHERTZ, start=10_000).do("sync_cores", 1).wait(100_000).do("sync_cores", 2)
    fast = script(hz=GIGAHERTZ, start=0).do("sync_cores", 1).at(51_000).do("sync_cores", 3)
    fast.at(102_000).do("sync_cores", 2).span("after the marks", 1020)
    third = script(hz=GIGAHERTZ, start=7).do("sync_cores", 3).span("third", 5)
    placed = times(flatring, first.save(), third.save(), fast.save())
    assert placed == {"after the marks": (110_000, 111_000), "third": (60_000, 60_005)}


@pytest.mark.parametrize(("npu_hz", "marks"), [(500 * MEGAHERTZ, 1), (0, 2)])
def test_sync_marks_place_an_agents_work(flatring, script, npu_hz, marks):
    core = script(hz=GIGAHERTZ).do("agent", 1, npu_hz, name="npu").do("sync_agent", 1, 70_000)
    with core.inside("wait"):
        core.wait(1000).do("dispatch", 70_100, 70_400, 1, name="job")
    if marks > 1:
        core.do("sync_agent", 1, 70_500)
    capture = core.save()
    assert times(flatring, capture)["job"] == (1200, 1800)
    assert by_name(flatring.json("summary", capture)["rows"])["wait"]["self"] == 400


def test_a_clock_that_stopped_between_marks_keeps_its_durations(flatring, script):
    core = script(hz=GIGAHERTZ).do("agent", 1, GIGAHERTZ, name="npu").do("sync_agent", 1, 100)
    core.wait(90_000).do("sync_agent", 1, 1100).wait(500)
    core.do("dispatch", 200, 300, 1, name="before").do("dispatch", 1200, 1300, 1, name="after")
    capture = core.save()
    assert times(flatring, capture) == {"before": (1100, 1200), "after": (91_100, 91_200)}
    assert "sync marks of npu disagree" in flatring("events", capture).stderr


def test_one_trace_without_a_rate_turns_all_into_ticks(flatring, script):
    captures = script(hz=MEGAHERTZ).span("a", 5).save(), script().span("b", 7).save()
    report = flatring.json("summary", *captures)
    assert (report["unit"], report["traced_time"]) == ("ticks", 12)
    assert f"{captures[1]} states no clock rate" in report["health"]["warnings"][0]
