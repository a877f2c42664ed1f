# SPDX-License-Identifier: MIT
"""The manual's code compiles, and its links, options, keys and names are those of the product."""

import json
import re
import subprocess

import check
import manual
import pytest
from manual import PAGES, ROOT, prose

COMPILERS = {"cpp": ["c++", "-std=c++17", "-x", "c++"], "c": ["cc", "-std=c99", "-x", "c"]}

BESIDE = [ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"]
REFERENCE = [page for page in PAGES if page.parent.name == "reference"]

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
    result = subprocess.run(
        [*COMPILERS[language], *flags],
        input="".join(code_of(page, language)),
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


@each_page
def test_something_checks_each_block(page):
    blocks = manual.blocks(page)
    unchecked = [block.text for block in blocks if not is_checked(block, blocks)]
    assert not unchecked, "tests/manual.py says how to mark a block"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, *BESIDE], ids=manual.name_of)
def test_each_link_has_its_target(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"docs/[\w/-]+\.md", prose(PAGES[0])))
    assert listed == {page.relative_to(ROOT).as_posix() for page in PAGES[1:]}


def test_the_readmes_first_commands_are_those_that_ci_runs():
    (block,) = manual.blocks_for(__file__)
    demo, checks = (line.split("#")[0].strip() for line in block.text.splitlines())
    assert check.STEPS["demo"].args == (demo,)
    assert f'/../{checks}"' in (ROOT / ".ci/run").read_text()


def quoted(page):
    return [" ".join(text.split()) for text in re.findall(r"`([^`]+)`", prose(page))]


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


@pytest.fixture(scope="module")
def options_by_command(flatring):
    listed = flatring("--help").stdout.partition("Subcommands:")[2]
    commands = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    return {command: options_in(flatring(command, "--help").stdout) for command in commands}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=manual.name_of)
def test_each_option_exists(page, options_by_command):
    of_other_programs = {"--gc-sections", "--interop"}
    of_any = of_other_programs.union(*options_by_command.values())
    for text in quoted(page):
        first = text.removeprefix("flatring ").partition(" ")[0]
        if first in options_by_command or first.startswith("--"):
            assert options_in(text) <= options_by_command.get(first, of_any), text


def test_the_reference_has_every_command(options_by_command):
    first_words = {text.split()[0] for text in quoted(ROOT / "docs/reference/cli.md")}
    assert options_by_command and options_by_command.keys() <= first_words


@pytest.fixture(scope="module")
def words_of_the_source():
    folders = ("include", "tools", "examples")
    files = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file())
    return {word for path in files for word in re.findall(r"\w+", path.read_text("latin-1"))}


@pytest.mark.parametrize("page", [*REFERENCE, ROOT / "CHANGELOG.md"], ids=manual.name_of)
def test_each_call_member_and_key_is_in_the_source(page, words_of_the_source):
    of_other_projects = ("tx_", "sys_trace_", "k_sys_", "json_extract")
    made_of_parts = {"describe_", "from_", "source_agent_name", "destination_agent_name"}
    found = (re.fullmatch(r"(?:\w+(?:::|\.))*([a-z]\w*_\w*)(\(.*\))?", t) for t in quoted(page))
    names = {name[1] for name in found if name and not name[1].startswith(of_other_projects)}
    assert sorted(names - words_of_the_source - made_of_parts) == []


def words_quoted_in(pages):
    return {word for page in pages for text in quoted(page) for word in re.findall(r"\w+", text)}


def test_the_reference_has_every_member_of_the_config():
    members = re.findall(
        r"constexpr \w+ (\w+) =", (ROOT / "include/flatring/config.hpp").read_text()
    )
    assert members and sorted(set(members) - words_quoted_in(REFERENCE)) == []


def keys_in(value):
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item)}
    if not isinstance(value, dict):
        return set()
    named_by_the_trace = ("arguments", "counters", "losses", "counts")
    inner = [v for k, v in value.items() if k not in named_by_the_trace or isinstance(v, list)]
    return value.keys() | keys_in(inner)


@pytest.mark.parametrize(
    "line",
    [
        "summary {0}",
        "events {0} --runs --gaps",
        "diff {0} {0} --fail-over 5%",
        "compare {0} {0}",
        "check {0} --limit unknown.max=1ms",
        "explain Execute {0}",
    ],
)
def test_the_reference_has_every_key_that_is_printed(flatring, scenario, tmp_path, line):
    scenario("every_kind")
    arguments = line.format("every_kind.ram").split()
    code = 1 if arguments[0] == "check" else 0
    text = flatring(*arguments, "--json", code=code, cwd=tmp_path).stdout
    printed = keys_in(json.loads(f"[{','.join(text.splitlines())}]" if "events" in line else text))
    pages = [ROOT / f"docs/reference/{name}.md" for name in ("json", "timing", "models")]
    assert printed and sorted(printed - words_quoted_in(pages)) == []


def test_each_page_that_the_source_names_exists():
    files = [path for top in ("include", "tools", "examples") for path in (ROOT / top).rglob("*")]
    texts = (
        path.read_text("latin-1") for path in files if path.is_file() and path.suffix != ".pyc"
    )
    named = {page for text in texts for page in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named and [page for page in sorted(named) if not (ROOT / page).exists()] == []
