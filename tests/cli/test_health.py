# SPDX-License-Identifier: MIT
"""What the summary says about losses, gaps and dead clocks."""

import re

import pytest
from span_script import (
    by_name,
    prose,
    script_fixture,  # noqa: F401
)

INT8 = 1
NO_DTYPE = 9


def test_each_refusal_is_printed_with_its_reason(flatring, script):
    bare = script(mode="bare").do("tensor", 4, INT8).save()
    core = script().do("tensor", 257, INT8).do("tensor", 4, NO_DTYPE).span("n" * 60, 5)
    core.do("end_as_delegate", core.begin("plain")).run().span("op", 5).do("allocator", name="late")
    captures = bare, core.save()
    reasons = ["tensor_ring_full", "unknown_dtype", "name_cut", "wrong_span_kind", "late_allocator"]

    report = flatring.json("summary", *captures)
    losses = [trace["losses"] for trace in report["traces"]]
    assert losses == [{"no_tensor_memory": 1}, dict.fromkeys(reasons, 1)]
    assert report["health"]["lost"] == 1
    for shown in flatring("summary", *captures).stdout, flatring("events", *captures).stderr:
        assert all(f"({reason})" in shown for reason in ["no_tensor_memory", *reasons])


@pytest.mark.parametrize("mode", ["bare", "overwrite"])
def test_the_suggested_tensor_ring_holds_every_tensor(flatring, script, mode):
    def record(mode):
        core = script(mode=mode)
        for size in (81, 84, 85):
            core.do("tensor", size, INT8)
        return flatring.json("summary", core.span("op", 5).save())

    assert record(mode)["traces"][0]["needed_tensor_bytes"] == 256
    assert record("drop")["health"]["warnings"] == []  # its tensor ring has those 256 bytes


def test_digests_without_a_tensor_ring_are_no_fault(flatring, script):
    capture = script(mode="digest").do("tensor", 100, INT8).span("op", 5).save()
    report = flatring.json("summary", capture)
    assert report["health"]["warnings"] == []
    assert report["traces"][0]["losses"] == {"no_tensor_memory": 1}


@pytest.mark.parametrize("with_other_events", [False, True])
def test_a_capture_without_spans_names_the_build_flag(flatring, script, with_other_events):
    core = script().run()
    if with_other_events:
        core.do("tensor", 4, INT8)
    assert flatring("summary", core.save()).stdout.count("ET_EVENT_TRACER_ENABLED") == 1
    assert "ET_EVENT" not in flatring("summary", core.span("op", 5).save()).stdout


def test_statistics_say_how_many_complete_runs_they_cover(flatring, script):
    core = script(mode="overwrite", ring=4096)
    for _ in range(10_000):
        with core.run().inside("Method::execute"):
            for layer in range(5):
                core.wait(1).span("conv", 10, layer)
    capture = core.save()

    kept = [event["run"] for event in flatring.events(capture)]
    whole = sum(kept.count(run) == 6 for run in set(kept))
    report = flatring.json("summary", capture)
    assert report["health"]["lost"] + len(kept) == 60_000
    assert report["runs"]["complete"] == whole > 20
    assert sum(report["runs"].values()) == 10_000
    spread = by_name(report["rows"])["conv"]["per_run"]
    assert (spread["runs"], spread["min"], spread["max"]) == (whole, 50, 50)
    assert f"cover {whole} complete runs" in flatring("summary", capture).stdout


def test_runs_of_an_earlier_dump_in_the_same_log_are_not_absent(flatring, script):
    core = script()
    for _ in range(3):
        core.run().span("conv", 10).run().span("conv", 10).do("dump")
    report = flatring.json("summary", core.save(), "--pick", "all")
    assert report["runs"] == {"complete": 6, "partial": 0, "absent": 0}
    assert flatring.json("summary", core.path, "--pick", "1,3")["runs"]["absent"] == 2


def test_a_run_that_the_capture_cut_short_is_not_complete(flatring, script):
    core = script()
    for layers in (3, 3, 3, 2):
        core.run()
        for layer in range(layers):
            core.span("conv", 10, layer)
    assert flatring.json("summary", core.save())["runs"]["complete"] == 3


@pytest.mark.parametrize("reading", [0, 2**30])
def test_a_dead_clock_is_reported_and_fails_the_gate(flatring, script, reading):
    names = ["conv", "add", "softmax"]
    dead, alive = script(start=reading).run(), script().run()
    for layer, name in enumerate(names):
        dead.span(name, 0, layer)
        alive.span(name, 10, layer)
    dead, alive = dead.save(), alive.save()

    assert "clock did not advance" in prose(flatring("summary", dead).stdout)
    assert [event["name"] for event in flatring.events(dead)] == names
    assert [row["name"] for row in flatring.json("summary", dead)["hotspots"]] == names
    flatring("summary", dead, "--strict", code=1)
    flatring("summary", alive, "--strict")
    for pair in (dead, dead), (alive, dead), (dead, alive):
        assert (
            "clock did not advance" in flatring("diff", *pair, "--fail-over", "5%", code=1).stdout
        )
    assert not flatring.json("summary", alive)["health"]["dead_clock"]


@pytest.mark.parametrize("mode", ["drop", "overwrite"])
@pytest.mark.parametrize("spans", [540, 70_240])
def test_losses_are_exact_and_the_suggested_ring_loses_nothing(flatring, script, mode, spans):
    def record(ring):
        core = script(mode=mode, ring=ring)
        for _ in range(spans):
            core.span("op", 3)
        return core.save()

    capture = record(4096)
    report = flatring.json("summary", capture)
    (trace,) = report["traces"]
    kept = report["rows"][0]["count"] + report["health"]["spans_across_gaps"]
    assert report["health"]["lost"] == spans - kept >= 300
    assert not report["health"]["lost_is_lower_bound"]
    assert [gap["events"] for gap in trace["gaps"]] == [report["health"]["lost"]]
    needed = trace["needed_event_bytes"]
    assert f"An event ring of {needed} bytes would" in prose(flatring("summary", capture).stdout)
    flatring("summary", capture, "--strict", code=1)

    assert needed <= 17.5 * spans + 1024
    assert flatring.json("summary", record(needed), "--strict")["rows"][0]["count"] == spans


def bursts(script, mode, link_bytes):
    """90 spans in each of 200 runs of 10 ms, after which the link carries so many bytes."""
    core = script(hz=10**6, mode=mode, ring=4096 if link_bytes else 1024)
    for _ in range(200):
        core.run()
        for layer in range(90):
            core.do("task", layer // 45).span("conv", 100, layer)
        core.wait(1000).do("drain", link_bytes)
    return core.do("flush").save()


@pytest.mark.parametrize("mode", ["drop", "overwrite"])
def test_a_slow_link_is_told_from_a_small_ring(flatring, script, mode):
    report = flatring.json("summary", bursts(script, mode, 500))
    said = str(report["health"])
    factor = float(re.search(r"have to be ([\d.]+) times as fast", said)[1])
    recorded = report["events"] + report["health"]["lost"]
    assert factor == pytest.approx(recorded / report["events"], rel=0.1)
    assert "An event ring of" not in said
    said = str(flatring.json("summary", bursts(script, mode, 0))["health"])
    assert "An event ring of" in said and "too slow" not in said


@pytest.mark.parametrize("link_bytes", [0, 500])
@pytest.mark.parametrize("part", ["--run 40-70", "--task 1", "--from 1s --to 1.2s"])
def test_a_part_gets_the_advice_of_the_whole(flatring, script, tmp_path, part, link_bytes):
    def advice(*arguments):
        said = prose(flatring("summary", "--all", *arguments).stdout)
        return re.findall(r"The link is too slow.*?as fast|An event ring of \d+", said)

    path = bursts(script, "overwrite", link_bytes)
    whole = advice(path)
    assert len(whole) == 1
    assert advice(path, *part.split()) == advice(path, *part.split(), "--batch", 200) == whole
    for name in ("part.db", "part.etdp"):
        flatring("export", path, *part.split(), "-o", tmp_path / name)
        assert advice(tmp_path / name) == whole


def test_a_span_across_a_gap_leaves_the_statistics(flatring, script):
    core = script(mode="overwrite", ring=1024)
    with core.inside("outer"):
        for _ in range(300):
            core.span("op", 3)
    capture = core.wait(1).span("outer", 7).save()
    report = flatring.json("summary", capture)
    outer = by_name(report["rows"])["outer"]
    assert (outer["count"], outer["max"]) == (1, 7)

    gap, *events = flatring.events(capture, "--gaps")
    assert (gap["kind"], gap["events"]) == ("gap", report["health"]["lost"])
    # The oldest span that survives began before its page did, so it may have lost children too.
    assert [event["name"] for event in events if event.get("crosses_gap")] == ["op", "outer"]
    assert report["health"]["spans_across_gaps"] == 2
    assert f"{gap['events']} events missing" in flatring("events", capture).stdout
