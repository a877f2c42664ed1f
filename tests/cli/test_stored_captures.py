"""What each released format version stored still opens, whole.

Each file in stored/ was written by the release that brought its version, from every_kind.cpp or a
firmware, and is never written again. NAME.events.gz holds what `events --json` printed then; later
releases may add keys.
"""

import gzip
import json
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "stored"
CAPTURES = sorted(
    path.relative_to(STORED).with_suffix("").with_suffix("")
    for path in STORED.glob("*/*.events.gz")
)


def still_holds(then, now):
    if isinstance(then, dict):
        return all(key in now and still_holds(value, now[key]) for key, value in then.items())
    if isinstance(then, list):
        return len(then) == len(now) and all(map(still_holds, then, now))
    return then == now


def test_each_stored_form_has_a_capture():
    assert {path.suffix for path in CAPTURES} == {".ram", ".stream", ".log", ".etdp", ".db"}


@pytest.mark.parametrize("capture", CAPTURES, ids=str)
def test_a_stored_capture_gives_the_events_that_it_gave(capture, flatring, tmp_path):
    for packed in (STORED / capture.parent).glob("*.gz"):
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    lines = (tmp_path / f"{capture.name}.events").read_text(encoding="utf-8").splitlines()
    events = flatring.events(tmp_path / capture.name)
    assert len(events) == len(lines) > 0
    for line, event in zip(lines, events):
        assert still_holds(json.loads(line), event), (line, event)
    assert flatring.json("summary", tmp_path / capture.name)["health"]["damaged"] == 0
