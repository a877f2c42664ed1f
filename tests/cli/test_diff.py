# SPDX-License-Identifier: MIT
"""The regression gate."""

import random

import pytest
from span_script import (
    GIGAHERTZ,
    by_name,
    script_fixture,  # noqa: F401
    table_row,
)

LAYERS = [("conv", 40_000), ("conv", 30_000), ("pool", 2000), ("softmax", 1000)]


def model(script, layers=LAYERS, slow=None, runs=10, seed=None, noise=0.0, arena=1000, **options):
    """`slow(run, layer)` gives a factor for that layer's time."""
    chance = random.Random(seed)
    core = script(**options)
    for run in range(runs):
        core.run().do("allocator", name="arena").do("allocate", arena, name="arena")
        with core.inside("Method::execute"):
            for layer, (name, ticks) in enumerate(layers):
                factor = chance.gauss(1, noise) * (slow(run, layer) if slow else 1)
                with core.wait(2).inside("OPERATOR_CALL", layer):
                    core.wait(5).span(name, round(ticks * factor), layer)
    return core.save()


def slower(which, factor):
    return lambda _, layer: factor if layer == which else 1


def culprits(flatring, base, new, limit="5%", code=1):
    report = flatring.json("diff", base, new, "--fail-over", limit, code=code)
    assert report["passed"] == (code == 0)
    return [(row["kind"], row["name"], row.get("instruction")) for row in report["culprits"]]


@pytest.mark.parametrize("runs", [1, 2, 10])
def test_a_slowed_layer_is_named_and_its_wrappers_are_not(flatring, script, runs):
    base, new = model(script, runs=runs), model(script, slow=slower(1, 1.2), runs=runs)
    assert culprits(flatring, base, new) == [("operator", "conv", 1), ("total", "Execute", None)]
    text = flatring("diff", base, new, "--fail-over", "5%", code=1).stdout
    assert "- conv #1: 30000 -> 36000 ticks (+20.0%)" in text
    assert table_row(flatring("diff", base, new).stdout, "conv #1")[-1] == "slower"
    assert culprits(flatring, base, new, "25%", code=0) == []
    assert culprits(flatring, new, base, code=0) == []


@pytest.mark.parametrize("seed", range(10))
def test_noise_passes_and_a_change_within_the_same_noise_fails(flatring, script, seed):
    base = model(script, runs=20, seed=seed, noise=0.1)
    again = model(script, runs=20, seed=seed + 100, noise=0.1)
    slowed = model(script, slow=slower(2, 1.3), runs=20, seed=seed + 200, noise=0.1)
    assert culprits(flatring, base, again, "1%", code=0) == []
    assert culprits(flatring, base, slowed) == [("operator", "pool", 2)]


def test_growth_that_noise_may_explain_is_a_warning(flatring, script):
    base = model(script, slow=lambda run, _: 1 + run % 2, runs=4)
    new = model(script, slow=lambda run, _: 1.2 + run % 2, runs=4)
    assert "Record more runs" in flatring("diff", base, new, "--fail-over", "5%").stderr


def test_a_cold_first_run_neither_fails_nor_hides_a_change(flatring, script):
    def cold(factor):
        return lambda run, layer: 9 if run == 0 else slower(3, factor)(run, layer)

    assert culprits(flatring, model(script), model(script, slow=cold(1)), code=0) == []
    pair = model(script, slow=cold(1)), model(script, slow=cold(1.1))
    assert culprits(flatring, *pair) == [("operator", "softmax", 3)]


def test_a_slowdown_of_only_some_runs_fails(flatring, script):
    new = model(script, slow=lambda run, layer: 3 if run % 8 == 0 and layer == 3 else 1, runs=120)
    assert culprits(flatring, model(script), new) == [("operator", "softmax", 3)]


def test_the_number_of_runs_and_a_wrapped_ring_change_nothing(flatring, script):
    new = model(script, runs=200, mode="overwrite", ring=2048)
    report = flatring.json("diff", model(script, runs=3), new, "--fail-over", "0%")
    rows = report["totals"] + report["operators"] + report["memory"]
    assert {(row["verdict"], row["percent"]) for row in rows} == {("same", 0)}


def test_added_and_removed_operators_are_listed_though_instructions_shift(flatring, script):
    new = model(script, layers=[("pad", 9000), *LAYERS[:3]])
    pair = model(script), new
    rows = by_name(flatring.json("diff", *pair)["operators"])
    verdicts = {name: rows[name]["verdict"] for name in ("pad", "conv", "softmax")}
    assert verdicts == {"pad": "added", "conv": "same", "softmax": "removed"}
    assert culprits(flatring, *pair) == [("total", "Execute", None)]
    text = flatring("diff", *pair, "--fail-over", "5%", code=1).stdout
    assert "adding to the total: pad" in text


def test_more_peak_memory_fails(flatring, script):
    assert culprits(flatring, model(script), model(script, arena=1100)) == [
        ("memory", "arena", None)
    ]


def test_without_runs_calls_are_compared(flatring, script):
    def loop(calls, ticks):
        core = script()
        for _ in range(calls):
            core.span("filter", ticks).interrupt(5)
        return core.save()

    assert culprits(flatring, loop(10, 100), loop(50, 100), code=0) == []
    assert ("operator", "filter", None) in culprits(flatring, loop(50, 100), loop(10, 120))


def test_ticks_are_never_compared_with_seconds(flatring, script):
    pair = model(script), model(script, hz=GIGAHERTZ)
    assert "--clock-hz" in flatring("diff", *pair, "--fail-over", "5%", code=2).stderr
    flatring("diff", *pair, "--fail-over", "5%", "--clock-hz", GIGAHERTZ)


def test_a_slower_clock_is_a_slowdown(flatring, script):
    pair = model(script, hz=GIGAHERTZ), model(script, hz=GIGAHERTZ // 2)
    assert "clock rates differ" in flatring("diff", *pair, "--fail-over", "5%", code=1).stderr


def test_a_delegate_that_moved_to_an_unknown_clock_does_not_pass(flatring, script):
    def call(start):
        core = script().run()
        with core.inside("DELEGATE_CALL", 0):
            core.wait(1000).do("delegate", start, start + 10, 0, name="fused")
        return core.save()

    (obstacle,) = flatring.json("diff", call(1100), call(0), code=1)["obstacles"]
    assert obstacle.startswith("fused is on an unknown clock")


def test_an_empty_capture_does_not_pass(flatring, script):
    for base in model(script), script().save():
        result = flatring("diff", base, script().save(), "--fail-over", "5%", code=1)
        assert "nothing to compare" in result.stdout


@pytest.mark.parametrize("limit", ["", "five", "-1%", "nan", "inf%", "5%%", "5 ms"])
def test_a_bad_limit_is_refused(flatring, script, limit):
    capture = script().span("op", 5).save()
    assert "--fail-over" in flatring("diff", capture, capture, "--fail-over", limit, code=2).stderr


def gate(flatring, base, new, outcome):
    """The report, after checking the outcome and the exit codes with and without --strict."""
    arguments = "diff", base, new, "--fail-over", "5%"
    report = flatring.json(*arguments, code=int(outcome == "failed"))
    assert (report["outcome"], report["passed"]) == (outcome, outcome != "failed")
    text = flatring(*arguments, "--strict", code=int(outcome != "passed")).stdout
    assert ("Passed" in text) == (outcome == "passed")
    return report


def kinds(report):
    return [row["kind"] for row in report["culprits"]]


def test_interrupts_between_runs_count_only_where_their_load_grew(flatring, script):
    def idling(interrupts, gap):
        core = script()
        for _ in range(6):
            core.run().span("conv", 700)
            for _ in range(interrupts):
                core.wait(gap).interrupt(20)
        return core.save()

    assert kinds(gate(flatring, idling(4, 5000), idling(40, 500), "failed")) == ["interrupts"]
    gate(flatring, idling(40, 50_000), idling(80, 50_000), "passed")


@pytest.mark.parametrize(
    ("age", "outcome"), [(250, "passed"), (400, "inconclusive"), (7000, "failed")]
)
def test_an_open_span_is_a_hang_once_it_is_far_older_than_any_in_the_base(
    flatring, script, age, outcome
):
    def stopping(ticks):
        core = script()
        core.begin("main")
        for _ in range(5):
            core.run().span("poll", 300)
        core.run().begin("poll")
        return core.wait(ticks).interrupt(1).save()

    gate(flatring, stopping(100), stopping(age), outcome)


def test_a_fault_fails_unless_the_base_has_one_too(flatring, script):
    def firmware(faults):
        core = script()
        for _ in range(8):
            core.run().span("poll", 300)
        return (core.do("fault", 0x100, 0x200, 3) if faults else core).save()

    sound, crashed = firmware(False), firmware(True)
    assert "faulted" in gate(flatring, sound, crashed, "failed")["obstacles"][0]
    gate(flatring, crashed, crashed, "passed")
    gate(flatring, crashed, sound, "passed")


def test_one_far_slower_run_is_named(flatring, script):
    new = model(script, slow=lambda run, layer: 4 if (run, layer) == (17, 1) else 1, runs=25)
    report = gate(flatring, model(script, runs=25), new, "inconclusive")
    assert any("conv #1" in reason and "run 17" in reason for reason in report["unsettled"])


def test_a_kind_of_run_that_comes_or_goes_does_not_pass(flatring, script):
    def cycles(*names):
        core = script()
        for name in names * 4:
            core.run(name).span(f"{name}_work", 600)
        return core.save()

    gate(flatring, cycles("infer"), cycles("infer", "report"), "failed")
    gate(flatring, cycles("infer", "report"), cycles("infer"), "inconclusive")


def test_without_runs_added_work_fails_and_more_calls_are_inconclusive(flatring, script):
    def loop(turns, *names):
        core = script()
        for name in names * turns:
            core.span(name, 200)
        return core.save()

    base = loop(20, "read", "filter")
    gate(flatring, base, loop(55, "read", "filter"), "passed")
    gate(flatring, base, loop(55, "read", "filter", "copy"), "failed")
    gate(flatring, base, loop(55, "read", "filter", "filter"), "inconclusive")


def test_so_many_more_calls_that_no_run_is_whole_fail(flatring, script):
    def calls(count):
        core = script(mode="overwrite", ring=2048)
        for _ in range(6):
            core.run()
            for _ in range(count):
                core.span("tap", 90)
        return core.save()

    report = flatring.json("diff", calls(25), calls(250), "--fail-over", "5%", code=1)
    assert report["new_runs"] == 0
    assert report["culprits"][0]["at_least"]
    assert flatring.json("diff", calls(250), calls(250))["outcome"] == "inconclusive"


def test_a_wait_between_begin_run_and_the_first_span_counts(flatring, script):
    def waiting(ticks, idle):
        core = script()
        for _ in range(6):
            core.run().wait(ticks).span("conv", 700).wait(idle)
        return core.save()

    assert kinds(gate(flatring, waiting(10, 50), waiting(400, 50), "failed")) == ["run"]
    gate(flatring, waiting(10, 50), waiting(10, 9000), "passed")


def test_runs_in_which_the_clock_stood_still_hide_no_slowdown(flatring, script):
    new = model(script, slow=lambda run, _: 1.4, runs=7)
    stopped = script()
    for run in range(12):
        stopped.run()
        for layer, (name, ticks) in enumerate(LAYERS):
            stopped.span(name, round(ticks * 1.4) if run < 7 else 0, layer)
    for capture in new, stopped.save():
        assert "total" in kinds(gate(flatring, model(script), capture, "failed"))
