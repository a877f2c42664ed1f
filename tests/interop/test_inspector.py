# SPDX-License-Identifier: MIT
"""Each trap of ExecuTorch's Inspector, against the device's default dump and the host's export."""

import math

import pytest
import torch
from inspector import inspect, open_and_print, printed, rows, verifies

BOTH = pytest.mark.parametrize("writer", ["device", "host"])
BYTES = bytes([1, 64] * 12)  # of each tensor in the case "dtypes"


@pytest.fixture
def opened(flatring, scenario, tmp_path):
    def run(case, writer, *arguments):
        scenario("etdump_cases", case, *arguments)
        if writer == "device":
            return open_and_print(tmp_path / "default.etdp")
        flatring("export", tmp_path / "default.etdp", "-o", tmp_path / "host.etdp")
        return open_and_print(tmp_path / "host.etdp")

    return run


def blocks(inspector):
    """Each block's name, and how many runs it averages."""
    return [(block.name, len(block.events[-1].perf_data.raw)) for block in inspector.event_blocks]


def values(block):
    return {row._instruction_id: row.debug_data[0] for row in block.events if row.debug_data}


def samples_of(inspector):
    return sum(len(row.perf_data.raw) for row in rows(inspector) if row.perf_data)


@pytest.mark.parametrize(
    "case",
    [
        *("allocations", "backwards", "cut_names", "differing_outputs", "differing_values"),
        *("dropped_tensors", "dtypes", "list_outputs", "not_finite", "nothing", "only_outputs"),
    ],
)
def test_the_trap_is_real(scenario, tmp_path, case):
    scenario("etdump_cases", case)
    assert verifies(tmp_path / "exact.etdp")
    with pytest.raises(Exception):  # noqa: B017 - it fails in many ways
        printed(inspect(tmp_path / "exact.etdp"))


@BOTH
@pytest.mark.parametrize("case", ["allocations", "backwards"])
def test_spans_show_beside_what_it_cannot_open(opened, case, writer):
    assert [row.name for row in rows(opened(case, writer))][-2:] == ["conv", "relu"]


@BOTH
def test_interrupts_do_not_keep_it_from_averaging(opened, writer):
    assert blocks(opened("interrupts", writer)) == [("Execute", 3)]


@BOTH
def test_runs_whose_values_differ_keep_their_own(opened, writer):
    inspector = opened("differing_values", writer)
    assert [values(block)[0].item() for block in inspector.event_blocks] == [0, 1, 2]
    assert inspector.event_blocks[0].name == "Execute"


@BOTH
def test_runs_whose_outputs_differ_open_and_those_without_still_merge(opened, writer):
    inspector = opened("differing_outputs", writer)
    assert [block.run_output for block in inspector.event_blocks] == [[1], [2], []]
    assert [runs for _, runs in blocks(inspector)] == [1, 1, 2]


@BOTH
def test_a_tensor_list_may_be_an_output(opened, writer):
    for block in opened("list_outputs", writer).event_blocks:
        assert [tensor.tolist() for tensor in block.run_output[0]] == [[1, 2], [1, 2]]


def test_the_host_shows_every_repeat_of_an_operator(opened):
    inspector = opened("repeats", "host")
    names = [row.name for row in rows(inspector)]
    assert names == ["7", "7", "7", "add", "add #2", "add #3", "conv", "relu"]
    assert blocks(inspector) == [("Execute", 2)]


def test_the_device_leaves_repeats_to_the_host(opened):
    assert [row.name for row in rows(opened("repeats", "device"))] == ["7", "add", "conv", "relu"]


@BOTH
def test_a_run_that_lost_its_start_is_named_so(flatring, opened, tmp_path, writer):
    inspector = opened("lost_start", writer)
    (first, _), second = blocks(inspector)
    assert first.startswith("Execute (partial)")
    assert second == ("Execute", 3)  # of 71 slots each, in a ring of 240
    assert samples_of(inspector) == len(flatring.events(tmp_path / "trace.ram"))


@BOTH
def test_every_dtype_opens(opened, writer):
    shown = {
        key - 100: value for key, value in values(opened("dtypes", writer).event_blocks[0]).items()
    }
    plain = {0: torch.uint8, 1: torch.int8, 2: torch.int16, 3: torch.int32, 4: torch.int64}
    plain |= {5: torch.float16, 6: torch.float32, 7: torch.float64, 12: torch.int8, 13: torch.uint8}
    plain |= {14: torch.int32, 16: torch.uint8, 17: torch.uint8, 22: torch.uint16, 27: torch.uint16}
    converted = {15: torch.bfloat16, 23: torch.float8_e5m2, 24: torch.float8_e4m3fn}
    converted |= {25: torch.float8_e5m2fnuz, 26: torch.float8_e4m3fnuz}
    converted |= {28: torch.uint32, 29: torch.uint64}
    assert shown.pop(11).tolist() == [True, False, True]
    for number, dtype in (plain | converted if writer == "host" else plain).items():
        wanted = torch.frombuffer(bytearray(BYTES), dtype=dtype, count=3)
        assert shown.pop(number).tolist() == wanted.tolist(), number
    if writer == "host":
        assert bytes(shown.pop(31).tolist()) == BYTES[:6]
    assert shown == ({} if writer == "host" else dict.fromkeys([*converted, 31]))


@BOTH
def test_shapes_open_and_channels_last_is_never_scrambled(opened, writer):
    shown = values(opened("shapes", writer).event_blocks[0])
    elements = torch.arange(12, dtype=torch.int8)
    assert shown[10].tolist() == 7
    assert shown[11].shape == (0, 3)
    assert torch.equal(shown[13], elements.view(1, 3, 4))
    if writer == "host":
        assert torch.equal(shown[12], elements.as_strided((1, 3, 2, 2), (12, 1, 6, 3)))
    else:
        assert shown[12] is None


@BOTH
def test_nan_and_infinity_open(opened, writer):
    first, second = map(values, opened("not_finite", writer).event_blocks)
    assert math.isnan(first[13].item())
    assert second[14] == 2.5
    scalars = [str(None if first[key] is None else first[key].item()) for key in (10, 11, 12)]
    assert scalars == (["nan", "-inf", "nan"] if writer == "host" else ["None"] * 3)


@BOTH
def test_names_cut_inside_a_character_open(opened, writer):
    names = [row.name.rstrip("\ufffd") for row in rows(opened("cut_names", writer))]
    assert names == ["café cr", "fourteen bytes", "id"]


@BOTH
def test_a_dropped_tensor_is_none_and_the_rest_are_whole(opened, writer):
    shown = values(opened("dropped_tensors", writer).event_blocks[0])
    assert (shown[10], shown[11]) == (None, None)
    assert shown[12].tolist() == [9] + [0] * 599


@BOTH
@pytest.mark.parametrize(("case", "outputs"), [("nothing", []), ("only_outputs", [5])])
def test_a_trace_without_spans_prints(opened, case, outputs, writer):
    (block,) = opened(case, writer).event_blocks
    assert [row.name for row in block.events] == ["(no spans)"]
    assert block.run_output == outputs


def test_a_mix_of_everything_opens_and_the_host_shows_every_span(flatring, opened, tmp_path):
    opened("random", "device")
    events = flatring.events(tmp_path / "trace.ram")
    spans = [event for event in events if event["kind"] == "span" and event.get("task", 0) < 2]
    inspector = opened("random", "host")
    placeholders = sum(row.name == "(no spans)" for row in rows(inspector))
    assert samples_of(inspector) - placeholders == len(spans)


def test_tensors_are_the_same_at_any_base_offset(opened):
    for skew in range(64):
        shown = values(opened("three_tensors", "device", skew).event_blocks[0])
        assert [shown[key].tolist() for key in (10, 11, 12)] == [[1, 2, 3], [0.5, -2], [2**40]]


def test_each_sample_opens_after_an_export(flatring, samples, tmp_path):
    for sample in sorted((samples / "etdump").glob("*.etdp")):
        if sample.stem != "half_rejected":
            flatring("export", sample, "-o", tmp_path / sample.name)
            spans = sum(event["kind"] == "span" for event in flatring.events(sample))
            assert samples_of(open_and_print(tmp_path / sample.name)) == spans
