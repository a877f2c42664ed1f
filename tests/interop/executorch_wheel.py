# SPDX-License-Identifier: MIT
"""Builds C++ against the ExecuTorch wheel, and keeps the exported models. Imports no PyTorch."""

import hashlib
import importlib.metadata
import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PACKAGE = Path(sysconfig.get_path("platlib")) / "executorch"

COMPILE_FLAGS = [
    *("-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror"),
    *("-DC10_USING_CUSTOM_GENERATED_MACROS", "-DET_EVENT_TRACER_ENABLED"),
    *("-isystem", str(PACKAGE / "include")),
    *("-isystem", str(PACKAGE / "include/executorch/runtime/core/portable_type/c10")),
    f"-I{ROOT / 'include'}",
]
RUNTIME = ("executorch", "executorch_etdump")
KERNELS = ("executorch_kernels_optimized", "executorch_backend_xnnpack")


def build(
    source: Path, program: Path, flags: Sequence[str] = (), libraries: Sequence[str] = RUNTIME
) -> Path:
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    compiled = f"{program}.o"
    subprocess.run([*compiler, *COMPILE_FLAGS, *flags, "-c", source, "-o", compiled], check=True)
    # Kernels and backends register themselves when loaded; no symbol of theirs is referred to.
    link = [f"-L{PACKAGE / 'lib'}", f"-Wl,-rpath,{PACKAGE / 'lib'}", "-Wl,--no-as-needed"]
    link += [f"-l{library}" for library in libraries]
    subprocess.run([*compiler, *flags, compiled, *link, "-o", program], check=True)
    return program


def models() -> Path:
    """The folder of what models.py exports. It lives with the environment that made it."""
    script = HERE / "models.py"
    versions = [importlib.metadata.version(name) for name in ("executorch", "torch")]
    key = hashlib.sha256(script.read_bytes() + repr(versions).encode()).hexdigest()[:16]
    folder = Path(sys.prefix) / "flatring-models" / key
    if not folder.is_dir():
        folder.parent.mkdir(exist_ok=True)
        unfinished = Path(tempfile.mkdtemp(dir=folder.parent))
        subprocess.run([sys.executable, script, unfinished], check=True)
        unfinished.rename(folder)
    return folder
