# SPDX-License-Identifier: MIT
"""Streams from the device library, read by the command."""

import dataclasses
import itertools
import random

import pytest
import stream_frames as frames
from stream_frames import record, steps_of

STEADY_STEPS = list(range(600))


@pytest.fixture
def read(flatring, tmp_path):
    """Returns the events and the health of these bytes."""

    def run(data, *options):
        path = tmp_path / "stream.bin"
        path.write_bytes(data)
        return flatring.events(path, *options), flatring.json("summary", path, *options)["health"]

    return run


@pytest.fixture(scope="module")
def steady():
    return record("steady").stdout


def whole_tensors(events):
    values = [event for event in events if "data" in event.get("tensors", [{}])[0]]
    for value in values:
        number = value["instruction"]
        expected = bytes((number + index) % 256 for index in range(number % 50 * 9 + 1))
        assert value["tensors"][0]["data"] == expected.hex()
    return [value["instruction"] for value in values]


def by_source(events):
    return [list(group) for _, group in itertools.groupby(events, lambda event: event["source"])]


def test_a_trace_ten_times_the_ring_arrives_whole_and_needs_no_elf(read, steady):
    events, health = read(steady)
    assert steps_of(events) == STEADY_STEPS
    assert events[-1]["end_ns"] - events[-1]["start_ns"] == 1000 * (599 % 7 + 1)
    assert health == health | {"lost": 0, "damaged": 0, "warnings": []}


def test_frames_are_as_documented(steady):
    parts = frames.split(steady)
    assert [part.sequence for part in parts] == list(range(len(parts)))
    assert (parts[0].type, parts[-1].type) == (frames.STATUS, frames.CLOSING)


@pytest.mark.parametrize("sink", ["trickle", "all_or_none", "channel_256", "channel_16", "dma"])
def test_every_kind_of_sink_gets_the_same_events_in_whole_frames(read, steady, sink):
    data = record(sink).stdout
    assert len(frames.split(data)) == len(frames.split(steady))
    assert read(data) == read(steady)


@pytest.mark.parametrize("sink", ["text_channel_256", "text_channel_16"])
def test_a_small_channel_that_takes_all_or_nothing_carries_every_line_of_text(read, steady, sink):
    data = frames.text_data(record(sink).stdout.decode().splitlines())
    assert read(data) == read(steady)


def test_a_busy_sink_with_room_for_frames_is_offered_only_whole_ones(read):
    assert steps_of(read(record("large_channel").stdout)[0]) == STEADY_STEPS


def test_a_packed_stream_stays_small_when_drained_after_every_span(read):
    data = record("packed").stdout
    events, health = read(data)
    assert steps_of(events) == list(range(6)) * 500
    assert health == health | {"lost": 0, "checked": True, "warnings": []}
    assert len(data) < 4 * len(events)


def test_text_lines_carry_a_packed_stream(read):
    assert read(record("packed_text").stdout) == read(record("packed").stdout)


def test_a_late_listener_reads_a_packed_stream_from_its_next_reset(read):
    data = record("packed").stdout
    whole, _ = read(data)
    events, health = read(data[3000:])
    assert len(events) > len(whole) / 2
    assert [event["start"] for event in events] == [item["start"] for item in whole[-len(events) :]]
    assert health["lost"] == len(whole) - len(events)


def test_a_dead_sink_stalls_nothing_and_draining_resumes_at_the_same_byte(read):
    data = record("dead_sink").stdout
    frames.split(data)
    events, health = read(data)
    steps = steps_of(events)
    assert steps[:5] == [0, 1, 2, 3, 4], "the frame that was under way"
    assert steps[5:] == list(range(steps[5], 10_005)), "the newest events"
    assert len(steps) >= 5 + 7 * 6
    assert (health["lost"], health["damaged"]) == (10_005 - len(steps), 0)


def test_losses_after_the_last_counts_are_still_the_devices(read):
    parts = frames.split(record("dead_sink").stdout)
    events, health = read(frames.join(parts[:-1]))
    assert health["lost"] == 10_005 - len(events)
    assert "did not arrive" not in str(health)
    assert "does not end with a flush" in str(health)


def test_tensors_larger_than_a_frame_are_joined_across_laps(read):
    events, health = read(record("tensors").stdout)
    assert whole_tensors(events) == list(range(200))
    assert health["warnings"] == []


def test_a_lost_frame_of_tensor_bytes_costs_one_tensor(read):
    parts = frames.split(record("tensors").stdout)
    del parts[[index for index, part in enumerate(parts) if part.type == frames.TENSORS][60]]
    events, health = read(frames.join(parts))
    assert (len(events), len(whole_tensors(events))) == (400, 199)
    assert (health["lost"], health["damaged"]) == (0, 1)


def test_what_interrupts_overwrite_during_a_copy_is_never_sent(read):
    run = record("preempted")
    events, health = read(run.stdout)
    steps = steps_of(events)
    assert steps == sorted(set(steps))
    assert len(whole_tensors(events)) > 100
    assert health["lost"] == 2 * int(run.stderr) - len(events) > 0
    assert health["damaged"] == 0


def test_draining_ends_although_the_sink_logs(read):
    run = record("logging_sink")
    assert steps_of(read(run.stdout)[0]) == list(range(int(run.stderr)))


def test_more_literals_than_the_stream_remembers_and_the_longest_name(read):
    names = [event["name"] for event in read(record("many_names").stdout)[0]]
    assert names == [f"n{number:03}" for number in range(150)] * 2 + ["x" * 600]


def test_every_kind_of_event_reads_as_from_memory(flatring, scenario, tmp_path):
    scenario("every_kind")
    streamed = flatring.events(tmp_path / "every_kind.stream", "--runs")
    assert streamed == flatring.events(tmp_path / "every_kind.ram", "--runs")
    assert {"open_span", "value", "counter", "allocation"} < {event["kind"] for event in streamed}


def test_clock_changes_and_sleep_hold_after_their_records_are_overwritten(read):
    events, health = read(record("clock_changes").stdout)
    assert health["lost"] > 400
    lengths = {event["name"]: event["end_ns"] - event["start_ns"] for event in events[-2:]}
    assert lengths == {"before sleep": 50_000 - 25 * 40, "across": 50_000 + 5_000_000 + 25 * 40}


def test_a_late_listener_gets_the_clock_and_names_from_the_repeats(read, steady):
    events, health = read(steady[5001:12000])
    steps = steps_of(events)
    assert len(steps) > 100
    assert steps == list(range(steps[0], steps[-1] + 1))
    assert "start_ns" in events[0]
    assert health["lost"] == steps[0]
    assert "lacks the first" in str(health)


def test_one_page_decodes_alone(read, steady):
    page = [part for part in frames.split(steady) if part.type == frames.PAGE][3]
    events, health = read(bytes(page))
    assert [event["end"] - event["start"] for event in events] == [5, 6, 7, 1, 2, 3]
    assert "listen for longer" in str(health)


def test_damage_is_listed_by_offset_and_fails_strict(flatring, read, steady, tmp_path):
    parts = frames.split(steady)
    assert parts[10].type == frames.PAGE
    offset = len(frames.join(parts[:10]))
    events, health = read(steady[: offset + 50] + b"printf\n" + steady[offset + 50 :])
    assert (len(steps_of(events)), health["lost"], health["damaged"]) == (594, 6, 1)
    assert f"offset {offset} for {len(bytes(parts[10])) + 7} bytes" in str(health)
    flatring("summary", tmp_path / "stream.bin", "--strict", code=1)


def test_a_banner_and_a_farewell_are_no_damage(read, steady):
    assert read(b"booting\n" + steady + b"done\n") == read(steady)


def test_a_repeated_frame_counts_once(read, steady):
    parts = frames.split(steady)
    assert steps_of(read(frames.join(parts[:11] + parts[10:]))[0]) == STEADY_STEPS


def test_a_frame_of_unknown_type_is_skipped(read, steady):
    parts = frames.split(steady)
    parts.insert(5, dataclasses.replace(parts[0], type=99, payload=b"odd size"[:7]))
    for number, part in enumerate(parts):
        part.sequence = number
    events, health = read(frames.join(parts))
    assert (steps_of(events), health["damaged"]) == (STEADY_STEPS, 0)
    assert "newer flatring" in str(health)


def test_a_newer_stream_format_is_refused(flatring, steady, tmp_path):
    parts = [dataclasses.replace(part, version=3) for part in frames.split(steady)]
    (tmp_path / "newer").write_bytes(frames.join(parts))
    assert "update the tool" in flatring("summary", tmp_path / "newer", code=2).stderr


@pytest.mark.parametrize("lost_at_boot", [0, 1000])
def test_identical_boots_stay_apart(read, steady, lost_at_boot):
    events, _ = read(steady[:9000] + steady[lost_at_boot:], "--pick", "all")
    first, second = map(steps_of, by_source(events))
    assert first == STEADY_STEPS[: len(first)]
    assert second == STEADY_STEPS[-len(second) :]
    assert len(first) > 200 and len(second) > 550


def test_attaching_again_begins_another_trace_with_its_own_names(read):
    first, second = by_source(read(record("attach_again").stdout, "--pick", "all")[0])
    assert steps_of(first) == [0, 1, 2]
    assert [event["name"] for event in second] == ["second"]


def test_a_stream_waits_for_a_snapshot_and_leaves_it_what_it_consumes(read):
    events, health = read(record("beside_snapshot").stdout, "--pick", "all")
    assert list(map(steps_of, by_source(events))) == [[0, 1, 2], [6, 7, 8]]
    assert health["lost"] == 3, "the snapshot's events are not in the capture"


def test_two_tracers_share_a_link(read):
    events, health = read(record("two_tracers").stdout, "--pick", "all")
    first, second = by_source(events)
    assert steps_of(first) == [event["instruction"] for event in second] == list(range(10))
    assert health["damaged"] == 0


def test_freezing_closes_the_stream_with_the_open_spans(read):
    events, health = read(record("frozen").stdout)
    assert (events[-1]["kind"], events[-1]["name"]) == ("open_span", "stuck")
    assert (steps_of(events), health["lost"]) == ([0, 1, 2], 1)
    assert "flush" not in str(health)


def test_frames_are_found_among_noise_and_markers(read, steady):
    noise = random.Random(1).randbytes(100_000) + (frames.MARKER + b"\1\3\0\x10\4") * 10_000
    assert steps_of(read(noise + steady + noise)[0]) == STEADY_STEPS
