# SPDX-License-Identifier: MIT
"""True time under a scheduler: self time, load, waits, periods, and `flatring explain`."""

import collections
import contextlib
import itertools
import random
import sqlite3

import pytest
from span_script import (
    GIGAHERTZ,
    INTERRUPT,
    by_name,
    prose,
    script_fixture,  # noqa: F401
    table_row,
)

IDLE, LOGGER, INFER, AUDIO = 1, 2, 3, 4


class RandomSchedule:
    """Tasks, spans and nested interrupts at random, with its own account of every tick."""

    def __init__(self, core, seed, way_out):
        self.core, self.random = core, random.Random(seed)
        self.current, self.handlers = 0, []
        self.open = collections.defaultdict(list)  # by task: (handle, figures)
        self.blocked = set()
        self.spans = {}  # by serial number
        self.turns = []  # (start, end, who)
        self.serials = itertools.count()
        core.run()
        for step in range(900):
            self.step()
            if way_out and step % 100 == 99:
                core.do(way_out)
        while self.handlers:
            self.leave()
        for task in list(self.open):
            self.switch(task)
            while self.open[task]:
                self.end()
        if way_out:
            core.do("flush" if way_out == "drain" else way_out)

    def work(self, least=0):
        ticks = self.random.choice([least, self.random.randrange(1, 5000)])
        who = INTERRUPT + self.handlers[-1] if self.handlers else self.current
        self.turns.append((self.core.now, self.core.now + ticks, who))
        for task, stack in self.open.items():
            for _, figures in stack:
                figures["total"] += ticks
                if task != self.current:
                    figures["blocked" if task in self.blocked else "preempted"] += ticks
            if stack and task == who:
                stack[-1][1]["self"] += ticks
        self.core.wait(ticks)

    def switch(self, task):
        if task in self.blocked:
            self.blocked.remove(task)
            self.core.do("ready", task)
        self.current = task
        self.core.do("task", task)

    def leave(self):
        self.core.do("leave", self.handlers.pop())

    def end(self):
        self.work(least=1)  # so that no span has the times of its child
        self.core.end(self.open[self.current].pop()[0])

    def step(self):
        self.work()
        roll, stack = self.random.random(), self.open[self.current]
        others = [task for task in range(4) if task != self.current]
        if roll < 0.15 and len(self.handlers) < 3:
            self.handlers.append(10 + len(self.handlers) * 2 + self.random.randrange(2))
            self.core.do("enter", self.handlers[-1], name="handler")
            self.work(least=1)
        elif roll < 0.3:
            self.switch(self.random.choice(others))  # perhaps inside a handler
        elif roll < 0.37 and self.blocked:
            self.core.do("ready", task := self.random.choice(sorted(self.blocked)))
            self.blocked.remove(task)
        elif self.handlers:
            self.leave()
        elif roll < 0.5:
            self.core.do("blocked", self.current, -1, name="queue")
            self.work()
            self.blocked.add(self.current)
            self.switch(self.random.choice(others))
        elif roll < 0.75 and len(stack) < 3:
            serial, name = next(self.serials), f"task{self.current}.{len(stack)}"
            self.spans[serial] = collections.Counter()
            stack.append((self.core.begin(name, serial), self.spans[serial]))
            self.work(least=1)
        elif stack:
            self.end()


@pytest.mark.parametrize("overwritten", [False, True])
@pytest.mark.parametrize("way_out", ["image", "stream", "etdump", "database"])
def test_random_schedules_give_exact_times(flatring, script, tmp_path, way_out, overwritten):
    for seed in range(3):
        core = script(hz=GIGAHERTZ, mode="overwrite", ring=4096 if overwritten else 1 << 16)
        action = {"stream": "drain", "etdump": "dump"}.get(way_out)
        truth = RandomSchedule(core, f"{way_out}{seed}", None if overwritten else action)
        if overwritten and action:
            core.do("flush" if action == "drain" else action)
        capture = core.save()
        if way_out == "database":
            flatring("export", capture, "-o", tmp_path / f"{seed}.db")
            capture = tmp_path / f"{seed}.db"
        check_against(flatring, capture, truth, overwritten)


def check_against(flatring, capture, truth, overwritten):
    report, events = flatring.json("summary", capture), flatring.events(capture)
    assert report["health"]["doubts"] == []
    assert (report["health"]["lost"] > 0) == overwritten
    expected = collections.defaultdict(collections.Counter)
    for event in events:
        whole = event["kind"] == "span" and not event.get("crosses_gap")
        if whole and event["name"].startswith("task"):
            expected[event["name"]].update(truth.spans[event["instruction"]])
    assert len(expected) > 3
    rows = by_name(report["rows"])
    for name, figures in expected.items():
        for key in ("total", "self", "preempted", "blocked"):
            assert rows[name][key] == figures[key], (name, key)

    gaps = report["traces"][0]["gaps"]
    first = gaps[-1]["end"] if gaps else min(event["start"] for event in events)
    last = max(event.get("end", event["start"]) for event in events)
    running = collections.Counter()
    for start, end, who in truth.turns:
        running[who] += max(0, min(end, last) - max(start, first))
    assert {row["task"]: row["running"] for row in report["tasks"] if row["running"]} == +running
    assert sum(row["percent"] for row in report["tasks"]) == pytest.approx(100)


def firmware(script, conv=6000, audio=700, priorities=(1, 2), late_run=5):
    """Runs every 40,000 ticks. In one, the logger holds the model's mutex for 9,000 more."""
    core = script(hz=GIGAHERTZ).do("created", IDLE, 0, name="sleeper").do("idle", IDLE)
    core.do("created", LOGGER, priorities[0], name="logger")
    core.do("created", INFER, priorities[1], name="model").do("created", AUDIO, 3, name="audio")
    for run in range(8):
        core.at(1000 + 40_000 * run).do("ready", INFER).do("task", INFER).run("infer")
        with core.inside("inference"):
            if run == late_run:
                core.do("blocked", INFER, LOGGER, name="weights").do("task", LOGGER).wait(8500)
                audio_interrupts(core, 450, LOGGER).do("ready", INFER).do("task", INFER)
            with core.inside("conv", 0):
                audio_interrupts(core.wait(conv // 2), audio, INFER).wait(conv // 2)
                if run == late_run:
                    audio_interrupts(core, audio, INFER)
            core.span("dense", 2000, 1)
        core.do("stack", INFER, 400 - run).do("blocked", INFER, -1).do("task", IDLE)
    return core.save()


def audio_interrupts(core, ticks, interrupted):
    core.do("enter", 9, name="dma").wait(50).do("ready", AUDIO).do("task", AUDIO).do("leave", 9)
    return (
        core.span("filter", ticks).do("blocked", AUDIO, -1, name="samples").do("task", interrupted)
    )


def test_the_summary_tells_running_from_preempted_and_blocked(flatring, script):
    capture = firmware(script)
    report = flatring.json("summary", capture, "--strict")
    rows, tasks = by_name(report["rows"]), by_name(report["tasks"])
    assert [rows["conv"][key] for key in ("self", "preempted", "blocked")] == [48_000, 6300, 0]
    assert [rows["inference"][key] for key in ("self", "preempted", "blocked")] == [0, 6300, 9000]
    assert by_name(report["hotspots"])["conv"]["total"] == 48_000
    assert report["breakdown"]["overhead_percent"] == 0
    assert report["breakdown"]["idle_percent"] > 70
    assert (tasks["model"]["running"], tasks["model"]["stack_headroom"]) == (64_000, 393)
    assert tasks["sleeper"]["idle"]
    assert tasks["interrupt 9"]["running"] == 500
    assert "interrupt 9 (dma)" in flatring("summary", capture).stdout
    text = flatring("summary", capture).stdout
    assert table_row(text[text.index("Time by task") :], "logger")[0] == "8500"


@pytest.mark.parametrize(
    ("priorities", "said"),
    [((1, 2), "Priority inversion"), ((0, 0), "Possible priority inversion"), ((4, 2), None)],
)
def test_a_wait_for_a_less_urgent_holder_is_a_finding(flatring, script, priorities, said):
    findings = flatring.json("summary", firmware(script, priorities=priorities))["findings"]
    found = [finding for finding in findings if "inversion" in finding]
    assert len(found) == bool(said)
    if said:
        assert found[0].startswith(f"{said}: in run 6, model waited 9000 ns for weights")
        assert "logger" in found[0]


def test_a_late_first_run_is_not_blamed_on_caches(flatring, script):
    core = script()
    for run in range(5):
        with core.run().inside("infer"):
            core.wait(100).do("task", 1).wait(900 if run == 0 else 1).do("task", 0)
    assert flatring.json("summary", core.save())["findings"] == []


@pytest.mark.parametrize("name", ["inference", "infer"])
def test_explain_names_the_mutex_and_its_holder(flatring, script, name):
    capture = firmware(script)
    found = flatring.json("explain", name, capture)
    assert [found[key] for key in ("duration", "typical", "run", "start")] == [
        *(18_500, 8750),
        *(6, 201_000),
    ]
    assert [(c["kind"], c["name"], c["excess"], c.get("holder")) for c in found["causes"]] == [
        ("blocked", "weights", 9000, "logger"),
        ("task", "audio", 700, None),
        ("interrupt", "dma", 50, None),
    ]
    assert "waiting for weights (held by logger)" in prose(
        flatring("explain", name, capture).stdout
    )
    assert flatring.json("explain", name, capture, "--run", "1-5")["causes"] == []


def test_explain_finds_the_kernel_under_its_wrappers_without_any_switch(flatring, script):
    core = script()
    for run in range(5):
        before = 40 if run == 2 else 10
        with core.run().inside("execute"), core.wait(before).inside("OPERATOR_CALL", 0):
            core.wait(1).span("conv", 900 if run == 2 else 300, 0)
    found = flatring.json("explain", "execute", core.save())
    assert [(c["kind"], c["name"], c["excess"]) for c in found["causes"]] == [
        ("child", "conv", 600),
        ("own", "execute", 30),
    ]
    assert "no whole span" in flatring("explain", "absent", core.path, code=2).stderr


def test_time_inside_a_preempted_span_is_counted_once(flatring, script):
    core = script(hz=GIGAHERTZ).do("task", 1)
    with core.inside("low"):
        core.wait(130).do("task", 2).span("high", 800).do("task", 1).wait(70)
    report = flatring.json("summary", core.save(), "--strict")
    times = {row["name"]: (row["total"], row["self"], row["preempted"]) for row in report["rows"]}
    assert times == {"low": (1000, 200, 800), "high": (800, 800, 0)}


def test_given_times_are_not_clipped(flatring, script):
    core = script(start=0).span("before", 1)
    with core.inside("waits"):
        core.wait(100).do("task", 1).span("other", 800).do("task", 0).wait(100)
        core.do("region", 51, 951, name="transfer")
    rows = by_name(flatring.json("summary", core.save())["rows"])
    assert (rows["transfer"]["self"], rows["transfer"]["preempted"]) == (900, 0)
    assert (rows["waits"]["self"], rows["waits"]["preempted"]) == (100, 800)


def test_an_interrupt_has_its_period_and_jitter(flatring, script):
    core = script(hz=GIGAHERTZ)
    for period in (0, 5000, 4600, 5350, 5050):
        core.at(core.now - 20 + period).do("enter", 7, name="adc").span("inner", 20).do("leave", 7)
    assert flatring.json("summary", core.save())["interrupts"] == [
        {"task": INTERRUPT + 7, "name": "adc", "count": 5}
        | {"period_min": 4600, "period_mean": 5000, "period_max": 5350, "jitter": 750}
    ]


def test_diff_blames_the_task_that_changed(flatring, script):
    base, new = firmware(script), firmware(script, audio=2100)
    rows = by_name(flatring.json("diff", base, new)["operators"])
    assert rows["filter"]["verdict"] == "slower"
    assert rows["conv"]["verdict"] == "same"


def test_a_fault_is_shown(flatring, script):
    capture = script().span("op", 5).do("fault", 0x8001234, 0x8000ABD, 3).save()
    (fault,) = flatring.json("summary", capture)["faults"]
    assert (fault["pc"], fault["lr"], fault["cause"]) == ("0x8001234", "0x8000abd", 3)
    assert "0x8001234" in flatring("summary", capture).stdout


def test_tasks_that_overlap_without_switches_raise_a_doubt(flatring, script, tmp_path):
    core = script()
    with core.inside("low"):
        core.wait(70).do("task", 1).span("high", 600).do("task", 0).wait(50)
    assert flatring.json("summary", core.save(), "--strict")["traced_time"] == 720

    # The same, as the first release stored it: without the switches.
    flatring("export", core.path, "-o", database := tmp_path / "old.db")
    with contextlib.closing(sqlite3.connect(database)) as rows, rows:
        (table,) = rows.execute(
            "select name from sqlite_master where type = 'table' and name like 'rocpd_sample%'"
        ).fetchone()
        assert rows.execute(f'delete from "{table}"').rowcount == 2
    health = flatring.json("summary", database)["health"]
    assert [doubt["code"] for doubt in health["doubts"]] == ["tasks_overlap"]
    assert "nothing counted twice" not in flatring("summary", database, "--strict", code=1).stdout


def test_a_late_last_run_is_found_although_the_trace_froze_in_it(flatring, script):
    core = script().do("created", 1, 1, name="model").do("task", 1)
    for ticks in (300, 300, 300, 950):
        core.run("infer").span("conv", ticks, 0)
        if ticks == 300:
            core.do("task", 2).span("log", 40).do("task", 1)
    assert flatring.json("summary", core.save())["runs"]["partial"] == 0
    capture = core.do("freeze").span("lost", 5).save()
    assert flatring.json("explain", "infer", capture)["duration"] == 950
    assert all(
        row["preempted"] < 200
        for row in flatring.json("summary", capture)["tasks"]
        if row["name"] != "task 2"
    )
