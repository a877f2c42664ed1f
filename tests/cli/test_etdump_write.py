# SPDX-License-Identifier: MIT
"""The device's ETDumps and the host's exports, read back by the command."""

import struct

import pytest

CASES = ["allocations", "backwards", "cut_names", "differing_outputs", "dropped_tensors", "dtypes"]
CASES += ["interrupts", "lost_start", "not_finite", "nothing", "only_outputs", "random", "shapes"]


@pytest.fixture
def everything(flatring):
    return lambda path: flatring.events(path, "--runs", "--gaps")


def tensors(events):
    return [event["tensors"][0] for event in events if "tensors" in event]


@pytest.mark.parametrize("case", CASES)
def test_a_dump_sent_byte_by_byte_equals_the_ram_image(
    flatring, scenario, everything, tmp_path, case
):
    scenario("etdump_cases", case)
    image = tmp_path / "trace.ram"
    flatring("export", image, "-o", tmp_path / "mended.etdp")
    flatring("export", image, "-o", tmp_path / "unmended.etdp", "--exact")
    events, summary = everything(image), flatring.json("summary", image)
    for name in ("default", "exact", "mended", "unmended"):
        dump = tmp_path / f"{name}.etdp"
        assert everything(dump) == events
        found = flatring.json("summary", dump)
        assert found["rows"] == summary["rows"]
        assert found["health"]["lost"] == summary["health"]["lost"]


def test_tensors_are_the_same_at_any_base_offset(flatring, scenario, tmp_path):
    wanted = ["010203", struct.pack("<2f", 0.5, -2).hex(), struct.pack("<q", 2**40).hex()]
    for skew in range(64):
        scenario("etdump_cases", "three_tensors", skew)
        found = tensors(flatring.events(tmp_path / "default.etdp"))
        assert [tensor["data"] for tensor in found] == wanted


def test_every_shape_and_dtype_comes_back(flatring, scenario, tmp_path):
    scenario("etdump_cases", "shapes")
    found = tensors(flatring.events(tmp_path / "default.etdp"))
    assert [(tensor["sizes"], tensor["strides"], tensor["data"]) for tensor in found[:3]] == [
        ([], [], "07"),
        ([0, 3], [3, 1], ""),
        ([1, 3, 2, 2], [12, 1, 6, 3], bytes(range(12)).hex()),
    ]
    scenario("etdump_cases", "dtypes")
    found = {t["dtype"]: t["data"] for t in tensors(flatring.events(tmp_path / "default.etdp"))}
    assert len(found) == 24
    assert found["bfloat16"] == found["unknown_31"] == "0140" * 3
    assert found["uint64"] == "0140" * 12


@pytest.mark.parametrize(
    ("case", "report"),
    [
        ("allocations", "withheld 1, null 0, renamed 0"),
        ("interrupts", "withheld 3, null 0, renamed 0"),
        ("dropped_tensors", "withheld 0, null 2, renamed 0"),
        ("differing_values", "withheld 0, null 0, renamed 2"),
    ],
)
def test_the_device_reports_what_the_inspector_will_not_see(scenario, case, report):
    assert scenario("etdump_cases", case).splitlines() == [
        f"default: {report}",
        "exact: withheld 0, null 0, renamed 0",
    ]


def test_a_missing_debug_buffer_is_told_from_an_overwritten_tensor(flatring, scenario, tmp_path):
    scenario("etdump_cases", "dropped_tensors")
    (tmp_path / "default.bin").unlink()
    dump = tmp_path / "default.etdp"
    missing = [tensor["missing"] for tensor in tensors(flatring.events(dump))]
    assert missing == ["dropped", "overwritten", "unavailable"]
    assert "--tensors" in flatring("events", dump).stderr


@pytest.mark.parametrize(
    ("hz", "options"),
    [
        (48_000_000, "--source_time_scale cycles --target_time_scale cycles"),
        (1_000_000, "--source_time_scale us --target_time_scale ms"),
        (1_000_000_000, "--source_time_scale ns --target_time_scale ms"),
    ],
)
def test_an_export_prints_the_inspectors_time_scale(flatring, scenario, tmp_path, hz, options):
    scenario("etdump_cases", "allocations")
    result = flatring("export", "trace.ram", "-o", "out.etdp", "--clock-hz", hz, cwd=tmp_path)
    assert options in result.stderr
    assert "Withheld 1 allocation" in result.stderr
    assert not (tmp_path / "out.bin").exists()


def test_an_export_never_overwrites_its_input_with_tensors(flatring, scenario, tmp_path):
    scenario("etdump_cases", "three_tensors")
    capture = (tmp_path / "trace.ram").rename(tmp_path / "board.bin")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "board.bin" in flatring("export", capture, "-o", tmp_path / "board.etdp", code=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_export_keeps_a_bin_file_that_is_no_debug_buffer(flatring, scenario, tmp_path):
    scenario("etdump_cases", "three_tensors")
    (tmp_path / "firmware.bin").write_text("the firmware")
    result = flatring("export", "trace.ram", "-o", "firmware.etdp", code=2, cwd=tmp_path)
    assert "firmware.bin" in result.stderr
    assert (tmp_path / "firmware.bin").read_text() == "the firmware"
    for _ in range(2):  # its own is replaced
        flatring("export", "trace.ram", "-o", "out.etdp", cwd=tmp_path)


@pytest.mark.parametrize("name", ["default", "exported"])
def test_a_debug_buffer_with_other_bytes_gives_none(flatring, scenario, tmp_path, name):
    scenario("etdump_cases", "three_tensors")
    flatring("export", "trace.ram", "-o", "exported.etdp", cwd=tmp_path)
    dump, buffer = tmp_path / f"{name}.etdp", tmp_path / f"{name}.bin"
    buffer.write_bytes(buffer.read_bytes().replace(b"\1\2\3", b"\1\2\4"))
    found = tensors(flatring.events(dump))
    assert [tensor.get("missing") for tensor in found] == ["unavailable", None, None]
    assert "another dump" in flatring("events", dump).stderr


@pytest.mark.parametrize("around", [b"", b"booting\r\n"])
def test_tensors_that_follow_their_dump_on_one_link_are_read(flatring, scenario, tmp_path, around):
    scenario("etdump_cases", "three_tensors")
    dump, buffer = tmp_path / "default.etdp", tmp_path / "default.bin"
    capture = tmp_path / "uart.log"
    capture.write_bytes(around + dump.read_bytes() + buffer.read_bytes() + around)
    assert tensors(flatring.events(capture)) == tensors(flatring.events(dump))
    capture.write_bytes(capture.read_bytes() * 3)
    assert tensors(flatring.events(capture, "--pick", "all")) == tensors(flatring.events(dump)) * 3


def test_an_export_writes_both_files_or_neither(flatring, scenario, tmp_path):
    scenario("etdump_cases", "three_tensors")
    (tmp_path / "out.etdp").write_text("earlier")
    (tmp_path / "out.bin").mkdir()
    before = set(tmp_path.iterdir())
    flatring("export", "trace.ram", "-o", "out.etdp", code=2, cwd=tmp_path)
    assert (tmp_path / "out.etdp").read_text() == "earlier"
    assert set(tmp_path.iterdir()) == before


def test_several_captures_stay_apart_in_one_export(flatring, scenario, tmp_path):
    scenario("etdump_cases", "random")
    (tmp_path / "trace.ram").rename(tmp_path / "first.ram")
    scenario("etdump_cases", "three_tensors")
    captures = [tmp_path / "first.ram", tmp_path / "trace.ram"]
    flatring("export", *captures, "-o", tmp_path / "both.etdp")
    found, wanted = flatring.events(tmp_path / "both.etdp"), flatring.events(*captures)
    assert len({event["source"] for event in found}) == 2
    assert [event | {"source": ""} for event in found] == [e | {"source": ""} for e in wanted]
