# SPDX-License-Identifier: MIT
"""What is different on Windows. It runs only under Wine, with the Linux build as the reference."""

import os
import pty
import re
import shutil
import signal
import subprocess
import termios
import time

import emulation
import pytest
import stream_frames as frames
import wine

pytestmark = pytest.mark.windows

# No code page of Windows has all of these, and the last takes two units of UTF-16.
FOREIGN = "Jürgen's след 跟踪 🙂"


def output_of(program, *arguments, **options):
    result = subprocess.run([program, *arguments], capture_output=True, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def with_drive(path):
    return "Z:" + str(path).replace("/", "\\")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def stream():
    data = frames.record("tensors").stdout
    assert len(set(data)) == 256  # a text stream would change or stop at \r, \n and Ctrl-Z
    return data


@pytest.fixture
def com_port():
    """A port with a number above 9, with the two ends of the terminal behind it."""
    board, port = pty.openpty()
    name = f"COM{100 + int(os.path.basename(os.ttyname(port)))}"
    link = wine.PREFIX / "dosdevices" / name.lower()
    link.unlink(missing_ok=True)
    link.symlink_to(os.ttyname(port))
    with open(board, "wb", buffering=0) as wire:
        yield name, wire, port
    link.unlink()
    os.close(port)


def test_the_program_needs_only_what_windows_has(flatring):
    program = flatring.path.with_name("flatring.exe")
    headers = output_of("x86_64-w64-mingw32-objdump", "-p", program).decode().lower()
    needed = set(re.findall(r"dll name: (\S+)\.dll", headers))
    assert "kernel32" in needed
    assert needed <= {"kernel32", "msvcrt", "mswsock", "ws2_32"}


@pytest.mark.parametrize(
    "command",
    [
        ["summary"],
        ["summary", "--json"],
        ["events", "--json"],
        ["export", "--to", "csv", "-o", "-"],
        ["export", "--to", "perfetto", "-o", "-"],
    ],
    ids=" ".join,
)
def test_standard_input_and_output_carry_the_same_bytes_as_on_linux(flatring, stream, command):
    expected = output_of(emulation.FLATRING, *command, "-", input=stream)
    assert expected
    assert output_of(flatring.path, *command, "-", input=stream) == expected


@pytest.mark.parametrize("form", ["csv", "etdump", "html", "npy", "perfetto"])
def test_an_export_under_any_name_is_the_same_as_on_linux(flatring, stream, tmp_path, form):
    for system, program in (("linux", emulation.FLATRING), ("windows", flatring.path)):
        folder = tmp_path / system / FOREIGN
        folder.mkdir(parents=True)
        (folder / FOREIGN).write_bytes(stream)
        for _ in ("new", "replacing"):
            output_of(program, "export", FOREIGN, "--to", form, "-o", f"{FOREIGN}.out", cwd=folder)
    assert contents(tmp_path / "windows") == contents(tmp_path / "linux")


def test_a_database_is_written_and_read_by_a_path_with_a_drive(flatring, subjects, tmp_path):
    (tmp_path / FOREIGN).mkdir()
    database = tmp_path / FOREIGN / f"{FOREIGN} 100%#.db"
    database.write_text("earlier")
    flatring("export", subjects / "trace.ram", "-o", with_drive(database))
    assert list(database.parent.iterdir()) == [database]
    output_of(emulation.FLATRING, "export", subjects / "trace.ram", "-o", tmp_path / "linux.db")
    expected = output_of(emulation.FLATRING, "events", "--json", tmp_path / "linux.db")
    assert output_of(emulation.FLATRING, "events", "--json", database) == expected
    assert output_of(flatring.path, "events", "--json", with_drive(database)) == expected


def test_a_message_names_the_file_in_utf_8(flatring, tmp_path):
    assert f"{FOREIGN}: cannot open" in flatring("summary", FOREIGN, code=2, cwd=tmp_path).stderr


@pytest.mark.parametrize("source", ["trace.ram", "- < trace.ram"])
def test_an_input_is_not_replaced_under_a_name_in_other_case(flatring, subjects, tmp_path, source):
    shutil.copy(subjects / "trace.ram", tmp_path)
    before = contents(tmp_path)
    # Through Windows' shell: Wine cannot say which file a descriptor from Linux is.
    program = with_drive(flatring.path.with_name("flatring.exe"))
    command = ["wine", "cmd", "/c", f"{program} export --to csv -o TRACE.RAM {source}"]
    options = {"cwd": tmp_path, "env": os.environ | wine.SETTINGS, "capture_output": True}
    assert b"also an input" in subprocess.run(command, check=False, **options).stderr
    assert contents(tmp_path) == before


def test_nul_is_a_device(flatring, subjects, tmp_path):
    flatring("export", subjects / "trace.ram", "--to", "csv", "-o", "NUL", cwd=tmp_path)
    assert not contents(tmp_path)


@pytest.mark.parametrize("form", ["csv", "rocpd"])
def test_ctrl_c_leaves_no_part_of_an_export(flatring, tmp_path, form):
    (tmp_path / "long.bin").write_bytes(frames.record("steady").stdout * 60)
    (tmp_path / "out").write_text("earlier")
    before = contents(tmp_path)
    command = [flatring.path, "export", "long.bin", "--pick", "all", "--to", form, "-o", "out"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob("*.part")))
        process.send_signal(signal.SIGINT)
    assert process.returncode != 0
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("prefix", "options", "rate"),
    [("", ["--baud", "921600"], termios.B921600), ("\\\\.\\", [], termios.B57600)],
)
def test_a_com_port_is_read_by_name(flatring, com_port, stream, tmp_path, prefix, options, rate):
    name, wire, port = com_port
    settings = termios.tcgetattr(port)
    settings[4] = settings[5] = termios.B57600
    termios.tcsetattr(port, termios.TCSANOW, settings)
    saved = tmp_path / FOREIGN
    saved.write_text("earlier")
    command = [flatring.path, "listen", prefix + name, "-o", saved, "--duration", "100", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stderr.readline().startswith("Listening")
        assert termios.tcgetattr(port)[4] == rate
        for start in range(0, len(stream), 8192):
            wire.write(stream[start : start + 8192])
            time.sleep(0.12)  # so that reads time out in between
        wait_until(lambda: sum(map(len, contents(tmp_path).values())) >= len(stream) + 7)
        process.send_signal(signal.SIGINT)
        assert "400 events, 0 lost" in process.stderr.read()
    assert process.returncode == 0
    assert saved.read_bytes() == stream
    assert (tmp_path / f"{FOREIGN}.1").read_text() == "earlier"
