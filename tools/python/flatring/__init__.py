# SPDX-License-Identifier: MIT
"""Reads traces from microcontrollers and DSPs. Start with load()."""

import os

from . import _host
from ._calls import Error, StrictError, TraceWarning
from ._capture import Capture, Tensor, load
from ._comparisons import compare, diff

__all__ = [
    "Capture",
    "Error",
    "StrictError",
    "Tensor",
    "TraceWarning",
    "compare",
    "diff",
    "get_include",
    "load",
]
__version__: str = _host.version


def get_include() -> str:
    """The folder to add to the firmware's include path."""
    return os.path.join(os.path.dirname(__file__), "include")
