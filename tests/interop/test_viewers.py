"""The Perfetto export in Perfetto's trace processor, and the report, both in headless Chromium."""

import collections
import gzip
import shutil

import perfetto_ui
import pytest
import tflite_wheel
from playwright.sync_api import expect, sync_playwright

MARKUP = [
    "</script><script>window.ran = 1</script>",
    "<img src=x onerror='window.ran = 1'>",
    '"><svg onload="window.ran = 1"> &amp; <!--',
]
GROUPS = "select name from track where id in (select parent_id from track)"
SLICES = "select s.name, t.name, ts, dur, depth from slice s join track t on t.id = track_id"


@pytest.fixture(scope="module")
def address():
    with perfetto_ui.served() as served:
        yield served


@pytest.fixture(scope="module")
def browser(require, address):
    require("chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[perfetto_ui.confined_to(address)]
        )
        context = chromium.new_context(service_workers="block")
        context.set_default_timeout(180_000)
        yield context
        chromium.close()


@pytest.fixture(scope="module")
def viewer(browser, address):
    page = browser.new_page()
    yield perfetto_ui.Viewer(page, address)
    page.close()


@pytest.fixture
def scene(scenario, tmp_path):
    def record(name, *arguments):
        scenario("timelines", name, *arguments)
        return tmp_path / f"{name}.ram"

    return record


@pytest.fixture
def perfetto(viewer, flatring, tmp_path):
    """Loads the captures' export, checks that it was imported cleanly, and returns query()."""

    def load(*captures):
        flatring("export", *captures, "-o", tmp_path / "trace.pftrace")
        viewer.load(tmp_path / "trace.pftrace")
        assert viewer.query("select name from stats where severity != 'info' and value > 0") == []
        return viewer.query

    return load


@pytest.fixture
def report(browser, flatring, tmp_path):
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", problems.append)
    page.on("request", lambda sent: sent.is_navigation_request() or problems.append(sent))

    def load(*captures):
        flatring("export", *captures, "-o", tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield load
    page.close()
    assert problems == []


def test_the_demo_s_slices_are_its_spans(perfetto, flatring, demo):
    query = perfetto(demo / "trace.etdp")
    rows = flatring.json("summary", demo / "trace.etdp")["rows"]
    assert len(rows) > 10
    assert set(
        query("select name, count(*), sum(dur), min(dur), max(dur) from slice group by 1")
    ) == {(row["name"], row["count"], row["total"], row["min"], row["max"]) for row in rows}


def test_every_span_of_a_tangle_keeps_its_times(perfetto, flatring, scene):
    capture = scene("tangle")
    spans = [
        (e["instruction"], e["start"], e["end"] - e["start"]) for e in flatring.events(capture)
    ]
    assert len(spans) == 900
    slices = "select extract_arg(arg_set_id, 'debug.instruction'), ts, dur from slice order by 1"
    assert perfetto(capture)(slices) == spans


def test_three_runs_nest_and_keep_their_gaps(perfetto, scene):
    query = perfetto(scene("runs"))
    slices = query(f"{SLICES} order by ts")
    origin = slices[0][2]
    assert slices == [
        (name, "main", origin + run * 1120 + offset, length, depth)
        for run in range(3)
        for depth, (name, offset, length) in enumerate(
            [
                ("Method::execute", 0, 120),
                ("OPERATOR_CALL", 10, 105),
                ("native_call_add.out", 12, 100),
            ]
        )
    ]
    assert query(
        "select extract_arg(a.arg_set_id, 'debug.run'), a.dur - b.dur from slice a"
        " join slice b on b.parent_id = a.id where a.name = 'OPERATOR_CALL'"
    ) == [(0, 5), (1, 5), (2, 5)]


def test_counters_are_tracks_and_each_call_has_its_flow(perfetto, scene):
    query = perfetto(scene("system"))
    samples = collections.defaultdict(list)
    for name, value in query(
        "select name, value from counter join counter_track t on t.id = track_id order by ts"
    ):
        samples[name].append(value)
    assert samples == {
        "active": [800, 1600],
        "stalled": [400, 800],
        "reads": [200, 400],
        "writes": [100, 200],
        "current": [1.5, -2.25],
        "memory: arena": [4096, 5120, 1024],
    }
    assert query(
        "select a.name, b.name, extract_arg(b.arg_set_id, 'debug.active'), b.ts - a.ts from flow"
        " join slice a on a.id = slice_out join slice b on b.id = slice_in order by a.ts"
    ) == [("submit", "ethos", 800, 500), ("submit", "ethos", 1600, 500)]
    assert query(
        "select distinct category, extract_arg(arg_set_id, 'debug.gain'),"
        " extract_arg(arg_set_id, 'debug.run') from slice where name = 'submit'"
    ) == [("driver", 0.5, "fast")]


def test_overlaps_durations_and_open_spans_are_drawn_as_they_were(perfetto, scene):
    query = perfetto(scene("system"))
    drawn = {name: (track, length, depth) for name, track, _, length, depth in query(SLICES)}
    assert drawn["first"] == ("main", 1000, 0)
    assert drawn["second"] == ("main (overlap 1)", 1000, 0)
    assert drawn["inside second"] == ("main (overlap 1)", 200, 1)
    assert drawn["fft"] == ("dsp (durations only, start unknown)", 600, 0)
    assert drawn["fused a"] == drawn["fused b"] == ("main (other clock, order only)", 0, 0)
    assert query(
        "select extract_arg(arg_set_id, 'debug.recorded_ticks') from slice"
        " where name like 'fused%' order by ts"
    ) == [(700,), (900,)]
    assert drawn["halfway"] == ("main", 0, 1)
    assert drawn["tick"] == ("systick", 300, 0)
    assert drawn["ethos"] == ("npu", 2400, 0)
    assert drawn["upload"] == ("copies", 300, 0)
    assert drawn["crashed"] == ("audio", -1, 0)
    assert drawn["last words"] == ("audio", 400, 1)


def test_cores_share_a_timeline_only_with_marks(perfetto, scenario, tmp_path):
    flows = (
        "select a.name, b.name, b.ts - a.ts from flow"
        " join slice a on a.id = slice_out join slice b on b.id = slice_in"
    )
    cores = f"{GROUPS} order by name desc"
    scenario("timelines", "cores", "marks")
    query = perfetto(tmp_path / "m55.ram", tmp_path / "dsp.ram")
    assert query(cores) == [("m55",), ("dsp",)]
    assert query(flows) == [("send", "receive", 10_000)]
    scenario("timelines", "cores")
    query = perfetto(tmp_path / "m55.ram", tmp_path / "dsp.ram")
    assert query(cores) == [("m55 (not aligned)",), ("dsp (not aligned)",)]
    assert query(flows) == []


def test_lost_events_are_marked_and_ticks_are_named(perfetto, flatring, scene):
    capture = scene("many", 50, 4096)
    marks = "select sum(extract_arg(arg_set_id, 'debug.events')) from slice where category = 'loss'"
    assert perfetto(capture)(marks) == [(flatring.json("summary", capture)["health"]["lost"],)]
    names = perfetto(scene("ticks"))(GROUPS)
    assert names == [("ticks.ram (ticks, shown as ns)",)]


def test_who_ran_and_who_waited_are_tracks(perfetto, scene):
    query = perfetto(scene("late"))
    totals = "select t.name, s.name, sum(dur) from slice s join track t on t.id = track_id"
    assert set(query(f"{totals} where t.name in ('running', 'model waits') group by 1, 2")) == {
        ("running", "model", 6 * 4000),
        ("running", "logger", 3000),
        ("running", "audio", 6 * 500),
        ("running", "idle", 5 * 2000),
        ("model waits", "blocked on weights, held by logger", 3000),
        ("model waits", "preempted", 6 * 500),
        ("model waits", "delay", 5 * 2000),
    }


def test_the_report_says_why_the_slowest_run_was_late(report, scene):
    page = report(scene("late"))
    expect(page.locator("#slowest")).to_contain_text("Run 4 (infer) took 7500 ns, 3000 ns more")
    expect(page.locator("#slowest")).to_contain_text("waiting for weights (held by logger)")
    expect(page.locator("#tasks")).to_contain_text("idle (idle)")
    page.click("#zoom-slowest")
    top = page.evaluate(
        "timeline.rows.find((row) => row.blocks?.some((b) => b.tone == 'held')).top"
    )
    expect(hover(page, 0.2, top + 10)).to_contain_text(
        "blocked on weights, held by logger\n3.00 µs"
    )


def test_the_report_tells_of_runs_that_the_ring_no_longer_holds(report, root, tmp_path):
    stored = root / "tests/release/stored/version_2/frozen.ram.gz"
    (tmp_path / "frozen.ram").write_bytes(gzip.decompress(stored.read_bytes()))
    page = report(tmp_path / "frozen.ram")
    expect(page.locator("#lifetime")).to_contain_text("The longest run was model 3")
    expect(page.locator("#lifetime tbody tr", has_text="infer").locator("td").nth(2)).to_have_text(
        "12"
    )
    expect(page.locator("#slowest")).to_contain_text("The device kept a longer run")


def test_the_operator_table_sorts(report, scene):
    page = report(scene("many", 5, 65536))
    names = page.locator("#rows tbody td:first-child")
    page.click("#rows th:has-text('Name')")
    expect(names).to_have_text(["conv", "depthwise", "inference", "pool"])
    page.click("#rows th:has-text('Max')")
    expect(names).to_have_text(["inference", "depthwise", "pool", "conv"])
    page.click("#rows th:has-text('Max')")
    expect(names).to_have_text(["conv", "pool", "depthwise", "inference"])
    page.click("#rows th:has-text('Spread')")
    expect(names.first).to_have_text("depthwise")


def hover(page, share, y):
    """Points at that share of the visible time, `y` pixels down the timeline."""
    canvas = page.locator("canvas")
    left = page.evaluate("timeline.left")
    canvas.hover(position={"x": left + share * (canvas.bounding_box()["width"] - left), "y": y})
    return page.locator("#tooltip")


def test_the_timeline_zooms_and_pans(report, scene):
    page = report(scene("runs"))
    view = page.locator("#view")
    expect(view).to_have_text("2.36 µs of 2.36 µs")
    page.click("#zoom-in")
    expect(view).to_have_text("1.18 µs of 2.36 µs")
    expect(hover(page, 0.5, 80)).to_contain_text("native_call_add.out\n100 ns, from 1.13 µs\nrun 1")
    page.mouse.down()
    page.mouse.up()
    expect(view).to_have_text("104 ns of 2.36 µs")
    page.keyboard.down("Control")
    page.mouse.wheel(0, 100)
    page.keyboard.up("Control")
    expect(view).to_have_text("171 ns of 2.36 µs")
    expect(hover(page, 0.5, 80)).to_be_visible()
    page.mouse.down()
    hover(page, 0.01, 80)
    page.mouse.up()
    expect(hover(page, 0.5, 80)).to_be_hidden()
    page.click("#zoom-all")
    expect(view).to_have_text("2.36 µs of 2.36 µs")


def test_names_full_of_markup_stay_text(report, scene):
    page = report(scene("names", *MARKUP))
    for table in ("rows", "memory", "counters", "tensors"):
        cells = page.locator(f"#{table} tbody td:first-child").all_text_contents()
        assert sorted(cells) == sorted(MARKUP)
    expect(hover(page, 0.1, 38)).to_contain_text(MARKUP[0])
    assert page.locator("img, svg").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_million_events_open_and_lead_to_the_slow_layer(report, scene):
    page = report(scene("many", 50_000, 32 << 20))
    expect(page.locator("#figures")).to_contain_text("1,000,000")
    page.click("#zoom-slowest")
    expect(hover(page, 0.5, 59)).to_contain_text("depthwise\n9.00 µs")
    expect(page.locator("#tooltip")).to_contain_text("run 25000, instruction 7")


def test_the_report_of_a_sound_a_lossy_and_an_empty_trace(report, scene):
    expect(report(scene("system")).locator("#open_spans")).to_contain_text("crashed")
    expect(report(scene("many", 50, 4096)).locator("#health")).to_contain_text("Events were lost")
    expect(report(scene("empty")).locator("#breakdown")).to_contain_text("no timed kernel")


def test_the_report_s_layer_table_is_that_of_the_summary(report, flatring, root, tmp_path):
    captures = root / "tests/cli/captures/tflite_micro"
    (tmp_path / "loop.tflite").write_bytes(tflite_wheel.loop())
    arguments = captures / "loop.etdp", "--model", tmp_path / "loop.tflite"
    page = report(*arguments)
    expect(page.locator("#instructions")).to_contain_text("instruction 1:0, with 64 bytes")
    headings = page.locator("#instructions th").all_inner_texts()
    shown = [
        dict(zip(headings, line.locator("td").all_inner_texts(), strict=True))
        for line in page.locator("#instructions tbody tr").all()
    ]
    rows = flatring.json("summary", *arguments)["instructions"]
    assert {cells["Instruction"] for cells in shown} == {"0", "1:0", "2:0", "2:1", "2"}
    for cells, row in zip(shown, rows, strict=True):
        assert (cells["Name"], cells["Type"]) == (row["name"], row["dtype"])
        assert (cells["Shapes"], cells["Count"]) == ("[1] [1] [1]", str(row["count"]))
        assert float(cells["P90"]) == pytest.approx(row["p90"] / 1000, abs=0.001)
