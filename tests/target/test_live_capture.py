# SPDX-License-Identifier: MIT
"""Traces taken off emulated boards: over the UART, with gdb after a fault, and across a reset."""

import collections
import re

import emulation
import live_capture
import pytest

HARD_FAULT = 3


def open_spans(events):
    return [(item["name"], item["instruction"]) for item in events if item["kind"] == "open_span"]


@pytest.mark.parametrize("target", emulation.BARE_METAL)
def test_a_uart_stream_far_larger_than_the_ring_loses_nothing(flatring, firmware, tmp_path, target):
    counts = live_capture.listen(firmware("streaming", target), tmp_path)
    capture = tmp_path / "stream.bin"
    events = flatring.events(capture, "--strict")
    assert f"{len(events):,} events, 0 lost." in counts
    assert 8 * 1024 < capture.stat().st_size < 7 * len(events), "packed, and larger than the ring"
    names = collections.Counter(event.get("name") for event in events)
    assert names.pop("tick") > 10
    assert names == {"process": 500, "acquire": 500, "smooth": 2000, None: 5}
    assert [event["run"] for event in events if event.get("name") == "process"] == list(range(500))
    assert [len(item["tensors"][0]["data"]) for item in events if "tensors" in item] == [128] * 5


def test_a_hard_fault_decodes_from_a_gdb_dump_without_the_elf(
    flatring, firmware, require, tmp_path
):
    require("gdb-multiarch")
    log = live_capture.dump_ram(firmware("crash"), tmp_path)
    assert int(re.search(r"xpsr\s+(0x\w+)", log)[1], 16) & 0x1FF == HARD_FAULT
    events = flatring.events(tmp_path / "crash.ram")
    assert open_spans(events) == [("handle_packet", 300), ("dispatch", 300)]
    assert (events[-3]["name"], events[-3]["instruction"]) == ("parse", 300)
    summary = flatring("summary", tmp_path / "crash.ram").stdout
    assert re.search(r"(?is)open.*handle_packet.*dispatch", summary)
    assert flatring.json("summary", tmp_path / "crash.ram")["health"]["lost"] == 903 - len(events)


def test_a_fault_decodes_with_no_help_from_the_firmware(flatring, firmware, require, tmp_path):
    require("gdb-multiarch")
    program = firmware("crash")
    live_capture.dump_ram(program, tmp_path, stop_at="board_fault")
    events = flatring.events(tmp_path / "crash.ram", "--elf", program.elf)
    assert open_spans(events) == [("handle_packet", 300), ("dispatch", 300)]
    assert flatring.events(tmp_path / "crash.ram")[-1]["name"].startswith("name@")


def test_the_memory_of_streaming_firmware_holds_one_trace(flatring, firmware, require, tmp_path):
    require("gdb-multiarch")
    # Starting the timer makes the first call. The second comes after the last block.
    live_capture.dump_ram(
        firmware("streaming"), tmp_path, stop_at="board::stop_timer", call_number=2
    )
    report = flatring.json("summary", tmp_path / "crash.ram", "--strict")
    assert len(report["traces"]) == 1 and report["events"] > 0


def test_the_memory_of_firmware_that_sent_everything_says_so(flatring, firmware, require, tmp_path):
    require("gdb-multiarch")
    live_capture.dump_ram(firmware("streaming"), tmp_path)
    health = flatring.json("summary", tmp_path / "crash.ram")["health"]
    assert (health["lost"], health["damaged"]) == (0, 0)
    assert "a stream or an earlier dump took them all" in str(health["doubts"])


@pytest.mark.parametrize("target", emulation.BARE_METAL)
def test_a_trace_survives_a_reset_and_is_printed_at_the_next_boot(
    flatring, firmware, tmp_path, target
):
    program = firmware("after_reset", target)
    console = program.run(tmp_path)
    assert console.startswith("booting\nbooting\n@FR1")
    (tmp_path / "console.log").write_text(console)
    events = flatring.events(tmp_path / "console.log", "--elf", program.elf)
    assert open_spans(events) == [("read_sensor", 200)]
    assert len(events) > 42
    assert [event["instruction"] for event in events] == list(range(201 - len(events), 201))
