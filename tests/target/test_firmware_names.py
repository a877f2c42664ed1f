# SPDX-License-Identifier: MIT
"""--elf with real 32-bit firmware, from GNU ld and from lld."""

import re

import pytest


@pytest.mark.parametrize("target", ["cortex-m4", "rv32", "hexagon"])
def test_elf_names_the_spans_of_a_running_image(target, firmware, flatring, tmp_path):
    program = firmware("running_image", target)
    program.run(tmp_path)
    image = tmp_path / "running.ram"
    assert "inner" not in flatring("events", image).stdout
    events = flatring.events(image, "--elf", program.elf)
    names = [(event["run_name"], event["name"]) for event in events]
    assert names == [("Execute", "inner"), ("Execute", "outer")]


def test_firmware_of_another_build_is_refused(firmware, flatring, tmp_path):
    firmware("running_image").run(tmp_path)
    other = firmware("board_check").elf
    message = flatring("events", tmp_path / "running.ram", "--elf", other, code=2).stderr
    assert len(set(re.findall(r"\b[0-9a-f]{40}\b", message))) == 2
