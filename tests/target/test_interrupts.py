# SPDX-License-Identifier: MIT
"""Real interrupts and real faults, under QEMU, in the middle of logging."""

import re
import struct

import pytest
from emulation import BARE_METAL, LEVELS, call

pytestmark = [
    pytest.mark.parametrize("level", LEVELS),
    pytest.mark.parametrize("target", BARE_METAL),
]

SWEEP_SHIFT = 10


def recorded(flatring, capture):
    return [event for event in flatring.events(capture) if event["kind"] in ("span", "value")]


def check_trial(trial, events):
    """Both sides' events are whole, and in their own tasks. Returns the interrupted address."""
    ours = [event for event in events if not event.get("task")]
    theirs = [event for event in events if event.get("task")]

    def labels(side):
        return [(event["kind"], event.get("delegate_id", event.get("name"))) for event in side]

    assert labels(ours) == [("span", "ours"), ("value", None), ("span", "span")]
    assert labels(theirs) == [("span", "theirs"), *labels(ours)[1:], ("span", "interrupt")]
    for inner, outer in [(ours[0], ours[2]), (theirs[0], theirs[2]), (theirs[2], theirs[3])]:
        assert outer["start"] <= inner["start"] < inner["end"] <= outer["end"]
    assert {event["instruction"] for event in ours + theirs[:3]} == {trial}
    assert ours[1]["tensors"][0]["data"] == struct.pack("<4i", trial, -1, -1, -1).hex()
    number, address, *copies = struct.unpack("<4I", bytes.fromhex(theirs[1]["tensors"][0]["data"]))
    assert (number, copies) == (trial, [address, address])
    return address


def test_an_interrupt_at_every_instruction_loses_nothing(
    firmware, flatring, target, level, tmp_path
):
    program = firmware("interrupt_sweep" + LEVELS[level], target)
    trials = int(program.run(tmp_path, shift=SWEEP_SHIFT))

    addresses = []
    for image in sorted(tmp_path.glob("sweep*.ram")):
        events = recorded(flatring, image)
        for first in range(0, len(events), 7):
            addresses.append(check_trial(len(addresses), events[first : first + 7]))
        spans = [event for event in events if event["kind"] == "span"]
        # Named delegate spans hold whole 64-bit times. The others rely on their order for wraps.
        ends = [span["end"] for span in spans if "delegate_id" not in span]
        assert ends == sorted(ends)
        summary = flatring.json("summary", image)
        assert summary["health"]["lost"] == 0
        ticks = ends[-1] - min(span["start"] for span in spans)
        assert ticks / summary["traces"][0]["clock_hz"] < 0.5, (
            "time jumped by a wrap"
        )  # SysTick: 1.05 s
    assert len(addresses) == trials

    ruler = int(re.search(r"(\w+) t sweep_ruler", call(["llvm-nm", program.elf]))[1], 16)
    assert set(range(ruler, ruler + 64, 2)) <= set(addresses), "the sweep skips instructions"
    assert len(set(addresses)) > 200

    # The dump that was encoded while interrupts kept logging holds an unbroken run of them.
    ticks = [event["instruction"] for event in recorded(flatring, tmp_path / "busy.etdp")]
    lost = flatring.json("summary", tmp_path / "busy.etdp")["health"]["lost"]
    assert len(ticks) > 400
    assert ticks == list(range(lost, lost + len(ticks)))


def test_a_fault_handler_can_log_and_dump_during_a_write(
    firmware, flatring, target, level, tmp_path
):
    points = int(firmware("fault_in_write" + LEVELS[level], target).run(tmp_path))
    assert points > 30

    newest = []
    for point in range(points):
        for capture in (tmp_path / f"fault{point:03}{suffix}" for suffix in (".ram", ".etdp")):
            events = recorded(flatring, capture)
            numbers = [event["instruction"] for event in events]
            assert numbers == list(range(numbers[0], numbers[-1] + 1)), capture.name
            assert len(numbers) > 20, capture.name
            for event in events:
                assert event.get("value", 0x0102030405060708) == 0x0102030405060708
                for tensor in event.get("tensors", []):
                    assert tensor["data"] == struct.pack("<i", event["instruction"]).hex() * 2
            newest.append(numbers[-1])
    assert newest == sorted(newest)
    assert set(newest) == set(range(99, 109))
