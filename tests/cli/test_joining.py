# SPDX-License-Identifier: MIT
"""One boot is one trace: its dumps, images and frames are joined, and those of others are not."""

import random

import pytest
import stream_frames
from span_script import GIGAHERTZ, by_name, script_fixture  # noqa: F401

FIGURES = ("events", "runs", "rows", "breakdown", "hotspots", "instructions", "memory")


def figures(report):
    return {key: report[key] for key in FIGURES}


def facts(events):
    return [{key: value for key, value in line.items() if key != "source"} for line in events]


class Workload:
    """Random runs of nested spans, memory and sleeps. Each event can be told from all others."""

    def __init__(self, core, seed, ways_out=()):
        self.core, self.ways_out = core, ways_out
        self.chance, self.cuts = random.Random(seed), random.Random(-seed)
        self.blocks, self.sleeps = [], 0
        core.do("allocator", name="heap")
        for _ in range(self.chance.randint(4, 9)):
            core.run()
            self.call(0)
        # An equal last run, so that it is whole whichever way the capture ends.
        core.run().span("last", 5).span("last", 6).span("last", 7)
        if ways_out:
            core.do(self.cuts.choice([way for way in ways_out if way != "drain"]))

    def step(self):
        self.core.wait(self.chance.randint(1, 900))
        if self.ways_out and self.cuts.random() < 0.08:
            self.core.do(self.cuts.choice(self.ways_out))

    def call(self, depth):
        with self.core.inside(f"layer{depth}{self.chance.randrange(3)}", depth):
            for _ in range(self.chance.randint(2, 6) if depth < 3 else 1):
                self.step()
                kind = self.chance.random()
                if kind < 0.1:
                    self.blocks.append(self.core.now)
                    size = self.chance.randint(1, 5000)
                    self.core.do("allocate_at", size, self.core.now, self.core.now, name="heap")
                elif kind < 0.18 and self.blocks:
                    self.core.do("free", self.blocks.pop(0), self.core.now, name="heap")
                elif kind < 0.2 and self.sleeps < 4:  # as many as the ledger keeps
                    self.sleeps += 1
                    self.core.do("sleep", self.chance.randint(1, 10**6))
                elif depth < 3:
                    self.call(depth + 1)
            self.step()


WAYS_OUT = [["dump"], ["image"], ["drain", "flush"], ["dump", "image", "drain", "flush"]]


def with_repeats(pieces, chance):
    """Sends some pieces twice, but no dump or frames from the boot's start: that is a reboot."""
    sent = []
    for piece in pieces:
        consumed = sum(not earlier.startswith(b"flatRING") for earlier in sent)
        may_repeat = piece.startswith(b"flatRING") or consumed > 6
        sent += [piece] * (2 if may_repeat and chance.random() < 0.2 else 1)
    return sent


@pytest.mark.parametrize("seed", range(1, 13))
def test_cutting_and_repeating_change_no_figure(flatring, script, save, seed):
    whole = Workload(script(hz=GIGAHERTZ), seed).core.save()
    pieces = Workload(script(hz=GIGAHERTZ, ring=1 << 14), seed, WAYS_OUT[seed % 4]).core.pieces()
    assert len(pieces) > 3
    capture = save(b"ready\r\n".join(with_repeats(pieces, random.Random(seed))))
    report = flatring.json("summary", capture, "--strict")
    assert figures(report) == figures(flatring.json("summary", whole))
    assert facts(flatring.events(capture, "--runs")) == flatring.events(whole, "--runs")
    assert sum(piece["events"] for piece in report["traces"]) == report["events"]


@pytest.mark.parametrize("seed", range(21, 37))
def test_missing_pieces_cost_exactly_the_counted_losses(flatring, script, save, seed):
    mode, ring = [("drop", 1 << 14), ("overwrite", 4096), ("drop", 4096)][seed % 3]
    whole = flatring.events(Workload(script(hz=GIGAHERTZ), seed).core.save())
    core = script(hz=GIGAHERTZ, mode=mode, ring=ring)
    first, *middle, last = Workload(core, seed, WAYS_OUT[seed % 4]).core.do("dump").pieces()
    chance = random.Random(seed)
    kept = [first, *(piece for piece in middle if chance.random() < 0.7), last]
    capture = save(b"".join(with_repeats(kept, chance)))

    def identity(event):
        return event["kind"], event["start"], event.get("end")

    # What the pieces hold when each is read alone.
    held = {identity(event) for event in flatring.events(capture, "--no-join")}
    expected = [event for event in whole if identity(event) in held]
    events = flatring.events(capture)
    assert list(map(identity, events)) == list(map(identity, expected))
    report = flatring.json("summary", capture)
    assert report["health"]["lost"] == len(whole) - len(expected)
    assert report["health"]["lost"] == sum(
        sum(piece["losses"].values()) for piece in report["traces"]
    )

    durations = {}
    for event, original in zip(events, expected):
        if event["kind"] == "span" and not event.get("crosses_gap"):
            length = original["end_ns"] - original["start_ns"]
            durations.setdefault(original["name"], []).append(length)
    assert {row["name"]: (row["count"], row["min"], row["max"]) for row in report["rows"]} == {
        name: (len(lengths), min(lengths), max(lengths)) for name, lengths in durations.items()
    }


def dumps(core, count, ticks=40):
    for _ in range(count):
        core.run().span("conv", ticks).span("pool", 9).span("conv", ticks).do("dump")
    return core


def boots_of(report):
    return [piece["trace"] for piece in report["traces"]]


def test_pieces_keep_their_numbers_and_joining_follows_picking(flatring, script):
    path = dumps(script(), 4).save()
    names = [f"{path}#{number}" for number in (1, 2, 3, 4)]
    report = flatring.json("summary", path)
    assert [(piece["source"], piece["events"]) for piece in report["traces"]] == [
        (name, 3) for name in names
    ]
    assert [event["source"] for event in flatring.events(path)] == sorted(names * 3)
    assert flatring.json("summary", path, "--pick", "2,3", "--strict")["events"] == 6
    assert flatring.json("summary", path, "--pick", "1,4")["health"]["lost"] == 6
    assert boots_of(flatring.json("summary", path, "--no-join")) == [0, 1, 2, 3]


@pytest.mark.parametrize("way_out", ["dump", "image", "flush"])
@pytest.mark.parametrize("later_ticks", [40, 47])
def test_a_reboot_begins_another_trace_even_with_the_same_content(
    flatring, script, way_out, later_ticks
):
    core = script()
    for ticks in (40, later_ticks):
        core.at(1000).do("reboot")
        for _ in range(3):
            core.run().span("conv", ticks).do(way_out)
    report = flatring.json("summary", core.save())
    assert (report["events"], report["health"]["lost"]) == (6, 0)
    assert set(boots_of(report)) == {0, 1}


def test_what_two_crashes_left_is_not_joined_across_the_reset(flatring, script):
    core = script(mode="overwrite", ring=4096)
    for spans in (400, 1500):
        core.at(1000).do("reboot").begin(f"stuck{spans}")
        for _ in range(spans):
            core.span("conv", 3)
        core.do("freeze").do("image")
    report = flatring.json("summary", core.save())
    assert [span["name"] for span in report["open_spans"]] == ["stuck400", "stuck1500"]


def test_files_of_one_boot_are_joined_in_any_order(flatring, script, save):
    core = dumps(script(), 12)
    paths = sorted(save(piece, f"dump{index}") for index, piece in enumerate(core.pieces()))
    expected = figures(flatring.json("summary", core.path))
    for order in (paths, paths[::-1]):
        assert figures(flatring.json("summary", *order, "--strict")) == expected
    assert flatring.json("summary", *paths[:5], *paths[6:])["health"]["lost"] == 3


def test_files_of_two_cores_with_one_address_are_never_crossed(flatring, script, save):
    pieces = dumps(dumps(script(), 3).at(1000).do("reboot"), 3, ticks=39).pieces()
    paths = [save(pieces[3 * core + n], f"dump{n}_core{core}") for n in range(3) for core in (0, 1)]
    report = flatring.json("summary", *paths)
    cores = {(piece["trace"], piece["source"][-1]) for piece in report["traces"]}
    assert len(cores) == len(set(boots_of(report)))


def test_a_stream_goes_on_in_the_next_file_without_damage(flatring, script, save):
    core = script(hz=1000)
    for _ in range(5):
        core.run().span("conv", 4).do("drain")
    frames = stream_frames.split(core.do("flush").save().read_bytes())
    expected = figures(flatring.json("summary", core.path))
    for first, second in ((frames[:6], frames[6:]), (frames[:7], frames[5:])):
        paths = [save(stream_frames.join(first), "a"), save(stream_frames.join(second), "b")]
        assert figures(flatring.json("summary", *paths, "--strict")) == expected


def test_counts_start_again_only_after_a_dump(flatring, script):
    core = script(mode="overwrite", ring=4096)
    for way_out in ("flush", "dump", "image", "dump", "flush"):
        core.do("end_as_delegate", core.begin("wrong")).span("conv", 3).do(way_out)
    report = flatring.json("summary", core.save())
    assert [piece["losses"] for piece in report["traces"]] == [{"wrong_span_kind": 1}] * 5


def test_events_refused_while_frozen_count_once(flatring, script):
    core = script().span("a", 3).do("freeze")
    for _ in range(17):
        core.span("refused", 1)
    core.do("image").do("resume").span("b", 3).do("dump").span("c", 3).do("dump")
    health = flatring.json("summary", core.save())["health"]
    assert (health["lost"], health["damaged"]) == (17, 0)


def test_a_sleep_counts_after_the_ledger_has_forgotten_it(flatring, script):
    core = script(hz=GIGAHERTZ)
    with core.inside("wait"):
        for _ in range(13):
            core.wait(10).do("sleep", 700).do("dump")
    report = flatring.json("summary", core.do("dump").save())
    assert by_name(report["rows"])["wait"]["total"] == 13 * 710


def test_tensors_between_the_dumps_of_several_boots_are_read(flatring, script):
    core = script()
    for _ in range(2):
        core.at(1000).do("reboot")
        for size in (8, 20, 12):
            core.do("tensor", size, 0).do("dump")
    values = flatring.events(core.save())
    assert [value["tensors"][0]["data"] for value in values] == ["00" * n for n in (8, 20, 12)] * 2


@pytest.mark.parametrize("suffix", [".etdp", ".db"])
def test_exports_of_many_dumps_and_boots_read_back(flatring, script, tmp_path, suffix):
    core = script(hz=1000)
    for _ in range(130):
        dumps(core.at(1000).do("reboot"), 2)
    flatring("export", core.save(), "-o", tmp_path / f"out{suffix}")
    report = flatring.json("summary", tmp_path / f"out{suffix}")
    assert report["runs"] == {"complete": 260, "partial": 0, "absent": 0}


def test_console_text_around_frames_is_no_damage(flatring, script, save):
    core = script()
    for _ in range(3):
        core.span("conv", 4).do("drain")
    frames = map(bytes, stream_frames.split(core.save().read_bytes()))
    capture = save(b"".join(frame + "23 °C\r\n".encode() for frame in frames))
    assert flatring.json("summary", capture, "--strict")["events"] == 3
