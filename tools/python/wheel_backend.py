# SPDX-License-Identifier: MIT
"""The build backend: meson-python, whose wheel then takes in the libraries that it links."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import mesonpy

get_requires_for_build_sdist = mesonpy.get_requires_for_build_sdist
get_requires_for_build_wheel = mesonpy.get_requires_for_build_wheel
build_sdist = mesonpy.build_sdist


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as work:
        wheel = Path(work, mesonpy.build_wheel(work, config_settings, metadata_directory))
        if sys.platform == "linux":
            whole = Path(work, "whole")
            repair = [sys.executable, "-m", "auditwheel", "repair", "--wheel-dir"]
            subprocess.run([*repair, whole, wheel], check=True)
            [wheel] = whole.iterdir()
        shutil.copy(wheel, wheel_directory)
        return wheel.name
