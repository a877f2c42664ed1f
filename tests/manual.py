# SPDX-License-Identifier: MIT
"""The manual's pages and blocks of code. The words after a block's fence say what checks it.

c, cpp            compiled, after the page's earlier blocks of that language (test_docs.py)
sh                run, in order, in one folder for the page (test_manual.py)
sh fails          the same, and it must exit with 1
text              lines that the sh block before it must print; `...` stands for others
LANGUAGE a.b      saved as the file a.b, for the page's commands to use
LANGUAGE test_x   checked by tests/*/test_x.py, which calls blocks_for(__file__)
"""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^ *```(\w*) ?(.*)\n((?s:.*?))^ *```", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: Path
    language: str
    mark: str
    text: str

    @property
    def is_file(self):
        return "." in self.mark

    @property
    def is_command(self):
        return self.language == "sh" and self.mark in ("", "fails")

    @property
    def is_output(self):
        return self.language == "text" and not self.mark


def blocks(page):
    return [Block(page, *found) for found in FENCED.findall(page.read_text(encoding="utf-8"))]


def blocks_for(test_file):
    """The blocks that are marked with that test's name, in the order of the manual."""
    found = [
        block for page in PAGES for block in blocks(page) if block.mark == Path(test_file).stem
    ]
    assert found, f"no block of the manual is marked {Path(test_file).stem}"
    return found


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def name_of(page):
    return f"{page.parent.name}/{page.stem}" if page.parent != ROOT else page.stem
