# SPDX-License-Identifier: MIT
"""What each released format version stored still opens, whole.

Each file in stored/ was written by the release that brought its version, from a test program or a
firmware, and is never written again. NAME.events.gz holds what `events --json` printed then.
"""

import json
from pathlib import Path

import pytest
from promise import RELEASED_KINDS, differences, released_lines

STORED = Path(__file__).parent / "stored"
CAPTURES = sorted(
    path.relative_to(STORED).with_suffix("").with_suffix("")
    for path in STORED.glob("*/*.events.gz")
)

# The release took each dump of one boot for a trace of its own, and numbered its runs from 0.
SEVERAL_DUMPS = {"three_dumps.etdp"}


@pytest.mark.parametrize("version", ["version_1", "version_2"])
def test_each_stored_form_has_a_capture(version):
    forms = {path.suffix for path in CAPTURES if path.parent.name == version}
    assert forms == {".ram", ".stream", ".log", ".etdp", ".db"}


@pytest.mark.parametrize("capture", CAPTURES, ids=str)
def test_a_stored_capture_gives_the_events_that_it_gave(capture, flatring, stored):
    stored(capture.parent)
    several = capture.name in SEVERAL_DUMPS
    arguments = [capture.name, "--pick", "all"] if several else [capture.name]
    without = ("source", "run") if several else ()
    lines = Path(f"{capture.name}.events").read_text(encoding="utf-8").splitlines()
    kinds = RELEASED_KINDS | {json.loads(line)["kind"] for line in lines}
    then = released_lines(map(json.loads, lines), without, kinds)
    now = released_lines(flatring.events(*arguments), kinds=kinds)
    assert then and not list(differences(then, now))
    assert flatring.json("summary", *arguments)["health"]["damaged"] == 0


@pytest.mark.parametrize(
    "capture", [capture for capture in CAPTURES if capture.name not in SEVERAL_DUMPS], ids=str
)
def test_a_stored_capture_keeps_its_runs_gaps_and_losses(capture, flatring, stored, as_released):
    stored(capture.parent)
    lines = flatring.events(capture.name, "--runs", "--gaps")
    as_released(
        {
            "lines": [line for line in lines if line["kind"] in ("run", "gap")],
            "traces": flatring.json("summary", capture.name)["traces"],
        }
    )


@pytest.mark.parametrize(
    "capture", [capture for capture in CAPTURES if capture.parent.name != "version_1"], ids=str
)
def test_a_stored_capture_keeps_its_statistics_and_its_fault(
    capture, flatring, stored, as_released
):
    stored(capture.parent)
    summary = flatring.json("summary", capture.name)
    assert [row["count"] for row in summary["lifetime"] if row["name"] == "infer"] == [12]
    keys = ("lifetime", "lifetime_health", "worst_run", "faults")
    as_released({key: summary[key] for key in keys} | {"checked": summary["health"]["checked"]})
