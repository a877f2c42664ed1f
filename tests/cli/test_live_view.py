# SPDX-License-Identifier: MIT
"""What flatring listen shows on a terminal. The board and the screen are pseudo-terminals."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time

import pytest
import stream_frames
from span_script import script_fixture  # noqa: F401
from test_long_streams import firmware

CONTROL = re.compile(r"(\r|\n|\x1b\[[?\d]*[JAhl])")


def screen_of(output):
    """The lines that a terminal of any height shows. It knows only the codes that the view uses."""
    lines, row, column = [""], 0, 0
    for part in CONTROL.split(output.decode(errors="replace")):
        if part == "\r":
            column = 0
        elif part == "\n":
            row += 1
            lines += [""] * (row + 1 - len(lines))
        elif part == "\x1b[J":
            lines[row:] = [lines[row][:column]]
        elif CONTROL.fullmatch(part):
            row -= int(part[2:-1]) if part.endswith("A") else 0
        else:
            lines[row] = lines[row][:column] + part + lines[row][column + len(part) :]
            column += len(part)
    return lines


class Session:
    def __init__(self, flatring, folder, rows):
        self.board, self.port = pty.openpty()
        self.screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, 80, 0, 0))
        self.saved = folder / "live.bin"
        command = [flatring.path, "listen", os.ttyname(self.port), "--baud", "115200"]
        self.process = subprocess.Popen(
            [*command, "-o", self.saved], stderr=terminal, start_new_session=True
        )
        os.close(terminal)
        os.set_blocking(self.board, False)
        self.output = self.unsent = b""

    def until(self, pattern, sending=b""):
        """Returns the screen once all is sent, and a whole refresh matches."""
        self.unsent += sending
        deadline = time.monotonic() + 60
        while True:
            shown = "\n".join(screen_of(self.output))
            is_drawn = re.search(rb"(\x1b\[\d+A|Saved.*\n\s*(\x1b\[J)?)$", self.output[-999:])
            if is_drawn and not self.unsent and re.search(pattern, shown):
                return shown
            assert time.monotonic() < deadline, shown
            wanted = [self.board] if self.unsent else []
            readable, writable, _ = select.select([self.screen], wanted, [], 1)
            if readable:
                self.output += os.read(self.screen, 1 << 16)
            if writable:
                self.unsent = self.unsent[os.write(self.board, self.unsent) :]

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        shown = self.until("Saved")
        assert self.process.wait(60) == 0
        return shown


@pytest.fixture
def watch(flatring, tmp_path):
    sessions = []

    def start(rows=50):
        sessions.append(Session(flatring, tmp_path, rows))
        sessions[-1].until("0 frames")
        return sessions[-1]

    yield start
    for session in sessions:
        session.process.kill()
        session.process.wait()
        for descriptor in (session.board, session.port, session.screen):
            os.close(descriptor)


def cells(shown, name):
    return re.search(rf"\n  {re.escape(name)}  +(.*)", shown)[1].replace(",", "").split()


def assert_agrees(shown, report):
    unit = {"us": 1e3, "ms": 1e6, "s": 1e9}[re.search(r"Hottest spans \((\w+)", shown)[1]]
    error = float(re.search(r"within ([\d.]+)%", shown)[1]) / 100
    whole = sum(row["self"] for row in report["rows"])
    for row in report["rows"]:
        count, p50, p99, longest, share = cells(shown, row["name"])[:5]
        assert int(count) == row["count"]
        assert float(longest) * unit == pytest.approx(row["max"], rel=0.005)
        assert float(p50) * unit == pytest.approx(row["p50"], rel=0.005 + error)
        assert float(p99) * unit == pytest.approx(row["p99"], rel=0.005 + error)
        assert share == f"{100 * row['self'] / whole:.1f}%"
    load = shown[shown.index("Load so far") :]
    for task in report["tasks"]:
        name = task["name"] + (" (idle)" if task.get("idle") else "")
        assert cells(load, name)[0] == f"{task['percent']:.1f}%"


@pytest.mark.parametrize(("form", "runs"), [("drop", 1800), ("packed", 60), ("text", 60)])
def test_the_view_agrees_with_the_summary_while_the_link_is_up(flatring, script, watch, form, runs):
    path = firmware(script(hz=48_000_000, mode=form.replace("text", "drop")), 1, runs=runs)
    data, report = path.read_bytes(), flatring.json("summary", path)
    if form == "text":
        data = stream_frames.record("text_of_input", data).stdout
    session = watch()
    early = session.until(r"Worst so far: inference.*", sending=data[: len(data) // 2])
    assert 0 < int(cells(early, "inference")[0]) < runs
    assert re.search(r"Link: .*/s, [\d,]+ events/s, \d+% of 115,200 baud", early)
    shown = session.until(rf"  inference +{runs:,} ", sending=data[len(data) // 2 :])
    assert_agrees(shown, report)
    assert f"in run {flatring.json('explain', 'inference', path)['run']}\n" in shown
    assert shown.count("Hottest spans") == 1 and "@FR1" not in shown
    assert max(map(len, shown.splitlines()[1:])) <= 80
    assert_agrees(session.stop(), report)
    assert session.saved.read_bytes() == data


def test_console_text_passes_through_between_frames_and_stays_text(watch):
    frames = list(map(bytes, stream_frames.split(stream_frames.record("steady").stdout)))
    frames[3] += b"\x1b[32mtemperature "
    frames[4] += b"21 \xc2\xb0C\x1b[0m\r\n\x1b[2J\xc2\x9bnot a code\n"
    frames[20] = frames[20][:-1] + b"?\n"
    session = watch()
    shown = session.until("shell> \n", sending=b"boot\r\n" + b"".join(frames) + b"done\nshell> ")
    lines = shown.splitlines()
    assert lines[1:3] == ["boot", "temperature 21 °C"]
    assert lines[3].endswith("not a code") and lines[4:6] == ["done", "shell> "]
    assert "6 lost, 1 bad frame" in lines[6]
    assert b"\x1b[2J" not in session.output and b"\xc2\x9b" not in session.output


def test_a_late_start_gets_its_names_and_its_unit_when_they_are_repeated(watch):
    frames = stream_frames.split(stream_frames.record("steady").stdout)
    session = watch()
    session.until(r"Hottest spans \(ticks", sending=stream_frames.join(frames[8:12]))
    shown = session.until(r"\n  even +2\d\d ", sending=stream_frames.join(frames[12:]))
    assert "ticks" not in shown and "0x" not in shown


def test_a_small_screen_gets_fewer_rows_and_any_doubt(script, watch):
    core = script(hz=10**6)
    for layer in range(40):
        core.span(f"\x1b[2Jlayer{layer}" + "x" * 50, 100 + layer)
    session = watch(rows=16)
    data = core.do("region", 800, 650, name="reversed").do("flush").save().read_bytes()
    shown = session.until(r"In doubt: misuse(?s:.*) of 41", sending=data)
    assert len(shown.splitlines()) <= 16 and b"\x1b[2J" not in session.output


def test_a_stream_that_cannot_be_read_is_still_saved(watch):
    frames = stream_frames.split(stream_frames.record("steady").stdout)
    for frame in frames:
        frame.version = 99
    session = watch()
    session.until("goes on without figures", sending=stream_frames.join(frames[:9]))
    session.until(f"{len(frames)} frames", sending=stream_frames.join(frames[9:]))
    session.stop()
    assert session.saved.read_bytes() == stream_frames.join(frames)
