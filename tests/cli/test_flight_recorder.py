# SPDX-License-Identifier: MIT
"""Triggers, categories, and the trace that a reset leaves behind."""

import random
import struct
import subprocess

import pytest

RING_EVENTS = 8 * 30


@pytest.fixture
def capture(build, tmp_path):
    """Runs the scenario. Returns the file that holds its output."""

    def run(*arguments, memory=b""):
        command = [build / "tests" / "cli" / "flight_recorder", *map(str, arguments)]
        (tmp_path / "capture").write_bytes(subprocess.check_output(command, input=memory))
        return tmp_path / "capture"

    return run


def numbers_around_trigger(events, noise):
    assert [event["name"] for event in events].count("overrun") == 1
    return [noise if event["name"] == "overrun" else event["instruction"] for event in events]


@pytest.mark.parametrize("noise", [0, 9990, 10_000, 10_019])
@pytest.mark.parametrize(("before", "after"), [(100, 50), (0, 0), (150, 29)])
def test_the_frozen_ring_holds_the_trigger_and_its_window(flatring, capture, noise, before, after):
    image = capture("trigger", noise, before, after)
    numbers = numbers_around_trigger(flatring.events(image), noise)
    assert numbers == list(range(numbers[0], noise + after + 1))
    assert numbers[0] <= max(0, noise - before)
    assert flatring.json("summary", image)["health"]["lost"] == noise + 10_001 - len(numbers)


@pytest.mark.parametrize("noise", [9990, 10_000, 10_019])
@pytest.mark.parametrize("before", [0, 200])
def test_a_window_larger_than_the_ring_keeps_its_beginning(flatring, capture, noise, before):
    numbers = numbers_around_trigger(
        flatring.events(capture("trigger", noise, before, 5000)), noise
    )
    assert numbers == list(range(numbers[0], numbers[0] + RING_EVENTS))
    assert noise - before - 30 < numbers[0] <= noise - before


def test_resuming_arms_the_trigger_again(flatring, capture):
    image = capture("resume")
    assert [event["name"] for event in flatring.events(image)] == 2 * (
        ["noise"] * 5 + ["overrun"] + ["noise"] * 5
    )
    assert flatring.json("summary", image)["health"]["lost"] == 2 * 9995


def test_masked_categories_take_no_space(flatring, capture):
    image = capture("categories")
    expected = [("kernel", number) for number in range(0, 10_000, 1000)]
    expected.insert(6, ("radio", 5000))
    assert [(event["name"], event["instruction"]) for event in flatring.events(image)] == expected
    assert flatring.json("summary", image)["health"]["lost"] == 0


def test_memory_without_a_whole_header_holds_no_surviving_trace(capture):
    image = capture("categories").read_bytes()
    other_size = image[:52] + struct.pack("<I", 1 << 30) + image[56:]
    for memory in (b"", bytes(4096), random.Random(1).randbytes(4096), image[:255], other_size):
        assert capture("survive", 0, memory=memory).read_bytes() == b""


def test_a_surviving_trace_is_found_at_any_alignment_and_stays_within_its_memory(capture):
    image = capture("categories").read_bytes()
    assert capture("survive", 3, memory=bytes(13) + image + b"more").read_bytes() == image
    assert capture("survive", 0, memory=image[:1000]).read_bytes() == image[:1000]


def test_the_addresses_in_a_surviving_trace_are_not_followed(capture):
    header = capture("categories").read_bytes()[:256]
    memory = header + struct.pack("<I", 0x7FFF_FFF0) * 1000
    assert capture("survive", 0, memory=memory).read_bytes() == memory


def test_an_etdump_in_the_text_form_survives_a_lost_line(flatring, capture):
    log = capture("etdump")
    lines = log.read_text().splitlines()
    log.write_text("\n".join(lines[:20] + lines[21:]))
    assert [event["instruction"] for event in flatring.events(log)] == list(range(100))
    log.write_text("\n".join(lines[:20] + lines[22:]))
    assert "0x14 to 0x15" in flatring("events", log, code=2).stderr
