# SPDX-License-Identifier: MIT
"""load(), and what it returns."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from . import _host
from ._calls import (
    Error,
    FilePath,
    Option,
    Parameter,
    StrictError,
    lists_keywords,
    relay,
    values_for,
)

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import DTypeLike, NDArray


@dataclass(frozen=True, eq=False)
class Tensor:
    """A logged tensor, and where it came from. NumPy's functions take it as they take `array`."""

    array: NDArray[Any]
    source: str
    run: int
    chain: int
    dtype: str  # on the device; `array` holds bfloat16 and 8-bit floats as float32
    instruction: int = -1
    delegate_id: int | str | None = None
    name: str | None = None  # of the operator
    output: bool = False  # of the whole program
    output_index: int | None = None
    scale: float | None = None  # a quantised element stands for (element - zero_point) * scale
    zero_point: int | None = None

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.array.astype(self.array.dtype if dtype is None else dtype, copy=bool(copy))


class Capture:
    """The traces of one or more files, held in memory. A notebook shows it as the report."""

    def __init__(self, traces: _host.Capture, paths: list[bytes]) -> None:
        self._traces = traces
        self._paths = paths

    @property
    def sound(self) -> bool:
        """True where nothing is lost, damaged or in doubt, which is what strict=True asks."""
        return self._traces.sound()

    def summary(self) -> dict[str, Any]:
        """What `flatring summary --json` prints."""
        return dict(json.loads(relay(self._traces.summary)))

    def spans(self) -> pd.DataFrame:
        """One row for each span that the summary's `rows` count, in the order in which they ended.

        `start`, `duration` and `self` are integers in `unit`. `start` is missing where a backend
        gave only a duration. `instruction` and `chain` are -1 where there is none. A span is
        `recursive` inside another of its name, whose duration includes it.

        With a model or an ETRecord, kernels also have those that are known of `layer`, `operator`,
        `backend`, `shapes`, `dtype`, `macs`, `module` and `source_line`.
        """
        from ._tables import span_frame  # here, since pandas is slow to import

        return span_frame(*relay(self._traces.spans))

    def tensors(self) -> list[Tensor]:
        """The tensors that were logged with their elements, in recorded order."""
        found = []
        for origin, data, code, sizes in relay(self._traces.tensors):
            fields = json.loads(origin)
            del fields["sizes"]
            if "scale" in fields:
                fields["scale"] = float(fields["scale"])  # JSON holds "nan" and "inf" as text
            found.append(Tensor(data.view("<" + code).reshape(sizes), **fields))
        return found

    def __repr__(self) -> str:
        more = f" and {len(self._paths) - 1} more" if len(self._paths) > 1 else ""
        return f"<Capture of {os.fsdecode(self._paths[0])!r}{more}: {self._traces.headline()}>"

    def _repr_html_(self) -> str:
        # The frame keeps the report's style and scripts apart from the notebook's.
        return (
            f'<iframe srcdoc="{html.escape(relay(self._traces.report))}" sandbox="allow-scripts" '
            'title="flatring report" style="width: 100%; height: 720px; border: 0"></iframe>'
        )


@lists_keywords
def load(
    path: FilePath | Iterable[FilePath],
    model: FilePath | Iterable[FilePath] | None = None,
    **options: Option,
) -> Capture:
    """Reads a capture in any form that the command reads, or several as one.

    Each loss and doubt is a TraceWarning. With strict=True, it also raises StrictError.
    """
    paths = cast("list[bytes]", Parameter("PATH", "texts", "").convert(path))
    if not paths:
        raise Error("the list of captures is empty; name at least one file")
    values = {"CAPTURE": paths, **values_for("load", {"model": model, **options})}
    traces = relay(lambda said: _host.Capture(values, said))
    capture = Capture(traces, paths)
    if not traces.passed():
        raise StrictError(repr(capture).strip("<>"))
    return capture
