# SPDX-License-Identifier: MIT
"""Reading the ETDumps of other writers, whole and damaged."""

import re
import struct

import pytest
from etdump_bytes import (
    child,
    follow,
    hide_supplement,
    official_dump,
    share_first_element,
    supplement_position,
    with_checksum,
)

SAMPLES = ["alloc", "delegate", "half_patched", "overflow_sink", "profile", "tutorial", "values"]
DTYPES = {"uint8": 0, "int8": 1, "int16": 2, "int32": 3, "int64": 4, "float16": 5, "float32": 6}
DTYPES |= {"float64": 7, "bool": 11, "bfloat16": 15, "bits16": 22, "uint16": 27}


def tensor_text(tensor):
    shape = f"{tensor['sizes']}{tensor['strides']}".replace(" ", "")
    return f"{DTYPES[tensor['dtype']]}{shape}:{tensor.get('data') or '-'}"


def value_text(event):
    if "tensors" in event:
        kind = "Tensor" if event["type"] == "tensor" else "TensorList"
        return " ".join([kind, *map(tensor_text, event["tensors"])])
    kind = {"int64": "Int", "float64": "Double", "bool": "Bool"}[event["type"]]
    return f"{kind} {event['value']:.17g}"


def expected_lines(event):
    """In the notation of the samples' .expected.txt."""
    if event["kind"] == "run":
        names = enumerate(event.get("allocators", []), start=1)
        return [f"block {event['run_name']}", *(f"allocator {n} {name}" for n, name in names)]
    if event["kind"] == "allocation":
        return [f"alloc id={event['allocator']} size={event['size']}"]
    delegate = event.get("delegate_id", -1)
    ids = f"id=-1 idstr={delegate}" if isinstance(delegate, str) else f"id={delegate} idstr=-"
    if event["kind"] == "value":
        place = f"chain={event['chain'] % 2**64} instr={event['instruction']} {ids}"
        return [f"debug {place} output={event.get('output', False):d} {value_text(event)}"]
    place = f"chain={event['chain']} instr={event['instruction']} {ids}"
    times = f"start={event['start']} end={event['end']}"
    return [
        f"profile name={event.get('name', '-')} {place} meta={event.get('metadata', '-')} {times}"
    ]


def spans(*times, **fields):
    return [{"profile_event": {"start_time": a, "end_time": b, **fields}} for a, b in times]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_reads_as_it_was_logged(flatring, samples, name):
    listing = (samples / "etdump" / f"{name}.expected.txt").read_text().splitlines()
    wanted = [re.sub(r"@-?\d+:", ":", line) for line in listing if not line.startswith("#")]
    events = flatring.events(samples / "etdump" / f"{name}.etdp", "--runs")
    assert [line for event in events for line in expected_lines(event)] == wanted


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_survives_an_export(flatring, samples, tmp_path, name):
    sample, copy = samples / "etdump" / f"{name}.etdp", tmp_path / "copy.etdp"
    wanted = flatring.events(sample, "--runs")
    for options in ([], ["--exact"]):
        flatring("export", sample, "-o", copy, *options)
        assert flatring.events(copy, "--runs") == wanted
    assert flatring.events(hide_supplement(copy), "--runs") == wanted


def test_the_sample_that_its_writer_corrupted_is_called_damaged(flatring, samples):
    message = flatring("summary", samples / "etdump/half_rejected.etdp", code=2).stderr
    assert "half_rejected.etdp" in message
    assert "damaged" in message


def test_a_wrapped_counter_gives_exact_times(flatring, tmp_path):
    top = 2**32
    events = spans((top - 16, 16), (100, 3_000_000_100), (top - 50, top - 40), (5, 9), name="op")
    events[3:3] = spans((top - 2, 3), (0, 77), delegate_debug_id_int=1)
    dump = official_dump(tmp_path / "wraps.etdp", events)
    assert [(event["start"], event["end"]) for event in flatring.events(dump)] == [
        (top - 16, top + 16),
        (top + 100, top + 3_000_000_100),
        (2 * top - 50, 2 * top - 40),
        (2 * top - 2, 2 * top + 3),
        (0, 77),
        (2 * top + 5, 2 * top + 9),
    ]
    assert "32-bit" in " ".join(flatring.json("summary", dump)["health"]["warnings"])


def test_an_unknown_dtype_keeps_its_bytes(flatring, tmp_path):
    def value(dtype, offset):
        tensor = {"scalar_type": dtype, "sizes": [2], "strides": [1], "offset": offset}
        return {"debug_event": {"debug_entry": {"type": "Tensor", "tensor": tensor}}}

    dump = official_dump(tmp_path / "raw.etdp", [value(99, 0), value(1, 4)])
    (tmp_path / "raw.bin").write_bytes(bytes(range(6)))
    assert [event["tensors"][0]["data"] for event in flatring.events(dump)] == ["00010203", "0405"]


def test_shared_offsets_cannot_blow_up_a_small_file(flatring, tmp_path):
    events = spans((1, 2), delegate_debug_metadata=[7] * 50_000) + spans((1, 2)) * 1000
    path = official_dump(tmp_path / "shared.etdp", events[::-1] + events[:1])
    dump = bytearray(path.read_bytes())
    vector = child(dump, follow(dump, child(dump, follow(dump, 4), 1) + 4), 3)
    struct.pack_into("<I", dump, vector + 4, follow(dump, vector + 4 * 1002) - vector - 4)
    share_first_element(dump, vector)
    path.write_bytes(dump)
    assert "size limit" in flatring("summary", path, code=2).stderr


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [([1] * 65, "limit of 64"), ([-1], "negative size"), ([2**40, 2**40], "impossibly large")],
)
def test_an_impossible_shape_is_refused(flatring, tmp_path, sizes, cause):
    entry = {"type": "Tensor", "tensor": {"sizes": sizes, "strides": sizes}}
    dump = official_dump(tmp_path / "shape.etdp", [{"debug_event": {"debug_entry": entry}}])
    assert cause in flatring("events", dump, code=2).stderr


def test_a_newer_supplement_leaves_the_tables_readable(flatring, scenario, tmp_path):
    scenario("etdump_cases", "allocations")
    path = tmp_path / "default.etdp"
    dump = bytearray(path.read_bytes())
    dump[supplement_position(dump) + 2] += 1
    path.write_bytes(with_checksum(dump))
    summary = flatring.json("summary", path)
    assert {row["name"] for row in summary["rows"]} == {"conv", "relu"}
    assert "update flatring" in " ".join(summary["health"]["warnings"])
