# SPDX-License-Identifier: MIT
"""The figures of `flatring summary`, and how its text reads."""

import random
import statistics

import pytest
from span_script import (
    GIGAHERTZ,
    NOW,
    by_name,
    prose,
    script_fixture,  # noqa: F401
    table_row,
)


def test_a_wrapper_and_its_kernel_are_not_added(flatring, script):
    core = script().run()
    with core.inside("OPERATOR_CALL", 0):
        core.wait(2).span("native_call_add.out", 100, 0).wait(3)
    capture = core.save()

    report = flatring.json("summary", capture)
    rows = by_name(report["rows"])
    assert (rows["OPERATOR_CALL"]["total"], rows["OPERATOR_CALL"]["self"]) == (105, 5)
    assert report["traced_time"] == 105
    assert report["breakdown"]["total_kernel_time"] == 100
    text = flatring("summary", capture).stdout
    assert table_row(text, "OPERATOR_CALL")[:3] == ["1", "105", "5"]
    assert table_row(text, "native_call_add.out")[:3] == ["1", "100", "100"]
    assert "Total 105 ticks" in text


def test_percentiles_and_spread_across_runs(flatring, script):
    durations = list(range(1, 201))
    random.Random(1).shuffle(durations)
    core = script()
    for index in range(0, 200, 2):
        core.run().span("conv", durations[index]).span("conv", durations[index + 1])
    (row,) = flatring.json("summary", core.save())["rows"]

    per_run = [sum(durations[index : index + 2]) for index in range(0, 200, 2)]
    assert row.pop("per_run") == pytest.approx(
        {
            "runs": 100,
            "min": min(per_run),
            "mean": 201,
            "max": max(per_run),
            "deviation": statistics.stdev(per_run),
        }
    )
    assert row == {
        "name": "conv",
        "count": 200,
        "total": 20100,
        "self": 20100,
        "mean": 100.5,
        "min": 1,
        "p50": 100,
        "p90": 180,
        "p99": 198,
        "max": 200,
    }


def shard(script, work):
    core = script(hz=GIGAHERTZ, start=400)
    for kind, start, end in work:
        core.do({"k": "dispatch", "c": "copy"}[kind], start, end, 1, name=kind)
    return core.save()


@pytest.mark.parametrize(
    ("shards", "times", "percentages"),
    [
        ([[("k", 100, 180)], [("k", 100, 180)]], (160, 0, 80, 160), (100, 0, 0)),
        ([[("c", 100, 180)], [("c", 100, 180)]], (0, 160, 80, 160), (0, 100, 0)),
        ([[("k", 100, 180)], [("c", 100, 120)]], (80, 20, 80, 100), (80, 20, 0)),
        (
            [[("k", 100, 180), ("c", 300, 340)], [("k", 100, 120)]],
            (100, 40, 240, 260),
            (38.46, 15.38, 46.15),
        ),
        ([[("k", 100, 180), ("k", 100, 140)]], (120, 0, 80, None), (150, 0, 0)),
        ([[], []], (0, 0, 0, None), (0, 0, 0)),
    ],
)
def test_the_breakdown_over_shards(flatring, script, shards, times, percentages):
    parts = flatring.json("summary", *(shard(script, work) for work in shards))["breakdown"]
    keys = ("total_kernel_time", "total_memcpy_time", "total_runtime", "normalized_runtime")
    assert tuple(parts.get(key) for key in keys) == times
    shares = [parts[f"{part}_percent"] for part in ("kernel", "memcpy", "overhead")]
    assert shares == pytest.approx(percentages, abs=0.005)


def test_the_kernels_are_the_innermost_operators_and_delegate_calls(flatring, script):
    core = script().run()
    with core.inside("Method::execute"):
        with core.inside("OPERATOR_CALL", 0), core.inside("native_call_add.out", 0):
            core.wait(1).span("scope in a kernel", 9, 0)
        core.span("OPERATOR_CALL", 20, 1)
        with core.inside("DELEGATE_CALL", 2):
            core.wait(1).span("backend's own span", 29, 2)
        with core.inside("DELEGATE_CALL", 3):
            core.wait(50).do("delegate", core.now - 45, core.now - 5, 3, name="fused")
        with core.inside("DELEGATE_CALL", 4):
            core.wait(7).do("delegate", core.now - 1, core.now - 1, 4, name="too quick to time")
        core.span("JF_CALL", 5, 5).interrupt(11)
    hotspots = flatring.json("summary", core.save())["hotspots"]
    assert [(row["name"], row["total"]) for row in hotspots] == [
        ("fused", 40),
        ("DELEGATE_CALL", 37),
        ("OPERATOR_CALL", 20),
        ("native_call_add.out", 10),
    ]


def test_delegate_calls_and_their_counters_stay_apart(flatring, script):
    counters = ["cycles", "active", "reads", "writes"]
    core = script(hz=GIGAHERTZ).run()
    for instruction, ticks in enumerate([300, 50, 700]):
        if instruction == 1:
            core.span("OPERATOR_CALL", ticks, instruction)
            continue
        with core.inside("DELEGATE_CALL", instruction):
            for index, counter in enumerate(counters):
                core.do("counter", ticks + index, name=counter)
            core.wait(ticks).do("dispatch", core.now - ticks, core.now, 1, name="npu job")
    capture = core.save()

    report = flatring.json("summary", capture)
    assert {(row["instruction"], row["name"]): row["sum"] for row in report["counters"]} == {
        (instruction, counter): ticks + index
        for instruction, ticks in [(0, 300), (2, 700)]
        for index, counter in enumerate(counters)
    }
    kernels = [(row["instruction"], row["total"]) for row in report["instructions"]]
    assert kernels == [(2, 700), (0, 300), (1, 50)]
    text = flatring("summary", capture, "--all").stdout
    assert table_row(text, "npu job #0")[:2] == ["1", "300"]
    assert table_row(text, "npu job #2")[:2] == ["1", "700"]


def test_copy_bandwidth_and_idle_agents(flatring, script):
    core = script(hz=GIGAHERTZ, start=5000)
    core.do("dispatch", 1300, 1500, 1, name="b").do("dispatch", 1000, 1400, 1, name="a")
    core.do("copy", 1500, 2000, 4000, name="weights")
    report = flatring.json("summary", core.save())
    assert report["agents"] == [{"name": "agent 1", "dispatches": 2, "busy": 500, "idle": 500}]
    (copies,) = report["copies"]
    assert (copies["bytes"], copies["time"], copies["bytes_per_second"]) == (4000, 500, 8e9)
    findings = " ".join(report["findings"])
    assert "Copies take 50%" in findings
    assert "agent 1 is idle for 50%" in findings


@pytest.mark.parametrize(
    ("first", "later", "runs", "finding"),
    [
        ((20_000, 20_000), (20_000, 20_000), 5, None),
        ((90_000, 20_000), (90_000, 20_000), 5, "One kernel dominates: a takes 82%"),
        ((90_000, 90_000), (20_000, 20_000), 5, "The first run is slow: a takes 90.000 us"),
        ((500, 500), (500, 500), 501, "Many tiny calls: 1,002 kernel calls"),
    ],
)
def test_a_finding_appears_only_when_called_for(flatring, script, first, later, runs, finding):
    core = script(hz=GIGAHERTZ)
    for times in [first] + [later] * (runs - 1):
        core.run().span("a", times[0], 0).span("b", times[1], 1)
    findings = flatring.json("summary", core.save())["findings"]
    assert [sentence.startswith(finding) for sentence in findings] == ([True] if finding else [])


def test_peak_and_unfreed_memory_follow_time_and_not_the_order_of_logging(flatring, script):
    core = script(start=5000).run().do("allocator", name="heap")
    core.do("allocate_at", 100, 0xA0, 10, name="heap").do("allocate_at", 30, 0xB0, 30, name="heap")
    core.do("free", 0xA0, 20, name="heap").do("allocate_at", 50, 0xC0, 40, name="heap")
    core.do("free", 0xDEAD, NOW, name="heap")
    assert flatring.json("summary", core.save())["memory"] == [
        {
            "name": "heap",
            "allocations": 3,
            "frees": 2,
            "bytes": 180,
            "peak": 100,
            "unfreed": 80,
            "extent": 100,
        }
    ]


def test_an_arena_peaks_in_its_largest_run(flatring, script):
    core = script()
    for size in (64, 256, 128):
        core.run().do("allocator", name="arena")
        core.do("allocate", size, name="arena").do("allocate", 16, name="arena")
    assert flatring.json("summary", core.save())["memory"] == [
        {"name": "arena", "allocations": 6, "frees": 0, "bytes": 496, "peak": 272}
    ]


def test_open_spans_are_named_and_stay_out_of_the_rows(flatring, script):
    core = script().run().span("conv", 10).run()
    core.begin("inference")
    core.wait(5).begin("softmax", 7)
    capture = core.wait(5).span("exp", 10).save()
    report = flatring.json("summary", capture)
    assert [span["name"] for span in report["open_spans"]] == ["inference", "softmax"]
    assert set(by_name(report["rows"])) == {"conv", "exp"}
    assert report["runs"] == {"complete": 1, "partial": 1, "absent": 0}
    assert table_row(flatring("summary", capture).stdout, "softmax #7") == ["main", "1015", "15"]


def test_the_text_fits_100_columns_and_cuts_no_name(flatring, script):
    name = "native_call_" + "n" * 35
    core = script(hz=168_000_000).run()
    for index in range(40):
        core.span(f"layer {index}", 1000 + index, index)
    capture = core.span(name, 3_000_000_000, 40).save()
    text = flatring("summary", capture).stdout
    assert max(map(len, text.splitlines()[1:])) <= 100
    assert name in text
    assert "and 11 more; --top 0 shows all" in flatring("summary", capture, "--top", 30).stdout
    assert "layer 0 " in flatring("summary", capture, "--top", 0).stdout
    assert not any(title in text for title in ("Memory", "Copies", "Agents", "Counters"))
    assert "The statistics cover 1 complete run." in prose(text)


@pytest.mark.parametrize("command", ["summary", "events", "diff"])
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_names_cannot_send_control_codes(flatring, script, command, options):
    name = b"\x1b[2J\x07\r\n\xc2\x9b\xe2\x80\xae\xff{}"
    captures = []
    for ticks in (100, 900):
        core = script(hz=GIGAHERTZ).do("agent", 1, 0, name=name).run(name)
        core.do("allocator", name=name).do("allocate", ticks, name=name).span(name, ticks, 0)
        core.span("other", 10, 1).do("delegate", 0, 5, name=name).do("counter", 1, name=name)
        core.do("dispatch", 1, 2, 1, name=name).do("copy", 1000, 1001, 8, name=name).begin(name)
        captures.append(core.save())
    result = flatring(command, *captures, *options)
    shown = result.stdout + result.stderr
    assert "[2J" in shown
    assert all(character.isprintable() for character in shown.replace("\n", ""))
    assert not any(line.startswith(("\\u009b", "\\x9b")) for line in shown.splitlines())


def test_the_default_text_fits_a_screen_and_leads_with_the_answer(flatring, script):
    core = script(hz=10**6)
    for run in range(5):
        with core.run().inside("inference"):
            for layer in range(120):
                core.span(f"layer{layer % 60}", 1000 if (run, layer) == (3, 7) else 10, layer)
    capture = core.save()
    brief, everything = (flatring("summary", capture, *more).stdout for more in ([], ["--all"]))
    assert brief.splitlines()[:3] == [
        "inference takes 1200.0 us at the median and 2190.0 us at worst, over 5 calls.",
        "The hottest is layer7, with 15.6% of the traced time.",
        "Health: no event was lost",
    ]
    assert len(brief.splitlines()) == 40 and brief.count("  layer7 ") == 1
    assert "Hotspots by instruction" in everything and " more; " not in everything
    assert everything == flatring("summary", capture, "--top", 0).stdout
    assert "and 59 more" in flatring("summary", capture, "--top", 2).stdout


def test_a_layer_is_in_one_table_of_the_default_text(flatring, script):
    core = script(hz=10**6)
    for model in ("first", "second"):
        with core.run(model).inside("inference"):
            core.span(f"{model}_conv", 50, 0).span(f"{model}_pool", 9, 1)
    tables = flatring("summary", core.save()).stdout.split("Findings")[0]
    assert tables.count("  first_conv") == tables.count("  inference ") == 1
