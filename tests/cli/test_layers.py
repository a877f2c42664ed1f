"""Each folder of the host includes only what docs/design.md allows it, and only cli/ prints."""

import re
import subprocess

import pytest

ALLOWS = {
    "support": set(),
    "platform": {"support"},
    "model": {"support"},
    "time": {"support", "model"},
    "runtimes": {"support", "model", "time"},
    "reports": {"support", "platform", "model", "time", "runtimes"},
    "formats": {"support", "platform", "model", "time", "runtimes", "reports"},
    "cli": {"support", "platform", "model", "time", "runtimes", "reports", "formats"},
}
PRINTING = re.compile(r"fmt::print|std::c(out|err|log)\b|\bf?printf\b|\bf?puts\(|\bstd(out|err)\b")


@pytest.fixture
def host(root):
    return root / "tools/flatring"


def sources(folder):
    found = {path: path.read_text(encoding="utf-8") for path in folder.rglob("*.?pp")}
    assert found
    return found.items()


def included_folders(text):
    return set(re.findall(r'^#include "(.*)/[^/]*"', text, re.MULTILINE))


def test_every_folder_has_its_row(host):
    assert {path.name for path in host.iterdir() if path.is_dir()} == set(ALLOWS)


@pytest.mark.parametrize("folder", ALLOWS)
def test_no_folder_includes_a_later_layer(host, folder):
    upward = [
        (path.name, name)
        for path, text in sources(host / folder)
        for name in included_folders(text)
        if name.split("/")[0] not in ALLOWS[folder] | {folder}
    ]
    assert upward == []


def test_formats_meet_only_in_the_model_and_the_native_records(host):
    shared = {"formats", "formats/native"}
    crossing = [
        (path.name, name)
        for folder in (host / "formats").iterdir()
        if folder.is_dir()
        for path, text in sources(folder)
        for name in included_folders(text) - shared
        if name.startswith("formats/") and not name.startswith(f"formats/{folder.name}")
    ]
    assert crossing == []


@pytest.mark.parametrize("folder", sorted(set(ALLOWS) - {"cli"}))
def test_the_library_never_prints(host, folder):
    assert [path.name for path, text in sources(host / folder) if PRINTING.search(text)] == []


def test_a_kind_without_its_row_does_not_compile(host, root, tmp_path):
    (tmp_path / "model").mkdir()
    kinds = (host / "model/kinds.hpp").read_text(encoding="utf-8")
    (tmp_path / "model/kinds.hpp").write_text(
        kinds.replace("  span = 0,", "  span = 0, odd = 200,")
    )
    (tmp_path / "user.cpp").write_text('#include "model/kinds.hpp"\n')
    folders = [f"-I{folder}" for folder in (tmp_path, host, root / "include")]
    command = ["c++", "-std=c++20", "-fsyntax-only", *folders, tmp_path / "user.cpp"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert re.search(r"error: enumeration value .odd. not handled", result.stderr)
