# SPDX-License-Identifier: MIT
"""Each page of the manual, followed from an empty folder, prints what it shows.

What a page expects its reader to have, such as a board or a capture, comes from the script
manual/FOLDER/PAGE.sh beside this file. It runs first, in the same shell.
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

import manual
import pytest

PREPARATIONS = Path(__file__).parent / "manual"
PAGES = [page for page in manual.PAGES if any(block.is_command for block in manual.blocks(page))]


def script_for(page, outputs):
    """The output of block N goes to the file N in `outputs`."""
    preparation = PREPARATIONS / f"{manual.name_of(page)}.sh"
    lines = [f"source {shlex.quote(str(preparation))}"] if preparation.exists() else []
    for index, block in enumerate(manual.blocks(page)):
        capture = f"> >(tee {shlex.quote(str(outputs / str(index)))}) 2>&1"
        if block.is_file:
            lines.append(f"printf %s {shlex.quote(block.text)} >{block.mark}")
        elif block.is_command and block.mark == "fails":
            lines.append(
                f"set +e; (set -e\n{block.text}) {capture}; code=$?; set -e; test $code = 1"
            )
        elif block.is_command:
            lines.append(f"{{\n{block.text}}} {capture}")
    return "\n".join(lines)


def wording(line):
    """Without spacing, bars, addresses and long figures, which depend on the compiler's version."""
    figures = re.sub(r"0x[0-9a-f]+|\d[\d,.]{2,}", "#", line)
    return " ".join(re.sub(r"[\u2580-\u259f]", "", figures).split())


def assert_shows(shown, printed):
    rest = map(wording, printed.splitlines())
    for line in filter(None, map(wording, shown.splitlines())):
        pattern = ".*".join(map(re.escape, line.split("...")))
        assert line == "..." or any(re.fullmatch(pattern, other) for other in rest), (
            f"the page shows '{line}', but the command printed:\n{printed}"
        )


@pytest.mark.parametrize("page", PAGES, ids=manual.name_of)
def test_the_page_prints_what_it_shows(page, flatring, require, tmp_path, tmp_path_factory):
    require("arm-none-eabi-g++", "qemu-system-arm")
    outputs = tmp_path_factory.mktemp("outputs")
    path = f"{flatring.path.parent}:{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script_for(page, outputs)],
        cwd=tmp_path,
        env=os.environ | {"FLATRING": str(manual.ROOT), "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr

    printed = ""
    for index, block in enumerate(manual.blocks(page)):
        if block.is_command:
            printed = (outputs / str(index)).read_text(encoding="utf-8")
        elif block.is_output:
            assert_shows(block.text, printed)
