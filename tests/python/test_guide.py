"""The Python guide's code, as it stands there."""

import os
import random
import shutil
import subprocess
import sys

import manual
import pandas as pd
from span_script import script_fixture  # noqa: F401

SHELL, *STEPS, FLEET = (block.text for block in manual.blocks_for(__file__))


def run(code, folder):
    (folder / "guide.py").write_text(code)
    return subprocess.check_output([sys.executable, "guide.py"], cwd=folder, text=True, timeout=600)


def test_the_commands_are_installed(programs, tmp_path):
    path = {"PATH": f"{programs}{os.pathsep}{os.defpath}"}
    subprocess.run(["sh", "-ec", SHELL], cwd=tmp_path, env=path, check=True)


def test_the_steps_find_layers_a_regression_and_tensors(stored):
    for name, copy in {"model": "trace", "fast": "before", "slow": "after"}.items():
        shutil.copy(f"{name}.etdp", f"{copy}.etdp")
    printed = run("".join(STEPS), stored)
    assert "DELEGATE_CALL" in printed and "\nfailed\n" in printed


def test_a_fleets_totals_are_the_commands(command, script, tmp_path):
    generator = random.Random(1)
    folder = tmp_path / "captures"
    folder.mkdir()
    for device in range(1000):
        # Some rings are too small, and the firmware's names differ from device to device.
        core = script(
            hz=generator.choice([48, 64, 400]) * 10**6, ring=generator.choice([1024, 8192])
        )
        for _ in range(generator.randint(1, 16)):
            with core.run().inside("infer"):
                for layer in range(4):
                    core.span(f"op {generator.randrange(200)}", generator.randint(1, 9999), layer)
        core.save().rename(folder / f"device{device}.ram")
    run(FLEET, tmp_path)

    spans = pd.read_parquet(tmp_path / "spans.parquet")
    assert spans["source"].nunique() == 1000
    assert set(spans["sound"]) == {False, True}
    summary = command.json("summary", *folder.iterdir(), "--no-join")
    assert set(spans["unit"]) == {summary["unit"]}
    assert {
        name: (len(rows), rows["duration"].sum(), rows["self"].sum())
        for name, rows in spans.groupby("name")
    } == {row["name"]: (row["count"], row["total"], row["self"]) for row in summary["rows"]}
