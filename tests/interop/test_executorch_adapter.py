# SPDX-License-Identifier: MIT
"""The adapter where ETDumpGen would abort, on a Cortex-M55, and as the guide shows it."""

import re
import subprocess

import emulation
import executorch_wheel as wheel
import inspector
import manual
import pytest

PROGRAMS = wheel.HERE / "programs"
WRAP = 1 << 32


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    flags = ["-fsanitize=address,undefined", "-fno-sanitize=vptr", "-fno-sanitize-recover=all"]
    return wheel.build(PROGRAMS / "situations.cpp", tmp_path_factory.mktemp("build") / "run", flags)


@pytest.fixture
def situation(program, tmp_path):
    def run(name):
        subprocess.run([program, name], cwd=tmp_path, check=True)
        return tmp_path / "trace.etdp"

    return run


def names(events):
    return [event["name"] for event in events if event["kind"] == "span"]


def tensors(events):
    return [tensor.get("data") for event in events for tensor in event.get("tensors", [])]


def test_what_aborts_etdumpgen_is_counted_and_the_trace_stays_valid(flatring, situation):
    dump = situation("misuse")
    events = flatring.events(dump)
    assert names(events) == ["before any block", "first", "last"]
    assert tensors(events) == [None, None, "01" * 64]
    assert flatring.json("summary", dump)["health"]["lost"] == 6
    inspector.open_and_print(dump)


def test_recording_goes_on_after_a_dump_or_a_reset(flatring, situation):
    folder = situation("several_dumps").parent
    for index in range(3):
        events = flatring.events(folder / f"trace{index}.etdp", "--strict")
        assert names(events) == ["kept"]
        assert tensors(events) == [f"{index:02x}" * 64]


def test_the_real_file_sink_takes_tensors_larger_than_the_tracer(flatring, situation):
    dump = situation("file_sink")
    assert tensors(flatring.events(dump)) == ["01" * 3, "02" * 100_000]
    row = inspector.rows(inspector.open_and_print(dump))[-1]
    assert [int(tensor.sum()) for tensor in row.debug_data] == [3, 200_000]


def test_with_a_tensor_ring_the_last_runs_keep_their_tensors(flatring, situation):
    dump = situation("tensor_ring")
    assert tensors(flatring.events(dump))[-4:] == [f"{run:02x}" * 64 for run in range(96, 100)]
    inspector.open_and_print(dump)


def test_a_32_bit_platform_counter_gives_exact_times_across_wraps(flatring, situation):
    dump = situation("wrapping_counter")
    expected = []
    for start in range(WRAP - 100, 3 * WRAP, WRAP):
        end = start + 300
        expected += [(start, end), (end - 50, end), (0, 40), (start, end), (end, end + 3 * 10**9)]
    assert [(event["start"], event["end"]) for event in flatring.events(dump)] == expected

    summary = flatring.json("summary", dump)
    longest = next(row for row in summary["rows"] if row["name"] == "long")
    assert (summary["unit"], longest["max"]) == ("ns", 3 * 10**9 * 25 // 4)


def test_a_buffer_of_any_size_gives_the_newest_events_and_counts_the_rest(flatring, situation):
    dumps = sorted(situation("buffer_sizes").parent.glob("*.etdp"), key=lambda path: int(path.stem))
    written = [dump for dump in dumps if dump.stat().st_size != 0]
    assert written == dumps[-len(written) :]
    assert int(written[0].stem) < 16_384
    for dump in written:
        events = flatring.events(dump)
        assert inspector.verifies(dump)
        assert len(events) + flatring.json("summary", dump)["health"]["lost"] == 500
        assert not events or events[-1]["end"] - events[0]["start"] == 10 * len(events)
    assert len(events) > 200
    assert events[-1]["name"].endswith("n49")


def test_hundreds_of_delegate_names_stay_distinct(flatring, situation):
    folder = situation("delegate_names").parent

    def ids(name, nodes):
        """Of each node. Its number is its duration, and it has one id in both runs."""
        dump = folder / f"{name}.etdp"
        events = [event for event in flatring.events(dump) if "delegate_id" in event]
        assert [event["end"] - event["start"] for event in events] == [*range(1, nodes + 1)] * 2
        found = [event["delegate_id"] for event in events]
        assert found[:nodes] == found[nodes:]
        assert len(set(found)) == nodes
        assert len(flatring.json("summary", dump)["rows"]) == nodes + 1
        (block,) = inspector.open_and_print(dump).event_blocks
        assert [len(row.perf_data.raw) for row in block.events] == [2] * (nodes + 1)
        return found[:nodes]

    assert ids("xnnpack", 150) == [f"Fully Connected (NC, F32) GEMM #{n + 1}" for n in range(150)]
    assert ids("roomy", 400) == [f"{'v' * 53}é{'w' * 150}{n + 1}}}" for n in range(400)]
    cut = ids("vulkan", 400)
    assert all(re.fullmatch(r"v{53}~[0-9a-f]{8}", name) for name in cut[:95])
    assert all(number >= 1 << 30 for number in cut[95:])
    text = flatring("summary", folder / "vulkan.etdp").stdout
    assert "95 names" in text
    assert "Raise max_names" in text


def test_a_lean_config_trusts_only_its_constant_names_and_counts_other_kinds(flatring, situation):
    dump = situation("lean_config")
    assert names(flatring.events(dump)) == [
        "first",
        "second",
        "name 0",
        "first",
        "second",
        "name 1",
    ]
    assert flatring.json("summary", dump)["health"]["lost"] == 3


def test_the_adapter_allocates_nothing(flatring, situation):
    assert len(flatring.events(situation("no_allocation"))) == 4


def test_the_adapter_runs_on_a_cortex_m55(flatring, require, tmp_path):
    require(*emulation.programs("cortex-m55"))
    boards = wheel.ROOT / "examples" / "boards"
    sources = ("output", "bare_metal", "run_program", "semihosting", "cortex_m", "mps")
    compiler = [*emulation.compiler("cortex-m55"), *wheel.COMPILE_FLAGS, "-DET_LOG_ENABLED=0"]
    compiler += ["-Os", "-fno-exceptions", "-fno-rtti", "-ffunction-sections"]
    compiler += ["-DBOARD_MPS3_AN547", f"-I{boards}", f"-I{boards / 'mps3_an547'}"]
    emulation.call([*compiler, "-c", PROGRAMS / "cortex_m55.cpp", "-o", "adapter.o"], tmp_path)
    needed = emulation.call(["arm-none-eabi-nm", "-u", "adapter.o"], tmp_path)
    assert "strcmp" in needed
    assert not re.search(r"alloc|_Zn[wa]|__aeabi_(u?ldiv|[df])|__cxa", needed)

    elf = tmp_path / "firmware.elf"
    link = [f"-T{boards / 'mps3_an547/memory.ld'}", f"-T{boards / 'common/sections.ld'}"]
    link += ["-nostdlib", "-Wl,--gc-sections", "-Wl,--build-id", "-lc", "-lgcc", "-o", elf]
    board = [boards / "common" / f"{source}.cpp" for source in sources]
    emulation.call([*compiler, "adapter.o", *board, *link], tmp_path)
    emulation.Firmware("cortex-m55", elf).run(tmp_path)
    dump = (tmp_path / "uart.bin").rename(tmp_path / "trace.etdp")
    events = flatring.events(dump, "--strict")
    calls = [event for event in events if event["name"] == "DELEGATE_CALL"]
    assert calls[0]["start"] < WRAP < calls[-1]["start"]
    assert all(500 <= call["end"] - call["start"] < 2000 for call in calls)
    assert "timer" in names(events)
    assert flatring.json("summary", dump)["unit"] == "ticks"

    (block,) = inspector.open_and_print(dump).event_blocks
    assert [len(row.perf_data.raw) for row in block.events] == [3] * 5


def compiles(source, *flags, compiler="c++"):
    command = [compiler, *wheel.COMPILE_FLAGS, *flags, "-fsyntax-only", "-xc++", "-"]
    result = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr


PARTS = [
    "adapters/executorch/platform",
    "detail/adapters/executorch/tensors",
    "detail/adapters/executorch/distinct_names",
    "detail/adapters/executorch/name_cache",
    "detail/adapters/executorch/recording",
]


@pytest.mark.parametrize("header", PARTS)
def test_each_part_of_the_adapter_compiles_alone(header):
    compiles(f"#include <flatring/{header}.hpp>")


@pytest.mark.parametrize("enabled", [1, 0])
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_code_in_the_guide_compiles(compiler, enabled):
    for example in manual.blocks_for(__file__):
        compiles(example.text, f"-DFLATRING_ENABLED={enabled}", compiler=compiler)
