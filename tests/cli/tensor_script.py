"""Logs NumPy arrays through the device library, by way of scenarios/tensor_script.cpp."""

import numpy as np

# ExecuTorch's numbers, and the NumPy type that holds each dtype's bits.
DTYPES = {
    "uint8": (0, "u1"),
    "int8": (1, "i1"),
    "int16": (2, "i2"),
    "int32": (3, "i4"),
    "int64": (4, "i8"),
    "float16": (5, "f2"),
    "float32": (6, "f4"),
    "float64": (7, "f8"),
    "bool": (11, "?"),
    "qint8": (12, "i1"),
    "quint8": (13, "u1"),
    "qint32": (14, "i4"),
    "bfloat16": (15, "u2"),
    "quint4x2": (16, "u1"),
    "quint2x4": (17, "u1"),
    "bits16": (22, "u2"),
    "float8_e5m2": (23, "u1"),
    "float8_e4m3fn": (24, "u1"),
    "float8_e5m2fnuz": (25, "u1"),
    "float8_e4m3fnuz": (26, "u1"),
    "uint16": (27, "u2"),
    "uint32": (28, "u4"),
    "uint64": (29, "u8"),
}
RUN = "run"


def span(name, instruction):
    return f"span x{name.encode().hex()} {instruction}"


def tensor(instruction, array, *, dtype=None, delegate=-1, index=-1, output=False, quantized=None):
    """The array keeps its strides. `quantized` is (scale, zero_point)."""
    number, text = (-1, delegate) if isinstance(delegate, str) else (delegate, "")
    scale, zero_point = quantized or (0, 0)
    fields = [instruction, number, f"x{text.encode().hex()}", index, int(output)]
    fields += [DTYPES[dtype or array.dtype.name][0], array.ndim, *array.shape]
    fields += [stride // array.itemsize for stride in array.strides]
    fields += [
        f"x{array.ravel(order='K').tobytes().hex()}",
        int(bool(quantized)),
        scale,
        zero_point,
    ]
    return " ".join(map(str, ["tensor", *fields]))


def recorder(scenario, folder):
    """record("name", [lines], mode) returns the path of a RAM image with one run begun."""

    def record(name, lines, mode="whole"):
        (folder / f"{name}.script").write_text("\n".join([RUN, *lines]))
        scenario("tensor_script", mode, f"{name}.script", f"{name}.ram")
        return folder / f"{name}.ram"

    return record


def values_of(dtype, stored):
    """The numbers that the stored bits stand for."""
    if dtype == "bfloat16":
        return (stored.astype("u4") << 16).view("f4")
    if dtype == "float8_e5m2":
        return (stored.astype("u2") << 8).view("f2").astype("f4")
    if not dtype.startswith("float8"):
        return stored
    fraction_bits, bias = {"e4m3fn": (3, 7), "e5m2fnuz": (2, 16), "e4m3fnuz": (3, 8)}[dtype[7:]]
    exponent, fraction = np.divmod(stored.astype(int) & 0x7F, 1 << fraction_bits)
    value = ((exponent > 0) + fraction / 2**fraction_bits) * 2.0 ** (np.maximum(exponent, 1) - bias)
    is_nan = stored == 0x80 if dtype.endswith("uz") else (stored & 0x7F) == 0x7F
    return np.where(is_nan, np.nan, np.where(stored & 0x80, -value, value)).astype("f4")


def random_bits(generator, dtype, count):
    """Every bit pattern may come up, NaNs and subnormals too."""
    storage = np.dtype(DTYPES[dtype][1])
    if dtype == "bool":
        return generator.integers(0, 2, count).astype(bool)
    return np.frombuffer(generator.bytes(count * storage.itemsize), storage).copy()
