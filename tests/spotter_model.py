# SPDX-License-Identifier: MIT
"""The keyword spotter of examples/ in NumPy, as a check on what its kernels compute and log."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BLOCKS = [f"{kind}_{block}" for block in range(1, 5) for kind in ("depthwise", "pointwise")]
LAYERS = ["conv2d", *BLOCKS, "average_pool", "fully_connected"]
WEIGHT_SEED = 2024


def seeded_numbers(seed):
    while True:
        seed = (seed * 1664525 + 1013904223) % 2**32
        yield (seed >> 24) - 128


def take(numbers, *shape):
    return np.fromiter(numbers, np.int64, np.prod(shape)).reshape(shape)


def infer(run):
    """Each layer's int8 output, by name, as batch x height x width x channels."""
    numbers = seeded_numbers(WEIGHT_SEED)
    real = take(seeded_numbers(run + 1), 49, 10, 1)  # activations less their zero point
    outputs = {}
    for name in LAYERS:
        zero_point = 0 if name == "fully_connected" else -128
        if name == "conv2d":
            patches = sliding_window_view(np.pad(real[..., 0], ((4, 5), (1, 1))), (10, 4))
            sums = np.einsum("yxij,cij->yxc", patches[::2, ::2], take(numbers, 64, 10, 4))
            multiplier = 30000
        elif name.startswith("depthwise"):
            patches = sliding_window_view(np.pad(real, ((1, 1), (1, 1), (0, 0))), (3, 3), (0, 1))
            sums = np.einsum("yxcij,ijc->yxc", patches, take(numbers, 3, 3, 64))
            multiplier = 107460
        elif name == "average_pool":
            sums = real.sum(axis=(0, 1), keepdims=True)
            multiplier = 2**24 // 125
        else:
            sums = real @ take(numbers, 12 if name == "fully_connected" else 64, 64).T
            multiplier = 40300
        if name != "average_pool":
            sums = sums + 16 * take(numbers, sums.shape[-1])
        stored = np.clip(((sums * multiplier + 2**23) >> 24) + zero_point, -128, 127)
        outputs[name] = stored.astype(np.int8)[np.newaxis]
        real = stored - zero_point
    return outputs
