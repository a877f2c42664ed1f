# SPDX-License-Identifier: MIT
"""The linters of tools/check. Each function raises Failure with the findings."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from emulation import ROOT, Failure, call

Entry = tuple[Path, list[str]]  # where a compiler runs, and its command


BUILT_LIKE = {
    "tests/benchmarks/device/*.cpp": "examples/boards/common/mps.cpp",
}
STAND_IN_FLAGS = ["-DSTAND_IN", "-isystem", str(ROOT / "tests" / "tflite_micro")]


def project_files(*suffixes: str) -> list[str]:
    """Every source file outside build and hidden folders, whether or not Git knows it yet."""
    tops = [".ci", "docs", "examples", "include", "tests", "tools"]
    paths = (path for top in tops for path in (ROOT / top).rglob("*") if path.is_file())
    return sorted(str(path.relative_to(ROOT)) for path in paths if path.suffix in suffixes)


def scripts_run_by(interpreter: str) -> list[str]:
    def first_line(name: str) -> str:
        return (ROOT / name).read_text(errors="replace").partition("\n")[0]

    return [name for name in project_files("") if interpreter in first_line(name)]


def python_files() -> list[str]:
    return project_files(".py") + scripts_run_by("python")


def from_pypi(program: str) -> Path:
    return Path(os.environ["FLATRING_LINT"]) / "bin" / program


def clang_format() -> None:
    call(["clang-format", "--dry-run", "--Werror", *project_files(".c", ".h", ".cpp", ".hpp")])


def shellcheck() -> None:
    call(["shellcheck", "--external-sources", *project_files(".sh"), *scripts_run_by("sh")])


def ruff() -> None:
    call([from_pypi("ruff"), "check", *python_files()])
    call([from_pypi("ruff"), "format", "--diff", *python_files()])


def mypy() -> None:
    typed = ("examples/", "tools/", "tests/benchmarks/")
    call([from_pypi("mypy"), *(name for name in python_files() if name.startswith(typed))])


def clang_command(entry: dict[str, str]) -> list[str]:
    """A build's compiler command, without what only GCC or a compiler cache understands."""
    words = shlex.split(entry["command"])
    words = [word for word in words if Path(word).name != "ccache" and "-misa-spec" not in word]
    if words[0].startswith("riscv64"):
        words.append("--target=riscv32")
    if words[0].startswith("arm-none"):
        words.append("-ffreestanding")  # Clang does not know where newlib's headers are
    return words


def borrow_flags(entries: dict[Path, Entry]) -> None:
    """Adds the sources that scripts build, with the flags of one that Meson builds alike."""
    for pattern, model in BUILT_LIKE.items():
        directory, arguments = entries[ROOT / model]
        for source in ROOT.glob(pattern):
            if "barectf" not in source.name:  # it needs a generated header
                flags = [*arguments[: arguments.index("-c")], *STAND_IN_FLAGS]
                entries[source] = (directory, [*flags, "-c", str(source)])


def renamed_for_analysis(unity: Path, folder: Path) -> Path:
    """Only under this name does the static analyzer enter the sources that a file includes."""
    copy = folder / f"UnifiedSource-{unity.name}"
    copy.write_text("".join(f"{line}  // NOLINT\n" for line in unity.read_text().splitlines()))
    return copy


def clang_tidy(builds: Iterable[Path]) -> None:
    """Checks each source once, with the flags of the first build that compiles it."""
    sources = {ROOT / name for name in project_files(".c", ".cpp")}
    folder = ROOT / "build" / "tidy"
    folder.mkdir(parents=True, exist_ok=True)
    entries: dict[Path, Entry] = {}
    for build in builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            source = (build / entry["file"]).resolve()
            arguments = clang_command(entry)
            if "-unity" in source.name:  # a whole folder of the host
                source = renamed_for_analysis(source, folder)
                arguments[arguments.index("-c") + 1] = str(source)
            elif source not in sources:
                continue
            entries.setdefault(source, (build, arguments))
    borrow_flags(entries)
    commands = [
        {"directory": str(directory), "file": str(source), "arguments": arguments}
        for source, (directory, arguments) in entries.items()
    ]
    (folder / "compile_commands.json").write_text(json.dumps(commands))

    def findings(source: Path) -> str:
        try:
            call(["nice", "clang-tidy", "--quiet", "-p", folder, source])
        except Failure as failure:
            return str(failure)
        return ""

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        report = "".join(pool.map(findings, entries))
    if report:
        raise Failure(report)
