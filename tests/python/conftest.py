"""These tests run in an environment that has the wheel installed; `tools/check python` makes it."""

import copy
import gzip
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS / "cli"))  # for the helpers that record captures


@pytest.fixture(scope="session")
def programs():
    return Path(sys.executable).parent


@pytest.fixture(scope="session")
def command(flatring, programs):
    """Runs the command that the wheel installed."""
    installed = copy.copy(flatring)
    installed.path = programs / "flatring"
    return installed


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Makes a folder with the first release's captures the working directory."""
    for packed in (TESTS / "release/stored/version_1").glob("*.gz"):
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    monkeypatch.chdir(tmp_path)
    return tmp_path
