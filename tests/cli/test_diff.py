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
