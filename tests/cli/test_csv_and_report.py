"""The CSV export, and the report as a file. tests/interop opens it in a browser."""

import csv
import json
import re
import sqlite3
from html.parser import HTMLParser

import pytest

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "  =1+1", "\t=1+1", "\r=1+1", "a;=1+1", 'a;"=1+1']
MARKUP = ["</script><script>alert(1)</script>", "<!--<script>", "<img src=x>", "{{scripts}} &amp;"]


@pytest.fixture
def export(flatring, scenario, tmp_path):
    def run(extension, scene, *arguments):
        scenario("timelines", scene, *arguments)
        flatring("export", tmp_path / f"{scene}.ram", "-o", tmp_path / f"out.{extension}")
        return tmp_path / f"out.{extension}"

    return run


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def read_report(path):
    text = re.search(r'type="application/json">(.*?)</script>', path.read_text())[1]
    return json.loads(text)


def test_csv_has_a_row_for_each_event(export, flatring, tmp_path):
    rows = read_csv(export("csv", "system"))
    assert len(rows) == len(flatring.events(tmp_path / "system.ram"))
    assert all(None not in row and None not in row.values() for row in rows)
    named = {row["name"]: row for row in rows}
    assert (named["softmax"]["duration"], named["softmax"]["self"]) == ("1500", "1200")
    assert (named["tick"]["task"], named["tick"]["unit"]) == ("systick", "ns")
    for name, duration, unit in [("fft", "600", "ns"), ("fused a", "700", "foreign ticks")]:
        assert [named[name][key] for key in ("start", "duration", "unit")] == ["", duration, unit]
    assert (named["crashed"]["kind"], named["crashed"]["duration"]) == ("open_span", "")
    assert (named["current"]["value"], named["upload"]["size"]) == ("-2.25", "640")
    assert "gain=0.5" in named["submit"]["details"]


def test_csv_never_calls_ticks_nanoseconds(export):
    assert {row["unit"] for row in read_csv(export("csv", "ticks"))} == {"ticks"}


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_name_becomes_a_formula(export, delimiter):
    with export("csv", "names", *FORMULAS).open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert sum("1+1" in cell for cell in cells) >= len(FORMULAS)
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} <= {"-1"}


def test_csv_keeps_other_names_as_they_are(export):
    names = ['say "hi", twice', "café 層", "a=b", *MARKUP]
    rows = read_csv(export("csv", "names", *names))
    assert [row["name"] for row in rows if row["kind"] == "span"] == names


def test_no_name_becomes_markup(export):
    def tags_of(path):
        tags, parser = [], HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.append((tag, attributes))
        parser.feed(path.read_text())
        return tags

    plain = tags_of(export("html", "names", "plain"))
    path = export("html", "names", *MARKUP)
    assert tags_of(path) == plain
    assert {row["name"] for row in read_report(path)["rows"]} == set(MARKUP)
    assert not any(name in ("src", "href") for _, attributes in plain for name, _ in attributes)


def test_the_report_has_the_summary_s_figures(export, flatring, tmp_path):
    report = read_report(export("html", "system"))
    summary = flatring.json("summary", tmp_path / "system.ram")
    del summary["traces"]
    summary["instructions"] = [row for row in summary["instructions"] if "instruction" in row]
    assert {key: report[key] for key in summary} == summary
    arena = report["cores"][0]["series"][0]
    assert [value for _, value in arena["points"]] == [4096, 5120, 1024]
    assert [(row["min"], row["max"], row["stored"]) for row in report["tensors"]] == [
        (-3, 5, "elements"),
        (-4, 12, "digest"),
    ]


def test_a_report_says_how_many_rows_it_left_out(flatring, scenario, tmp_path):
    captures = []
    for part in range(17):
        scenario("timelines", "names", *(f"{part}.{index}" for index in range(30)))
        captures.append((tmp_path / "names.ram").rename(tmp_path / f"{part}.ram"))
    flatring("export", *captures, "-o", tmp_path / "out.html")
    report = read_report(tmp_path / "out.html")
    assert (len(report["rows"]), report["rows_omitted"]) == (500, 10)


def test_a_report_shows_names_printable_and_cut(export, flatring, tmp_path):
    database = export("db", "names", "short")
    with sqlite3.connect(database) as connection:
        query = "select name from sqlite_master where name glob 'rocpd_info_kernel_symbol_*'"
        (table,) = connection.execute(query).fetchone()
        name = "\x1b" + "x" * 220
        connection.execute(f"update `{table}` set kernel_name = ?, display_name = ?", [name, name])
    connection.close()
    flatring("export", database, "-o", tmp_path / "out.html")
    assert read_report(tmp_path / "out.html")["rows"][0]["name"] == "\\x1b" + "x" * 199 + "..."


def test_a_large_report_is_small_and_accounts_for_every_span(export):
    path = export("html", "many", 10_000, 16 << 20)
    assert path.stat().st_size < 1_200_000
    report = read_report(path)
    numbers = [number for row in report["cores"][0]["rows"] for number in row["blocks"]]
    blocks = list(zip(numbers[1::6], numbers[3::6], numbers[4::6]))
    assert report["merged_below"] > 0
    assert sum(count for _, count, _ in blocks) == 200_000
    assert [count for _, count, run in blocks if run == 5000] == [1] * 20
    assert (9000, 1, 5000) in blocks


@pytest.mark.parametrize("extension", ["csv", "html", "pftrace"])
def test_an_empty_trace_exports(export, extension):
    assert export(extension, "empty").stat().st_size > 0
