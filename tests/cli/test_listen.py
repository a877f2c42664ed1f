# SPDX-License-Identifier: MIT
"""flatring listen, on pseudo-terminals and on servers that each test starts on the loopback."""

import fcntl
import os
import pty
import signal
import socket
import struct
import subprocess
import termios
import time

import pytest
import stream_frames as frames
from stream_frames import record


@pytest.fixture(scope="module")
def steady():
    return record("steady").stdout


@pytest.fixture
def server():
    """Bound, so that its port is this test's; it refuses connections until it listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        bound.settimeout(60)
        yield bound


def address(server):
    return f"127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture
def listen(flatring, tmp_path):
    """Starts the command, with the output live.bin."""
    started = []

    def start(source, *options, stderr=subprocess.PIPE):
        command = [flatring.path, "listen", source, "-o", "live.bin", *options]
        started.append(subprocess.Popen(command, cwd=tmp_path, stderr=stderr, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def finish(process, code=0):
    messages = process.communicate(timeout=60)[1]
    assert process.returncode == code, messages
    return messages


def serve(server, data):
    server.listen()
    with server.accept()[0] as connection:
        connection.sendall(data)


def wait_until_saved(folder, size):
    deadline = time.monotonic() + 60
    while sum(path.stat().st_size for path in folder.glob("live.bin*")) < size:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("scheme", ["", "tcp:", "tcp://"])
def test_a_disconnection_leaves_the_whole_capture(listen, server, steady, tmp_path, scheme):
    process = listen(scheme + address(server), "--wait", "60", "--strict")
    serve(server, steady)
    assert f"{len(frames.split(steady))} frames, 600 events, 0 lost." in finish(process)
    assert (tmp_path / "live.bin").read_bytes() == steady


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_whole_frames(flatring, listen, server, steady, tmp_path, stop):
    whole = frames.join(frames.split(steady)[:30])
    server.listen()
    process = listen(address(server))
    with server.accept()[0] as connection:
        connection.sendall(steady[: len(whole) + 25])
        wait_until_saved(tmp_path, len(whole))
        process.send_signal(stop)
        finish(process)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [whole]
    flatring("summary", tmp_path / "live.bin", "--strict")


def test_a_serial_port_is_made_raw_and_set_to_the_rate(listen, tmp_path):
    data = record("tensors").stdout
    assert len(set(data)) == 256
    board, port = pty.openpty()
    process = listen(os.ttyname(port), "--baud", "921600")
    assert process.stderr.readline().startswith("Listening")
    assert termios.tcgetattr(port)[4] == termios.B921600
    with open(board, "wb") as wire:
        wire.write(data)
        wire.flush()
        wait_until_saved(tmp_path, len(data))
    os.close(port)
    assert "400 events, 0 lost" in finish(process)
    assert (tmp_path / "live.bin").read_bytes() == data


@pytest.mark.parametrize("baud", [74_880, 250_000])
def test_a_rate_need_not_be_a_standard_one(listen, baud):
    board, port = pty.openpty()
    settings = termios.tcgetattr(port)
    settings[0] |= termios.IXOFF
    termios.tcsetattr(port, termios.TCSANOW, settings)
    process = listen(os.ttyname(port), "--baud", str(baud))
    assert process.stderr.readline().startswith("Listening")
    tcgets2 = 0x802C542A  # Linux's request for 44 bytes of settings, which end with both rates
    assert struct.unpack("36x2I", fcntl.ioctl(port, tcgets2, bytes(44))) == (baud, baud)
    assert not termios.tcgetattr(port)[0] & termios.IXOFF
    os.close(board)
    os.close(port)


def test_a_terminal_shows_counts_and_losses_while_the_link_is_up(
    flatring, listen, server, tmp_path
):
    data = record("dead_sink").stdout
    (tmp_path / "saved.bin").write_bytes(data)
    kept = len(flatring.events(tmp_path / "saved.bin"))
    screen, terminal = pty.openpty()
    server.listen()
    process = listen(address(server), "--strict", "--duration", "60", stderr=terminal)
    os.close(terminal)
    with server.accept()[0] as connection:
        connection.sendall(data)
        shown = b""
        while f"{kept} events, {10_005 - kept:,} lost".encode() not in shown:
            shown += os.read(screen, 4096)
    assert b"Saved" not in shown
    finish(process, code=1)
    os.close(screen)


def test_damage_and_reboots_are_counted(listen, server, steady):
    process = listen(address(server), "--wait", "60")
    parts = frames.split(steady)
    serve(server, frames.join(parts[:10] + parts[11:]) + steady)
    assert "1,194 events, 6 lost, 1 bad frame, 2 streams" in finish(process)


def test_the_text_form_is_counted_and_saved_with_the_rest_of_the_console(listen, server, tmp_path):
    process = listen(address(server), "--wait", "60")
    log = record("text_flushed_often").stdout
    serve(server, log)
    assert "600 events, 0 lost" in finish(process)
    assert (tmp_path / "live.bin").read_bytes() == log


def test_other_bytes_are_saved_with_a_hint(listen, server, tmp_path):
    process = listen(address(server), "--wait", "60")
    serve(server, b"wrong rate \xfa")
    assert "check --baud" in finish(process)
    assert (tmp_path / "live.bin").read_bytes() == b"wrong rate \xfa"


def test_silence_keeps_the_earlier_capture(listen, server, tmp_path):
    (tmp_path / "live.bin").write_text("earlier")
    server.listen()
    assert "nothing came" in finish(listen(address(server), "--duration", "0.01"), code=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_wrong_sources_are_refused_with_the_fix(listen, server, tmp_path):
    (tmp_path / "saved.bin").write_text("a file")
    board, port = pty.openpty()
    for arguments, fix in [
        ([address(server)], "start the server"),
        ([address(server), "--baud", "9600"], "leave it out"),
        ([address(server), "--duration", "-1"], "positive"),
        ([f":{server.getsockname()[1]}"], "HOST:PORT"),
        (["tcp:127.0.0.1"], "HOST:PORT"),
        (["127.0.0.1:port"], "HOST:PORT"),
        (["no_such_port"], "check the path"),
        (["saved.bin"], "flatring summary"),
        ([os.ttyname(port), "--baud", "0"], "check --baud"),
        ([os.ttyname(port), "--baud", str(2**32 + 9600)], "check --baud"),
    ]:
        assert fix in finish(listen(*arguments), code=2)
    assert [path.name for path in tmp_path.iterdir()] == ["saved.bin"]
    os.close(board)
    os.close(port)
