# SPDX-License-Identifier: MIT
"""Cross-builds flatring.exe on Debian, for tools/build-windows and tools/check.

Debian packages only zlib for MinGW. The header-only libraries serve as they are installed, and the
others are built from Debian's source packages.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from emulation import ROOT, Failure, call

RECIPES = ROOT / "tools" / "windows"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "flatring" / "windows"
SOURCES = CACHE / "sources"

HEADER_ONLY = ("CLI", "asio", "boost", "flatbuffers", "fmt", "protozero", "rapidjson")

# The folder in SOURCES, and the installed package whose source goes there.
SOURCE_PACKAGES = {
    "elfutils": "libelf-dev",
    "fmt": "libfmt-dev",
    "minizip": "libminizip-dev",
    "sqlite": "libsqlite3-dev",
}


def apt_for_sources(folder: Path) -> list[str]:
    """An apt-get that sees the sources of the system's archives, and changes only `folder`."""
    for name in ("parts", "lists/partial"):
        (folder / name).mkdir(parents=True)
    for file in (*Path("/etc/apt").glob("*.list"), *Path("/etc/apt/sources.list.d").glob("*")):
        text = re.sub(r"(?m)^(Types:\s*)?deb(?=\s)", r"\1deb-src", file.read_text())
        (folder / "parts" / file.name).write_text(text)
    settings = {
        "Dir::Etc::SourceList": os.devnull,
        "Dir::Etc::SourceParts": folder / "parts",
        "Dir::State::Lists": folder / "lists",
        "Dir::Cache": folder,
    }
    return ["apt-get", "-qq", *(f"-o={name}={value}" for name, value in settings.items())]


def fetch_sources() -> None:
    if SOURCES.exists():
        return
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        work = Path(name)
        apt = apt_for_sources(work / "apt")
        # One unreachable archive must not stop a download that the others can serve.
        subprocess.run([*apt, "update"], capture_output=True, check=False)
        (work / "sources").mkdir()
        for library, package in SOURCE_PACKAGES.items():
            (work / library).mkdir()
            call([*apt, "source", package], work / library)
            (unpacked,) = (path for path in (work / library).iterdir() if path.is_dir())
            unpacked.rename(work / "sources" / library)
        call(["make", "-f", "Makefile.linux-gcc", "TOP=.", "sqlite3.c"], work / "sources/sqlite")
        (work / "sources").rename(SOURCES)


def set_up(folder: Path, project: Path, libraries: Path, more: list[str], *options: str) -> None:
    """`more` are further arguments of the C++ compiler."""
    if (folder / "build.ninja").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    constants = folder / "constants.ini"
    values = {"libraries": str(libraries), "recipes": str(RECIPES), "more_arguments": more}
    lines = (f"{name} = {value!r}\n" for name, value in values.items())
    constants.write_text("".join(["[constants]\n", *lines]))
    cross_files = (f"--cross-file={file}" for file in (constants, RECIPES / "cross.ini"))
    call(["meson", "setup", folder, project, *cross_files, *options])


def ninja(folder: Path, *targets: str) -> None:
    call(["ninja", "-C", folder, "-k", "0", "-j", str(os.cpu_count() or 1), *targets])


def build_libraries(libraries: Path, optimisation: str) -> None:
    fetch_sources()
    (libraries / "include").mkdir(parents=True, exist_ok=True)
    for name in HEADER_ONLY:
        # Links, since the rest of /usr/include would hide MinGW's own headers.
        if not (libraries / "include" / name).is_symlink():
            (libraries / "include" / name).symlink_to(Path("/usr/include") / name)
    options = [f"-Dsources={SOURCES}", f"--prefix={libraries}", "--libdir=lib", optimisation]
    set_up(libraries / "build", RECIPES / "libraries", libraries, [], *options)
    ninja(libraries / "build")
    call(["meson", "install", "-C", libraries / "build", "--no-rebuild", "--only-changed"])


def precompile(libraries: Path) -> list[str]:
    """Returns the compiler's arguments that use the header."""
    header = libraries / "precompiled.hpp"
    compiled = header.with_suffix(".hpp.gch")
    if not compiled.exists():
        shutil.copy(RECIPES / header.name, header)
        # Each of Meson's flags that defines a macro.
        flags = ["-std=c++20", "-Wpedantic", "-D_FILE_OFFSET_BITS=64"]
        flags.append(f"-isystem{libraries / 'include'}")
        call(["x86_64-w64-mingw32-g++-posix", *flags, header, "-o", compiled])
    return ["-include", str(header)]


def build(*, quick: bool) -> Path:
    """Returns flatring.exe. A quick build is for tests: unoptimised, with warnings as errors."""
    folder = ROOT / "build" / ("windows-quick" if quick else "windows")
    libraries = folder / "libraries"
    optimisation = "-Dbuildtype=plain" if quick else "-Dbuildtype=release"
    build_libraries(libraries, optimisation)
    more = precompile(libraries) if quick else []
    options = [optimisation, f"-Dwerror={str(quick).lower()}", "-Dtests=disabled"]
    set_up(folder / "command", ROOT, libraries, more, "-Dcpp_std=c++20", *options)
    ninja(folder / "command", "tools/flatring/flatring.exe")
    program = folder / "flatring.exe"
    call(
        ["x86_64-w64-mingw32-strip", folder / "command/tools/flatring/flatring.exe", "-o", program]
    )
    return program


if __name__ == "__main__":
    try:
        print(build(quick=False))
    except Failure as failure:
        sys.exit(str(failure))
