# SPDX-License-Identifier: MIT
"""Turns keywords into a command's options, and what it says into exceptions and warnings."""

from __future__ import annotations

import keyword
import logging
import math
import numbers
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeVar

from . import _host

FilePath = str | os.PathLike[str]
Option = bool | float | FilePath | Iterable[FilePath] | None
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., object])

ONLY_FOR_TEXT = ("--json", "--top")


class Error(Exception):
    """The input or an option is wrong. The command exits with 2, and the same message."""


class StrictError(Error):
    """With strict=True, the command would exit with 1."""

    result: dict[str, Any] | None = None  # what diff() or compare() would have returned


class TraceWarning(UserWarning):
    """A loss, damage or a doubt: a result may be wrong or incomplete."""


class Parameter(NamedTuple):
    name: str  # "--clock-hz", or in capitals for a positional argument
    type: str
    help: str

    @property
    def keyword(self) -> str:
        word = self.name.removeprefix("--").replace("-", "_").lower()
        return word + "_" if keyword.iskeyword(word) else word

    def convert(self, value: object) -> object:
        """The value as _host takes it."""
        if self.type == "texts":
            if isinstance(value, Iterable) and not isinstance(value, str | bytes):
                return [self.as_text(item) for item in value]
            return [self.as_text(value)]
        if self.type == "text":
            return self.as_text(value)
        if self.type == "flag":
            if isinstance(value, bool):
                return value
            raise self.refusal("True or False", value)
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise self.refusal("a number", value)
        if self.type == "number":
            return float(value)
        if not 0 <= float(value) < 2**64 or value % 1 != 0:
            raise Error(f"{self.keyword}={value}: give a whole number of 0 or more")
        return math.floor(value)

    def as_text(self, value: object) -> bytes:
        if not isinstance(value, bool) and isinstance(value, numbers.Real):
            value = str(value)
        if not isinstance(value, str | bytes | os.PathLike):
            raise self.refusal("a string, a path or a number", value)
        text: bytes = os.fsencode(value)
        if b"\0" in text:
            raise Error(f"{self.keyword}={value!r}: it holds a zero byte")
        return text

    def refusal(self, wanted: str, value: object) -> TypeError:
        return TypeError(f"{self.keyword} takes {wanted}, not {type(value).__name__}")


@cache
def keywords_of(call: str) -> dict[str, Parameter]:
    """From the list that the command's own parser is made of."""
    listed = (Parameter(*row) for row in _host.parameters(call))
    return {
        item.keyword: item
        for item in listed
        if item.name.startswith("--") and item.name not in ONLY_FOR_TEXT
    }


def values_for(call: str, options: Mapping[str, object]) -> dict[str, object]:
    known = keywords_of(call)
    for word in options.keys() - known.keys():
        raise TypeError(f"{call}() has no keyword {word!r}; it takes {', '.join(known)}")
    return {
        known[word].name: known[word].convert(value)
        for word, value in options.items()
        if value is not None
    }


def lists_keywords(function: Function) -> Function:
    """Adds the options of the command of that name to the function's help."""
    lines = (f"    {word}: {item.help}\n" for word, item in keywords_of(function.__name__).items())
    function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n\n    Keywords:\n{''.join(lines)}"
    return function


def relay(work: Callable[[_host.Transcript], Result], depth: int = 1) -> Result:
    """Runs a call of _host. Warnings point at the user's line, `depth` functions above."""
    said = _host.Transcript()
    try:
        return work(said)
    except _host.Refusal as refusal:
        raise Error(str(refusal)) from None
    finally:
        for sentence in said.notes:
            logging.getLogger("flatring").warning("%s", sentence)
        for sentence in said.warnings:
            warnings.warn(sentence, TraceWarning, stacklevel=depth + 2)
