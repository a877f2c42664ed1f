# SPDX-License-Identifier: MIT
"""What it means to keep a promise: all that the release gave is still there, and equal.

Later versions may add keys to an object, and lines of new kinds to a list of events. They may not
add, drop or reorder the lines of the kinds that the release had.
"""

import hashlib
import math

RELEASED_KINDS = {
    *("span", "open_span", "instant", "allocation", "deallocation", "value", "counter"),
    *("run", "gap"),
    *("delegate", "dispatch", "copy"),  # in CSV
}

# These keys must stay, with values of the same type. They hold text meant for people, or an
# estimate that may be improved.
FREE_VALUES = {"findings", "warnings", "obstacles", "reason", "cause", "noise"}


def type_of(value):
    """JSON has one type of number."""
    return float if type(value) is int else type(value)


def differences(then, now, place=""):
    """Yields a sentence for each part of `then` that `now` lacks or has changed."""
    if type_of(then) is not type_of(now):
        yield f"{place} was {then!r} and is {now!r}"
    elif isinstance(then, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{place}.{key} is gone"
            elif key not in FREE_VALUES or type_of(value) is not type_of(now[key]):
                yield from differences(value, now[key], f"{place}.{key}")
    elif isinstance(then, list):
        if len(then) != len(now):
            yield f"{place} had {len(then)} items and has {len(now)}"
        for index, pair in enumerate(zip(then, now)):
            yield from differences(*pair, f"{place}[{index}]")
    elif then != now and not (isinstance(then, float) and math.isclose(then, now, rel_tol=1e-12)):
        yield f"{place} was {then!r} and is {now!r}"


def released_lines(lines, without=(), kinds=RELEASED_KINDS):
    """The lines of the release's kinds, less some keys."""
    return [
        {key: value for key, value in line.items() if key not in without}
        for line in lines
        if line["kind"] in kinds
    ]


def with_long_data_hashed(lines):
    """Replaces the elements of large tensors by their hash, which keeps the expectations small."""
    for tensor in (tensor for line in lines for tensor in line.get("tensors", [])):
        if len(tensor.get("data", "")) > 256:
            tensor["data"] = hashlib.sha256(tensor["data"].encode()).hexdigest()
    return lines
