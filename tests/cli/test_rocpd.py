# SPDX-License-Identifier: MIT
"""The rocpd export, as Python's SQLite and the sqlite3 shell see it, and reading it back."""

import itertools
import json
import os
import pty
import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from databases import EVENT_VIEWS, foreign, rows, run_script

CAPTURES = [
    "every_kind",
    "wrapped",
    "other_clock",
    "unknown_clock",
    "counted",
    "sender",
    "extremes",
    "overflowed",
]
TABLES = """metadata string info_node info_process info_thread info_agent info_queue info_stream
    info_pmc info_code_object info_kernel_symbol track event arg pmc_event region sample
    kernel_dispatch memory_copy memory_allocate"""
VIEWS = """regions region_args samples kernels memory_copies memory_allocations pmc_events
    top_kernels top busy processes threads code_objects kernel_symbols pmc_info sample_regions
    regions_and_samples events_args stream_args scratch_memory counters_collection"""


@pytest.fixture
def export(flatring, scenario, tmp_path, monkeypatch):
    """export("a", "b") writes a.db from a.ram and b.ram, in the current folder."""
    scenario("every_kind")
    scenario("sql_cases")
    monkeypatch.chdir(tmp_path)

    def run(*names):
        flatring("export", *(f"{name}.ram" for name in names), "-o", f"{names[0]}.db")
        return tmp_path / f"{names[0]}.db"

    return run


def test_the_schema_has_rocpds_objects_and_tags_and_no_others(export):
    database = export("every_kind")
    tags = rows(database, "SELECT tag, value FROM rocpd_metadata")
    guid = dict(tags)["guid"]
    assert guid.isalnum()
    assert tags == [
        ("schema_version", "3.0.0"),
        ("schema_version_major", "3"),
        ("schema_version_minor", "0"),
        ("schema_version_patch", "0"),
        ("uuid", f"_{guid}"),
        ("guid", guid),
    ]
    objects = rows(database, "SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'")
    views = VIEWS.split() + [f"rocpd_{table}" for table in TABLES.split()]
    assert sorted(objects) == sorted(
        [("table", f"rocpd_{table}_{guid}") for table in TABLES.split()]
        + [("view", view) for view in views]
    )
    empty = [view for view in views if not rows(database, f"SELECT * FROM {view}")]
    assert empty == ["stream_args", "scratch_memory"]

    def keys(table):
        query = f"SELECT `from` FROM pragma_foreign_key_list('rocpd_{table}_{guid}') ORDER BY -id"
        return " ".join(name for (name,) in rows(database, query))

    assert keys("pmc_event") == "pmc_id event_id"
    assert keys("memory_allocate") == "nid pid tid agent_id stream_id queue_id event_id"


def test_all_captures_merge_soundly_and_every_event_shows_in_a_view(flatring, export, require):
    require("sqlite3")
    database = export(*CAPTURES)
    checks = "PRAGMA integrity_check; PRAGMA foreign_key_check"
    assert subprocess.check_output(["sqlite3", database, checks], encoding="utf-8") == "ok\n"
    shown = sum(len(rows(database, f"SELECT * FROM {view}")) for view in EVENT_VIEWS)
    assert shown == len(flatring.events(*(f"{name}.ram" for name in CAPTURES)))
    assert len(rows(database, "SELECT DISTINCT pid FROM processes")) == len(CAPTURES)
    # AMD's converters parse these two as structures of their own.
    reserved = "SELECT extdata FROM rocpd_event UNION SELECT extdata FROM rocpd_info_agent"
    assert rows(database, reserved) == [("{}",)]


def test_the_system_and_its_events_reach_their_columns(export):
    database = export("every_kind")
    assert rows(database, "SELECT hostname, pid, command FROM processes") == [
        ("board", 8, "firmware")
    ]
    columns = "agent_type, queue, stream, grid_x, grid_y, workgroup_x, corr_id, duration"
    assert rows(database, f"SELECT {columns} FROM kernels WHERE name = 'gemm'") == [
        ("GPU", "commands", "inference", 8, 4, 2, 77, 80_000)
    ]
    columns = "name, category, size, src_device, dst_device, dst_address"
    assert rows(database, f"SELECT {columns} FROM memory_copies") == [
        ("weights", "HostToDevice", 4096, "cpu", "npu", 1 << 32)
    ]
    assert rows(database, "SELECT category, type, address FROM memory_allocations") == [
        ("arena", "ALLOC", None),
        ("arena", "ALLOC", 0x2000_0100),
        ("arena", "FREE", 0x2000_0100),
    ]
    assert rows(database, "SELECT name, type, value FROM region_args ORDER BY name") == [
        ("gain", "double", "0.25"),
        ("mode", "const char*", "fast"),
        ("rows", "int64_t", "4"),
    ]
    flow = "SELECT regions.name, kernels.name FROM regions JOIN kernels USING (stack_id)"
    assert rows(database, flow) == [("prepare", "gemm")]
    sampled = "SELECT name, value FROM samples JOIN rocpd_pmc_event USING (event_id)"
    assert rows(database, sampled) == [("current", 1.5)]


@pytest.mark.parametrize("name", CAPTURES)
def test_a_database_has_the_summary_of_its_capture(flatring, export, name):
    database = export(name)
    before = flatring.json("summary", f"{name}.ram")
    after = flatring.json("summary", database)
    for key in ("unit", "breakdown"):
        assert after[key] == before[key]
    for key in ("lost", "damaged"):
        assert after["health"][key] == before["health"][key]
    if name != "extremes":  # two of its names become one
        assert after["rows"] == before["rows"]


@pytest.mark.parametrize("name", ["wrapped", "counted", "extremes"])
def test_events_come_back_as_they_were_where_a_tick_is_stored_as_one(flatring, export, name):
    def events(path):
        return [{**event, "source": None} for event in flatring.events(path)]

    assert events(export(name)) == events(f"{name}.ram")


@pytest.mark.parametrize("names", [[name] for name in CAPTURES] + [["sender", "receiver"]])
def test_exporting_a_database_again_changes_no_row(flatring, export, names):
    first = export(*names)
    flatring("export", first, "-o", "again.db")
    for table in set(TABLES.split()) - {"metadata", "info_process"}:
        query = f"SELECT * FROM rocpd_{table}"
        before, after = ([row[2:] for row in rows(path, query)] for path in (first, "again.db"))
        assert after == before, table


def test_rocprofv3s_labels_and_links_are_read(flatring, tmp_path):
    script = """
        CREATE TABLE regions (name, tid, start, end, stack_id, corr_id, extdata);
        CREATE TABLE kernels (name, tid, start, end, stack_id, corr_id);
        INSERT INTO regions VALUES ('roctxRangeA', 1, 0, 50, 6, 0, '{"message": "warm up"}'),
            ('launch', 1, 100, 130, 7, 0, '{}'), ('launch', 1, 200, 900, 8, 0, '{}');
        INSERT INTO kernels VALUES ('of the first', 1, 300, 400, 7, 0), ('own', 1, 500, 510, 8, 0);
    """
    summary = flatring.json("summary", run_script(tmp_path / "gpu.db", script))
    own = {row["name"]: row["self"] for row in summary["rows"]}
    assert (own["warm up"], own["launch"]) == (50, 30 + 700 - 10)


def test_the_views_alone_give_another_tools_database(flatring, export):
    database = export("every_kind")
    guid = rows(database, "SELECT guid FROM processes")[0][0]
    ours = flatring.events(database)
    run_script(database, f"UPDATE rocpd_info_process_{guid} SET extdata = '{{}}'")
    theirs = flatring.events(database)
    assert len(theirs) == len(ours)
    flatring("export", database, "-o", "again.db")
    for query in (
        "SELECT name, start, end, queue, stream, grid_y FROM kernels ORDER BY start",
        "SELECT name, start, end, size, dst_address FROM memory_copies",
        "SELECT name, counter_name, counter_value FROM pmc_events",
        "SELECT name, type, value FROM region_args ORDER BY name",
        "SELECT type, size, address FROM memory_allocations",
    ):
        assert rows("again.db", query) == rows(database, query)
    run_script(database, f"UPDATE rocpd_kernel_dispatch_{guid} SET event_id = NULL")
    assert "are not in kernels" in str(flatring.json("summary", database)["health"]["warnings"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("DELETE FROM rocpd_info_thread_{}", "of rocpd_info_thread is missing"),
        ("UPDATE rocpd_region_{} SET name_id = 999", "row 999 of rocpd_string"),
        ("UPDATE rocpd_region_{} SET extdata = '{{\"chain\":1e99}}'", "chain is not"),
        ("UPDATE rocpd_region_{} SET extdata = printf('%.50000c', '[')", "extdata is not"),
        (
            "UPDATE rocpd_info_process_{} SET extdata = json_set(extdata, '$.flatring.version', 2)",
            "update flatring",
        ),
    ],
)
def test_a_database_that_was_tampered_with_is_refused(flatring, export, change, message):
    database = export("every_kind")
    run_script(database, change.format(rows(database, "SELECT guid FROM processes")[0][0]))
    assert message in flatring("summary", database, code=2).stderr


def test_ticks_are_stored_as_they_are_and_it_says_so(flatring, export):
    database = export("wrapped")
    assert "times are ticks" in flatring("export", "wrapped.ram", "-o", database).stderr
    (extdata,) = rows(database, "SELECT extdata FROM rocpd_info_process")[0]
    assert json.loads(extdata)["flatring"]["time_unit"] == "ticks"
    query = "SELECT duration, time_unit FROM kernels, shards"
    assert flatring.json("query", query, database) == [{"duration": 100, "time_unit": "ticks"}]
    converted = flatring.json("query", query, database, "--clock-hz", 1000)
    assert converted == [{"duration": 100_000_000, "time_unit": "ns"}]


def test_losses_outlive_the_export(flatring, export):
    result = flatring("query", "SELECT 1", export("overflowed"), "--strict", code=1)
    assert "Events were lost" in result.stderr


def test_delegate_time_is_in_the_same_unit_or_not_added(export):
    query = "SELECT name, start, duration FROM regions"
    call = [("DELEGATE_CALL", 1_000_000, 28_100_000)]
    database = export("other_clock")
    assert rows(database, query.replace("regions", "kernels")) == call
    assert rows(database, query) == [("conv", 1_000_000, 20_000_000), ("pool", 1_000_000, 250_000)]
    assert rows(export("unknown_clock"), query) == [("conv", 1_000_000, 0), ("pool", 1_000_000, 0)]


def test_an_operator_and_its_wrapper_are_not_both_kernels(export):
    database = export("wrapped")
    assert rows(database, "SELECT sum(duration) FROM kernels") == [(100,)]
    query = """SELECT regions.duration, regions.duration - kernels.duration
        FROM regions JOIN kernels ON kernels.parent_stack_id = regions.stack_id"""
    assert rows(database, query) == [(105, 5)]


def test_delegate_calls_stay_apart_with_their_counters(export):
    database = export("counted")
    assert rows(database, "SELECT dispatch_id, name, agent_type FROM kernels ORDER BY start") == [
        (1, "subgraph", "GPU"),
        (2, "OPERATOR_CALL", "CPU"),
        (3, "subgraph", "GPU"),
    ]
    counters = {"active": 80, "reads": 7, "writes": 3, "stalls": 1}
    assert rows(database, "SELECT dispatch_id, counter_name, counter_value FROM pmc_events") == [
        (call, name, value * scale)
        for call, scale in ((1, 1), (3, 2))
        for name, value in counters.items()
    ]


@pytest.mark.parametrize("stored", ["apart", "mixed", "never", "together"])
def test_cores_with_marks_share_one_timeline(flatring, export, stored):
    inputs = {
        "apart": lambda: [export("sender"), export("receiver")],
        "mixed": lambda: ["sender.ram", export("receiver")],
        "never": lambda: ["sender.ram", "receiver.ram"],
        "together": lambda: [export("sender", "receiver")],
    }[stored]()
    result = flatring(
        "query", "SELECT name, pid, start FROM regions ORDER BY start", *inputs, "--json"
    )
    send, receive = json.loads(result.stdout)
    assert (send["name"], send["pid"], receive["pid"]) == ("send", 400, 160)
    assert receive["start"] - send["start"] == 10_000
    assert result.stderr == ""


def test_cores_without_marks_are_said_not_to_be_aligned(flatring, export):
    assert "not aligned" in flatring("export", "sender.ram", "unmarked.ram", "-o", "both.db").stderr
    assert "not aligned" in flatring("query", "SELECT 1", "both.db").stderr


def test_captures_and_other_tools_databases_work_as_one(flatring, export, tmp_path):
    inputs = ["counted.ram", foreign(tmp_path / "gpu.db", [("gemm", 0, 1000)])]
    query = "SELECT sum(duration) total FROM kernels"
    assert flatring.json("query", query, *inputs) == [{"total": 1210}]
    assert flatring.json("summary", *inputs)["breakdown"]["total_kernel_time"] == 1210
    flatring("export", *inputs, "-o", "both.db")
    assert rows("both.db", query) == [(1210,)]


def test_the_reference_writers_dumps_map_with_no_time_counted_twice(flatring, samples, tmp_path):
    for dump in ("tutorial", "profile", "delegate"):
        flatring("export", samples / "etdump" / f"{dump}.etdp", "-o", tmp_path / "dump.db")
        kernels = rows(tmp_path / "dump.db", "SELECT start, end FROM kernels ORDER BY start")
        assert kernels
        assert all(left[1] <= right[0] for left, right in itertools.pairwise(kernels))


def test_a_full_disk_leaves_the_earlier_file(flatring, export, tmp_path):
    database = export("wrapped")
    before = database.read_bytes(), sorted(tmp_path.iterdir())

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    result = flatring("export", "every_kind.ram", "-o", database, code=2, preexec_fn=limit)
    assert "wrapped.db: cannot write it" in result.stderr
    assert (database.read_bytes(), sorted(tmp_path.iterdir())) == before


def test_a_database_that_is_open_elsewhere_is_not_replaced(flatring, export):
    database = export("wrapped")
    with closing(sqlite3.connect(database)) as viewer:
        viewer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)")
        assert "has it open" in flatring("export", "counted.ram", "-o", database, code=2).stderr


def test_a_long_export_shows_progress_and_an_interruption_leaves_the_earlier_file(
    flatring, export, tmp_path
):
    database = export("wrapped")
    before = database.read_bytes(), sorted(tmp_path.iterdir())
    terminal, console = pty.openpty()
    command = [flatring.path, "export", *["counted.ram"] * 3000, "--no-join", "-o", database]
    with subprocess.Popen(command, stderr=console) as process:
        os.close(console)
        while not list(tmp_path.glob("*.part")):
            assert process.poll() is None
            time.sleep(0.001)
        time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)  # makes the work long on any machine
        time.sleep(0.4)
        process.send_signal(signal.SIGCONT)
        assert b"Writing the database" in os.read(terminal, 100)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == -signal.SIGTERM
    os.close(terminal)
    assert (database.read_bytes(), sorted(tmp_path.iterdir())) == before
