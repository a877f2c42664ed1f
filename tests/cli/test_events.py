# SPDX-License-Identifier: MIT
"""The keys and the text of `flatring events`, on a capture with every kind of event."""

import pytest


@pytest.fixture(name="capture")
def capture_fixture(scenario, tmp_path):
    scenario("every_kind")
    return tmp_path / "every_kind.ram"


def only(events, **wanted):
    (found,) = [event for event in events if wanted.items() <= event.items()]
    return found


def test_each_kind_of_span_has_its_keys(flatring, capture):
    events = flatring.events(capture)
    copied = only(events, name="copied")
    start = copied["start"]
    assert copied == {
        "kind": "span",
        "run": 1,
        "run_name": "Execute",
        "bundled_input": 2,
        "name": "copied",
        "chain": 0,
        "instruction": 2,
        "start": start,
        "end": start + 10,
        "start_ns": start * 1000,
        "end_ns": (start + 10) * 1000,
    }
    assert only(events, kind="span", delegate_id="fused")["metadata"] == "00ff"
    assert not {"name", "metadata", "other_clock"} & set(only(events, delegate_id=5))
    assert "start_ns" not in only(events, delegate_id=6, start=5_000_000_000, other_clock=True)
    assert only(events, name="tick", task=0x8003)["task_name"] == "timer"
    region = only(events, name="prepare", category="io", correlation=77)
    assert region["arguments"] == {"rows": 4, "gain": 0.25, "mode": "fast"}
    dispatch = only(events, kind="span", type="dispatch", agent_name="npu", queue=2, stream=3)
    assert (dispatch["grid"], dispatch["counters"]) == ([8, 4, 1], {"stalls": 12})
    assert only(events, kind="span", type="copy", size=4096)["destination_address"] == "0x100000000"
    assert "end" not in only(events, kind="open_span", name="unfinished", instruction=9)


def test_values_memory_and_counters_have_their_keys(flatring, capture):
    events = flatring.events(capture)
    assert only(events, kind="value", type="int64")["value"] == -7
    assert only(events, kind="value", output_index=1)["value"] == 2.5
    assert only(events, kind="value", delegate_id="fused")["value"] is True
    assert only(events, kind="value", instruction=2)["tensors"] == [
        {
            "dtype": "int8",
            "sizes": [2, 3],
            "strides": [1, 2],
            "scale": 0.5,
            "zero_point": -1,
            "data": "010203040506",
        }
    ]
    (dropped,) = only(events, kind="value", output=True)["tensors"]
    assert (dropped["missing"], "data" in dropped) == ("dropped", False)
    assert [dropped["digest"][key] for key in ("min", "max", "mean")] == [0, 6, 0.21]
    assert [item["data"] for item in only(events, type="tensor_list")["tensors"]] == ["01", ""]
    assert only(events, kind="allocation", size=64, allocator=1)["name"] == "arena"
    assert only(events, kind="deallocation")["address"] == "0x20000100"
    assert only(events, kind="counter", name="current")["value"] == 1.5


def test_runs_are_listed_on_request_empty_ones_too(flatring, capture):
    events = flatring.events(capture)
    empty, execute, *rest = flatring.events(capture, "--runs")
    assert empty == {"kind": "run", "run": 0, "run_name": "Empty"}
    assert (execute["kind"], execute["allocators"]) == ("run", ["arena"])
    assert rest == events


def test_the_text_has_a_line_for_each_event_and_run(flatring, capture):
    heading, *lines = flatring("events", capture).stdout.splitlines()
    assert heading.split() == ["start", "(ns)", "duration", "kind", "name"]
    assert len(lines) == len(flatring.events(capture, "--runs"))
    (copied,) = [line.split() for line in lines if "copied" in line]
    assert copied[1:] == ["10000", "span", "copied", "instruction=2"]
