# SPDX-License-Identifier: MIT
"""Finding the trace in a file: other bytes around it, several traces, holes and bad input."""

import gzip
import random
import re
import resource
import shutil
import subprocess

import pytest

NOISE = random.Random(4).randbytes(5000)


@pytest.fixture
def content(subjects):
    return lambda name: (subjects / name).read_bytes()


def essence(events):
    return {(event["kind"], event.get("start"), event.get("end")) for event in events}


def one_message(result, path):
    assert result.stdout == ""
    assert re.fullmatch(f"flatring: {re.escape(str(path))}: .+; .+\n", result.stderr)
    return result.stderr


@pytest.mark.parametrize("name", ["trace.etdp", "trace.ram"])
@pytest.mark.parametrize("before", [0, 1, 4099])
def test_trace_is_found_among_other_bytes(name, before, content, save, flatring):
    expected = flatring.events(save(content(name)))
    path = save(NOISE[:before] + content(name) + b"ED00 flatRING" + NOISE)
    assert flatring.events(path, "--strict") == expected


@pytest.mark.parametrize("name", ["trace.etdp", "trace.ram"])
def test_standard_input_is_a_capture(name, content, save, flatring):
    path = save(content(name))
    piped = subprocess.check_output([flatring.path, "events", "-", "--json"], input=content(name))
    assert piped.decode() == flatring("events", path, "--json").stdout
    assert "only once" in flatring("events", "-", "-", code=2, input="").stderr


def test_stale_rings_are_listed_and_never_chosen(content, subjects, save, flatring):
    half_made = content("other.ram")[:40] + bytes(400)
    memory = [NOISE, content("other.ram"), b"flatRING", NOISE, half_made, content("trace.ram")]
    path = save(b"".join(memory))
    result = flatring("summary", path, code=2)
    assert result.stdout == ""
    assert "--pick" in result.stderr
    listed = re.findall(r"#(\d): ring at 0x\w+, build id (\w+), at byte (\d+)", result.stderr)
    assert listed == [("1", "b1b2b3b4", "5000"), ("2", "a1a2a3a4", str(sum(map(len, memory[:5]))))]

    old, live = (flatring.events(subjects / name) for name in ("other.ram", "trace.ram"))
    assert flatring.events(path, "--pick", 1, "--strict") == old
    assert flatring.events(path, "--pick", 2, "--strict") == live
    for both in ("all", "1,2"):
        assert len(flatring.events(path, "--pick", both)) == len(old) + len(live)


@pytest.mark.parametrize("pair", [("trace.ram", "trace.etdp"), ("other.etdp", "trace.etdp")])
def test_etdump_left_in_memory_is_not_merged(pair, content, save, flatring):
    path = save(content(pair[0]) + bytes(64) + content(pair[1]))
    assert "may be stale" in flatring("events", path, code=2).stderr
    assert flatring.events(path, "--pick", 2) == flatring.events(save(content(pair[1]), "one"))


def test_binary_dumps_on_a_console_are_all_read(content, save, flatring):
    path = save(b"boot\r\n" + content("other.etdp") + b"boot\r\n" + content("trace.etdp"))
    assert "reading 2 of these 2 traces" in flatring("events", path).stderr


@pytest.fixture
def stream(build):
    return subprocess.check_output([build / "tests/cli/streams", "clock_changes"])


@pytest.mark.parametrize("form", ["xxd", "base64", "esp-hex"])
def test_stream_is_read_from_a_text_form(form, stream, spell, save, flatring):
    expected = flatring.events(save(stream, "binary"))
    assert flatring.events(save(spell(form, stream))) == expected != []


def test_stream_after_a_ring_is_read_unless_they_share_a_memory(stream, content, save, flatring):
    sent = save(content("trace.ram") + b"boot\r\n" + stream)
    assert "reading 2 of these 2 traces" in flatring("events", sent).stderr
    copied = save(content("trace.ram") + bytes(16) + stream)
    assert "may be stale" in flatring("events", copied, code=2).stderr


@pytest.mark.parametrize("suffix", [".etdp", ".db"])
def test_traces_exported_together_are_read_together(suffix, subjects, flatring, tmp_path):
    merged = tmp_path / f"merged{suffix}"
    flatring("export", subjects / "trace.ram", subjects / "other.ram", "-o", merged)
    result = flatring("events", merged, "--json")
    assert "--pick" not in result.stderr
    assert result.stdout.count('"conv2d"') == 5 * 16
    assert flatring("events", merged, "--json", "--pick", 2).stdout.count('"conv2d"') == 2 * 16


@pytest.mark.parametrize("pick", ["0", "2", "-1", "1,", "one", "9" * 30])
def test_pick_must_name_a_trace(pick, subjects, flatring):
    path = subjects / "trace.ram"
    assert "names no trace" in one_message(flatring("events", path, f"--pick={pick}", code=2), path)


@pytest.mark.parametrize("form", ["gdb-words", "intel-hex"])
def test_lost_line_of_a_ram_image_invents_no_event(form, content, spell, save, flatring):
    whole = flatring.events(save(content("trace.ram")))
    lines = spell(form, content("trace.ram")).splitlines(keepends=True)
    losses = 0
    for lost in range(20, len(lines), 5):
        path = save("".join(lines[:lost] + lines[lost + 1 :]))
        events = flatring.events(path)
        assert essence(events) <= essence(whole), lost
        assert len(events) >= len(whole) - 30, "a hole costs one page at most"
        if events != whole:
            losses += 1
            assert "lacks a part" in flatring("events", path, "--strict", code=1).stderr
    assert losses > 10


@pytest.mark.parametrize("form", ["esp-hex", "base64"])
def test_lost_line_without_an_address_costs_the_rest_of_a_full_ring(
    form, scenario, spell, save, flatring, tmp_path
):
    scenario("sample_ring", "full.ram", 12, "frozen")
    whole = essence(flatring.events(tmp_path / "full.ram"))
    lines = spell(form, (tmp_path / "full.ram").read_bytes()).splitlines(keepends=True)
    for lost in range(len(lines) // 3, len(lines) - 1, len(lines) // 20):
        path = save("".join(lines[:lost] + lines[lost + 1 :]))
        assert essence(flatring.events(path)) < whole, lost
        assert "seems to have lost lines" in flatring("events", path, "--strict", code=1).stderr


def test_listing_that_lost_the_header_says_so(content, spell, save, flatring):
    lines = spell("jlink", content("trace.ram")).splitlines(keepends=True)
    path = save("".join(lines[1:]))
    assert "include the start" in one_message(flatring("events", path, code=2), path)


def test_rows_without_addresses_end_where_zephyr_dropped_some(content, spell, save, flatring):
    lines = spell("zephyr", content("trace.ram")).splitlines(keepends=True)
    path = save("".join([*lines[:150], "--- 7 messages dropped ---\n", *lines[157:]]))
    whole = flatring.events(save(content("trace.ram"), "whole"))
    events = flatring.events(path)
    assert 0 < len(events) < len(whole)
    assert essence(events) == essence(whole[: len(events)])


def test_tensors_come_from_beside_the_dump_or_from_the_option(subjects, content, save, flatring):
    expected = flatring.events(subjects / "trace.etdp")
    alone = save(content("trace.etdp"), "alone.etdp")
    assert flatring.events(alone) != expected
    assert "--tensors" in flatring("events", alone).stderr
    assert flatring.events(alone, "--tensors", subjects / "trace.bin") == expected
    save(content("trace.bin"), "debug_buffer.bin")
    assert flatring.events(save(content("trace.etdp"), "etdump.bin")) == expected


def test_a_dump_is_never_taken_for_tensors(content, save, flatring):
    expected = flatring.events(save(content("trace.etdp"), "alone.etdp"))
    assert flatring.events(save(content("trace.etdp"), "copy.bin")) == expected
    assert flatring.events(save(content("trace.etdp"), "copy.etdp")) == expected


def test_one_debug_buffer_cannot_serve_two_dumps(subjects, flatring):
    dumps = subjects / "trace.etdp", subjects / "other.etdp"
    result = flatring("events", *dumps, "--tensors", subjects / "trace.bin", code=2)
    assert "belongs to one ETDump" in result.stderr


def test_clock_rate_replaces_the_stated_one_openly(subjects, flatring):
    path = subjects / "trace.ram"
    assert "replaces the 1000000 Hz" in flatring("events", path, "--clock-hz", 5).stderr
    assert "cannot be 0" in flatring("events", path, "--clock-hz", 0, code=2).stderr


@pytest.mark.parametrize("option", ["--elf", "--pte", "--tensors"])
def test_missing_file_of_an_option_is_named(option, subjects, flatring, tmp_path):
    absent = tmp_path / "absent"
    one_message(flatring("events", subjects / "trace.etdp", option, absent, code=2), absent)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\0", "no trace found"),
        (NOISE, "no trace found"),
        (b"Booting\nED00 flatRING\nDone\n", "no trace found"),
        (gzip.compress(NOISE), "unpack it"),
        (b"\x7fELF" + NOISE, "--elf"),
        (b"\x1c\0\0\0ET12" + NOISE, "--pte"),
        (NOISE.hex().encode(), "hold no trace"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_foreign_file_is_refused_with_its_cause(data, cause, save, flatring):
    path = save(data)
    assert cause in one_message(flatring("summary", path, code=2), path)


def test_folder_and_missing_file_are_refused(flatring, tmp_path):
    assert "directory" in one_message(flatring("summary", tmp_path, code=2), tmp_path)
    absent = tmp_path / "absent"
    assert "cannot open" in one_message(flatring("summary", absent, code=2), absent)


def test_truncated_etdump_is_refused(content, save, flatring):
    dump = content("trace.etdp")
    for size in (1, 11, 12, 13, 100, len(dump) - 1):
        path = save(dump[:size])
        assert "truncated" in one_message(flatring("summary", path, code=2), path)


def test_thousand_inputs_need_few_open_files(subjects, flatring, tmp_path):
    for index in range(1000):
        for suffix in (".etdp", ".bin"):
            shutil.copy(subjects / f"other{suffix}", tmp_path / f"{index}{suffix}")

    def conv_count(*paths):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

        return flatring("events", *paths, "--json", preexec_fn=limit_files).stdout.count("conv2d")

    assert conv_count(*tmp_path.glob("*.etdp")) == 1000 * conv_count(tmp_path / "0.etdp") > 0


# Quadratic work on any of these would take hours, and so pass the command's time limit.
LARGE = 2 << 20
HOSTILE = {
    "noise": lambda: random.Random(1).randbytes(LARGE),
    "one long line of base64": lambda: b"QUJD" * (LARGE // 4),
    "one long line of hex": lambda: b"1c " * (LARGE // 3),
    "one long line of addresses": lambda: b"0x1000 <0x1000: " * (LARGE // 16),
    "one long line of an array": lambda: b"0x1," * (LARGE // 4),
    "unfinished colour codes": lambda: b"\x1b[1;" * (LARGE // 4),
    "open quotes": lambda: b'echo "AAAA\n' * (LARGE // 11),
    "markers": lambda: b"ED00flatRING" * (LARGE // 12),
    "overlapping dumps": lambda: (b"\0\0\x10\0\x08\0\0\0ED00" + b"\xff" * 21) * (LARGE // 33),
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_large_input_without_a_trace_is_refused_in_bounded_memory(kind, save, flatring):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (64 * LARGE, 64 * LARGE))

    path = save(HOSTILE[kind]())
    one_message(flatring("summary", path, code=2, preexec_fn=limit_memory), path)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["sumary", "trace.etdp"], "sumary is not a command"),
        (["trace.etdp"], "flatring summary CAPTURE"),
        (["summary", "trace.etdp", "--clock-hz", "48e6"], "digits only"),
    ],
)
def test_wrong_usage_says_what_to_type(flatring, arguments, advice):
    assert advice in flatring(*arguments, code=2).stderr
