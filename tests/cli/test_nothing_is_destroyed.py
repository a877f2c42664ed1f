# SPDX-License-Identifier: MIT
"""An export that fails or is misdirected leaves every file as it was, and exits in good order."""

import os
import resource
import shutil
import subprocess

import numpy as np
import pytest
from tensor_script import recorder, tensor


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def folder(subjects, tmp_path):
    for name in ("trace.ram", "trace.etdp", "trace.bin", "other.ram"):
        shutil.copy(subjects / name, tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        (["trace.ram"], "trace.ram"),
        (["trace.ram"], "linked"),
        (["-"], "trace.ram"),
        (["trace.etdp"], "trace.bin"),
        (["trace.etdp", "--tensors", "trace.bin"], "./trace.bin"),
        (["trace.ram", "--elf", "firmware"], "firmware"),
    ],
)
@pytest.mark.parametrize("form", ["csv", "rocpd"])
def test_an_output_that_is_any_input_is_refused(flatring, folder, arguments, output, form):
    os.link(folder / "trace.ram", folder / "linked")
    (folder / "firmware.s").write_text(".globl _start\n_start: .long 0\n")
    subprocess.run(
        ["cc", "-nostdlib", "-Wl,--build-id=0xa1a2a3a4", "firmware.s", "-ofirmware"],
        cwd=folder,
        check=True,
    )
    before = contents(folder)
    with (folder / "trace.ram").open() as source:
        command = ["export", *arguments, "--to", form, "-o", output]
        assert "also an input" in flatring(*command, code=2, cwd=folder, stdin=source).stderr
    assert contents(folder) == before


@pytest.mark.windows
def test_a_firmware_beside_an_earlier_dump_is_not_taken_for_its_tensors(flatring, folder):
    flatring("export", "other.ram", "-o", "trace.etdp", cwd=folder)  # its own is replaced
    (folder / "trace.bin").write_bytes(bytes(range(256)) * 64)
    before = contents(folder)
    result = flatring("export", "trace.ram", "-o", "trace.etdp", code=2, cwd=folder)
    assert "trace.bin" in result.stderr
    assert contents(folder) == before


def test_a_folder_of_arrays_is_replaced_whole_or_not_at_all(flatring, scenario, tmp_path):
    def capture(name, value):
        arrays = [np.full(size, value, "i1") for size in (8, 8, 3000)]
        return recorder(scenario, tmp_path)(name, [tensor(*item) for item in enumerate(arrays)])

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2500, 2500))

    old, new, out = capture("old", 3), capture("new", 4), tmp_path / "out"
    flatring("export", new, "--to", "npy", "-o", out, code=2, preexec_fn=limit)
    assert not out.exists()
    flatring("export", old, "--to", "npy", "-o", out)
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    flatring("export", new, "--to", "npy", "-o", out, code=2, preexec_fn=limit)
    assert contents(out) == before
    flatring("export", new, "--to", "npy", "-o", out)
    assert contents(out).keys() == before.keys()
    assert {np.load(path)[0] for path in out.glob("*.npy")} == {4}

    (out / "index.json").write_text('{"another": "program"}')
    assert "index.json" in flatring("export", old, "--to", "npy", "-o", out, code=2).stderr


@pytest.mark.parametrize("state", ["full", "closed", "no reader"])
@pytest.mark.windows
def test_a_broken_standard_error_changes_no_result(flatring, folder, state):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as full:
        options = {
            "full": {"stderr": full},
            "closed": {"preexec_fn": lambda: os.close(2)},
            "no reader": {"stderr": writer},
        }[state]
        for source, code in (("absent", 2), ("trace.ram", 0)):
            command = [flatring.path, "export", source, "-o", "out.etdp"]
            assert subprocess.call(command, cwd=folder, **options) == code
    os.close(writer)
    assert flatring.events(folder / "out.etdp") == flatring.events(folder / "trace.ram")


def test_an_input_that_shrinks_while_it_is_read_is_an_error(flatring, folder):
    os.mkfifo(folder / "later")
    command = [flatring.path, "summary", "later", "--tensors", "trace.bin"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        with (folder / "later").open("wb") as pipe:  # the command has mapped trace.bin by now
            os.truncate(folder / "trace.bin", 0)
            pipe.write((folder / "trace.etdp").read_bytes())
        assert "shrank" in process.stderr.read()
    assert process.returncode == 2
