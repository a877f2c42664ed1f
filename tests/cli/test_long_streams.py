# SPDX-License-Identifier: MIT
"""A stream that is read in batches gives what it gives when it is read whole."""

import json
import os
import random
import subprocess
import zlib

import pytest
import stream_frames
from span_script import by_name, prose, script_fixture  # noqa: F401


def firmware(core, seed, runs=40, outer=None):
    """Inferences under a scheduler, with interrupts, memory, sleeps and spans of another task."""
    chance = random.Random(seed)
    for task, name in ((1, "infer"), (2, "logger"), (3, "idle")):
        core.do("created", task, 4 - task, name=name)
    core.do("idle", 3).do("allocator", name="heap").do("allocator", name="arena").do("task", 1)
    whole = core.begin(outer) if outer else None
    blocks, logging = [], None
    for run in range(runs):
        if seed % 3 != 0 or run == 0:
            core.run("model")
        if seed % 4 == 3 and run % 5 == 4:
            core.do("rate", chance.choice([8, 24, 48]) * 10**6)
        with core.inside("inference"):
            for layer in range(chance.randint(3, 7)):
                with core.inside(f"layer{layer % 3}", layer):
                    core.wait(chance.randint(2000, 90000))
                    step = chance.random()
                    if step < 0.3:
                        core.do("enter", 5, name="timer").wait(chance.randint(9, 99)).do("leave", 5)
                    elif step < 0.5:
                        if step < 0.4:
                            core.do("blocked", 1, 2, name="mutex")
                        core.do("task", 2).wait(chance.randint(100, 9000))
                        if logging is None:
                            logging = core.begin("log")
                        else:
                            core.end(logging)
                            logging = None
                        core.wait(50).do("ready", 1).wait(20).do("task", 1)
                    elif step < 0.7:
                        blocks.append(core.now)
                        core.do("allocate_at", layer + 30, core.now, core.now, name="heap")
                    elif step < 0.85 and blocks:
                        core.do("free", blocks.pop(0), core.now, name="heap")
                    core.do("allocate", chance.randint(1, 99), name="arena").wait(10)
        core.do("blocked", 1, -1).do("task", 3).wait(chance.randint(10, 50000))
        core.do("sleep", 12345).wait(5).do("ready", 1).do("task", 1).do("drain")
    if outer:
        core.wait(3).end(whole)
    return core.do("flush").save()


def leaves(value, path=""):
    """Each figure of a report by its path. Sums of fractions depend on their order."""
    if not isinstance(value, dict | list):
        return {path: float(f"{value:.9g}") if isinstance(value, float) else value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: it for key, item in items for at, it in leaves(item, f"{path}/{key}").items()}


def assert_same(flatring, *arguments, batch=60):
    whole = flatring.json(*arguments)
    assert leaves(flatring.json(*arguments, "--batch", batch)) == leaves(whole)
    return whole


@pytest.mark.parametrize("mode", ["drop", "packed"])
@pytest.mark.parametrize("seed", range(6))
def test_batches_give_the_figures_of_the_whole(flatring, script, seed, mode):
    core = script(hz=48_000_000, mode=mode)
    path = firmware(core, seed, outer="main loop" if seed % 2 else None)
    report = assert_same(flatring, "summary", path, batch=30 + 25 * seed)
    assert report["events"] > 700
    assert report["tasks"] and report["interrupts"] and report["memory"]


@pytest.mark.parametrize(("seed", "mode"), [(7, "drop"), (8, "drop"), (10, "packed")])
def test_batches_give_the_verdict_of_the_whole(flatring, script, save, seed, mode):
    chance = random.Random(seed)
    core = script(hz=10**6, mode=mode)
    frames = stream_frames.split(
        firmware(core, seed, runs=800 if mode == "packed" else 300).read_bytes()
    )
    kept = [bytes(frame) + b"ok\r\n" for frame in frames if chance.random() < 0.97]
    path = save(b"".join(kept)[:-9])
    assert path.stat().st_size > 2 * 65536, "more than the pages that wait for their names"
    report = assert_same(flatring, "summary", path, batch=200)
    assert report["health"]["lost"] > 50
    flatring("summary", path, "--batch", 200, "--strict", code=1)


@pytest.mark.parametrize(("wait", "is_found"), [(400, False), (4000, True)])
def test_a_wait_is_weighed_against_a_span_of_many_batches(flatring, script, wait, is_found):
    core = script(hz=10**6)
    core.do("created", 1, 3, name="infer").do("created", 2, 1, name="logger").do("task", 1)
    with core.inside("inference"):
        core.do("blocked", 1, 2, name="mutex").do("task", 2).wait(wait).do("ready", 1).do("task", 1)
        for _ in range(400):
            core.span("conv", 100).do("drain")
    report = assert_same(flatring, "summary", core.do("flush").save(), batch=30)
    assert ("inversion" in str(report["findings"])) == is_found


def test_a_ring_that_overflows_gets_the_same_advice(flatring, script):
    core = script(hz=10**6, ring=1024)
    for run in range(60):
        core.run()
        for layer in range(90 if run % 3 == 0 else 20):
            core.span("conv", 50 + layer, layer)
        core.do("drain")
    assert assert_same(flatring, "summary", core.do("flush").save())["health"]["lost"] > 100


@pytest.mark.parametrize("doubt", ["clock_stopped", "clock_stepped", "misuse"])
def test_batches_raise_the_doubts_of_the_whole(flatring, script, doubt):
    core = script(hz=10**6, start=10**6)
    for run in range(60):
        core.run()
        for layer in range(8):
            core.span("conv", 0 if doubt == "clock_stopped" and run >= 30 else 100 + layer, layer)
        if run == 30 and doubt == "clock_stepped":
            core.span("conv", -5000)
        if run == 30 and doubt == "misuse":
            core.do("region", core.now, core.now - 9, name="reversed")
        core.do("drain")
    path = core.do("flush").save()
    assert doubt in str(assert_same(flatring, "summary", path)["health"]["doubts"])
    limit = ["check", path, "--limit", "conv.max=1s"]
    assert flatring(*limit, "--batch", 60, code=1).stdout == flatring(*limit, code=1).stdout


def test_another_clock_rate_a_fault_and_an_open_span_come_through(flatring, script):
    core = script(hz=10**6)
    core.begin("stuck")
    for _ in range(300):
        core.span("conv", 9).do("drain")
    path = core.do("fault", 0x1234, 0x5678, 3).do("flush").save()
    report = assert_same(flatring, "summary", path, "--clock-hz", 500)
    assert report["faults"] and report["open_spans"]
    assert "replaces the 1000000 Hz" in str(report["health"])


def test_boots_in_one_stream_stay_apart_and_can_be_picked(flatring, script, save):
    boots = [firmware(script(hz=10**6), seed, runs=9).read_bytes() for seed in (1, 2, 4)]
    path = save(b"booting\r\n".join(boots))
    assert len(assert_same(flatring, "summary", path)["traces"]) == 3
    assert len(assert_same(flatring, "summary", path, "--pick", "1,3")["traces"]) == 2


@pytest.mark.parametrize("dropped", [0, 0.02])
def test_a_stream_in_text_lines_is_read_in_batches_too(flatring, script, save, dropped):
    chance = random.Random(1)
    stream = firmware(script(hz=10**6), 7, runs=120, outer="main loop").read_bytes()
    lines = stream_frames.record("text_of_input", stream).stdout.splitlines()
    log = b"".join(b"[1.5] %s\r\nok\r\n" % line for line in lines if chance.random() >= dropped)
    health = assert_same(flatring, "summary", save(log), batch=200)["health"]
    assert (health["lost"] != 0) == ("restored from parity" in str(health)) == (dropped != 0)
    command = [flatring.path, "summary", "-", "--batch", "50"]
    assert b"percentiles may be off" in subprocess.check_output(command, input=log)


def test_two_text_sinks_are_read_whole_and_refused_a_sound_verdict_from_a_pipe(flatring, save):
    lines = stream_frames.record("text").stdout.decode().splitlines()
    others = [line.rsplit(":", 1)[0].split(":") for line in lines]
    others = [":".join([*fields[:2], "7", *fields[3:]]) for fields in others]
    log = "".join(f"{a}\n{b}:{zlib.crc32(b.encode()):08x}\n" for a, b in zip(lines, others))
    assert_same(flatring, "summary", save(log))
    command = [flatring.path, "summary", "-", "--batch", "50", "--strict"]
    piped = subprocess.run(command, input=log, text=True, capture_output=True, check=False)
    assert piped.returncode == 1 and "not joined" in prose(piped.stdout)


@pytest.mark.parametrize("command", [["events"], ["query", "SELECT 1"], ["explain", "even"]])
def test_what_needs_all_events_refuses_a_huge_stream_at_once(flatring, save, command):
    path = save(stream_frames.record("steady").stdout)
    os.truncate(path, 5 << 30)  # takes no room on the disk
    assert "--run, --from or --to" in flatring(*command, path, code=2).stderr


def test_a_dump_among_the_frames_is_still_joined(flatring, script):
    core = script(hz=10**6)
    for way_out in ("drain", "dump", "flush"):
        for _ in range(70):
            core.span("conv", 9)
        core.do(way_out)
    assert assert_same(flatring, "summary", core.save())["events"] == 210


def test_check_measures_periods_across_batches(flatring, script):
    path = firmware(script(hz=10**6), 4)
    limits = ["inference.period=9s", "log.period=90s", "layer1.p99=9s", "heap.peak=9KiB"]
    arguments = [part for limit in limits for part in ("--limit", limit)]
    assert assert_same(flatring, "check", path, *arguments)["passed"]


@pytest.mark.parametrize(
    "part", ["--run 0", "--run 17-21", "--run 39", "--from 4s --to 6s", "--run model --task 2"]
)
def test_a_part_of_a_long_stream_is_that_of_the_whole(flatring, script, part):
    arguments = [firmware(script(hz=10**6), 5), *part.split()]
    whole = flatring.events(*arguments, "--runs")
    assert flatring.events(*arguments, "--runs", "--batch", 90) == whole != []
    assert_same(flatring, "summary", *arguments, batch=90)


def test_a_part_that_is_not_there_names_what_the_whole_stream_has(flatring, script):
    command = ["summary", firmware(script(hz=10**6), 5), "--run", 77]
    said = flatring(*command, "--batch", 90, code=2).stderr
    assert "runs 0-40 (Default, model)" in said  # the set-up is run 0
    assert said == flatring(*command, code=2).stderr


def test_a_pipe_states_what_one_reading_cannot_tell(flatring, script):
    path = firmware(script(hz=48_000_000), 1, runs=150, outer="main loop")
    command = [flatring.path, "summary", "-", "--json", "--batch", "50"]
    piped = json.loads(subprocess.check_output(command, input=path.read_bytes()))
    assert "percentiles may be off by" in str(piped["health"])
    assert "self time of" in str(piped["health"])
    rows = by_name(piped["rows"])
    assert rows["inference"]["error_percent"] > 0
    for exact in flatring.json("summary", path)["rows"]:
        row = rows[exact["name"]]
        for key in ("count", "min", "max"):
            assert row[key] == exact[key]
        for key in ("p50", "p90", "p99"):
            assert abs(row[key] - exact[key]) <= exact[key] * row.get("error_percent", 0) / 100
