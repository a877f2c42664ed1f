# SPDX-License-Identifier: MIT
"""Captures from the real FreeRTOS kernel (4269c69a, port ARM_CM3) on QEMU's mps2-an386.

The firmware is in C. An audio interrupt at 250 Hz feeds a feature task through a queue, and an
inference runs 35 ms in each 100 under the mutex `flash`, with a deadline of 60 ms. In the `late`
captures a logger once holds that mutex for 28 ms of its own time. The stream shares a UART, paced
to 115200 baud, with printf. true_figures.json has what the firmware measured with another timer.
Never regenerate them.
"""

import gzip
import json
from pathlib import Path

import pytest
from rtos_figures import assert_names_the_wait, assert_within_one_percent

STORED = Path(__file__).parent / "freertos"
TRUTH = json.loads((STORED / "true_figures.json").read_text())


@pytest.fixture
def capture(save):
    return lambda name: save(gzip.decompress((STORED / f"{name}.gz").read_bytes()), name)


@pytest.mark.parametrize("name", TRUTH)
def test_load_and_self_time_are_those_that_the_firmware_measured(flatring, capture, name):
    assert_within_one_percent(flatring.json("summary", capture(name), "--strict"), TRUTH[name])


@pytest.mark.parametrize("name", ["late.stream", "late.ram"])
def test_explain_names_the_mutex_and_its_holder(flatring, capture, name):
    assert_names_the_wait(flatring.json("explain", "inference", capture(name)), TRUTH[name])


@pytest.mark.parametrize("name", TRUTH)
def test_check_fails_only_the_missed_deadline(flatring, capture, name):
    flatring("check", capture(name), "--limit", "inference.max=60ms", code=int("late" in name))
