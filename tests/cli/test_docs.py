# SPDX-License-Identifier: MIT
"""The manual's code compiles, something checks each of its blocks, and its links lead somewhere."""

import re
import subprocess

import manual
import pytest
from manual import PAGES, ROOT, prose

COMPILERS = {"cpp": ["c++", "-std=c++17", "-x", "c++"], "c": ["cc", "-std=c99", "-x", "c"]}

each_page = pytest.mark.parametrize("page", PAGES, ids=manual.name_of)


def code_of(page, language):
    return [b.text for b in manual.blocks(page) if b.language == language and not b.mark]


@pytest.mark.parametrize(
    ("page", "language"),
    [
        pytest.param(page, language, id=f"{manual.name_of(page)}-{language}")
        for page in PAGES
        for language in COMPILERS
        if code_of(page, language)
    ],
)
def test_the_code_of_each_page_compiles(page, language):
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}", "-"]
    # The reference's blocks are whole programs.
    blocks = code_of(page, language)
    for code in blocks if page.parent.name == "reference" else ["".join(blocks)]:
        result = subprocess.run(
            [*COMPILERS[language], *flags],
            input=code,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert result.returncode == 0, result.stderr


def is_checked(block, page_blocks):
    if block.mark.startswith("test_"):
        tests = ROOT.glob(f"tests/*/{block.mark}.py")
        return any("blocks_for(__file__)" in test.read_text() for test in tests)
    if block.is_file:
        users = [other for other in page_blocks if other.is_command or other.is_file]
        return any(other.is_command for other in users) and any(
            block.mark in other.text for other in users if other is not block
        )
    if block.is_output:
        return any(other.is_command for other in page_blocks[: page_blocks.index(block)])
    return block.is_command or (block.language in COMPILERS and not block.mark)


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/guides/*.md")), ids=manual.name_of)
def test_something_checks_each_block(page):
    blocks = manual.blocks(page)
    unchecked = [block.text for block in blocks if not is_checked(block, blocks)]
    assert not unchecked, "tests/manual.py says how to mark a block"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_each_link_has_its_target(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_of_the_reference():
    listed = set(re.findall(r"docs/[\w/-]+\.md", prose(PAGES[0])))
    pages = [page for page in PAGES[1:] if page.parent.name != "guides"]
    assert listed >= {page.relative_to(ROOT).as_posix() for page in pages}
