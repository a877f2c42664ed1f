# SPDX-License-Identifier: MIT
"""Holds a summary against the times that an RTOS firmware measured with its own timer."""

import pytest


def assert_within_one_percent(summary, truth):
    def true_ns(times):
        scaled = {name: ticks * 1e9 / truth["clock_hz"] for name, ticks in times.items()}
        return pytest.approx(scaled, rel=0.01)

    assert summary["unit"] == "ns"
    running = {task["name"]: task["running"] for task in summary["tasks"]}
    own = {row["name"]: row["self"] for row in summary["rows"]}
    # A handler's time is that of its span.
    assert {name: (own | running)[name] for name in truth["running"]} == true_ns(truth["running"])
    assert {name: own[name] for name in truth["self"]} == true_ns(truth["self"])
    assert [task["name"] for task in summary["tasks"] if task.get("idle")] == ["IDLE"]
    assert not any(task["preempted"] for task in summary["tasks"] if task["task"] == 0)


def assert_names_the_wait(explanation, truth):
    cause = explanation["causes"][0]
    assert (cause["kind"], cause["name"], cause["holder"]) == ("blocked", "flash", "logger")
    for found, key in ((cause["excess"], "waited"), (explanation["duration"], "longest")):
        assert found == pytest.approx(truth[key] * 1e9 / truth["clock_hz"], rel=0.01)
