# SPDX-License-Identifier: MIT
"""The FreeRTOS hooks, under the preemptive kernel in rtos/.

On Cortex-M0 the tick is traced, and SysTick is shared with it. Cortex-M4 shares SysTick under a
BASEPRI lock. On RV32 the kernel switches tasks inside a handler, and the tick has no hooks.
"""

import collections
import functools

import manual
import pytest
from emulation import ROOT, Failure, call, compiler
from rtos_figures import assert_names_the_wait, assert_within_one_percent

TARGETS = ["cortex-m0", "cortex-m4", "rv32"]


@pytest.fixture(scope="module")
def run(firmware, tmp_path_factory):
    """Returns the capture, and the figures that the firmware printed."""

    @functools.cache
    def run_once(target, name="rtos"):
        folder = tmp_path_factory.mktemp(target)
        figures = collections.defaultdict(dict)
        for line in firmware(name, target).run(folder).splitlines():
            group, key, value = line.split()
            figures[group][key] = int(value)
        return folder / "uart.bin", figures | figures["truth"]

    return run_once


@pytest.mark.parametrize("target", TARGETS)
def test_load_and_self_time_are_those_that_the_kernel_measured(flatring, run, target):
    capture, truth = run(target)
    assert capture.read_bytes().count(b"log: saved\n") == truth["lines"] > 1
    assert_within_one_percent(flatring.json("summary", capture, "--strict"), truth)


@pytest.mark.parametrize("target", TARGETS)
def test_explain_names_the_mutex_and_its_holder(flatring, run, target):
    capture, truth = run(target)
    assert_names_the_wait(flatring.json("explain", "inference", capture), truth)


@pytest.mark.parametrize("target", TARGETS)
def test_each_group_of_hooks_is_recorded(flatring, run, target):
    capture, _ = run(target)
    events = flatring.events(capture)
    names = {event.get("name") for event in events}
    assert {"queue", "mutex", "flash", "notification", "heap exhausted"} <= names
    assert ("tick" in names) == (target == "cortex-m0")
    assert {"ended", "stack"} <= {event.get("change") for event in events}
    heap = flatring.json("summary", capture)["memory"][0]
    assert (heap["name"], heap["peak"], heap["unfreed"]) == ("heap", 48, 0)


def test_another_interrupts_exit_hook_does_not_end_the_tick(flatring, run):
    spans = [event for event in flatring.events(run("cortex-m0")[0]) if event["kind"] == "span"]
    ticks = [span for span in spans if span["name"] == "tick"]
    nested = [span for span in spans if span["name"] == "audio"]
    assert len(nested) == len(ticks) // 4 > 100
    assert all(
        any(tick["start"] < span["start"] < span["end"] < tick["end"] for tick in ticks)
        for span in nested
    )


def test_a_minute_at_115200_baud_beside_text_loses_nothing(flatring, run):
    capture, truth = run("cortex-m4", "rtos_minute")
    summary = flatring.json("summary", capture, "--strict")
    assert summary["health"]["checked"]
    assert_within_one_percent(summary, truth)
    counts = {row["name"]: row["count"] for row in summary["rows"]}
    assert counts["inference"] == 1200
    assert capture.read_bytes().count(b"log: saved\n") == truth["lines"] > 600
    seconds = sum(task["running"] for task in summary["tasks"]) / 1e9
    assert 60 < seconds < 61
    assert capture.stat().st_size < 11_520 * seconds


@pytest.mark.parametrize(("target", "most"), [("cortex-m4", 96), ("cortex-m0", 116), ("rv32", 100)])
def test_no_hook_takes_more_stack_than_is_stated(run, target, most):
    stack = run(target, "rtos_stack")[1]["stack"]
    assert 0 < max(stack.values()) <= most, stack


def hooks_with(tmp_path, *settings, language="c"):
    command = ["gcc", "-x", language, "-dM", "-E", *(f"-D{setting}" for setting in settings)]
    macros = call([*command, ROOT / "include/flatring/adapters/freertos.h"], tmp_path)
    return {word.split("(")[0] for word in macros.split() if word.startswith("trace")}


def test_each_group_of_hooks_can_be_left_out(tmp_path):
    def left_out(*groups):
        return hooks_with(tmp_path) - hooks_with(
            tmp_path, *(f"FLATRING_FREERTOS_{group}=0" for group in groups)
        )

    assert left_out("HEAP") == {"traceMALLOC", "traceFREE"}
    assert "traceTASK_NOTIFY_WAIT_BLOCK" in left_out("NOTIFICATIONS")
    assert "traceBLOCKING_ON_QUEUE_SEND" in left_out("QUEUES", "MUTEXES") - left_out("QUEUES")
    assert hooks_with(tmp_path) - left_out("TASKS", "HEAP") == {"traceTASK_INCREMENT_TICK"}
    assert not hooks_with(tmp_path, "FLATRING_ENABLED=0")
    assert not hooks_with(tmp_path, language="assembler-with-cpp")


@pytest.mark.parametrize(
    "setting",
    [
        "configUSE_TICKLESS_IDLE=1",
        "configNUMBER_OF_CORES=2",
        "configUSE_TRACE_FACILITY=0",
        "INCLUDE_xTaskGetCurrentTaskHandle=0",
    ],
)
def test_a_kernel_that_would_give_wrong_times_does_not_compile(tmp_path, setting):
    with pytest.raises(Failure, match="flatring: "):
        hooks_with(tmp_path, setting)


READERS_FIRMWARE = """
#define configCPU_CLOCK_HZ 25000000
#define portMAX_DELAY 0xFFFFFFFF
extern void* flash;
void vQueueAddToRegistry(void*, const char*);
void xSemaphoreTake(void*, unsigned), xSemaphoreGive(void*);
void run_model(void), read_samples(void);
__SIZE_TYPE__ uart_write(const void*, __SIZE_TYPE__);
"""


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("cpp", "c++17")])
def test_the_guides_code_compiles(require, tmp_path, language, standard):
    require(compiler("cortex-m4")[0])
    blocks = [block.text for block in manual.blocks_for(__file__) if block.language == language]
    source = tmp_path / "guide"
    source.write_text("".join([READERS_FIRMWARE if language == "c" else "", *blocks]))
    flags = [f"-std={standard}", "-Wall", "-Werror", "-fsyntax-only", f"-I{ROOT / 'include'}"]
    call([*compiler("cortex-m4"), *flags, "-x", language.replace("pp", "++"), source])
