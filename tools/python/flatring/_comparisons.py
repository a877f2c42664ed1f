# SPDX-License-Identifier: MIT
"""diff() and compare(), which run the commands of those names in this process."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from . import _host
from ._calls import FilePath, Option, Parameter, StrictError, lists_keywords, relay, values_for
from ._capture import Capture


def run(command: str, paths: Mapping[str, FilePath], options: Mapping[str, Option]) -> Any:
    values = values_for(command, options) | {"--json": True}
    for name, path in paths.items():
        if isinstance(path, Capture):
            raise TypeError(f"{command}() reads both sides itself: give it paths, not captures")
        values[name] = Parameter(name, "text", "").convert(path)
    passed, said = relay(lambda said: (_host.run(command, values, said), said), depth=2)
    result = json.loads(said.output)
    if options.get("strict") and not passed:
        failure = StrictError(f"{command} of {' and '.join(map(str, paths.values()))} did not pass")
        failure.result = result
        raise failure
    return result


@lists_keywords
def diff(base: FilePath, new: FilePath, **options: Option) -> dict[str, Any]:
    """What `flatring diff --json` prints: the changes in time and memory between two files.

    A gate that fails shows in `outcome`. With strict=True, it raises StrictError, as doubts do.
    """
    return dict(run("diff", {"BASE": base, "NEW": new}, options))


@lists_keywords
def compare(reference: FilePath, new: FilePath, **options: Option) -> dict[str, Any]:
    """What `flatring compare --json` prints. Each side is a capture or a folder of .npy files.

    Tensors that diverge show in the result. With strict=True, they raise StrictError, as doubts do.
    """
    return dict(run("compare", {"REFERENCE": reference, "NEW": new}, options))
