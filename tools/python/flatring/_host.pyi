# SPDX-License-Identifier: MIT
"""The types of host.cpp. `values` are by a parameter's name, with texts as bytes."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

version: str

class Refusal(Exception): ...

class Transcript:
    output: str
    warnings: list[str]
    notes: list[str]

class Capture:
    def __init__(self, values: Mapping[str, object], said: Transcript, /) -> None: ...
    def passed(self) -> bool: ...
    def sound(self) -> bool: ...
    def headline(self) -> str: ...
    def summary(self, said: Transcript, /) -> str: ...
    def report(self, said: Transcript, /) -> str: ...
    def spans(
        self, said: Transcript, /
    ) -> tuple[dict[str, NDArray[np.int64]], NDArray[np.int64], str]:
        """The columns, `group` and `groups` of span_table.hpp."""

    def tensors(self, said: Transcript, /) -> list[tuple[str, NDArray[np.uint8], str, list[int]]]:
        """Of each: its origin as JSON, its bytes, NumPy's code for its dtype, and its sizes."""

def parameters(call: str, /) -> list[tuple[str, str, str]]:
    """Of each parameter of load, diff or compare: its name, its type and its help."""

def run(command: str, values: Mapping[str, object], said: Transcript, /) -> bool:
    """False where the command would exit with 1."""
