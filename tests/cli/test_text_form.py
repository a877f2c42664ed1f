# SPDX-License-Identifier: MIT
"""The lines of flatring::text_sink, as consoles and loggers hand them on."""

import pytest
import stream_frames as frames
from stream_frames import record, steps_of

STEPS = list(range(600))


@pytest.fixture(scope="module")
def lines():
    return record("text").stdout.decode().splitlines()


@pytest.fixture
def read(flatring, tmp_path):
    def run(lines, *options, end="\n", encoding="utf-8"):
        path = tmp_path / "console.log"
        path.write_bytes(end.join(lines).encode(encoding))
        return flatring.events(path, *options), flatring.json("summary", path, *options)["health"]

    return run


def as_text(data):
    return record("text_of_input", data).stdout.decode().splitlines()


@pytest.mark.parametrize("size", [0, 1, 2, 3, 47, 48, 49, 15 * 48, 15 * 48 + 1, 5000])
def test_lines_are_short_and_as_documented(size):
    data = bytes(index * 7 % 256 for index in range(size))
    lines = as_text(data)
    assert frames.text_data(lines) == data
    assert all(len(line) <= 104 for line in lines)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_prefixes_colours_and_foreign_lines_are_harmless(read, lines, encoding):
    log = []
    for number, line in enumerate(lines):
        log += [f"[00:00:{number}.250] \x1b[1;33m<inf> app:{line}\x1b[0m  ", "Done @FR1: QUJD"]
    events, health = read(log, end="\r\n", encoding=encoding)
    assert steps_of(events) == STEPS
    assert health["warnings"] == []


def test_lines_without_line_ends_are_read(read, lines):
    assert steps_of(read(lines, end="")[0]) == STEPS


def test_a_deleted_a_repeated_and_a_cut_line_lose_nothing_and_are_named(read, lines):
    assert len(lines) >= 200
    events, health = read([*lines[:50], *lines[51:120], lines[110], *lines[120:-1], lines[-1][:40]])
    assert steps_of(events) == STEPS
    assert "restored from parity: 0x32 (before line 51 of the log)" in str(health)
    assert f"lines from {len(lines) - 1:#x} on" in str(health)


def test_lines_beyond_repair_are_named_and_cost_only_their_frames(read, lines):
    events, health = read(lines[:50] + lines[52:])
    first, end = (int(lines[number].split(":")[4], 16) for number in (50, 52))
    expected, at, step = [], 0, 0
    for frame in frames.split(frames.text_data(lines)):
        count = frame.payload[31] if frame.type == frames.PAGE else 0
        if at >= end or at + len(bytes(frame)) <= first:
            expected += range(step, step + count)
        at, step = at + len(bytes(frame)), step + count
    assert steps_of(events) == expected != STEPS
    assert health["lost"] == len(STEPS) - len(expected)
    assert "missing or damaged: 0x32 to 0x33 (before line 51 of the log)" in str(health)


def test_any_one_line_of_a_ram_image_may_be_lost_or_garbled(flatring, read, scenario, tmp_path):
    scenario("every_kind")
    expected = flatring.events(tmp_path / "every_kind.ram")
    lines = as_text((tmp_path / "every_kind.ram").read_bytes())
    for index in [*range(18), len(lines) - 2, len(lines) - 1]:
        garbled = [lines[index][:20] + "x" + lines[index][20:]] * (index % 2)
        assert read(lines[:index] + garbled + lines[index + 1 :])[0] == expected


def test_short_lines_between_printf_output_are_restored_too(read):
    lines = record("text_flushed_often").stdout.decode().splitlines()
    assert steps_of(read([line for index, line in enumerate(lines) if index % 19 != 3])[0]) == STEPS


def test_two_lines_may_change_places(read, lines):
    events, health = read([*lines[:40], lines[41], lines[40], *lines[42:]])
    assert (steps_of(events), health["warnings"]) == (STEPS, [])


def test_a_log_may_begin_late(read, lines):
    events, health = read(lines[100:])
    steps = steps_of(events)
    assert steps == STEPS[steps[0] :] and steps[0] < 200
    assert "0x0 to 0x63" in str(health)


@pytest.mark.parametrize("first_boot", [60, None])
def test_identical_boots_in_one_log_stay_apart(read, lines, first_boot):
    events, _ = read([*lines[:first_boot], "booting", *lines], "--pick", "all")
    assert len({event["source"] for event in events}) == 2
    assert steps_of(events)[-600:] == STEPS
