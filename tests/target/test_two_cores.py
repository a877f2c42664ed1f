# SPDX-License-Identifier: MIT
"""Two firmware images on different clocks, merged by one command, and the manual's queries."""

import manual
import pytest

FRAMES = 4
FRAME_NS = 4_000_000


@pytest.fixture(scope="module")
def captures(firmware, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two_cores")
    firmware("sensor_core", "cortex-m4").run(folder)
    firmware("inference_core", "cortex-m55").run(folder)
    return [folder / "sensor.ram", folder / "inference.ram"]


@pytest.fixture(scope="module")
def database(flatring, captures):
    path = captures[0].with_name("pipeline.db")
    assert flatring("export", *captures, "-o", path, "--strict").stderr == ""
    return path


def test_each_frame_is_received_one_frame_after_it_was_filtered(flatring, captures, database):
    query = "SELECT start FROM {} WHERE name = '{}' ORDER BY start"

    def starts(view, name, path):
        return [row["start"] for row in flatring.json("query", query.format(view, name), path)]

    filtered = starts("kernels", "filter", database)
    received = starts("regions", "receive", database)
    delays = [later - earlier for earlier, later in zip(filtered, received, strict=True)]
    assert delays == pytest.approx([FRAME_NS] * FRAMES, abs=100_000)
    # The cores began at different times, so it takes the marks to get there.
    assert abs(starts("kernels", "filter", captures[0])[0] - filtered[0]) > 1_000_000


def test_the_npus_kernels_lie_inside_the_span_that_started_them(flatring, database):
    query = """SELECT region, count(*) n FROM kernels JOIN regions ON regions.name = 'infer'
        AND kernels.start >= regions.start AND kernels.end <= regions.end GROUP BY region"""
    assert flatring.json("query", query, database) == [{"region": "infer", "n": 2 * FRAMES}]


def test_the_manuals_queries_answer_from_captures_and_database(flatring, captures, database):
    queries = [block.text for block in manual.blocks_for(__file__)]
    answers = [flatring.json("query", query, database) for query in queries]
    assert answers == [flatring.json("query", query, *captures) for query in queries]
    hotspots, latencies, counters, copies, slowest = answers
    assert [(row["core"], row["name"], row["calls"]) for row in hotspots] == [
        ("inference", "wide convolution", FRAMES),
        ("inference", "narrow convolution", FRAMES),
        ("sensor", "filter", FRAMES),
    ]
    assert [0 < row["latency"] < FRAME_NS for row in latencies] == [True] * FRAMES
    means = {(row["name"], row["counter_name"]): row["mean"] for row in counters}
    assert means["wide convolution", "multiplications"] == 16 * (256 - 15)
    assert [(row["direction"], row["bytes"]) for row in copies] == [
        ("HostToHost", 256 * FRAMES),
        ("HostToDevice", 256 * FRAMES),
    ]
    assert {row["name"]: row["duration"] for row in slowest} == {
        row["name"]: row["worst"] for row in hotspots
    }
