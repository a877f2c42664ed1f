# SPDX-License-Identifier: MIT
"""Fixtures for the tests of reading captures."""

import os
import subprocess

import pytest
import text_forms

collect_ignore = [] if "FLATRING_UNDER_WINE" in os.environ else ["test_windows.py"]


@pytest.fixture(scope="session")
def subjects(build, flatring, tmp_path_factory):
    """A folder with two small traces, `trace` and `other`, each as .ram, .etdp and .bin."""
    folder = tmp_path_factory.mktemp("subjects")
    for name, runs, build_id in (("trace", "3", "a1a2a3a4"), ("other", "2", "b1b2b3b4")):
        ring = folder / f"{name}.ram"
        subprocess.run(
            [build / "tests/cli/sample_ring", ring, runs, "frozen", build_id], check=True
        )
        flatring("export", ring, "--exact", "-o", ring.with_suffix(".etdp"))
    return folder


@pytest.fixture
def spell(require, tmp_path):
    """spell("xxd", data) returns the bytes in that text form."""

    def spelled(form, data):
        require(*text_forms.programs_for(form))
        return text_forms.spell(form, data, tmp_path)

    return spelled


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, and returns its path."""

    def saved(content, name="capture"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return saved
