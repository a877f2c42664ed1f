"""The getting-started page, followed from an empty folder, prints what it shows."""

import os
import re
import subprocess


def test_the_page_ends_with_a_summary_of_the_readers_firmware(root, flatring, require, tmp_path):
    require("arm-none-eabi-g++")
    require("qemu-system-arm")
    page = (root / "docs/getting-started.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    for _, name, text in blocks:
        if "." in name:
            (tmp_path / name).write_text(text)

    result = subprocess.run(
        ["sh", "-e", "-c", "".join(text for _, name, text in blocks if name == "run")],
        cwd=tmp_path,
        env=os.environ
        | {"FLATRING": str(root), "PATH": f"{flatring.path.parent}:{os.environ['PATH']}"},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert "warning" not in result.stderr

    def wording(text):
        """Times and bars depend on the compiler's version."""
        return re.sub(r"\d+\.\d+|[\u2580-\u259f]", "", text).split()

    shown = next(text for language, _, text in blocks if language == "text")
    assert wording(result.stdout) == wording(shown), result.stdout
    assert (tmp_path / "report.html").stat().st_size > 0
