"""The code in the manual compiles, and its links lead somewhere."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMPILERS = {"cpp": ["c++", "-std=c++17", "-x", "c++"], "c": ["cc", "-std=c99", "-x", "c"]}

# Blocks marked `executorch` need its headers, and are compiled by the interop tests.
BLOCKS = [
    pytest.param(language, code, id=f"{page.name}-{index}")
    for page in PAGES
    for index, (language, mark, code) in enumerate(FENCED.findall(page.read_text(encoding="utf-8")))
    if language in COMPILERS and mark != "executorch"
]


@pytest.mark.parametrize(("language", "code"), BLOCKS)
def test_each_block_of_code_compiles(language, code):
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}", "-"]
    result = subprocess.run(
        [*COMPILERS[language], *flags],
        input=code,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert result.returncode == 0, result.stderr


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_has_its_target(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"docs/[\w-]+\.md", prose(PAGES[0])))
    assert listed == {f"docs/{page.name}" for page in PAGES[1:]}
