"""The module gives what the command gives."""

import html
import json
import pickle
import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flatring
import numpy as np
import pytest
from model_files import save_etrecord
from span_script import script_fixture  # noqa: F401
from tensor_script import recorder, span, tensor
from test_etrecord import inferences
from test_models import NET, invoke, model  # noqa: F401

pytestmark = [
    pytest.mark.usefixtures("stored"),
    pytest.mark.filterwarnings("ignore::flatring.TraceWarning"),
]

LOADS = [
    ("model.etdp", {"model": Path("model.pte")}, "--model model.pte"),
    ("every_kind.ram", {}, ""),
    ("every_kind.stream", {"task": 0}, "--task 0"),
    ("cortex_m4_kinds.etdp", {}, ""),
    ("cortex_m4_wrapped.ram", {"clock_hz": 48e6}, "--clock-hz 48000000"),
    ("cortex_m4_reset.log", {"no_join": True, "elf": None}, "--no-join"),
    ("three_dumps.etdp", {"pick": "1,3"}, "--pick 1,3"),
    ("two_traces.db", {}, ""),
    ("untimed.etdp", {}, ""),
    (["fast.etdp", "slow.etdp"], {"run": np.int64(1)}, "--run 1"),
]


def lossy(script):
    core = script(ring=1024, mode="overwrite")
    for _ in range(200):
        core.run().span("work", 10)
    return core.save()


@pytest.mark.parametrize(("paths", "keywords", "options"), LOADS)
def test_the_summary_is_the_commands_and_the_spans_add_up_to_it(command, paths, keywords, options):
    capture = flatring.load(paths, **keywords)
    summary = command.json("summary", *np.atleast_1d(paths), *options.split())
    assert capture.summary() == summary

    spans = capture.spans()
    assert set(spans["unit"]) <= {summary["unit"]}
    assert {
        name: (len(rows), rows["self"].sum(), rows["duration"][~rows["recursive"]].sum())
        for name, rows in spans.groupby("name", observed=True)
    } == {row["name"]: (row["count"], row["self"], row["total"]) for row in summary["rows"]}


def test_each_span_has_its_place_and_its_times(script):
    core = script(hz=10**6).run("first")
    with core.inside("outer", 4):
        core.wait(5).span("outer", 20).interrupt(7)
    core.run("second").do("task", 2).span(b"b\xff", 3).span(b"c", 1)
    capture = flatring.load(core.save())
    spans = capture.spans()
    shown = ["name", "run", "task", "instruction", "start", "duration", "self"]
    assert list(spans)[:7] == shown
    origin = spans["start"].min()
    assert spans[[*shown, "recursive", "run_name"]].values.tolist() == [
        ["outer", 0, 0, -1, origin + 5000, 20000, 20000, True, "first"],
        ["timer", 0, 0x8003, -1, origin + 25000, 7000, 7000, False, "first"],
        ["outer", 0, 0, 4, origin, 32000, 5000, False, "first"],
        ["b\ufffd", 1, 2, -1, origin + 32000, 3000, 3000, False, "second"],
        ["c", 1, 2, -1, origin + 35000, 1000, 1000, False, "second"],
    ]
    assert {str(spans[key].dtype) for key in ("start", "duration", "self")} == {"int64"}
    part = flatring.load(core.path, from_=f"{origin + 32000}ns", to=f"{origin + 35500}ns")
    assert part.spans()["duration"].tolist() == [3000]


@pytest.mark.parametrize("names", [0, 127, 128, 300])
def test_any_number_of_names_fits(script, names):
    cores = [script().run() for _ in range(6)]  # each has room for 63
    for number in range(names):
        cores[number // 50].span(f"name {number}", number + 1)
    spans = flatring.load([core.save() for core in cores], no_join=True).spans()
    assert spans["name"].tolist() == [f"name {number}" for number in range(names)]


def test_a_backends_own_ticks_never_pass_for_the_traces_time(script):
    core = script(hz=10**6).run()
    with core.inside("DELEGATE_CALL", 0):
        core.wait(50).do("delegate", 7_000_000, 7_000_400, 0, name="on the NPU")
    with pytest.warns(flatring.TraceWarning, match="leaves out 1 span"):
        assert flatring.load(core.save()).spans()["name"].tolist() == ["DELEGATE_CALL"]
    spans = flatring.load(core.path, delegate_clock_hz=10**8).spans().set_index("name")
    assert spans["duration"]["on the NPU"] == 4000
    assert spans["start"].isna().tolist() == [True, False]


def test_kernels_have_the_labels_of_the_layer_table(script, model, tmp_path):  # noqa: F811
    tflite = invoke(script(), NET).span("own work", 10, 1).save()
    record = save_etrecord(tmp_path / "net.etrecord")
    for capture, keys in [
        (flatring.load(tflite, model(NET)), ["layer", "operator", "dtype", "macs"]),
        (flatring.load(inferences(script), etrecord=record), ["module", "source_line"]),
    ]:
        spans, layers = capture.spans(), capture.summary()["instructions"]
        for key in keys:
            totals = spans.groupby(["instruction", "name", key], observed=True)["duration"].sum()
            assert len(totals) >= 4
            assert totals.to_dict() == {
                (row["instruction"], row["name"], row[key]): row["total"]
                for row in layers
                if key in row
            }


def test_tensors_are_the_logged_arrays_with_their_origin(scenario, tmp_path):
    turned = np.arange(6, dtype="f4").reshape(2, 3).T
    lines = [
        span("conv", 3),
        tensor(3, turned),
        tensor(4, np.array([-5, 9], "i1"), quantized=(0.5, -1), delegate="npu"),
        tensor(5, np.array([0x3FC0], "u2"), dtype="bfloat16"),
        tensor(-1, np.array(True), output=True, index=0),
    ]
    record = recorder(scenario, tmp_path)
    first, quantized, widened, output = flatring.load(record("whole", lines)).tensors()
    np.testing.assert_array_equal(first, turned, strict=True)
    assert (first.name, first.run, first.instruction) == ("conv", 0, 3)
    assert (quantized.scale, quantized.zero_point, quantized.delegate_id) == (0.5, -1, "npu")
    assert quantized.array.tolist() == [-5, 9]
    assert (widened.dtype, widened.array.tolist()) == ("bfloat16", [1.5])
    assert (output.output, output.array.shape, output.array.item()) == (True, (), True)

    with pytest.warns(flatring.TraceWarning, match="leaves out 4 tensors"):
        assert flatring.load(record("digests", lines, "digest")).tensors() == []


def test_diff_and_compare_return_the_commands_json(command):
    pair = ("fast.etdp", "slow.etdp")
    failed = command.json("diff", *pair, "--fail-over", "5%", code=1)
    assert flatring.diff(*pair, fail_over="5%") == flatring.diff(*pair, fail_over=5) == failed
    assert flatring.diff(*map(Path, pair)) == command.json("diff", *pair) != failed
    options = ["--run", 1, "--reference-run", 0, "--atol", 100, "--rtol", 0.5]
    assert flatring.compare(*pair, run=1, reference_run=0, atol=100, rtol=0.5) == command.json(
        "compare", *pair, *options
    )
    with pytest.raises(flatring.StrictError) as raised:
        flatring.diff(*pair, fail_over=5, strict=True)
    assert pickle.loads(pickle.dumps(raised.value)).result == failed


@pytest.mark.parametrize(
    ("call", "name"),
    [(flatring.load, "summary"), (flatring.diff, "diff"), (flatring.compare, "compare")],
)
def test_the_keywords_are_the_commands_options(command, call, name):
    options = set(re.findall(r"^ +(?:-\w,)?--([\w-]+)", command(name, "--help").stdout, re.M))
    keywords = re.findall(r"^    (\w+?)_?: ", call.__doc__.partition("Keywords:")[2], re.M)
    assert {word.replace("_", "-") for word in keywords} == options - {"help", "json", "top", "all"}


@pytest.mark.parametrize("path", ["absent", "model.pte", "."])
def test_an_error_is_an_exception_with_the_commands_message(command, path):
    with pytest.raises(flatring.Error) as raised:
        flatring.load(path)
    assert f"flatring: {raised.value}\n" == command("summary", path, code=2).stderr


@pytest.mark.parametrize(
    ("keywords", "kind", "message"),
    [
        ({"clockhz": 1}, TypeError, "no keyword 'clockhz'.*clock_hz"),
        ({"clock_hz": "fast"}, TypeError, "clock_hz takes a number"),
        ({"clock_hz": -1}, flatring.Error, "whole number"),
        ({"clock_hz": 1.5}, flatring.Error, "whole number"),
        ({"clock_hz": float("nan")}, flatring.Error, "whole number"),
        ({"clock_hz": 0}, flatring.Error, "cannot be 0"),
        ({"strict": "no"}, TypeError, "True or False"),
        ({"run": True}, TypeError, "not bool"),
        ({"model": "model.pte\0x"}, flatring.Error, "zero byte"),
        ({"elf": b"\xff"}, flatring.Error, "cannot open"),
    ],
)
def test_a_wrong_keyword_is_refused(keywords, kind, message):
    with pytest.raises(kind, match=message):
        flatring.load("fast.etdp", **keywords)


def test_losses_and_doubts_are_warnings_at_the_callers_line(command, script, capfd):
    stopped = script().run()
    for _ in range(50):
        stopped.span("work", 0)
    for path in (lossy(script), stopped.save()):
        with pytest.warns(flatring.TraceWarning) as seen:
            assert not flatring.load(path).sound
            loading = [f"warning: {item.message}" for item in seen]
            flatring.diff(path, path)
        assert loading == command("events", path).stderr.splitlines()
        assert {item.filename for item in seen} == {__file__}
        with pytest.raises(flatring.StrictError, match=path.name):
            flatring.load(path, strict=True)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert flatring.load(script().run().span("work", 5).save(), strict=True).sound
    assert capfd.readouterr() == ("", "")


def test_threads_do_not_mix_their_results():
    pairs = [("fast.etdp", "slow.etdp"), ("slow.etdp", "fast.etdp")] * 20
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda pair: json.dumps(flatring.diff(*pair)), pairs))
    assert results == results[:2] * 20 and results[0] != results[1]


def test_a_notebook_gets_the_report_in_a_frame_though_the_file_is_gone(command, script):
    path = script().run().span('"></iframe><script>é', 5).save()
    command("export", path, "-o", "report.html")
    capture = flatring.load(path)
    path.unlink()
    frame = re.fullmatch(r'<iframe srcdoc="([^"<>]*)"[^<>]*></iframe>', capture._repr_html_())
    assert html.unescape(frame[1]) == Path("report.html").read_text(encoding="utf-8")
