# SPDX-License-Identifier: MIT
"""ExecuTorch's real Inspector, and the official FlatBuffers verifier over ExecuTorch's schema."""

import functools
import importlib.resources
import io
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from executorch.devtools import Inspector
from executorch.devtools.inspector import TimeScale

VERIFIER_SOURCE = Path(__file__).with_name("verify_etdump.cpp")


@functools.cache
def _verifier_folder():
    folder = tempfile.TemporaryDirectory()
    schemas = importlib.resources.files("executorch.devtools.etdump")
    names = ["etdump_schema_flatcc.fbs", "scalar_type.fbs"]
    # The system's flatc matches the system's headers; the environment may hold a newer one.
    outside = [entry for entry in os.get_exec_path() if not Path(entry).is_relative_to(sys.prefix)]
    flatc = shutil.which("flatc", path=os.pathsep.join(outside))
    subprocess.run(
        [flatc, "--cpp", "--scoped-enums", "--no-warnings", *(str(schemas / n) for n in names)],
        cwd=folder.name,
        check=True,
    )
    subprocess.run(["c++", "-I.", VERIFIER_SOURCE, "-o", "verify"], cwd=folder.name, check=True)
    return folder


def verifies(dump):
    """True if the official verifier accepts the file."""
    program = Path(_verifier_folder().name) / "verify"
    return subprocess.run([program, dump], check=False).returncode == 0


def inspect(dump, tensors=None, **options):
    """Opens a dump, in cycles unless told otherwise, with the .bin beside it if there is one."""
    beside = Path(dump).with_suffix(".bin")
    if tensors is None and beside.exists():
        tensors = beside
    options.setdefault("source_time_scale", TimeScale.CYCLES)
    options.setdefault("target_time_scale", TimeScale.CYCLES)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return Inspector(
            etdump_path=str(dump), debug_buffer_path=tensors and str(tensors), **options
        )


def printed(inspector):
    """The Inspector's own table."""
    text = io.StringIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        inspector.print_data_tabular(file=text)
    return text.getvalue()


def open_and_print(dump, tensors=None, **options):
    """Fails unless the dump verifies, opens and prints. Returns the Inspector."""
    assert verifies(dump), f"the official verifier rejects {dump}"
    inspector = inspect(dump, tensors, **options)
    assert "event_name" in printed(inspector)
    return inspector


def rows(inspector):
    """The rows of every block, in order."""
    return [event for block in inspector.event_blocks for event in block.events]
