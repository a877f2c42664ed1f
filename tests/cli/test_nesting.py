# SPDX-License-Identifier: MIT
"""Self time and totals, against a model that looks at every tick."""

import random
from collections import Counter, namedtuple

import pytest
from span_script import (
    INTERRUPT,
    by_name,
    script_fixture,  # noqa: F401
)

Span = namedtuple("Span", "name task start end")


def record_random_spans(core, chance, overlap):
    """Tasks switch and interrupts nest at random. Returns the spans as they ended, and who
    was switched in at each tick."""
    spans, switched_in, current = [], {}, 0
    open_spans = {0: [], 1: [], INTERRUPT: []}

    def end(task, index):
        handle, name, start, owner = open_spans[task].pop(index)
        core.do("task", owner).end(handle)
        spans.append(Span(name, task, start, core.now))

    def wait(ticks):
        switched_in.update(dict.fromkeys(range(core.now, core.now + ticks), current))
        core.wait(ticks)

    for _ in range(400):
        wait(chance.choice([0, 0, 1, 2, 5]))
        task = INTERRUPT if open_spans[INTERRUPT] else chance.choice([0, 0, 0, 0, 1, 1, INTERRUPT])
        current = current if task == INTERRUPT else task
        stack = open_spans[task]
        if stack and chance.random() < (0.7 if task == INTERRUPT else 0.45):
            end(task, chance.randrange(len(stack)) if chance.random() < overlap else -1)
        else:
            owner = task + len(stack) if task == INTERRUPT else task
            name = f"{task}.{chance.randrange(12)}"
            stack.append((core.do("task", owner).begin(name), name, core.now, owner))
    for task in (INTERRUPT, 0, 1):
        while open_spans[task]:
            wait(1)
            current = current if task == INTERRUPT else task
            end(task, -1)
    return spans, switched_in


def model_self_times(spans, switched_in=None):
    """A tick is an interrupt's or the running task's, in the open span that ends first."""
    owned = Counter()
    for tick in range(min(span.start for span in spans), max(span.end for span in spans)):
        running = [span for span in spans if span.start <= tick < span.end]
        tasks = {span.task for span in running}
        for task in (
            [INTERRUPT] if INTERRUPT in tasks else tasks & {(switched_in or {}).get(tick, 0)}
        ):
            candidates = [span for span in running if span.task == task]
            owned[min(candidates, key=lambda span: (span.end, -span.start)).name] += 1
    return owned


def model_totals(spans):
    """The ticks during which any span of the name is open."""
    ticks = {(span.name, tick) for span in spans for tick in range(span.start, span.end)}
    return Counter(name for name, _ in ticks)


def figures(flatring, capture, key):
    return +Counter({row["name"]: row[key] for row in flatring.json("summary", capture)["rows"]})


@pytest.mark.parametrize("seed", range(24))
def test_self_time_agrees_with_the_model(flatring, script, seed):
    core = script()
    overlap = 0.3 if seed % 2 else 0
    spans, switched_in = record_random_spans(core, random.Random(seed), overlap)
    capture = core.save()
    assert figures(flatring, capture, "self") == model_self_times(spans, switched_in)
    if not overlap:
        assert figures(flatring, capture, "total") == model_totals(spans)


@pytest.mark.parametrize("seed", range(8))
def test_regions_nest_in_whatever_order_they_were_logged(flatring, script, seed):
    chance = random.Random(seed)
    starts = [chance.randrange(1, 300) for _ in range(60)]
    spans = [
        Span(f"r{index}", 0, start, start + chance.randrange(40))
        for index, start in enumerate(starts)
    ]
    core = script()
    for span in spans:
        core.do("region", span.start, span.end, name=span.name)
    assert figures(flatring, core.save(), "self") == model_self_times(spans)


def test_deep_recursion_counts_once(flatring, script):
    core = script(ring=1 << 21)
    handles = [core.wait(1).begin(f"level {depth % 30}", depth) for depth in range(60_000)]
    for handle in reversed(handles):
        core.wait(1).end(handle)
    report = flatring.json("summary", core.save())
    assert report["traced_time"] == 119_999
    assert {row["name"]: row["total"] for row in report["rows"]} == {
        f"level {depth}": 119_999 - 2 * depth for depth in range(30)
    }


def test_work_on_another_agent_takes_nothing_from_spans_beside_it(flatring, script):
    core = script()
    with core.inside("frame"):
        core.wait(10).span("prepare next", 30).wait(50).do("dispatch", 1005, 1085, 1, name="npu")
        core.wait(10)
    assert figures(flatring, core.save(), "self") == {"frame": 20, "prepare next": 30, "npu": 80}


def test_an_interrupt_is_in_the_total_but_not_in_self_time(flatring, script):
    core = script()
    with core.inside("conv", 0):
        core.wait(40).interrupt(7).wait(60)
    conv = by_name(flatring.json("summary", core.save())["rows"])["conv"]
    assert (conv["total"], conv["self"]) == (107, 100)
    assert "unattributed" not in conv
