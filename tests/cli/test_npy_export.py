"""`export --to npy` against NumPy, and digests against docs/reference/formats.md."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from tensor_script import DTYPES, random_bits, recorder, tensor, values_of

FLOAT_BIAS = {
    "float16": 15,
    "bfloat16": 127,
    "float32": 127,
    "float64": 1023,
    "float8_e5m2": 15,
    "float8_e4m3fn": 7,
    "float8_e5m2fnuz": 16,
    "float8_e4m3fnuz": 8,
}


@pytest.fixture
def export(flatring, scenario, tmp_path):
    """Returns the index's entries, each with its array if it has one."""

    def run(lines, mode="whole"):
        capture = recorder(scenario, tmp_path)("trace", lines, mode)
        flatring("export", capture, "--to", "npy", "-o", tmp_path / "out")
        entries = json.loads((tmp_path / "out" / "index.json").read_text())["tensors"]
        for entry in entries:
            if "file" in entry:
                entry["array"] = np.load(tmp_path / "out" / entry["file"])
        return entries

    return run


def test_numpy_loads_every_dtype(export):
    generator = np.random.default_rng(1)
    stored = {name: random_bits(generator, name, 2048).reshape(2, 32, 32) for name in DTYPES}
    entries = export([tensor(0, array, dtype=name) for name, array in stored.items()])
    assert [entry["dtype"] for entry in entries] == list(DTYPES)
    for entry in entries:
        expected = values_of(entry["dtype"], stored[entry["dtype"]])
        assert entry["array"].dtype == expected.dtype
        np.testing.assert_array_equal(entry["array"], expected)


def test_shapes_and_strides_are_those_that_were_logged(export):
    block = np.arange(120, dtype="i2").reshape(2, 3, 4, 5)
    arrays = [
        np.array(4.5, "f4"),
        np.zeros((0, 3), "f4"),
        np.arange(3, dtype="i1"),
        block.transpose(0, 3, 1, 2),
        block.transpose(3, 2, 1, 0),
        block.reshape(6, 1, 20).transpose(2, 1, 0),
    ]
    entries = export([tensor(number, array) for number, array in enumerate(arrays)])
    for entry, array in zip(entries, arrays, strict=True):
        assert entry["array"].shape == array.shape
        np.testing.assert_array_equal(entry["array"], array)


def test_ids_cannot_leave_the_folder_or_share_a_file(export, tmp_path):
    ids = ["../../up", "/absolute", "a\\b", "Conv", "conv", "con v", "con/v", "\x1b[2J", "é"]
    entries = export([tensor(1, np.array([n], "i4"), delegate=id) for n, id in enumerate(ids)])
    assert [entry["delegate_id"] for entry in entries] == ids
    assert [entry["array"][0] for entry in entries] == list(range(len(ids)))
    files = list(tmp_path.rglob("*.npy"))
    assert len({file.name.lower() for file in files}) == len(ids)
    for file in files:
        assert file.parent == tmp_path / "out"
        assert set(file.stem) <= set("abcdefghijklmnopqrstuvwxyz0123456789_-")


def test_the_index_holds_the_quantization(export):
    (entry,) = export([tensor(7, np.array([1, 2], "i1"), index=1, quantized=(0.25, -3))])
    assert entry["file"] == "run0_instruction7_output1.npy"
    assert (entry["scale"], entry["zero_point"], entry["array"].dtype) == (0.25, -3, np.int8)


def test_what_cannot_be_exported_is_refused(flatring, scenario, tmp_path):
    record = recorder(scenario, tmp_path)
    empty, full = record("empty", []), record("full", [tensor(0, np.ones(1))])
    result = flatring("export", empty, "--to", "npy", "-o", tmp_path / "out", code=2)
    assert "holds no tensors" in result.stderr
    assert not (tmp_path / "out").exists()
    assert "folder" in flatring("export", full, "--to", "npy", "-o", empty, code=2).stderr
    flatring("export", full, full, "--no-join", "--to", "npy", "-o", tmp_path / "out")
    assert (tmp_path / "out" / "trace2" / "run0_instruction0.npy").exists()


def defined_digest(dtype, stored):
    values = values_of(dtype, stored).tolist()
    bits = stored.view(f"u{stored.itemsize}").tolist()
    bits = [0 if value == 0 else pattern for value, pattern in zip(values, bits)]
    checksum = 0x811C9DC5
    for value, pattern in zip(values, bits):
        words = [pattern & 0xFFFFFFFF, pattern >> 32][: max(stored.itemsize // 4, 1)]
        for word in [0xFFFFFFFF] if math.isnan(value) else words:
            checksum = (checksum ^ word) * 0x9E3779B1 % 2**32
            checksum ^= checksum >> 15
    numbers = [pair for pair in zip(values, bits) if not math.isnan(pair[0])]
    finite = [value for value in values if math.isfinite(value)]
    exponent = 0
    if dtype in FLOAT_BIAS:
        exponents = [math.frexp(value)[1] - 1 for value in finite if value]
        exponent = max([1 - FLOAT_BIAS[dtype], *exponents]) - 30
    total = sum(int(Fraction(value) / Fraction(2) ** exponent) for value in finite)
    return {
        "checksum": checksum,
        "nan_count": len(values) - len(numbers),
        "minimum_bits": min(numbers, default=(0, 0))[1],
        "maximum_bits": max(numbers, default=(0, 0))[1],
        "sum": (total + 2**63) % 2**64 - 2**63,
        "sum_exponent": exponent,
        "infinity_count": len(numbers) - len(finite),
    }


def test_digests_of_every_dtype_follow_their_definition(export):
    generator = np.random.default_rng(2)
    cases = [(name, random_bits(generator, name, n)) for name in DTYPES for n in (1, 2, 7, 600)]
    for name in ("float16", "float32", "float64"):
        tiny = np.finfo(name).smallest_subnormal
        samples = [generator.normal(size=99), [np.nan, -np.nan], [-0.0], [tiny, -3 * tiny]]
        samples += [[np.inf, 1, -np.inf, np.nan, -0.0], [-1, -2, -3]]
        cases += [(name, np.array(sample, name)) for sample in samples]
    cases += [(name, np.full(3, np.iinfo(name).min, name)) for name in ("int8", "int64")]
    cases += [(name, np.full(3, np.iinfo(name).max, name)) for name in ("uint8", "uint64")]
    entries = export([tensor(0, array, dtype=name) for name, array in cases], "digest")
    for entry, (name, array) in zip(entries, cases, strict=True):
        assert "file" not in entry
        assert entry["digest"] == defined_digest(name, array), (name, array)


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_the_checksum_catches_each_changed_element_and_each_swap(export, dtype):
    base = np.arange(-10, 10).astype(dtype)
    changed, swapped = [], []
    for first in range(len(base)):
        changed.append(base.copy())
        changed[-1][first] += 1
        for second in range(first):
            swapped.append(base.copy())
            swapped[-1][[first, second]] = base[[second, first]]
    entries = export([tensor(0, array) for array in [base, *swapped, *changed]], "digest")
    digests = [entry["digest"] for entry in entries]
    assert len({digest.pop("checksum") for digest in digests}) == len(digests)
    assert all(digest == digests[0] for digest in digests[: len(swapped) + 1])
