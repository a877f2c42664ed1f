# SPDX-License-Identifier: MIT
"""Builds the wheel with pip and installs it, for the tests and the benchmark."""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path

from emulation import NATIVE_BUILD, ROOT, call

BUILD = ROOT / "build" / "wheel"


def settings() -> list[str]:
    """The ordinary build's flags, so that ccache has all that the two builds share."""
    options = json.loads(call(["meson", "introspect", "--buildoptions", NATIVE_BUILD]))
    return [f"--config-settings=build-dir={BUILD}"] + [
        f"--config-settings=setup-args=-D{option['name']}={str(option['value']).lower()}"
        for option in options
        if option["name"] in ("buildtype", "werror", "b_ndebug")
    ]


def install_in(folder: Path) -> Path:
    """Makes a virtual environment with the wheel and what its tests need. Returns its Python."""
    python = folder / "bin" / "python"
    pip: list[str | Path] = [python, "-m", "pip"]
    call([sys.executable, "-m", "venv", folder])
    call([*pip, "install", "--no-compile", "-r", "tests/python/requirements.txt"])
    shutil.rmtree(BUILD, ignore_errors=True)
    same_meson = ["env", f"MESON={shutil.which('meson')}"]
    call([*same_meson, *pip, "wheel", "--no-deps", "--wheel-dir", folder, *settings(), "."])
    call([*pip, "install", *folder.glob("*.whl")])
    return python
