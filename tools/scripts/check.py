# SPDX-License-Identifier: MIT
"""The steps of tools/check, which sets up what they need. A failed step does not stop the rest.

The last line counts each doctest and pytest case as one, and any other step as one.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import emulation
import lint
import python_wheel
import windows
import wine
from emulation import NATIVE_BUILD, ROOT, TARGETS, Failure, call

CLANG_BUILD = ROOT / "build" / "clang"

Tally = Counter[str]  # of "passed", "failed" and "skipped"
Step = Callable[[], Tally | None]


def build_strictly(folder: Path, *options: str) -> None:
    if (folder / "build.ninja").exists():
        call(["meson", "configure", folder, "-Dwerror=true"])
    else:
        call(["meson", "setup", folder, "-Dwerror=true", *options])
    call(["ninja", "-C", folder, "-k", "0", "-j", str(os.cpu_count() or 1)])


def build_with_clang() -> None:
    build_strictly(CLANG_BUILD, "--native-file=tests/fuzz/sanitized.ini")


def build_for_targets() -> None:
    for target in TARGETS:
        build_strictly(ROOT / "build" / target, f"--cross-file={emulation.cross_file(target)}")


def clang_tidy() -> None:
    lint.clang_tidy([CLANG_BUILD, *(ROOT / "build" / target for target in TARGETS)])


def unit_tests(folder: Path) -> Tally:
    log = folder / "meson-logs" / "testlog.json"
    log.unlink(missing_ok=True)
    options = ["--suite", "unit", "--no-rebuild", "--print-errorlogs", "--quiet"]
    code = subprocess.call(["meson", "test", "-C", folder, *options])
    tally = Tally()
    for line in log.read_text().splitlines():
        program = json.loads(line)
        cases = re.search(r"test cases:.*?(\d+) passed \| *(\d+) failed", program["stdout"])
        passed, failed = map(int, cases.groups()) if cases else (int(program["result"] == "OK"), 0)
        tally.update(passed=passed, failed=max(failed, int(program["result"] != "OK")))
    return agreeing_with(code, tally)


def python_tests(folder: str, python: str | Path = sys.executable, *more: str) -> Tally:
    report = ROOT / "build" / "reports" / f"{Path(folder).name}.xml"
    report.unlink(missing_ok=True)
    options = ["-q", "-rfEs", "--numprocesses=auto", "--dist=loadfile", f"--junitxml={report}"]
    code = subprocess.call([python, "-m", "pytest", *options, *more, folder])
    tally = Tally()
    for case in ElementTree.parse(report).iter("testcase"):
        marks = {child.tag for child in case}
        failed = marks & {"failure", "error"}
        tally["failed" if failed else "skipped" if "skipped" in marks else "passed"] += 1
    return agreeing_with(code, tally)


def interop_tests() -> Tally:
    return python_tests("tests/interop", Path(os.environ["FLATRING_INTEROP"]) / "bin" / "python")


def python_package() -> Tally:
    with tempfile.TemporaryDirectory() as folder:
        return python_tests("tests/python", python_wheel.install_in(Path(folder)))


def windows_tests() -> Tally:
    with wine.launcher_of(windows.build(quick=True)) as launcher:
        os.environ["FLATRING_UNDER_WINE"] = str(launcher)
        try:
            return python_tests("tests/cli", sys.executable, "-m", "windows")
        finally:
            del os.environ["FLATRING_UNDER_WINE"]


def agreeing_with(exit_code: int, tally: Tally) -> Tally:
    """A runner that fails without naming a test, or that runs none, is one failure."""
    if (exit_code != 0 or not tally["passed"]) and not tally["failed"]:
        tally["failed"] = 1
    return tally


def script(*command: str) -> Tally:
    return Tally(["passed" if subprocess.call(command) == 0 else "failed"])


STEPS: dict[str, Step] = {
    "format": lint.clang_format,
    "shellcheck": lint.shellcheck,
    "ruff": lint.ruff,
    "mypy": lint.mypy,
    "gcc": partial(build_strictly, NATIVE_BUILD),
    "clang": build_with_clang,
    "cross": build_for_targets,
    "tidy": clang_tidy,
    "unit": partial(unit_tests, NATIVE_BUILD),
    "unit-clang": partial(unit_tests, CLANG_BUILD),
    "release": partial(python_tests, "tests/release"),
    "cli": partial(python_tests, "tests/cli"),
    "python": python_package,
    "target": partial(python_tests, "tests/target"),
    "demo": partial(script, "tools/demo"),
    "gates": partial(script, "tools/bench", "--gate"),
    "fuzz": partial(script, "env", f"FLATRING_FUZZ_BUILD={CLANG_BUILD}", "tests/fuzz/run"),
    "interop": interop_tests,
    "windows": windows_tests,
}
INTEROP_STEPS = ("interop", "windows")


def run_step(name: str) -> Tally:
    print(f"== {name}", flush=True)
    started = time.monotonic()
    try:
        tally = STEPS[name]() or Tally(passed=1)
    except (Failure, OSError, ElementTree.ParseError) as failure:
        print(failure)
        tally = Tally(failed=1)
    verdict = "FAILED" if tally["failed"] else "ok"
    print(f"== {name}: {verdict} in {time.monotonic() - started:.0f} s", flush=True)
    return tally


def run_steps(names: list[str]) -> dict[str, Tally]:
    """clang-tidy runs beside the steps after it, on the cores that they leave idle."""
    results: dict[str, Tally] = {}
    with ThreadPoolExecutor() as pool:
        beside = {}
        for name in names:
            if name == "tidy":
                beside[name] = pool.submit(run_step, name)
            else:
                results[name] = run_step(name)
    return results | {name: step.result() for name, step in beside.items()}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tools/check",
        description="Runs the linters, the builds with warnings as errors, and all tests.",
        epilog=f"Steps, in order: {', '.join(STEPS)}. Tests and tidy use the builds before them.",
    )
    parser.add_argument(
        "--interop",
        action="store_true",
        help="also test against ExecuTorch, Perfetto, a browser and Wine (several GB, cached)",
    )
    parser.add_argument("steps", nargs="*", metavar="STEP", help="run only these")
    options = parser.parse_args()
    available = [name for name in STEPS if options.interop or name not in INTEROP_STEPS]
    for name in set(options.steps) - set(available):
        parser.error(f"the {name} step needs --interop" if name in STEPS else f"no step {name}")

    results = run_steps([name for name in available if name in (options.steps or STEPS)])
    total = sum(results.values(), Tally())
    if total["skipped"]:
        print(f"Skipped tests: {total['skipped']}")
    if total["failed"]:
        print("Failed steps:", ", ".join(name for name in results if results[name]["failed"]))
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
