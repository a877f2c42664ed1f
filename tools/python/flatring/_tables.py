# SPDX-License-Identifier: MIT
"""Makes a data frame of the host's span table."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

FIRST = ("name", "run", "task", "instruction", "start", "duration", "self")
TEXTS = ("name", "unit", "kind", "run_name", "task_name", "source")
NUMBERS = {"task": np.int32, "instruction": np.int32, "chain": np.int32, "recursive": np.bool_}
MODEL_TEXTS = ("layer", "operator", "backend", "shapes", "dtype", "module", "source_line")


def span_frame(
    own: dict[str, NDArray[np.int64]], group_of: NDArray[np.int64], groups_json: str
) -> pd.DataFrame:
    groups: list[dict[str, Any]] = json.loads(groups_json)
    present = {key for group in groups for key in group}

    def texts(key: str) -> pd.Categorical:
        distinct = sorted({group[key] for group in groups if key in group})
        number = {text: index for index, text in enumerate(distinct)}
        codes = [number[group[key]] if key in group else -1 for group in groups]
        narrow = np.array(codes, np.min_scalar_type(-len(distinct) - 1))
        return pd.Categorical.from_codes(narrow[group_of], pd.Index(distinct, dtype=str))

    columns: dict[str, Any] = dict(own)
    unplaced = own["start"] < 0
    if unplaced.any():
        columns["start"] = pd.arrays.IntegerArray(own["start"], unplaced)
    for key in TEXTS:
        columns[key] = texts(key)
    for key, dtype in NUMBERS.items():
        columns[key] = np.array([group[key] for group in groups], dtype)[group_of]
    for key in MODEL_TEXTS:
        if key in present:
            columns[key] = texts(key)
    if "macs" in present:
        columns["macs"] = pd.array([group.get("macs") for group in groups], "UInt64")[group_of]
    return pd.DataFrame({key: columns[key] for key in FIRST} | columns, copy=False)
