# SPDX-License-Identifier: MIT
"""`check`: budgets of time, period and memory."""

import pytest
from span_script import NOW, script_fixture  # noqa: F401


def frames(script, count=20, **options):
    """Frame n takes 100 + 10 n ticks, and starts 1,000 ticks after the last; frame 7, 1,300."""
    core = script(**{"hz": 3_000_000, **options}).do("allocator", name="pool")
    for frame in range(count):
        core.at(1000 * (frame + 1) + 300 * (frame >= 7)).run()
        core.do("allocate_at", 1024 + frame, 0x100, NOW, name="pool")
        core.span("fft.q15", 100 + 10 * frame).do("free", 0x100, NOW, name="pool")
    return core


def results(flatring, capture, *limits, code, options=()):
    arguments = [word for limit in limits for word in ("--limit", limit)]
    report = flatring.json("check", capture, *arguments, *options, code=code)
    assert report["passed"] == (code == 0)
    return [row["result"] for row in report["limits"]]


@pytest.mark.parametrize(
    ("figure", "enough", "too_little"),
    [
        ("fft.q15.max", "290ticks", "289ticks"),
        ("fft.q15.max", "96.7us", "0.0966ms"),
        ("fft.q15.mean", "195ticks", "194ticks"),
        ("fft.q15.p50", "190ticks", "189ticks"),
        ("fft.q15.p90", "270ticks", "269ticks"),
        ("fft.q15.p99", "290ticks", "289ticks"),
        ("fft.q15.period", "1300ticks", "1299ticks"),
        ("pool.peak", "1043", "1KiB"),
    ],
)
def test_a_budget_is_met_up_to_its_limit(flatring, script, figure, enough, too_little):
    capture = frames(script).save()
    assert results(flatring, capture, f"{figure}={enough}", code=0) == ["met"]
    limits = f"{figure}={enough}", f"{figure}={too_little}"
    assert results(flatring, capture, *limits, code=1) == ["met", "exceeded"]
    assert "is over" in flatring("check", capture, "--limit", limits[1], code=1).stdout


def test_a_name_that_never_occurs_fails(flatring, script):
    limits = "fft.max=1s", "fft.period=1s", "heap.peak=1MiB"
    assert results(flatring, frames(script).save(), *limits, code=1) == ["absent"] * 3


def test_a_span_that_hangs_or_stops_starting_fails(flatring, script):
    core = frames(script).wait(100)
    core.begin("fft.q15")
    capture = core.wait(50_000).interrupt(1).save()
    limits = "fft.q15.max=1ms", "fft.q15.p50=1ms", "fft.q15.period=1ms"
    assert results(flatring, capture, *limits, code=1) == ["exceeded", "uncertain", "exceeded"]
    assert "still open after" in flatring("explain", "fft.q15", capture).stderr


def test_a_loss_fails_unless_it_lies_outside_the_chosen_runs(flatring, script):
    capture = frames(script, 80, mode="overwrite", ring=2048).save()
    limits = "fft.q15.max=1s", "pool.peak=1MiB"
    assert results(flatring, capture, *limits, code=1) == ["uncertain"] * 2
    for runs, result in ("76-79", "met"), ("2-79", "uncertain"):
        assert results(flatring, capture, *limits, code=1, options=("--run", runs)) == [
            result,
            "uncertain",
        ]


@pytest.mark.parametrize(
    "limit",
    ["", "a.max", "max=1ms", "a.min=1ms", "a.max=5", "a.max=-1ms", "a.peak=1ms", "a.max=1ms"],
)
def test_a_bad_limit_or_seconds_without_a_clock_rate_are_refused(flatring, script, limit):
    capture = script().span("a", 5).save()
    assert "--limit" in flatring("check", capture, "--limit", limit, code=2).stderr


def test_a_clock_that_stopped_meets_no_budget(flatring, script):
    core = script()
    for run in range(10):
        core.run()
        for layer in range(4):
            core.span("step", 500 if run < 4 else 0, layer)
    assert results(flatring, core.save(), "step.max=600ticks", code=1) == ["uncertain"]


@pytest.mark.parametrize("end", ["--from", "--to"])
def test_a_long_span_that_the_part_cuts_is_no_pass(flatring, script, end):
    core = script()
    for ticks in 100, 100, 5000, 100, 100:
        core.run().span("step", ticks).wait(900)
    capture = core.save()
    within = end, "4000ticks"
    assert results(flatring, capture, "step.max=4999ticks", code=1, options=within) == ["uncertain"]
    assert results(flatring, capture, "step.max=5000ticks", code=0, options=within) == ["met"]


def test_a_task_that_stops_fails_its_period_when_it_alone_is_chosen(flatring, script):
    core = script()
    for run in range(30):
        core.run().do("task", 1)
        if run < 10:
            core.span("sample", 100)
        core.do("task", 2).span("other", 900)
    capture, limit = core.save(), "sample.period=1000ticks"
    assert results(flatring, capture, limit, code=1, options=("--task", "1")) == ["exceeded"]
    for part in ("--run", "2-9"), ("--to", "11000ticks"):
        assert results(flatring, capture, limit, code=0, options=("--task", "1", *part)) == ["met"]


@pytest.mark.parametrize(
    ("mode", "way_out"), [("drop", "dump"), ("drop", "flush"), ("packed", "flush")]
)
def test_a_span_that_hangs_in_silence_has_its_age_at_a_dump_or_flush(
    flatring, script, mode, way_out
):
    core = frames(script, mode=mode).do(way_out).run()
    core.begin("fft.q15")
    capture = core.wait(60_000).do(way_out).save()
    (row,) = flatring.json("check", capture, "--limit", "fft.q15.max=300ticks", code=1)["limits"]
    assert (row["result"], row["measured"]) == ("exceeded", 60_000)
    assert "still open after 20.0" in flatring("explain", "fft.q15", capture).stderr


def test_firmware_that_faulted_meets_no_budget(flatring, script):
    capture = frames(script).run().do("fault", 0x100, 0x200, 3).do("freeze").save()
    limits = "fft.q15.max=1s", "pool.peak=1MiB"
    assert results(flatring, capture, *limits, code=1) == ["uncertain"] * 2


@pytest.mark.parametrize("part", [(), ("--run", "1-3")])
def test_spans_that_read_whole_wraps_too_short_meet_no_budget(flatring, script, part):
    core = script()
    for _ in range(5):
        core.run().wait(2**32).span("train", 2**29).wait(1000)
    capture, limit = core.save(), f"train.max={2**30}ticks"
    assert results(flatring, capture, limit, code=1, options=part) == ["uncertain"]
