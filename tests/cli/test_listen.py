# SPDX-License-Identifier: MIT
"""flatring listen, on pseudo-terminals and on servers that each test starts on the loopback."""

import fcntl
import os
import pty
import resource
import signal
import socket
import struct
import subprocess
import termios
import time
from contextlib import suppress

import pytest
import stream_frames as frames
import text_forms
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

    def start(source, *options, stderr=subprocess.PIPE, **more):
        # The tests may run under nohup, which the command would honour.
        command = ["env", "--default-signal=HUP", flatring.path, "listen", source]
        command += ["-o", "live.bin", *options]
        # In a session of its own, no signal of a terminal that it opens can reach other processes.
        more |= {"stderr": stderr, "text": True, "start_new_session": True}
        started.append(subprocess.Popen(command, cwd=tmp_path, **more))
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
    while True:
        with suppress(FileNotFoundError):  # the command renames its files meanwhile
            if sum(path.stat().st_size for path in folder.glob("live.bin*")) >= size:
                return
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("scheme", ["", "tcp:", "tcp://"])
@pytest.mark.windows
def test_a_disconnection_leaves_the_whole_capture(listen, server, steady, tmp_path, scheme):
    process = listen(scheme + address(server), "--wait", "60", "--strict")
    serve(server, steady)
    assert f"{len(frames.split(steady))} frames, 600 events, 0 lost." in finish(process)
    assert (tmp_path / "live.bin").read_bytes() == steady


@pytest.mark.parametrize(
    "stop", [pytest.param(signal.SIGINT, marks=pytest.mark.windows), signal.SIGTERM]
)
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
        ([address(server), "--rts-cts"], "leave it out"),
        ([os.ttyname(port), "--rtt-channel", "1"], "HOST:PORT"),
        ([os.ttyname(port), "--stop-bits", "3"], "1 or 2"),
        (["live.bin"], "also the source"),
        (["no_such_port"], "check the path"),
        (["saved.bin"], "flatring summary"),
        ([os.ttyname(port), "--baud", "0"], "check --baud"),
        ([os.ttyname(port), "--baud", str(2**32 + 9600)], "check --baud"),
    ]:
        assert fix in finish(listen(*arguments), code=2)
    assert [path.name for path in tmp_path.iterdir()] == ["saved.bin"]
    os.close(board)
    os.close(port)


@pytest.mark.windows
def test_a_banner_keeps_the_earlier_capture_under_its_name(listen, server, tmp_path):
    (tmp_path / "live.bin").write_text("earlier")
    process = listen(address(server), "--wait", "60")
    serve(server, b"*** Booting ***\n")
    assert "live.bin.new" in finish(process, code=2)
    assert (tmp_path / "live.bin").read_text() == "earlier"
    assert (tmp_path / "live.bin.new").read_text() == "*** Booting ***\n"


@pytest.mark.windows
def test_a_new_capture_moves_each_earlier_one_aside(listen, server, steady, subjects, tmp_path):
    printed = text_forms.arm_current((subjects / "trace.etdp").read_bytes()).encode()
    for data in (steady, printed, b"boot\n" + steady):
        process = listen(address(server), "--wait", "60")
        serve(server, data)
        finish(process)
    saved = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert saved == {"live.bin.1": steady, "live.bin.2": printed, "live.bin": b"boot\n" + steady}


def test_a_full_disk_keeps_what_came(flatring, listen, server, steady, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    process = listen(address(server), "--wait", "60", preexec_fn=limit)
    serve(server, steady)
    assert "is kept" in finish(process, code=2)
    assert (tmp_path / "live.bin").read_bytes() == steady[:5000]
    assert flatring.events(tmp_path / "live.bin")


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGHUP, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_closed_terminal_or_a_kill_keeps_what_came(listen, server, steady, tmp_path, stop, code):
    (tmp_path / "live.bin").write_text("earlier")
    screen, terminal = pty.openpty()
    server.listen()
    process = listen(address(server), stderr=terminal)
    os.close(terminal)
    with server.accept()[0] as connection:
        os.close(screen)
        connection.sendall(steady)
        wait_until_saved(tmp_path, len(steady) + len("earlier"))
        process.send_signal(stop)
        finish(process, code)
    assert (tmp_path / "live.bin").read_bytes() == steady
    assert (tmp_path / "live.bin.1").read_text() == "earlier"


@pytest.mark.parametrize(("lost", "code"), [(0, 0), (4, 1)])
def test_a_port_that_is_plugged_in_again_is_read_on(listen, steady, tmp_path, lost, code):
    parts, saved = frames.split(steady), b""
    process = listen("port", "--wait", "60", "--duration", "3600", "--strict")
    for news, data in (("Listening", parts[:20]), ("after a gap of", parts[20 + lost :])):
        if saved:
            assert "went down" in process.stderr.readline()
        board, port = pty.openpty()
        (tmp_path / "port").symlink_to(os.ttyname(port))
        assert news in process.stderr.readline()
        with open(board, "wb") as wire:
            wire.write(frames.join(data))
            wire.flush()
            saved += frames.join(data)
            wait_until_saved(tmp_path, len(saved))
            (tmp_path / "port").unlink()
            if news != "Listening":
                process.send_signal(signal.SIGINT)
                finish(process, code)
        os.close(port)
    assert (tmp_path / "live.bin").read_bytes() == saved


@pytest.mark.windows
def test_j_link_is_asked_for_the_channel_on_each_connection(listen, server, steady, tmp_path):
    parts = frames.split(steady)
    server.listen()
    process = listen(address(server), "--rtt-channel", "2", "--wait", "60", "--strict")
    for data in (parts[:9], parts[9:]):
        with server.accept()[0] as connection:
            assert connection.recv(99) == b"$$SEGGER_TELNET_ConfigStr=RTTCh;2$$"
            connection.sendall(frames.join(data))
    assert "after a gap of" in finish(process)
    assert (tmp_path / "live.bin").read_bytes() == steady


@pytest.mark.windows
def test_a_link_that_stays_down_fails_a_strict_capture(listen, server, steady):
    process = listen(address(server), "--wait", "1", "--duration", "3600", "--strict")
    serve(server, frames.join(frames.split(steady)[:25]))
    assert "down for the rest" in finish(process, code=1)


@pytest.mark.parametrize("dropped", [0, 1])
@pytest.mark.windows
def test_what_goes_to_a_pipe_gets_the_verdict_too(flatring, server, steady, dropped):
    parts = frames.split(steady)
    data = frames.join(parts[:12] + parts[12 + dropped :])
    command = [flatring.path, "listen", address(server), "-o", "-", "--wait", "60", "--strict"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        serve(server, data)
        assert process.stdout.read() == data
    assert process.returncode == dropped


@pytest.mark.parametrize("options", [[], ["--rts-cts", "--stop-bits", "2"]])
def test_the_line_is_set_as_asked_and_stays_raised(listen, options):
    board, port = pty.openpty()
    both = termios.CRTSCTS | termios.CSTOPB
    settings = termios.tcgetattr(port)
    settings[2] |= termios.HUPCL | (0 if options else both)
    termios.tcsetattr(port, termios.TCSANOW, settings)
    assert listen(os.ttyname(port), *options).stderr.readline().startswith("Listening")
    assert termios.tcgetattr(port)[2] & (both | termios.HUPCL) == (both if options else 0)
    os.close(board)
    os.close(port)
