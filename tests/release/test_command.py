# SPDX-License-Identifier: MIT
"""Every command, flag, exit code, JSON key, CSV column and SQL column of the release is there."""

import csv
import json
import os
import re
import shlex
import socket
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest
from promise import released_lines

COMMANDS = ["summary", "events", "export", "diff", "compare", "query", "listen"]

REPORTS = [
    "summary every_kind.ram --top 1",
    "summary every_kind.stream --delegate-clock-hz 1000",
    "summary cortex_m4_wrapped.etdp --strict",
    "summary cortex_m4_kinds.ram --clock-hz 1000",
    "summary cortex_m4_reset.log --pick 1",
    "summary two_traces.db --pick all",
    "summary model.etdp --pte model.pte",
    "summary damaged.stream",
    "diff every_kind.ram every_kind.stream --top 1",
    "diff fast.etdp slow.etdp --fail-over 5%",
    "diff slow.etdp fast.etdp --fail-over 5%",
    "diff model.etdp model.etdp --base-pte model.pte --pte model.pte",
    "compare every_kind.ram exported.etdp --tensors exported.bin",
    "compare exported.etdp every_kind.ram --reference-tensors exported.bin --reference-pick 1",
    "compare fast.etdp slow.etdp",
    "compare fast.etdp slow.etdp --run 1 --reference-run 0 --atol 100 --rtol 0.5",
    "compare fast.etdp slow.etdp --max-mse 1000 --min-snr -10 --min-cosine 0.1",
    "query 'SELECT shard, source, time_unit FROM shards' every_kind.ram exported.db",
    "query 'SELECT name, category, start, end, duration FROM kernels ORDER BY 3, 1' every_kind.ram",
    "query 'SELECT name, category, duration, corr_id FROM regions ORDER BY 3, 1' every_kind.ram",
    "query 'SELECT name, counter_name, counter_value FROM pmc_events' every_kind.ram",
    "query 'SELECT name, category, size, duration FROM memory_copies' every_kind.ram",
]
LISTS = [
    "model.etdp --pte model.pte",
    "every_kind.ram --delegate-clock-hz 1000",
    "cortex_m4_kinds.etdp --tensors cortex_m4_kinds.bin --clock-hz 1000 --strict",
    "damaged.stream",
]


@pytest.fixture(autouse=True)
def captures(stored):
    stored("version_1")
    frames = bytearray(Path("every_kind.stream").read_bytes())
    frames[len(frames) // 2] ^= 0xFF
    Path("damaged.stream").write_bytes(frames)


def present(names):
    """As an object, so that later versions may add names."""
    return dict.fromkeys(names, True)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_each_flag_is_still_offered(flatring, as_released, command):
    text = flatring(*command.split(), "--help").stdout
    as_released(present(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text)))


def test_the_version_is_printed(flatring):
    assert re.match(r"flatring \d+\.\d+", flatring("--version").stdout)


@pytest.mark.parametrize("line", REPORTS)
def test_a_report_keeps_its_exit_code_keys_and_values(flatring, as_released, line):
    command = [flatring.path, *shlex.split(line), "--json"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode in (0, 1), result.stderr
    as_released({"exit_code": result.returncode, "json": json.loads(result.stdout)})
    assert flatring(*shlex.split(line), code=result.returncode).stdout


@pytest.mark.parametrize("line", LISTS)
def test_a_list_of_events_keeps_its_keys_and_values(flatring, as_released, line):
    as_released(released_lines(flatring.events(*line.split(), "--runs", "--gaps")))


def test_a_capture_comes_from_standard_input(flatring):
    with open("every_kind.ram", "rb") as capture:
        assert "gemm" in flatring("events", "-", stdin=capture).stdout


def test_wrong_usage_and_unreadable_input_exit_with_2(flatring):
    flatring("summary", code=2)
    flatring("summary", "absent.ram", code=2)


@pytest.mark.parametrize(
    ("name", "extension", "mark"),
    [
        ("etdump", ".etdp", b"ED00"),
        ("perfetto", ".pftrace", b"gemm"),
        ("rocpd", ".db", b"SQLite format 3"),
        ("csv", ".csv", b"source,run,"),
        ("html", ".html", b"<html"),
    ],
)
def test_a_format_is_chosen_by_name_or_by_extension(flatring, name, extension, mark):
    flatring("export", "every_kind.ram", "--to", name, "--output", "named")
    flatring("export", "every_kind.ram", "-o", f"out{extension}")
    assert mark in Path("named").read_bytes()
    assert mark in Path(f"out{extension}").read_bytes()


def test_csv_keeps_its_columns_in_order_and_its_cells(flatring, as_released):
    text = flatring("export", "every_kind.ram", "--to", "csv", "-o", "-").stdout
    table = csv.DictReader(text.splitlines())
    rows = [{**row, "details": present(re.findall(r"(\w+)=", row["details"]))} for row in table]
    columns = {name: index for index, name in enumerate(table.fieldnames)}
    as_released({"columns": columns, "rows": released_lines(rows)})


@pytest.mark.parametrize("capture", ["every_kind.ram", "unindexed.ram"])
def test_numpy_arrays_keep_their_names_and_index(flatring, as_released, capture):
    flatring("export", capture, "--to", "npy", "-o", "arrays")
    index = json.loads(Path("arrays/index.json").read_text(encoding="utf-8"))
    as_released({"files": present(sorted(os.listdir("arrays"))), "index": index})


def test_a_folder_of_arrays_is_a_side_of_compare(flatring):
    flatring("export", "every_kind.ram", "--to", "npy", "-o", "arrays")
    assert flatring.json("compare", "arrays", "every_kind.ram")["counts"]["identical"] > 0


def key_paths(value, path=""):
    """Yields the dotted path of each key, at any depth."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from key_paths(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from key_paths(inner, path)


@pytest.mark.parametrize("options", ["", "--delegate-clock-hz 1000"])
def test_a_database_keeps_its_tables_columns_and_extdata_keys(flatring, as_released, options):
    inputs = ["every_kind.ram", "cortex_m4_wrapped.ram", "slow.etdp", "damaged.stream"]
    inputs += ["unindexed.ram", "untimed.etdp"]
    flatring("export", *inputs, *options.split(), "-o", "out.db")
    tables = {}
    with closing(sqlite3.connect("out.db")) as database:
        (suffix,) = database.execute("SELECT value FROM rocpd_metadata WHERE tag='uuid'").fetchone()
        listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
        for (name,) in database.execute(listing).fetchall():
            cursor = database.execute(f'SELECT * FROM "{name}"')
            names = [column[0] for column in cursor.description]
            if "extdata" in names:
                cells = [row[names.index("extdata")] for row in cursor]
                names += key_paths([json.loads(cell or "{}") for cell in cells], "extdata")
            tables[name.replace(suffix, "_UUID")] = present(names)
    as_released(tables)


def test_a_query_sees_the_same_tables_views_and_columns(flatring, as_released):
    sql = "SELECT s.name AS owner, c.name FROM sqlite_schema s, pragma_table_info(s.name) c"
    columns = flatring.json("query", sql, "every_kind.ram")
    as_released(present(f"{column['owner']}.{column['name']}" for column in columns))


@pytest.mark.parametrize("prefix", ["", "tcp:"])
def test_listen_saves_what_a_server_sends(flatring, prefix):
    frames = Path("every_kind.stream").read_bytes()

    def serve():
        with server.accept()[0] as client:
            client.sendall(frames)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        address = f"{prefix}127.0.0.1:{server.getsockname()[1]}"
        flatring("listen", address, "-o", "heard", "--wait", 5, "--duration", 60, "--strict")
    assert Path("heard").read_bytes() == frames
