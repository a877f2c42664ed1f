# SPDX-License-Identifier: MIT
"""--elf, with a host program as the firmware. tests/target has the 32-bit files."""

import re
import struct
import subprocess

import pytest


@pytest.fixture
def elf(build, require):
    require("readelf")
    return build / "tests/cli/sample_ring"


@pytest.fixture
def build_id(elf):
    notes = subprocess.check_output(["readelf", "--notes", elf], encoding="utf-8")
    return re.search(r"Build ID: (\w+)", notes)[1]


@pytest.fixture
def ring(scenario, tmp_path):
    """A RAM image that was taken while recording went on, so that it lacks the literal names."""

    def record(*build_id):
        scenario("sample_ring", "running.ram", 3, "running", *build_id)
        return tmp_path / "running.ram"

    return record


@pytest.mark.parametrize("digits", [8, 40])
@pytest.mark.windows
def test_elf_supplies_the_literal_names(digits, ring, elf, build_id, subjects, flatring):
    path = ring(build_id[:digits])
    assert flatring.events(path, "--elf", elf) == flatring.events(subjects / "trace.ram")
    assert flatring("events", path, "--elf", elf).stderr == ""


def test_an_elf_of_another_build_is_refused_with_both_ids(ring, elf, build_id, flatring):
    result = flatring("summary", ring("0badc0de"), "--elf", elf, code=2)
    assert "0badc0de" in result.stderr
    assert build_id in result.stderr


def test_an_etdump_of_another_build_is_refused_too(elf, build_id, subjects, flatring):
    message = flatring("summary", subjects / "trace.etdp", "--elf", elf, code=2).stderr
    assert "a1a2a3a4" in message
    assert build_id in message


def test_without_the_elf_times_ids_and_the_build_id_show(ring, subjects, flatring):
    def unnamed(events):
        return [{key: value for key, value in event.items() if key != "name"} for event in events]

    path = ring("0badc0de")
    assert unnamed(flatring.events(path)) == unnamed(flatring.events(subjects / "trace.ram"))
    result = flatring("summary", path)
    assert "conv2d" not in result.stdout
    assert "--elf" in result.stdout + result.stderr
    assert "0badc0de" in result.stdout + result.stderr


def test_match_without_a_build_id_is_called_unverified(ring, elf, flatring):
    result = flatring("events", ring(), "--elf", elf)
    assert "conv2d" in result.stdout
    assert "unverified" in result.stderr


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize("other", ["sample_ring", "streams", "timelines"])
def test_without_a_build_id_only_the_elf_whose_names_begin_there_is_taken(
    other, stripped, ring, build, tmp_path, flatring
):
    elf = tmp_path / "firmware.elf"
    options = ["--strip-all"] if stripped else []
    subprocess.run(["objcopy", *options, build / "tests/cli" / other, elf], check=True)
    if other == "sample_ring":
        assert "conv2d" in flatring("events", ring(), "--elf", elf).stdout
    else:
        assert "no name begins" in flatring("events", ring(), "--elf", elf, code=2).stderr


def test_elf_tells_the_live_ring_from_a_stale_one(ring, elf, build_id, subjects, save, flatring):
    path = save((subjects / "other.ram").read_bytes() + ring(build_id).read_bytes())
    assert flatring.events(path, "--elf", elf, "--strict") == flatring.events(
        subjects / "trace.ram"
    )
    assert re.search("#1: .*b1b2b3b4.*not from", flatring("events", path, "--elf", elf).stderr)
    assert build_id in flatring("events", path, "--elf", elf, "--pick", 1, code=2).stderr


@pytest.mark.windows
def test_elf_without_sections_serves_too(ring, elf, build_id, save, flatring):
    stripped = bytearray(elf.read_bytes())
    struct.pack_into("<Q", stripped, 40, 0)
    struct.pack_into("<3H", stripped, 58, 0, 0, 0)
    result = flatring("events", ring(build_id), "--elf", save(bytes(stripped)))
    assert "conv2d" in result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "no ELF file"),
        (lambda data: data[4:], "no ELF file"),
        (lambda data: data[:20], "truncated"),
        (lambda data: data[:-100], "truncated"),
        (lambda data: data[:5] + b"\2" + data[6:], "not little-endian"),
        (lambda data: data[:16] + b"\1" + data[17:], "object file"),
    ],
)
@pytest.mark.windows
def test_unusable_elf_is_refused_by_name(spoil, cause, ring, elf, save, flatring):
    path = save(spoil(elf.read_bytes()), "spoilt.elf")
    assert re.match(
        f"flatring: {path}: .*{cause}", flatring("events", ring(), "--elf", path, code=2).stderr
    )
