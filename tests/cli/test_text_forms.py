# SPDX-License-Identifier: MIT
"""Every text form reads as the binary does, whatever a console or an editor did to it."""

import random
import re

import pytest
import text_forms
from text_forms import FORMS, arm_2024, arm_april_2025, arm_current, encoded

PREFIXES = [
    lambda n: f"[00:00:{n % 60:02}.250,000] \x1b[1;33m<wrn> app: ",
    lambda n: f"\x1b[0;32mI ({990 + n}) app: ",
    lambda n: f"09:15:{n % 60:02}.120 > ",
    lambda n: f"[09:15:02.{n % 1000:03}][I][app:42]: ",
    lambda n: f"[{n * 0.37:10.6f} 0.000310] ",
    lambda n: f"2030-01-02T09:15:02.{n:07}Z 09:15:02.120 -> ",
    lambda n: "00> ",
    lambda n: f"[{n}]",
    lambda n: f"Dec 12 09:15:{n % 60:02} rig board[4711]: ",
]
FOREIGN = [
    "Done",
    "42",
    "HardFault",
    "I [executorch:runner.cpp:120 dump()] made-up message",
    "--Type <RET> for more, q to quit, c to continue without paging--",
    "sensor: 1c 00 00 00 08 00",
    "0x08000130: 00000001",
    "token QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVo=",
    "buffer at 0x2000, size 0x10",
    "================================",
    'state "idle"',
    "température: 21 °C",
]


def with_foreign_lines(text, prefix=lambda n: ""):
    chance = random.Random(1)
    lines = []
    for index, line in enumerate(text.splitlines()):
        lines.append(line)
        if index > 0 and chance.random() < 0.4:
            lines.append(chance.choice(FOREIGN))
    lines = [*FOREIGN, *lines, *FOREIGN]
    return "".join(f"{prefix(n)}{line}\x1b[0m\r\n" for n, line in enumerate(lines))


def prefixed(prefix):
    return lambda text: "".join(f"{prefix(n)}{line}\n" for n, line in enumerate(text.splitlines()))


# Each takes text and gives text or bytes.
CHANGES = {
    **{f"prefix {index}": prefixed(prefix) for index, prefix in enumerate(PREFIXES)},
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "cr cr lf": lambda text: text.replace("\n", "\r\r\n"),
    "blank lines": lambda text: text.replace("\n", " \n\n"),
    "no last line end": str.rstrip,
    "tabs expanded": str.expandtabs,
    "spaces collapsed": lambda text: re.sub("[ \t]+", " ", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "utf-8 with mark": lambda text: text.encode("utf-8-sig"),
    "utf-16 with mark": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: text.encode("utf-16-be"),
    "utf-32 with mark": lambda text: text.replace("\n", "\x1b[0m\r\n").encode("utf-32"),
    "utf-16 appended": lambda text: b"boot\n" * 200 + text.encode("utf-16"),
    "typeset": lambda text: text.replace(" ", "\u202f").replace('"', "\u201d"),
    "line noise first": lambda text: b"\0\xff\xfe\x80\0\n" + text.encode(),
    "foreign lines": with_foreign_lines,
    "foreign lines and prefix": lambda text: with_foreign_lines(text, PREFIXES[0]),
}


@pytest.fixture(params=["trace.etdp", "trace.ram"])
def subject(request, subjects):
    return subjects / request.param


@pytest.fixture
def events_of(flatring, save):
    """The events, as text, of a file's content."""

    def read(content, *options):
        path = save(content, "capture.txt")
        return flatring("events", path, "--json", *options).stdout

    return read


@pytest.mark.parametrize("form", FORMS)
def test_form_reads_as_the_binary_does(form, subject, spell, events_of):
    expected = events_of(subject.read_bytes(), "--strict")
    assert expected.count("\n") > 50
    text = spell(form, subject.read_bytes())
    assert events_of(text, "--strict") == expected
    for name, change in CHANGES.items():
        assert events_of(change(text), "--strict") == expected, name


def test_a_character_outside_ascii_parts_a_prefix_from_the_data(subject, spell, events_of):
    text = prefixed(lambda _: "uart\u2502")(spell("base64", subject.read_bytes()))
    assert events_of(text, "--strict") == events_of(subject.read_bytes())


@pytest.mark.parametrize("form", [*text_forms.PROGRAMS, "jlink", "zephyr", "esp-hex", "arduino"])
def test_last_row_of_any_length_is_read_to_its_last_byte(form, subjects, spell, events_of):
    dump = (subjects / "trace.etdp").read_bytes()
    expected = events_of(dump)
    for lead in (1, 2, 3, 6, 9, 15):
        assert events_of(spell(form, b"\1" * lead + dump)) == expected, lead


@pytest.mark.parametrize(
    "form", ["hexdump", "hexdump-canonical", "od", "od-halves", "xxd-skipping"]
)
def test_star_stands_for_repeated_rows(form, subject, spell, events_of):
    text = spell(form, bytes(4096) + b"\xa5" * 256 + subject.read_bytes() + bytes(999))
    assert "\n*\n" in text
    assert events_of(text, "--strict") == events_of(subject.read_bytes())


def test_milliseconds_before_a_row_are_no_address(subject, events_of):
    text = text_forms.rows(subject.read_bytes(), 16, lambda at, row: f"{at // 5} {row.hex(' ')}")
    assert events_of(text) == events_of(subject.read_bytes())


def test_gdb_symbol_may_hold_spaces_and_brackets(subject, events_of):
    def row(address, piece):
        values = "\t".join(f"{byte:#04x}" for byte in piece)
        return f"{address:#x} <(anonymous namespace)::memory<a, b<1> >+{address % 4096}>:\t{values}"

    text = "(gdb) " + text_forms.rows(subject.read_bytes(), 8, row)
    assert events_of(text) == events_of(subject.read_bytes())


@pytest.mark.parametrize("layout", [arm_2024, arm_april_2025, arm_current])
@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_arm_layout_gives_the_original_bytes(layout, padded, line_end, subjects, events_of):
    dump = (subjects / "trace.etdp").read_bytes()
    expected = events_of(dump)
    for lead in range(3):  # every length modulo 3, with the last byte always needed
        text = layout(bytes(lead) + dump, padded).replace("\n", line_end)
        assert events_of(text) == expected


def test_nothing_in_a_log_is_run_or_used_as_a_path(subjects, flatring, save, tmp_path):
    payload = encoded((subjects / "trace.etdp").read_bytes())
    log = f'touch made\necho "{payload}" | base64 -d >written.bin; touch made\n$(touch made)\n'
    flatring("events", save(log), cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["capture"]


@pytest.mark.parametrize("width", [80, 1 << 20])
def test_arm_log_brings_its_tensors(width, subjects, flatring, events_of):
    dump, tensors = ((subjects / name).read_bytes() for name in ("trace.etdp", "trace.bin"))
    expected = flatring("events", subjects / "trace.etdp", "--json").stdout
    assert expected != events_of(dump)
    text = text_forms.folded(arm_current(dump, tensors=tensors), width)
    assert events_of(text) == expected
    assert events_of(with_foreign_lines(text, PREFIXES[2])) == expected
    assert events_of(text + arm_current(dump), "--pick", 2) == events_of(dump)


@pytest.mark.parametrize("form", FORMS)
def test_dumps_of_several_boots_stay_apart(form, subjects, spell, events_of, flatring, save):
    dumps = [(subjects / name).read_bytes() for name in ("trace.etdp", "other.etdp", "trace.etdp")]
    log = "\n*** Booting ***\n".join(spell(form, dump) for dump in dumps)
    for number, dump in enumerate(dumps, 1):
        assert events_of(log, "--pick", number) == events_of(dump)
    result = flatring("events", save(log), "--json")
    assert "reading 3 of these 3 traces" in result.stderr
    assert result.stdout.count("\n") == sum(events_of(dump).count("\n") for dump in dumps)


@pytest.mark.parametrize("form", ["gdb-words", "jlink", "xxd", "intel-hex", "base64", "zephyr"])
def test_etdump_that_lost_a_line_is_refused(form, subjects, spell, events_of, flatring, save):
    dump = (subjects / "trace.etdp").read_bytes()
    lines = spell(form, dump).splitlines(keepends=True)
    broken = "".join(lines[:30] + lines[31:])
    message = flatring("events", save(broken), code=2).stderr
    assert re.search("lacks 16 bytes of the ETDump at 0x|is truncated", message)

    log = save(broken + "".join(lines))
    assert events_of(log.read_bytes()) == events_of(dump)
    assert flatring.json("summary", log, "--strict", code=1)["health"]["damaged"] == 1


@pytest.mark.parametrize("form", ["gdb-words", "jlink", "hexdump-canonical", "s3-records"])
def test_repeated_lines_are_read_once(form, subject, spell, events_of):
    lines = spell(form, subject.read_bytes()).splitlines(keepends=True)
    text = "".join(lines[:1] + lines[:30] + lines[25:])
    assert events_of(text, "--strict") == events_of(subject.read_bytes())


def test_record_with_a_wrong_checksum_is_missing(subjects, spell, flatring, save):
    lines = spell("intel-hex", (subjects / "trace.etdp").read_bytes()).splitlines()
    lines[30] = lines[30][:12] + ("1" if lines[30][12] == "0" else "0") + lines[30][13:]
    log = save("\n".join(lines))
    assert "lacks 16 bytes" in flatring("events", log, code=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        "00000000  01 02 03 04\n*\nffffffff  01 02 03 04\n",
        "$1 = {0x1, 0x0 <repeats 4000000000 times>}\n",
        "".join(f"{row << 16:#010x}: 01 02\n" for row in range(5000)),
    ],
    ids=["star", "repeats", "gaps"],
)
def test_little_text_cannot_stand_for_unbounded_memory(text, flatring, save):
    assert "more than 256 MiB" in flatring("events", save(text), code=2).stderr


def test_sample_captures_read_as_their_dumps(samples, flatring):
    captures = sorted((samples / "captures").iterdir())
    assert captures
    for capture in captures:
        dump = "values.etdp" if "tensors" in capture.name else "profile.etdp"
        assert flatring.events(capture) == flatring.events(samples / "etdump" / dump), capture.name
