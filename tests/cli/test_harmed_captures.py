# SPDX-License-Identifier: MIT
"""What terminals, shells and log collectors do to a capture is undone, or else named."""

import json
import random

import pytest
import text_forms
from stream_frames import record


@pytest.fixture
def events_of(flatring, save):
    return lambda content: flatring.events(save(content), "--strict")


@pytest.fixture
def dump(subjects):
    return (subjects / "trace.etdp").read_bytes()


@pytest.mark.parametrize("width", [20, 64, 79])
@pytest.mark.parametrize(("before", "after"), [("", ""), ("I (123) app: ", ""), ("", "[12:00] ")])
def test_checked_lines_may_be_wrapped(events_of, width, before, after):
    log = record("text_flushed_often").stdout.decode()
    folded = text_forms.folded("".join(before + line for line in log.splitlines(True)), width)
    assert events_of("".join(after + line for line in folded.splitlines(True))) == events_of(log)


@pytest.mark.parametrize("kind", ["stream", "etdump"])
def test_added_returns_are_undone_where_that_can_be_proved(flatring, save, events_of, dump, kind):
    data = record("tensors").stdout if kind == "stream" else dump
    assert b"\n" in data
    harmed = b"a banner from the host\n" + data.replace(b"\n", b"\r\n")
    assert events_of(harmed) == events_of(b"\n" + data)
    assert "CR LF" in flatring("events", save(harmed)).stderr


def test_added_returns_in_an_unchecked_image_are_named(flatring, scenario, save, tmp_path):
    scenario("sample_ring", "running.ram", 12, "running")
    image = (tmp_path / "running.ram").read_bytes()
    assert b"\n" in image
    assert "CR LF" in flatring("events", save(image.replace(b"\n", b"\r\n")), code=2).stderr
    assert "CR LF" not in flatring("events", save(b"a line\r\n" * 99 + image)).stderr


@pytest.mark.parametrize("seed", range(3))
def test_hex_rows_may_have_the_length_of_each_write(events_of, dump, seed):
    chance, rows, at = random.Random(seed), [], 0
    while at < len(dump):
        size = 4 if at < 40 else chance.choice([1, 2, 3, 4, 4, 8, 13, 40])
        rows.append(dump[at : at + size].hex())
        at += size
    assert events_of("\n".join(rows)) == events_of(dump)


@pytest.mark.parametrize("name", ["trace.etdp", "trace.ram"])
@pytest.mark.parametrize(
    "layout",
    [
        lambda at, row: f"{at:08x}: {text_forms.numbers(row, 2)}",
        lambda at, row: f"{at:08x}:  {text_forms.numbers(row, 2)}    |{text_forms.column(row)}|",
        lambda at, row: f"{at:08x}: {row.hex(' ', -2)}",
        lambda at, row: f"{at:#x} <a::b<c::d<e>::f>::g+{at % 512}>:\t{text_forms.numbers(row, 4)}",
    ],
    ids=["probe-rs", "pyocd", "xxd without its text", "gdb in a template"],
)
def test_listings_of_words_read_as_the_binary_does(events_of, subjects, name, layout):
    data = (subjects / name).read_bytes()
    assert events_of(text_forms.rows(data, 16, layout)) == events_of(data)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("form", ["arm-current", "jlink"])
def test_typeset_text_may_be_in_a_wide_encoding(events_of, dump, spell, form, encoding):
    text = spell(form, dump).replace(" ", "\u202f").replace('"', "\u201d")
    assert events_of(text.encode(encoding)) == events_of(dump)


@pytest.mark.parametrize("form", ["arm-current", "zephyr"])
def test_a_log_may_lie_in_json_records(events_of, dump, spell, form):
    padded = dump + bytes(20_000)
    lines = spell(form, padded).splitlines(keepends=True)
    parts = [part for line in lines for part in text_forms.cut(line, 16 << 10)]
    docker = "\n".join(json.dumps({"time": "2031-02-03T04:05:06Z", "log": part}) for part in parts)
    assert events_of(docker) == events_of(dump)
    listed = json.dumps([{"level": "info", "msg": line.rstrip()} for line in lines], indent=2)
    assert events_of(listed) == events_of(dump)


HARMS = {
    "PowerShell": lambda data: data.decode("cp437").encode("utf-16"),
    "zero bytes": lambda data: data.replace(b"\0", b""),
    "UTF-8": lambda data: data.decode(errors="replace").encode(),
    "git lfs pull": lambda data: f"version https://git-lfs.github.com/spec/v1\nsize {len(data)}\n",
}


@pytest.mark.parametrize("cause", HARMS)
def test_harm_that_cannot_be_undone_is_named(flatring, save, subjects, dump, cause):
    for data in (record("steady").stdout, dump, (subjects / "trace.ram").read_bytes()):
        assert cause in flatring("summary", save(HARMS[cause](data)), code=2).stderr
