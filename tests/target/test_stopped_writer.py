# SPDX-License-Identifier: MIT
"""Memory copied at any instant holds whole records only, with or without a data cache."""

import itertools

import pytest
from emulation import LEVELS
from single_step import Stepper

EVENTS_A_ROUND = 16
ROUNDS = 3
RING_PAGES, PAGE_SLOTS = 8, 6
# They depend on what else the image holds, such as the clock changes and descriptions so far.
DERIVED_KEYS = ("source", "start_ns", "end_ns", "crosses_gap", "counter", "queue_name")


def facts(event):
    return {key: value for key, value in event.items() if key not in DERIVED_KEYS}


def is_same(event, original):
    """A tensor's bytes may have been overwritten, and are then left out; they are never wrong."""
    tensors = zip(event.get("tensors", []), original.get("tensors", []))
    return facts(event) | {"tensors": 0} == facts(original) | {"tensors": 0} and all(
        kept == whole or ("data" not in kept and kept["sizes"] == whole["sizes"])
        for kept, whole in tensors
    )


def check_images(flatring, images, elf):
    """Each image of the file is a stretch of the true events, which only moves forward."""
    truth = flatring.events(images.with_name("lossless.ram"), "--elf", elf)
    assert len(truth) == ROUNDS * EVENTS_A_ROUND
    health = flatring.json("summary", images, "--no-join", "--pick", "all", "--elf", elf)["health"]
    assert health["damaged"] == 0
    events = flatring.events(images, "--no-join", "--pick", "all", "--elf", elf)
    first, lost, ends, open_names = 0, 0, [0], set()
    for source, image in itertools.groupby(events, lambda event: event["source"]):
        image = list(image)
        opened = [event for event in image if event["kind"] == "open_span"]
        whole = image[: len(image) - len(opened)]
        open_names |= {event.get("name", event.get("delegate_id")) for event in opened}
        for event in opened:
            begun = (event.get("name"), event["start"])
            assert any((span.get("name"), span["start"]) == begun for span in truth), source
        if not whole:
            assert ends == [0], source
            continue
        starts = [index for index in range(first, len(truth)) if is_same(whole[0], truth[index])]
        assert starts, (source, whole[0])
        assert starts[0] - first <= PAGE_SLOTS, source  # a page turn costs one page
        first = starts[0]
        end = first + len(whole)
        assert end <= len(truth), source
        for event, original in zip(whole, truth[first:end]):
            assert is_same(event, original), (source, event, original)
        assert end - ends[-1] in (0, 1), source
        assert first == 0 or len(whole) >= RING_PAGES - 1, source
        if end % EVENTS_A_ROUND != 0:
            assert "outer" in [event.get("name") for event in opened], source
        ends.append(end)
        lost += first
    assert ends[-1] == len(truth)
    # In the middle of a write, the counts may be ahead of the ring.
    assert lost <= health["lost"] < lost + len(ends) / 10
    assert first > len(truth) / 2, "the ring has wrapped"
    assert open_names == {"outer", "new0", "new1", "new2", "tick", "fused", 5}


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("target", ["cortex-m4", "rv32"])
def test_a_writer_stopped_at_any_instruction_leaves_whole_records(
    flatring, firmware, tmp_path, target, level
):
    program = firmware("stepped_writer" + LEVELS[level], target)
    with Stepper(program, tmp_path, "stepped") as processor:
        processor.run_to("begin_steps")
        images = [processor.read_and_step()]
        while images[-1][0] == 0:  # stepped.finished
            image = processor.read_and_step()
            if image != images[-1]:
                images.append(image)
        processor.run_to("take_fault")
        for image in images:
            processor.write(image)
            processor.run_to("take_fault")
    assert len(images) > 500
    (tmp_path / "steps.ram").write_bytes(b"".join(images))
    check_images(flatring, tmp_path / "steps.ram", program.elf)
    check_images(flatring, tmp_path / "handled.bin", program.elf)


@pytest.mark.parametrize("states", ["cleaned.ram", "evicted.ram"])
def test_a_probe_behind_a_write_back_cache_sees_whole_records(flatring, firmware, tmp_path, states):
    program = firmware("cached_writer", "host")
    program.run(tmp_path)
    check_images(flatring, tmp_path / states, program.elf)


def test_dma_behind_a_write_back_cache_sends_whole_frames(flatring, firmware, tmp_path):
    program = firmware("cached_writer", "host")
    program.run(tmp_path)
    truth = flatring.events(tmp_path / "lossless.ram", "--elf", program.elf)
    sent = flatring.events(tmp_path / "dma.bin")
    health = flatring.json("summary", tmp_path / "dma.bin")["health"]
    assert (health["damaged"], health["lost"]) == (0, len(truth) - len(sent))
    assert len(sent) >= RING_PAGES
    assert all(map(is_same, sent, truth[-len(sent) :]))
