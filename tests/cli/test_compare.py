"""`compare`: its metrics against NumPy, its pairing, its tolerances and digests."""

import numpy as np
import pytest
from tensor_script import DTYPES, RUN, random_bits, recorder, span, tensor, values_of

A, B, C = (np.array(values, "f4") for values in ([1, 2, 3], [7, 8, 9], [4, 4, 4]))


@pytest.fixture
def record(scenario, tmp_path):
    return recorder(scenario, tmp_path)


@pytest.fixture
def compare(flatring, record):
    def run(reference, new, *options, code=0, modes=("whole", "whole")):
        paths = record("reference", reference, modes[0]), record("new", new, modes[1])
        return flatring.json("compare", *paths, *options, code=code)

    return run


def results(report):
    return [row["result"] for row in report["tensors"]]


def test_metrics_agree_with_numpy_for_every_dtype(compare):
    generator = np.random.default_rng(3)

    def sample(name):
        if name == "float64":
            return generator.normal(size=60)
        stored = random_bits(generator, name, 200)
        return stored[np.isfinite(values_of(name, stored))][:60]

    pairs = {name: (sample(name), sample(name)) for name in DTYPES}
    sides = [
        [tensor(n, pair[side], dtype=name) for n, (name, pair) in enumerate(pairs.items())]
        for side in (0, 1)
    ]
    for row, (name, pair) in zip(compare(*sides, code=1)["tensors"], pairs.items(), strict=True):
        expected, actual = (values_of(name, stored).astype("f8") for stored in pair)
        error = actual - expected
        norms = np.linalg.norm(expected) * np.linalg.norm(actual)
        assert row["max_error"] == pytest.approx(np.abs(error).max())
        assert row["max_error_at"] == [np.abs(error).argmax()]
        assert row["mse"] == pytest.approx(np.mean(error**2))
        assert row["snr"] == pytest.approx(10 * np.log10(np.sum(expected**2) / np.sum(error**2)))
        assert row["cosine"] == pytest.approx(expected @ actual / norms)


def test_extreme_values_keep_their_metrics(compare):
    reference = [np.array([2**62], "i8"), np.array([3e300, 4e300]), np.zeros(2), np.zeros(0)]
    new = [np.array([2**62 + 1], "i8"), np.array([3e300, 4.5e300]), np.ones(2), np.zeros(0)]
    sides = [[tensor(n, array) for n, array in enumerate(side)] for side in (reference, new)]
    wide, huge, zero, empty = compare(*sides, code=1)["tensors"]
    assert (wide["max_error"], wide["result"]) == (1, "diverged")
    assert huge["snr"] == pytest.approx(20)
    assert (zero["snr"], zero["cosine"]) == ("-inf", 0)
    assert empty["result"] == "identical"


@pytest.mark.parametrize("mode", ["whole", "digest"])
def test_the_corrupt_layer_is_named_first_through_scale_and_zero_point(flatring, record, mode):
    generator = np.random.default_rng(20)
    floats, integers = [], []
    for layer in range(20):
        values = generator.uniform(-1, 1, (1, 8, 8)).astype("f4") * (layer + 1)
        scale, zero_point = (layer + 1) / 64, layer - 10
        stored = (np.round(values / scale) + zero_point + (9 if layer >= 7 else 0)).astype("i1")
        floats += [tensor(layer, values), span(f"layer{layer}", layer)]
        integers += [tensor(layer, stored, quantized=(scale, zero_point))]
    paths = record("desktop", floats), record("board", integers, mode)
    report = flatring.json("compare", *paths, code=1)
    assert (report["first_divergence"]["run"], report["first_divergence"]["instruction"]) == (0, 7)
    assert results(report) == ["close" if mode == "whole" else "plausible"] * 7 + ["diverged"] * 13
    text = flatring("compare", *paths, code=1).stdout
    assert "First divergence: layer7 (instruction 7) in run 0" in text


def test_results_pair_by_output_index_in_any_order(compare):
    lines = [tensor(1, A, delegate=5, index=0), tensor(1, B, delegate=5, index=1)]
    report = compare(lines, lines[::-1])
    assert report["first_divergence"] is None
    assert [(row["output_index"], row["max_error"]) for row in report["tensors"]] == [
        (1, 0),
        (0, 0),
    ]


def test_results_with_no_index_are_ambiguous(compare):
    lines = [tensor(1, A, delegate="fused"), tensor(1, B, delegate="fused")]
    for new in (lines, lines[::-1], lines[:1]):
        report = compare(lines, new)
        assert results(report) == ["ambiguous"] * len(new)
        assert report["first_divergence"] is None
        assert "ambiguous" in report["warnings"][0]
    compare(lines, lines, "--strict", code=1)
    unlike_both = compare(lines, [lines[1], tensor(1, C, delegate="fused")], code=1)
    assert results(unlike_both) == ["ambiguous", "diverged"]
    assert unlike_both["first_divergence"]["delegate_id"] == "fused"


def test_shapes_loops_and_program_outputs_need_no_index(compare):
    shapes = [tensor(1, A), tensor(1, np.ones((2, 2), "f4"))]
    assert results(compare(shapes, shapes[::-1])) == ["identical"] * 2
    loop = [tensor(1, A), span("add", 1), tensor(1, B), span("add", 1)]
    assert results(compare(loop, loop[::-1], code=1)) == ["diverged"] * 2
    assert results(compare(loop, loop[2:])) == ["ambiguous"]
    outputs = [tensor(0, A, output=True), tensor(0, B, output=True)]
    assert results(compare(outputs, outputs[::-1], code=1)) == ["diverged"] * 2


def test_another_shape_diverges_but_dimensions_of_one_do_not(compare):
    block = np.arange(6, dtype="i1")
    reference = [tensor(n, block.reshape(2, 3)) for n in range(3)]
    new = [tensor(0, block.reshape(1, 2, 3)), tensor(1, block.reshape(3, 2)), tensor(2, block[:4])]
    assert results(compare(reference, new, code=1)) == ["identical", "diverged", "diverged"]


@pytest.mark.parametrize("reference_mode", ["whole", "digest"])
@pytest.mark.parametrize("mode", ["whole", "digest"])
def test_strides_do_not_count_as_differences(compare, reference_mode, mode):
    channels_last = np.arange(24, dtype="f4").reshape(1, 2, 3, 4).transpose(0, 3, 1, 2)
    lines = [tensor(0, np.ascontiguousarray(channels_last[0]))], [tensor(0, channels_last)]
    expected = "plausible" if reference_mode == mode == "digest" else "identical"
    assert results(compare(*lines, modes=(reference_mode, mode))) == [expected]


@pytest.mark.parametrize("mode", ["whole", "digest"])
def test_nan_matches_only_nan_at_any_tolerance(compare, mode):
    reference = [tensor(n, np.array([np.nan, np.inf, 0.0, 1], "f4")) for n in range(4)]
    new = [[-np.nan, np.inf, -0.0, 1], [0, np.inf, 0, 1], [np.nan, -np.inf, 0, 1], [np.nan] * 4]
    lines = [tensor(n, np.array(values, "f4")) for n, values in enumerate(new)]
    report = compare(reference, lines, "--atol", "1e30", code=1, modes=("whole", mode))
    assert results(report) == ["identical", "diverged", "diverged", "diverged"]


@pytest.mark.parametrize(
    ("option", "passes", "fails"),
    [
        ("--atol", 0.5, 0.49),
        ("--rtol", 0.17, 0.16),
        ("--max-mse", 0.084, 0.083),
        ("--min-snr", 17, 18),
        ("--min-cosine", 0.997, 0.998),
    ],
)
def test_each_tolerance_decides_alone(compare, option, passes, fails):
    lines = [tensor(0, A)], [tensor(0, np.array([1, 2, 3.5], "f4"))]
    assert results(compare(*lines, option, passes)) == ["close"]
    assert results(compare(*lines, option, fails, code=1)) == ["diverged"]


def test_default_tolerances_allow_float_rounding_but_no_integer_step(compare):
    stored = np.array([5, 6], "i1")
    reference = [tensor(0, A / 7), tensor(1, A / 7), tensor(2, stored, quantized=(1e-9, 0))]
    new = [tensor(0, np.nextafter(A / 7, B)), tensor(1, (A / 7).astype("f2"))]
    new += [tensor(2, stored + np.int8(1), quantized=(1e-9, 0))]
    assert results(compare(reference, new, code=1)) == ["close", "close", "diverged"]


@pytest.mark.parametrize("modes", [("whole", "digest"), ("digest", "whole"), ("digest", "digest")])
def test_a_digest_shows_one_step_and_a_swap(compare, modes):
    stored = np.random.default_rng(4).integers(-100, 100, 4000).astype("i1")
    stepped = stored.copy()
    stepped[1234] += 1
    reference = [tensor(n, stored) for n in range(3)]
    new = [tensor(n, array) for n, array in enumerate([stored, stepped, stored[::-1].copy()])]
    report = compare(reference, new, code=1, modes=modes)
    assert results(report) == ["identical", "diverged", "diverged"]
    assert report["first_divergence"]["max_error_at_least"] == 1
    loose = compare(reference, new, "--atol", 1, modes=modes)
    assert results(loose) == ["identical", "plausible", "plausible"]


@pytest.mark.parametrize("scale", [0, 1e-40, -2, 3e38])
def test_no_scale_hides_a_difference(compare, scale):
    sides = [[tensor(0, np.array([100, n], "i1"), quantized=(scale, 0))] for n in (1, 2)]
    assert results(compare(*sides, code=1)) == ["diverged"]


def test_runs_pair_by_number_or_as_chosen(compare):
    three = [tensor(0, A), RUN, tensor(0, B), RUN, tensor(0, C)]
    report = compare(three, [RUN, tensor(0, B), RUN, tensor(0, A)], code=1)
    assert (results(report), report["first_divergence"]["run"]) == (["identical", "diverged"], 2)
    assert "left out 1 tensor" in report["warnings"][0]
    assert results(compare(three, [tensor(0, C)], "--reference-run", 2)) == ["identical"]
    assert results(compare([tensor(0, C)], three, "--run", 2)) == ["identical"]
    assert "reference's run 0" in compare([tensor(0, A)], [RUN, tensor(0, A)])["warnings"][0]


def test_a_missing_tensor_is_listed_and_fails_only_when_strict(compare):
    lines = [tensor(0, A), tensor(1, B)], [tensor(0, A), tensor(2, B)]
    assert results(compare(*lines)) == ["identical", "unpaired", "unpaired"]
    compare(*lines, "--strict", code=1)


def test_a_comparison_of_nothing_never_passes(flatring, record):
    reference = record("reference", [tensor(0, A)])
    for new, cause in [
        (record("empty", []), "holds no tensors"),
        (record("shapes", [tensor(0, A)], "shape"), "dropped with no digest"),
        (record("other", [tensor(1, A)]), "no tensor pairs"),
    ]:
        message = flatring("compare", reference, new, code=2).stderr
        assert cause in message
        assert new.name in message
    for option in ("--atol=-1", "--rtol=nan", "--min-cosine=2", "--run=9"):
        flatring("compare", reference, reference, option, code=2)


def test_an_exported_folder_serves_as_the_reference(flatring, record, tmp_path):
    lines = [tensor(0, A, delegate="Conv #1/a"), tensor(0, B, delegate=3, index=1)]
    lines += [tensor(1, np.array([2, 4, 6], "i1"), quantized=(0.5, 0))]
    lines += [tensor(2, A), span("add", 2), tensor(2, B), RUN, tensor(0, C, output=True)]
    flatring("export", record("reference", lines), "--to", "npy", "-o", tmp_path / "out")
    lines[2] = tensor(1, A)
    report = flatring.json("compare", tmp_path / "out", record("new", lines), "--strict")
    assert results(report) == ["identical"] * 6


def test_arrays_saved_by_numpy_pair_by_their_names(flatring, record, tmp_path):
    folder, grid = tmp_path / "arrays", np.arange(6, dtype="f4").reshape(2, 3)
    folder.mkdir()
    np.save(folder / "layer_01.npy", np.asfortranarray(grid))
    np.save(folder / "2.npy", grid.astype(">f8"))
    np.save(folder / "run0_instruction3_output1.npy", B)
    np.save(folder / "delegate9.npy", A)
    np.save(folder / "softmax.npy", B)
    with open(folder / "output0.npy", "wb") as file:
        np.lib.format.write_array(file, C, version=(2, 0))
    lines = [tensor(1, grid), tensor(2, grid, output=True), tensor(3, B, index=1)]
    lines += [tensor(4, A, delegate=9), tensor(4, B, delegate="softmax"), tensor(0, C, output=True)]
    assert results(flatring.json("compare", folder, record("new", lines))) == ["identical"] * 6


def test_damaged_arrays_are_refused_by_name(flatring, record, tmp_path):
    new, folder = record("new", [tensor(0, A)]), tmp_path / "arrays"
    folder.mkdir()
    assert "no .npy file" in flatring("compare", folder, new, code=2).stderr
    path = folder / "0.npy"
    np.save(path, A)
    whole = path.read_bytes()
    shapes = [b"(-3,)", b"(99999999999, 99999999999)", b"(x,)", b"3"]
    damaged = [whole[:size] for size in range(0, len(whole), 7)]
    damaged += [whole.replace(b"(3,), }".ljust(30), shape.ljust(30)) for shape in shapes]
    damaged += [whole.replace(b"<f4", code) for code in (b"<c8", b"|O8")]
    for content in damaged:
        path.write_bytes(content)
        assert "0.npy: " in flatring("compare", folder, new, code=2).stderr
    path.write_bytes(whole)
    for index in ("", "[" * 100_000, '{"format": "flatring-tensors", "version": 2}'):
        (folder / "index.json").write_text(index)
        assert "index.json: " in flatring("compare", folder, new, code=2).stderr


def test_names_cannot_send_control_codes(flatring, record):
    paths = [record(f"side{n}", [tensor(0, x, delegate="\x1b[2J")]) for n, x in enumerate((A, B))]
    result = flatring("compare", *paths, code=1)
    assert "[2J" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr


def test_etdumpgen_s_tensors_survive_an_export(flatring, samples, tmp_path):
    dump = samples / "etdump" / "values.etdp"
    flatring("export", dump, "--to", "npy", "-o", tmp_path / "out")
    assert set(results(flatring.json("compare", tmp_path / "out", dump))) == {"identical"}


@pytest.mark.parametrize(("score", "code"), [("0.25", 0), ("0.26", 1), ("nan", 1)])
def test_a_scalar_output_is_judged(compare, score, code):
    report = compare(
        [tensor(0, A), "scalar 1 0.25"], [tensor(0, A), f"scalar 1 {score}"], code=code
    )
    assert results(report) == ["identical", "diverged" if code else "identical"]


def test_where_most_tensors_were_not_judged_it_is_inconclusive(flatring, record):
    paths = record("reference", [tensor(0, A)]), record("new", [tensor(n, A) for n in range(4)])
    assert flatring.json("compare", *paths)["outcome"] == "inconclusive"
    assert "Inconclusive: 3 of 4" in flatring("compare", *paths).stdout


def test_the_files_of_a_folder_are_in_the_order_of_their_numbers(flatring, record, tmp_path):
    (tmp_path / "arrays").mkdir()
    for layer in range(14):
        np.save(tmp_path / "arrays" / f"{layer}.npy", A + (layer >= 3))
    reference = record("reference", [tensor(layer, A) for layer in range(14)])
    report = flatring.json("compare", reference, tmp_path / "arrays", code=1)
    assert report["first_divergence"]["instruction"] == 3
