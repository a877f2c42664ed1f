"""Fixtures shared by every Python test. FLATRING_BUILD names the native build folder.

FLATRING_UNDER_WINE names a launcher of flatring.exe, which then takes the place of the command.
"""

import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tools" / "scripts"))

import demo as demo_steps  # noqa: E402
import emulation  # noqa: E402

BUILD = emulation.NATIVE_BUILD


class Command:
    """Runs the flatring command and checks its exit code."""

    path = Path(os.environ.get("FLATRING_UNDER_WINE", emulation.FLATRING))

    def __call__(self, *arguments, code=0, **options):
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
            **options,
        )
        assert result.returncode == code, result.stderr
        return result

    def json(self, *arguments, code=0):
        return json.loads(self(*arguments, "--json", code=code).stdout)

    def events(self, *arguments):
        lines = self("events", *arguments, "--json").stdout.split("\n")
        return [json.loads(line) for line in lines if line]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def flatring():
    return Command()


@pytest.fixture
def scenario(tmp_path):
    """Runs a program of cli/scenarios in tmp_path and returns what it printed."""

    def run(program, *arguments):
        command = [BUILD / "tests" / "cli" / program, *map(str, arguments)]
        return subprocess.check_output(command, cwd=tmp_path, encoding="utf-8", timeout=300)

    return run


@pytest.fixture(scope="session")
def samples():
    """Files written by other tools. They are not part of the project."""
    folder = ROOT.parent / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("no sample files beside the checkout")
    return folder


@pytest.fixture(scope="session")
def require():
    """require("gdb-multiarch") skips the test if a program is missing, or fails it under CI."""

    def check(*programs):
        for program in programs:
            if shutil.which(program) is None:
                give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
                give_up(f"{program} is not installed; tools/check installs it")

    return check


@pytest.fixture(scope="session")
def firmware(require):
    """firmware("starter", "rv32") builds that executable and returns an emulation.Firmware."""

    @functools.cache
    def build(name, target="cortex-m4"):
        require(*emulation.programs(target))
        return emulation.build(name, target)

    return build


@pytest.fixture(scope="session")
def demo(require, tmp_path_factory):
    """A folder with the files that tools/demo leaves. Tests share it, so they only read it."""
    require(*emulation.programs("cortex-m4"), "gdb-multiarch")
    folder = tmp_path_factory.mktemp("demo")
    demo_steps.make_files(folder)
    return folder
