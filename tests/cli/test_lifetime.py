# SPDX-License-Identifier: MIT
"""The statistics that a device keeps itself, in each command and through each way out."""

import random

import pytest
from span_script import GIGAHERTZ, by_name, prose, script_fixture, table_row  # noqa: F401

RUNS = 1200
LATE_RUN = 411


def device(script, hz=GIGAHERTZ, ring=2048):
    return script(hz=hz, mode="statistics", ring=ring)


def infer(core, conv, dense=300):
    core.run("model")
    with core.inside("infer"):
        core.span("conv", conv, 0).span("dense", dense, 1)
    return core.wait(5000)


def convs_of(seed=5, late=9000, scale=1.0):
    chance = random.Random(seed)
    convs = [int(chance.randint(2000, 2400) * scale) for _ in range(RUNS)]
    convs[LATE_RUN] = late
    return convs


def play(core, convs, step="fold"):
    for index, conv in enumerate(convs):
        infer(core, conv)
        if index % 7 == 3:
            core.do(step)
    return core


def assert_exact(row, durations):
    figures = [row[key] for key in ("count", "total", "min", "max")]
    assert figures == [len(durations), sum(durations), min(durations), max(durations)]
    for percent in (50, 90, 99):
        true = sorted(durations)[-(-len(durations) * percent // 100) - 1]
        assert abs(row[f"p{percent}"] - true) <= true * row["error_percent"] / 100 + 1e-9


def assert_tells_all(flatring, capture, convs):
    summary = flatring.json("summary", capture)
    assert summary["lifetime_health"] == {
        "whole": True,
        "missed": 0,
        "table_full": 0,
        "warnings": [],
    }
    rows = by_name(summary["lifetime"])
    assert_exact(rows["conv"], convs)
    assert_exact(rows["infer"], [conv + 300 for conv in convs])
    assert (rows["conv"]["instruction"], rows["conv"]["in_worst_run"]) == (0, 9000)
    assert summary["worst_run"] == {
        "name": "model",
        "run": LATE_RUN,
        "whole": True,
        "duration": 9300,
    }
    explained = flatring.json("explain", "infer", capture)
    assert (explained["run"], explained["duration"]) == (LATE_RUN, 9300)
    assert explained["causes"][0]["name"].startswith("conv")


@pytest.mark.parametrize(
    ("step", "end"),
    [
        ("fold", ["image"]),
        ("fold", ["freeze", "image"]),
        ("fold", ["dump"]),
        ("fold", ["flush"]),
        ("fold", ["freeze", "drain"]),
        ("drain", ["drain"]),
        ("drain", ["flush"]),
        ("dump", ["dump"]),
    ],
)
def test_each_way_out_tells_of_every_run(flatring, script, step, end):
    convs = convs_of()
    core = play(device(script), convs, step)
    for action in end:
        core.do(action)
    assert_tells_all(flatring, core.save(), convs)


@pytest.mark.parametrize("step", ["drain", "dump"])
def test_the_last_piece_alone_tells_of_what_earlier_ones_took(flatring, script, save, step):
    convs = convs_of()
    last = play(device(script), convs, step).run("end").do("flush" if step == "drain" else step)
    assert_tells_all(flatring, save(infer_more(last, convs, step)), convs)


def infer_more(core, convs, step):
    """One more run, which gives `explain` a typical one, and the piece that holds it."""
    convs.append(2100)
    return infer(core, 2100).do("flush" if step == "drain" else step).pieces()[-1]


@pytest.mark.parametrize("suffix", [".etdp", ".db"])
def test_an_export_keeps_them(flatring, script, tmp_path, suffix):
    convs = convs_of()
    flatring("export", play(device(script), convs).save(), "-o", tmp_path / f"out{suffix}")
    assert_tells_all(flatring, tmp_path / f"out{suffix}", convs)


def test_the_text_and_the_report_show_them(flatring, script, tmp_path):
    capture = play(device(script), convs_of()).save()
    text = flatring("summary", capture).stdout
    section = text[text.index("Counted on the device") :]
    assert table_row(section, "conv #0")[0] == "1,200"
    assert "Every span is counted" in section and f"model {LATE_RUN}" in prose(section)
    flatring("export", capture, "-o", tmp_path / "report.html")
    assert '"count":1200' in (tmp_path / "report.html").read_text()


def test_a_part_has_no_lifetime(flatring, script):
    capture = play(device(script), convs_of()).save()
    assert flatring.json("summary", capture, "--run", RUNS - 1)["lifetime"] == []


def test_events_overwritten_before_a_fold_are_counted(flatring, script):
    core = device(script)
    for index in range(300):
        infer(core, 1000)
        if index in (20, 200):
            core.do("fold")
    summary = flatring.json("summary", core.save())
    health = summary["lifetime_health"]
    assert not health["whole"] and health["missed"] > 0
    assert sum(row["count"] for row in summary["lifetime"]) + health["missed"] == 900
    assert "not whole" in flatring("summary", core.path).stdout
    checked = flatring.json("check", core.path, "--limit", "conv.max=1ms", code=1)
    assert checked["limits"][0]["result"] == "uncertain"


def test_spans_that_find_the_table_full_are_counted(flatring, script):
    core = device(script)
    for _ in range(5):
        core.do("fold").run()
        for index in range(15):
            core.span("layer", 10, index)
    summary = flatring.json("summary", core.save())
    assert [row["count"] for row in summary["lifetime"]] == [5] * 12
    assert (summary["lifetime_health"]["whole"], summary["lifetime_health"]["table_full"]) == (
        False,
        15,
    )


def test_a_run_that_does_not_fit_says_what_would(flatring, script):
    core = device(script)
    for spans in [3, 50, *[3] * 60]:
        core.run()
        with core.inside("all"):
            for _ in range(spans):
                core.span("step", 10)
        core.do("fold")
    summary = flatring.json("summary", core.save())
    assert not summary["worst_run"]["whole"]
    assert "worst_run_bytes to 832" in summary["lifetime_health"]["warnings"][0]
    assert "measured a longer all, of 500" in flatring("explain", "all", core.path).stderr


def test_the_longest_run_has_who_ran_in_it_and_not_the_idle_time_after(flatring, script):
    core = device(script).do("created", 1, 1, name="app").do("created", 2, 2, name="logger")
    for index in range(80):
        core.do("task", 1).run()
        with core.inside("infer"):
            core.wait(1000)
            if index == 9:
                core.do("task", 2).wait(700).do("task", 1)
        core.do("task", 2).span("flush", 9000 if index == 30 else 10).interrupt(5).do("fold")
    explained = flatring.json("explain", "infer", core.save())
    assert (explained["run"], explained["duration"]) == (9, 1700)
    assert [(cause["kind"], cause["name"]) for cause in explained["causes"]] == [("task", "logger")]


@pytest.mark.parametrize("folds", [True, False])
def test_spans_at_each_clock_rate_keep_their_time(flatring, script, folds):
    core = device(script, hz=10**6)
    for _ in range(100 if folds else 3):
        core.span("work", 40).do("rate", 10**7).span("work", 200).do("rate", 10**6)
        if folds:
            core.do("fold")
    with core.inside("nap"):
        core.wait(5).do("sleep", 10**9).wait(5)
    if folds:
        core.do("fold")
    summary = flatring.json("summary", core.save())
    (row,) = summary["lifetime"]
    assert_exact(row, [40_000, 20_000] * (100 if folds else 3))
    assert "1 span that crossed a sleep" in summary["lifetime_health"]["warnings"][0]


@pytest.mark.parametrize("change", [("sleep", 10**7), ("rate", 1000)])
def test_a_span_of_the_usual_ticks_across_a_clock_change_is_not_usual(flatring, script, change):
    core = device(script)
    for index in range(300):
        with core.run().inside("wait"):
            core.wait(50)
            if index == 20:
                core.do(*change)
            core.wait(50)
        core.do("fold")
    summary = flatring.json("summary", core.save())
    assert summary["lifetime"][0]["count"] == 299
    assert "1 span that crossed a sleep" in summary["lifetime_health"]["warnings"][0]
    (row,) = flatring.json("check", core.path, "--limit", "wait.max=1s", code=1)["limits"]
    assert row["result"] == "uncertain"


def test_the_run_with_the_most_ticks_is_not_taken_for_the_longest(flatring, script):
    core = device(script)
    infer(core, 9000).do("rate", GIGAHERTZ // 100)
    capture = infer(core, 2000).do("fold").save()
    (warning,) = flatring.json("summary", capture)["lifetime_health"]["warnings"]
    assert "another may have taken longer" in warning


def test_a_clock_that_stood_still_before_the_rings_events_is_a_doubt(flatring, script):
    core = play(device(script), [2200] * 50)
    for _ in range(40):
        core.run("model").span("conv", 0, 0).do("fold")
    capture = play(core, [2200] * 300).save()
    summary = flatring.json("summary", capture)
    assert by_name(summary["rows"])["conv"]["min"] == 2200
    assert [doubt["code"] for doubt in summary["health"]["doubts"]] == ["clock_stopped"]
    checked = flatring.json("check", capture, "--limit", "conv.mean=2100ns", code=1)
    assert checked["limits"][0]["result"] == "uncertain"


def test_a_clock_given_later_applies(flatring, script):
    capture = play(device(script, hz=0), convs_of()).save()
    assert flatring.json("summary", capture)["lifetime"][0]["max"] == 9300
    summary = flatring.json("summary", capture, "--clock-hz", 10**6)
    assert summary["lifetime"][0]["max"] == summary["worst_run"]["duration"] == 9_300_000


def test_a_backends_own_ticks_are_never_taken_for_the_cores(flatring, script):
    core = device(script)
    for index in range(200):
        with core.run().inside("call"):
            core.wait(100).do(
                "delegate", 10**12 + 1000 * index, 10**12 + 1000 * index + 700, name="npu"
            )
        core.do("fold")
    summary = flatring.json("summary", core.save())
    assert list(by_name(summary["lifetime"])) == ["call"]
    assert_exact(summary["lifetime_foreign"][0], [700] * 200)
    summary = flatring.json("summary", core.path, "--delegate-clock-hz", 10**8)
    assert_exact(by_name(summary["lifetime"])["npu"], [7000] * 200)


def test_check_holds_every_run_to_its_budget(flatring, script):
    convs = convs_of()
    capture = play(device(script), convs).save()

    def result(limit, code):
        (row,) = flatring.json("check", capture, "--limit", limit, code=code)["limits"]
        assert row["count"] == RUNS
        return row["result"]

    assert result("conv.max=9000ticks", 0) == "met"
    assert result("conv.max=8999ticks", 1) == "exceeded"
    assert result("conv.p99=3us", 0) == "met"
    assert result("conv.p50=1900ns", 1) == "exceeded"
    assert result(f"conv.p50={sorted(convs)[RUNS // 2]}ns", 1) == "uncertain"


def test_diff_finds_a_slowdown_that_the_ring_no_longer_holds(flatring, script):
    base = play(device(script), convs_of(1)).save()
    same = play(device(script), convs_of(2)).save()
    assert flatring.json("diff", base, same, "--fail-over", "10%")["culprits"] == []
    slow = convs_of(2, scale=1.5)[:-100] + convs_of(2)[-100:]
    report = flatring.json(
        "diff", base, play(device(script), slow).save(), "--fail-over", "10%", code=1
    )
    assert {(row["kind"], row["name"]) for row in report["culprits"]} == {
        (kind, name) for kind in ("lifetime_mean", "lifetime_p99") for name in ("conv", "infer")
    }
    once = play(device(script), convs_of(1, late=30_000)).save()
    report = flatring.json("diff", base, once, "--fail-over", "10%")
    assert report["outcome"] == "inconclusive" and "once took" in report["unsettled"][0]


def test_the_gates_see_a_miss_that_left_with_an_earlier_dump(flatring, script, tmp_path):
    last_dumps = []
    for scale in (1.0, 1.5):
        core = play(device(script), convs_of(scale=scale), "dump").do("dump")
        for _ in range(5):
            infer(core, 2100)
        last_dumps.append(tmp_path / f"{scale}.etdp")
        last_dumps[-1].write_bytes(core.do("dump").pieces()[-1])
    assert flatring.json("summary", last_dumps[0])["health"]["lost"] == 0
    checked = flatring.json("check", last_dumps[0], "--limit", "conv.max=5us", code=1)
    assert checked["limits"][0]["result"] == "exceeded"
    assert flatring.json("diff", *last_dumps, "--fail-over", "10%", code=1)["culprits"]


def test_check_keeps_its_exact_percentiles_where_every_event_is_there(flatring, script):
    convs = convs_of()
    capture = play(device(script), convs, "drain").do("flush").save()
    flatring("check", capture, "--limit", f"conv.p50={sorted(convs)[RUNS // 2]}ns")


@pytest.mark.parametrize("end", ["drain", "flush"])
def test_a_stream_in_batches_has_the_same_figures(flatring, script, end):
    convs = convs_of()
    capture = play(device(script), convs, "drain").do(end).save()
    whole, batched = (flatring.json("summary", capture, *how) for how in ([], ["--batch", 64]))
    assert_exact(by_name(batched["lifetime"])["conv"], convs)
    for key in ("lifetime", "lifetime_health", "worst_run"):
        assert batched[key] == whole[key]


def test_check_in_batches_knows_the_spans_that_a_slow_link_lost(flatring, script):
    core = device(script)
    for index, conv in enumerate(convs_of()):
        infer(core, conv).do("drain" if index % 100 == 0 else "fold")
    options = ["--batch", 64, "--limit", "conv.max=9us"]
    (row,) = flatring.json("check", core.do("flush").save(), *options)["limits"]
    assert (row["count"], row["measured"]) == (RUNS, 9000)


@pytest.mark.parametrize(
    ("step", "end"), [("fold", "image"), ("drain", "drain"), ("drain", "image"), ("dump", "dump")]
)
def test_spans_after_the_last_fold_count_once_among_all_kinds(flatring, script, step, end):
    chance = random.Random(step + end)
    core = device(script).do("created", 1, 1, name="a").do("allocator", name="a")
    truth = {"span": [], "irq": [], "copy": []}
    others = [("task", 1), ("task", 2), ("ready", 2), ("blocked", 1, 2), ("run",), ("allocate", 5)]
    for index in range(417):
        name, ticks = chance.choice(list(truth)), chance.randint(1, 3000)
        truth[name].append(ticks)
        if name == "span":
            core.span(name, ticks)
        elif name == "copy":
            core.do("copy", core.now, core.now + ticks, 4, name=name).wait(ticks)
        else:
            core.do("enter", 3, name=name).wait(ticks).do("task", index % 3).do("leave", 3)
        core.do(*chance.choice(others), name="a")
        if index % 14 == 0:
            core.do(step)
    summary = flatring.json("summary", core.do(end).save())
    assert summary["lifetime_health"]["whole"]
    for name, durations in truth.items():
        assert_exact(by_name(summary["lifetime"])[name], durations)


def test_a_flipped_bit_in_a_frozen_table_is_noticed(flatring, script, save):
    convs = convs_of()
    image = bytearray(play(device(script), convs).do("fold").do("freeze").save().read_bytes())
    image[image.index(sum(convs).to_bytes(8, "little"))] ^= 4
    summary = flatring.json("summary", save(bytes(image)))
    assert summary["health"]["damaged"] == 1 and not summary["lifetime_health"]["whole"]
