# SPDX-License-Identifier: MIT
"""Runs the device suite on every target, and decodes each trace as an ETDump and as a RAM image."""

import re
import struct

import pytest
from emulation import LEVELS, ROOT, TARGETS, XTENSA

SOURCES = (ROOT / "tests" / "target" / "suite").glob("*.cpp")
CASES = sum(source.read_text().count("\nTEST_CASE(") for source in SOURCES)
BUILDS = {target + level: (target, LEVELS[level]) for target in TARGETS for level in LEVELS}
BUILDS[XTENSA] = (XTENSA, LEVELS["-Os"])
BUILDS["host"] = ("host", "")


@pytest.fixture(scope="module")
def run_suite(firmware, tmp_path_factory):
    folders = {}

    def run(target, suffix=""):
        if (target, suffix) not in folders:
            folder = tmp_path_factory.mktemp(target)
            console = firmware("device_suite" + suffix, target).run(folder)
            assert re.search(rf"\b{CASES} passed \| +0 failed", console), console
            folders[target, suffix] = folder
        return folders[target, suffix]

    return run


@pytest.fixture(scope="module", params=BUILDS)
def folder(request, run_suite):
    return run_suite(*BUILDS[request.param])


@pytest.fixture(params=[".etdp", ".ram"])
def capture(request, folder):
    return lambda name: folder / (name + request.param)


def of_kind(kind, events):
    return [event for event in events if event["kind"] == kind]


def assert_holds(events, expected):
    """Each event has at least the expected keys."""
    events = [event for event in events if event["kind"] not in ("run", "gap")]
    assert len(events) == len(expected)
    assert [{key: e.get(key) for key in keys} for e, keys in zip(events, expected)] == expected


def test_every_etdump_event_decodes(flatring, capture):
    events = flatring.events(capture("kinds"))
    elements = struct.pack("<6h", 1, -2, 3, -4, 5, -6).hex()
    tensor = {"dtype": "int16", "sizes": [2, 3], "strides": [3, 1], "data": elements}
    assert_holds(
        events,
        [
            {"kind": "allocation", "allocator": 1, "size": 4096, "run_name": "Execute"},
            {"kind": "span", "delegate_id": 7, "start": 110, "end": 130, "instruction": 1},
            {"kind": "span", "delegate_id": "fused", "end": 170, "metadata": "010203"},
            {"kind": "span", "name": "outer", "start": 100, "end": 200, "instruction": 1},
            {"kind": "span", "delegate_id": 8, "start": 2**32, "end": 3 * 2**32 + 5},
            {"kind": "value", "instruction": 3, "value": -5_000_000_000},
            {"kind": "value", "instruction": 4, "value": 0.25},
            {"kind": "value", "instruction": 5, "value": True, "output": True},
            {"kind": "value", "instruction": 6, "tensors": [tensor]},
        ],
    )


def test_whole_system_events_decode(flatring, folder):
    assert_holds(
        flatring.events(folder / "system.ram"),
        [
            {"name": "region", "arguments": {"bytes": 2**40, "mode": "fast", "gain": 1.5}},
            {"name": "matmul", "agent": 1, "start": 30, "end": 50},
            {"name": "upload", "size": 2**33, "start": 60, "end": 90},
            {"kind": "counter", "name": "stalls", "value": 12},
            {"kind": "instant", "name": "done", "start": 99},
        ],
    )
    spans = of_kind("span", flatring.events(folder / "system.etdp"))
    assert {"region", "matmul", "upload"} <= {span["name"] for span in spans}


def test_digests_equal_the_hosts(flatring, folder, run_suite):
    ours, hosts = (flatring.events(f / "digests.ram") for f in (folder, run_suite("host")))
    assert ["digest" in event["tensors"][0] for event in of_kind("value", ours)] == [True, True]
    assert ours == hosts


def test_refusals_reach_the_host(flatring, capture):
    summary = flatring.json("summary", capture("refusals"))
    assert [row["name"] for row in summary["rows"]] == ["after"]
    assert summary["health"]["lost"] == 2


def test_misaligned_data_arrives_intact(flatring, capture):
    source = b"abcdefghijklmnopqrstuvwxyz0123456789"
    for offset in range(8):
        events = flatring.events(capture(f"unaligned{offset:03}"))
        (span,) = of_kind("span", events)
        assert (span["delegate_id"], span["end"]) == (source[-1 - offset :].decode(), 2**41)
        assert span.get("metadata", "") == source[1 : 1 + offset].hex()
        number, dense, strided = of_kind("value", events)
        assert number["value"] == 0x0102030405060708
        elements = source[offset:]
        assert dense["tensors"][0]["data"] == elements[:16].hex()
        assert strided["tensors"][0]["data"] == (elements[:8] + elements[16:24]).hex()


def test_a_dump_written_to_a_buffer_decodes(flatring, folder):
    assert_holds(flatring.events(folder / "buffer.etdp"), [{"name": "span", "end": 2**35}])


def test_twenty_operators_fit_one_kib(flatring, capture):
    summary = flatring.json("summary", capture("twenty"))
    counts = {row["name"]: row["count"] for row in summary["rows"]}
    assert counts == {"OPERATOR_CALL": 20, "kernel": 20}
    assert summary["health"]["lost"] == 0


@pytest.mark.parametrize("name", ["overwritten", "dropped"])
def test_kept_and_lost_add_up(flatring, capture, name):
    spans = of_kind("span", flatring.events(capture(name)))
    lost = flatring.json("summary", capture(name))["health"]["lost"]
    first = lost if name == "overwritten" else 0
    assert len(spans) >= 40
    assert [(span["instruction"], span["start"], span["end"]) for span in spans] == [
        (index, 10 * index, 10 * index + 10) for index in range(first, first + 1000 - lost)
    ]


def test_only_the_last_round_remains_after_reuse(flatring, capture):
    spans = of_kind("span", flatring.events(capture("reused")))
    assert [span["start"] for span in spans] == list(range(3600, 4000, 10))


@pytest.mark.parametrize(
    ("name", "step"),
    [("up016", 14), ("down024", 22), ("up032", 30), ("down032", 30), ("up064", 38)],
)
def test_times_are_exact_across_wraps(flatring, capture, name, step):
    spans = of_kind("span", flatring.events(capture(name)))
    expected = [(index << step, (index + 1) << step) for index in range(12)]
    assert [(span["start"], span["end"]) for span in spans] == expected


def test_the_boards_clock_gives_nanoseconds(flatring, capture):
    summary = flatring.json("summary", capture("board_clock"))
    assert summary["unit"] == "ns"
    assert summary["rows"][0]["total"] >= 1_000_000
