# SPDX-License-Identifier: MIT
"""Fixtures for the tests of the two promises: programs keep working, and captures keep opening.

expected.json.gz holds what the release gave, by the name of the test. No entry is ever rewritten.
To add one, run the new test in a checkout of the release with FLATRING_RECORD=1. Where a wrong
result has been corrected, the test leaves out that key and says why.
"""

import gzip
import json
import os
from pathlib import Path

import pytest
from promise import differences

HERE = Path(__file__).parent
EXPECTED = HERE / "expected.json.gz"


@pytest.fixture(scope="session")
def expected():
    return json.loads(gzip.decompress(EXPECTED.read_bytes()))


@pytest.fixture
def as_released(expected, request):
    """as_released(value) fails unless the value holds all that the release gave in this test."""

    def check(now):
        name = request.node.name
        if name not in expected and os.environ.get("FLATRING_RECORD") == "1":
            expected[name] = now
            EXPECTED.write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))
        assert expected[name], "the release gave nothing to compare with"
        found = list(differences(expected[name], now))
        assert not found, "\n".join(found[:20])

    return check


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """stored("version_1") unpacks those captures into a new working directory."""

    def unpack(version):
        for packed in (HERE / "stored" / version).glob("*.gz"):
            (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
        monkeypatch.chdir(tmp_path)

    return unpack
