# SPDX-License-Identifier: MIT
"""--run, --task, --from and --to."""

import csv

import pytest
from span_script import GIGAHERTZ, NOW, by_name, script_fixture  # noqa: F401


@pytest.fixture
def capture(script):
    """Run n starts at 1,000 (n + 1) ns. Each leaks 100 bytes, and `main` holds them all."""
    core = script(hz=GIGAHERTZ).do("allocator", name="heap")
    with core.inside("main"):
        for run in range(6):
            core.at(1000 * (run + 1)).run("odd" if run % 2 else "even")
            core.do("allocate_at", 100, 0x1000 + 0x100 * run, NOW, name="heap")
            core.do("allocate_at", 900 if run == 0 else 10, 0x80, NOW, name="heap")
            with core.inside("infer"):
                with core.wait(10).inside("conv"):
                    core.wait(100 + run).interrupt(30)
                core.span("relu", 50)
            core.do("free", 0x80, NOW, name="heap")
            core.do("task", 2).span("log", 70).do("task", 0)
    return core.save()


def counts(report):
    return {row["name"]: row["count"] for row in report["rows"]}


@pytest.mark.parametrize(("choice", "runs"), [("4", [4]), ("1-3", [1, 2, 3]), ("odd", [1, 3, 5])])
def test_runs_are_chosen_by_number_or_name(flatring, capture, choice, runs):
    assert sorted({event["run"] for event in flatring.events(capture, "--run", choice)}) == runs
    report = flatring.json("summary", capture, "--run", choice)
    assert counts(report) == dict.fromkeys(["infer", "conv", "relu", "timer", "log"], len(runs))
    assert by_name(report["rows"])["conv"]["self"] == sum(100 + run for run in runs)
    assert report["runs"]["complete"] == len(runs)
    assert report["events"] == len(flatring.events(capture, "--run", choice))


def test_a_task_keeps_the_self_times_that_it_has_in_the_whole(flatring, capture):
    whole = by_name(flatring.json("summary", capture)["rows"])
    for task, names in ("main", {"main", "infer", "conv", "relu"}), ("2", {"log"}):
        part = by_name(flatring.json("summary", capture, "--task", task)["rows"])
        assert part == {name: whole[name] for name in names}


def test_a_span_that_the_window_cuts_is_left_out_and_its_run_is_partial(flatring, capture):
    window = "--from", "2.05us", "--to", "4145ticks"
    report = flatring.json("summary", capture, *window)
    assert counts(report) == {"infer": 1, "conv": 2, "relu": 2, "timer": 3, "log": 2}
    assert (report["runs"]["complete"], report["runs"]["partial"]) == (1, 2)
    assert "left out 5 spans" in flatring("events", capture, *window).stderr


@pytest.mark.parametrize("part", [("--run", "3"), ("--from", "4us", "--to", "4.9us")])
def test_memory_from_before_counts_in_the_peak_but_an_earlier_peak_does_not(
    flatring, capture, part
):
    (heap,) = flatring.json("summary", capture, *part)["memory"]
    assert (heap["peak"], heap["unfreed"], heap["allocations"], heap["bytes"]) == (410, 400, 2, 110)


def test_memory_is_in_use_in_a_part_that_allocates_nothing(flatring, capture):
    (heap,) = flatring.json("summary", capture, "--from", "3.1us", "--to", "3.15us")["memory"]
    assert (heap["peak"], heap["allocations"]) == (310, 0)


@pytest.mark.parametrize("extension", ["etdp", "db"])
def test_an_exported_part_has_the_same_figures(flatring, capture, tmp_path, extension):
    path = tmp_path / f"part.{extension}"
    flatring("export", capture, "--run", "2-3", "-o", path)
    exported, direct = (
        flatring.json("summary", path),
        flatring.json("summary", capture, "--run", "2-3"),
    )
    assert exported["rows"] == direct["rows"]
    assert exported["memory"][0]["peak"] == direct["memory"][0]["peak"]


def test_export_takes_to_as_a_format_and_as_a_time(flatring, capture):
    options = "--to", "csv", "--to", "2.9us", "--task", "2", "-o", "-"
    rows = csv.DictReader(flatring("export", capture, *options).stdout.splitlines())
    assert [row["run"] for row in rows if row["kind"] == "span"] == ["0", "1"]


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (("--run", "9"), "runs 0-5 (even, odd)"),
        (("--task", "audio"), "task 2"),
        (("--from", "1s"), "times from 1000ns"),
        (("--run", "4-2"), "lower number first"),
        (("--from", "5"), "give a time"),
        (("--from", "2us", "--to", "1us"), "before"),
    ],
)
def test_an_empty_or_malformed_part_is_refused(flatring, capture, part, message):
    assert message in flatring("summary", capture, *part, code=2).stderr
