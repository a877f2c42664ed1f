# SPDX-License-Identifier: MIT
"""Queries and summaries over shards, among them perfxpert's cases."""

import random
import sqlite3
import subprocess
from contextlib import closing

import pytest
from databases import foreign, run_script

KERNEL = [("kernel", 100, 180)]
COPY = [("copy", 100, 180)]


def names(flatring, view, *shards):
    return [row["name"] for row in flatring.json("query", f"SELECT name FROM {view}", *shards)]


@pytest.fixture
def shard(tmp_path):
    return foreign(tmp_path / "shard.db", [("kernel_only", 100, 180)])


@pytest.mark.parametrize(
    ("first", "second", "times", "shares"),
    [
        ((KERNEL, []), (KERNEL, []), [160, 0, 80, 160], [100, 0, 0]),
        (([], COPY), ([], COPY), [0, 160, 80, 160], [0, 100, 0]),
        ((KERNEL, []), ([], [("copy", 100, 120)]), [80, 20, 80, 100], [80, 20, 0]),
        (
            (KERNEL, [("copy", 300, 340)]),
            ([("kernel", 100, 120)], []),
            [100, 40, 240, 260],
            [38.46, 15.38, 46.15],
        ),
    ],
)
def test_the_breakdown_of_two_shards_is_perfxperts(
    flatring, tmp_path, first, second, times, shares
):
    shards = foreign(tmp_path / "0.db", *first), foreign(tmp_path / "1.db", *second)
    result = flatring.json("summary", *shards)["breakdown"]
    keys = ["total_kernel_time", "total_memcpy_time", "total_runtime", "normalized_runtime"]
    assert [result[key] for key in keys] == times
    percentages = [result[f"{part}_percent"] for part in ("kernel", "memcpy", "overhead")]
    assert percentages == pytest.approx(shares, abs=0.01)


def test_one_shard_counts_overlaps_twice_and_ignores_regions(flatring, tmp_path):
    shard = foreign(tmp_path / "0.db", KERNEL * 2, [], [("main", 0, 1000)])
    result = flatring.json("summary", shard)["breakdown"]
    assert (result["total_runtime"], result["kernel_percent"]) == (80, 200)
    assert result.get("normalized_runtime") is None


@pytest.mark.parametrize("view", ["kernels", "memory_copies", "regions"])
def test_a_view_is_the_union_of_the_shards(flatring, tmp_path, view):
    shards = [foreign(tmp_path / f"{key}.db", **{view: [(f"kernel_{key}", 1, 2)]}) for key in "AB"]
    query = f"SELECT name, shard, source FROM {view} JOIN shards USING (shard)"
    assert flatring.json("query", query, *shards) == [
        {"name": "kernel_A", "shard": 0, "source": str(shards[0])},
        {"name": "kernel_B", "shard": 1, "source": str(shards[1])},
    ]
    assert "not aligned" in flatring("query", query, *shards).stderr


def test_a_single_file_is_queried_without_warnings(flatring, shard):
    result = flatring("query", "SELECT * FROM kernels", shard)
    assert [line.split() for line in result.stdout.splitlines()] == [
        ["name", "start", "end", "duration", "shard"],
        ["kernel_only", "100", "180", "80", "0"],
    ]
    assert result.stderr == ""


@pytest.mark.parametrize("wider", ["A", "B"])
def test_only_common_columns_are_kept_and_the_others_named(flatring, tmp_path, wider):
    table = {"extra": ", 1 AS extra_col", "form": "TABLE"}
    shards = [
        foreign(
            tmp_path / f"{key}.db", [(f"kernel_{key}", 1, 2)], **(table if key == wider else {})
        )
        for key in "AB"
    ]
    assert names(flatring, "kernels", *shards) == ["kernel_A", "kernel_B"]
    assert "extra_col" in flatring("query", "SELECT name FROM kernels", *shards).stderr
    refusal = flatring("query", "SELECT extra_col FROM kernels", *shards, code=2)
    assert "no such column: extra_col" in refusal.stderr


def test_a_shard_that_lacks_a_view_is_passed_over(flatring, tmp_path):
    shards = [
        foreign(tmp_path / "0.db", [("kernel_A", 1, 2)]),
        foreign(tmp_path / "1.db", [("kernel_B", 1, 2)], None, None),
    ]
    assert names(flatring, "kernels", *shards) == ["kernel_A", "kernel_B"]
    assert flatring.json("query", "SELECT count(*) n FROM memory_copies", *shards) == [{"n": 0}]


def test_a_view_with_no_common_column_is_left_out(flatring, tmp_path):
    shards = [run_script(tmp_path / f"{key}.db", f"CREATE TABLE kernels ({key})") for key in "ab"]
    assert (
        "no column in common" in flatring("query", "SELECT * FROM kernels", *shards, code=2).stderr
    )


def test_a_thousand_shards_work_as_one(flatring, tmp_path, shard):
    shards = [tmp_path / f"{index}.db" for index in range(1000)]
    for path in shards:
        path.write_bytes(shard.read_bytes())
    query = "SELECT count(DISTINCT shard) shards, sum(duration) total FROM kernels"
    assert flatring.json("query", query, *shards) == [{"shards": 1000, "total": 80_000}]
    assert flatring.json("summary", *shards)["breakdown"]["normalized_runtime"] == 80_000
    flatring("export", *shards, "-o", tmp_path / "all.db")
    query = "SELECT count(DISTINCT pid) processes FROM kernels"
    assert flatring.json("query", query, tmp_path / "all.db") == [{"processes": 1000}]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM kernels NATURAL JOIN regions",
        "SELECT count(*) FROM kernels JOIN regions USING (start)",
        "SELECT count(*) FROM KERNELS WHERE Start = '100'",
        'WITH k AS (SELECT * FROM "kernels") SELECT max(duration) FROM k; -- the longest',
    ],
)
@pytest.mark.windows
def test_a_query_answers_as_it_would_on_the_file(flatring, tmp_path, query):
    shard = foreign(tmp_path / "0.db", KERNEL + [("other", 5, 6)], [], KERNEL + COPY)
    with closing(sqlite3.connect(shard)) as connection:
        expected = connection.execute(query).fetchone()
    assert tuple(flatring.json("query", query, shard)[0].values()) == expected


def test_values_keep_their_types_and_send_no_control_codes(flatring, shard):
    query = "SELECT 1 a, 1.5 b, NULL c, x'00ff' d, char(27) || '[2J' e"
    assert flatring.json("query", query, shard) == [
        {"a": 1, "b": 1.5, "c": None, "d": "00ff", "e": "\x1b[2J"}
    ]
    assert "\x1b" not in flatring("query", query, shard).stdout


def test_the_schema_can_be_listed(flatring, shard):
    assert "kernels" in names(flatring, "sqlite_schema", shard)
    columns = flatring.json("query", "PRAGMA table_info(kernels)", shard)
    assert [column["name"] for column in columns] == ["name", "start", "end", "duration", "shard"]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM raw_kernels",
        "DROP TABLE kernels",
        "INSERT INTO raw_kernels (name) VALUES ('x') RETURNING name",
        "ATTACH 'shard.db' AS input",
        "VACUUM INTO 'copy.db'",
        "SELECT 1; DELETE FROM raw_kernels",
        "",
        "SELEC 1",
        "SELECT abs(-9223372036854775807 - 1)",
    ],
)
def test_anything_but_one_sound_reading_statement_is_refused(flatring, tmp_path, shard, query):
    before = shard.read_bytes()
    assert flatring("query", query, shard, code=2, cwd=tmp_path).stdout == ""
    assert shard.read_bytes() == before
    assert list(tmp_path.iterdir()) == [shard]


def test_a_database_in_wal_mode_gains_no_files(flatring, tmp_path, shard):
    run_script(shard, "PRAGMA journal_mode = WAL")
    odd = shard.rename(tmp_path / "what?#%41.db")
    assert names(flatring, "kernels", odd) == ["kernel_only"]
    assert list(tmp_path.iterdir()) == [odd]


@pytest.mark.windows
def test_rows_that_are_still_in_the_log_are_read(flatring, shard):
    with closing(sqlite3.connect(shard)) as writer:
        writer.executescript(
            "PRAGMA journal_mode = WAL; INSERT INTO raw_kernels VALUES ('new', 1, 2)"
        )
        assert names(flatring, "kernels", shard) == ["kernel_only", "new"]


@pytest.mark.windows
def test_a_database_can_come_from_standard_input(flatring, shard):
    with shard.open("rb") as stream:
        assert (
            "kernel_only" in flatring("query", "SELECT name FROM kernels", "-", stdin=stream).stdout
        )


@pytest.mark.parametrize(
    ("command", "ending"),
    [(["summary"], ""), (["query", "SELECT * FROM kernels"], ""), (["summary"], "WHERE start < 0")],
)
def test_a_view_that_never_ends_is_refused(flatring, tmp_path, command, ending):
    endless = "WITH RECURSIVE n (start) AS (SELECT 1 UNION ALL SELECT start + 1 FROM n)"
    script = f"CREATE VIEW kernels AS {endless} SELECT start, start AS end FROM n {ending}"
    shard = run_script(tmp_path / "endless.db", script)
    assert "endless.db: a view" in flatring(*command, shard, code=2).stderr


def test_a_database_of_another_kind_is_refused(flatring, tmp_path):
    other = run_script(tmp_path / "other.db", "CREATE TABLE people (name)")
    assert "name a rocpd database" in flatring("summary", other, code=2).stderr


def test_rows_that_end_before_they_start_are_damage(flatring, tmp_path):
    shard = foreign(tmp_path / "0.db", KERNEL + [("backwards", 9, 3)])
    summary = flatring.json("summary", shard, "--strict", code=1)
    assert [row["name"] for row in summary["rows"]] == ["kernel"]


def test_a_corrupt_database_never_crashes(flatring, scenario, tmp_path):
    scenario("every_kind")
    path = tmp_path / "trace.db"
    flatring("export", tmp_path / "every_kind.ram", "-o", path)
    whole = path.read_bytes()
    filled = [index for index, byte in enumerate(whole) if byte != 0 and index >= 16]
    chance = random.Random(5)
    codes = set()
    for _ in range(60):
        damaged = bytearray(whole)
        for index in chance.sample(filled, 2):
            damaged[index] = chance.choice(b"\x00\x01\x7f\xff019")
        path.write_bytes(damaged)
        result = subprocess.run([flatring.path, "summary", path], capture_output=True, check=False)
        codes.add(result.returncode)
    assert codes == {0, 2}
