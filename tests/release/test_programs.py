# SPDX-License-Identifier: MIT
"""Programs that were written against the release still compile, and record the same events.

released_sources.tar.gz holds the release's examples, its C header, and each block of code of its
manual. The programs in programs/ use the rest of what the manual offered. None of them follows
a change of the library: if one stops compiling, so does some user's firmware.
"""

import os
import re
import tarfile
from pathlib import Path

import pytest
from emulation import ROOT, call, compiler
from promise import released_lines, with_long_data_hashed

HERE = Path(__file__).parent
PROGRAMS = HERE / "programs"
ARCHIVE = HERE / "released_sources.tar.gz"
FLAGS = ["-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}"]
CPP = ["c++", "-std=c++17", *FLAGS]

# Each path that holds a public name, with one such name.
HEADERS = {
    "adapters/c.h": "::flatring_end_span",
    "config.hpp": "flatring::default_config",
    "etdump.hpp": "flatring::write_etdump",
    "flatring.hpp": "flatring::stream",
    "format/vocabulary.hpp": "flatring::status",
    "macros.hpp": "flatring::tracer",
    "names.hpp": "flatring::event_name",
    "ports/cortex_m.hpp": "flatring::ports::cortex_m_dwt",
    "ports/hexagon.hpp": "flatring::ports::hexagon",
    "ports/host.hpp": "flatring::ports::host",
    "ports/riscv.hpp": "flatring::ports::riscv",
    "snapshot.hpp": "flatring::snapshot",
    "storage.hpp": "flatring::storage",
    "stream.hpp": "flatring::stream",
    "stream/surviving_trace.hpp": "flatring::surviving_trace",
    "stream/text_sink.hpp": "flatring::text_sink",
    "system.hpp": "flatring::kernel_dispatch",
    "tracer.hpp": "flatring::tracer",
    "values.hpp": "flatring::tensor",
}

# These run on the host's own clock, so their times differ from run to run.
TIMES = ("start", "end", "start_ns", "end_ns", "duration_ns", "other_clock")
EXAMPLES = {
    "starter": "uart.bin",
    "streaming": "uart.bin",
    "keyword_spotter": "trace.etdp",
    "c_firmware": "uart.bin",
}

# Blocks of the manual that print a capture, and the calls that the others are driven by.
WHOLE_PROGRAMS = ["streaming_1", "crashes_0"]
FRAGMENTS = {
    "api_1": "infer(10, 20); timer_handler();",
    "api_2": "static int8_t a[8000]; float b[12]{1}; uint16_t c[8]{2}; log_results(a, b, c);",
    "api_3": "start_npu(5); finish_job(trace.now(), 10, 20, 3);",
}
DRIVER = """
#include <cstdio>
flatring::storage<config> memory;
int main() {
  trace.attach(memory, config::port::clock_hz);
  CALLS
  trace.freeze();
  flatring::text_sink console([](const char* line) { std::puts(line); });
  console(&memory, sizeof memory);
  console.close();
}
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ARCHIVE) as archive:
        for member in archive:
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


def build_and_run(files, folder, *flags):
    """Builds C and C++ files into one program, and runs it in `folder`. Returns what it printed."""
    objects = []
    for file in files:
        if file.suffix == ".c":
            call(["cc", "-std=c99", *flags, *FLAGS, "-c", file], folder)
        objects.append(f"{file.stem}.o" if file.suffix == ".c" else file)
    call([*CPP, *flags, *objects, "-pthread", "-o", "program"], folder)
    return call([folder / "program"], folder, timeout=60)


def recorded(flatring, capture, *options, without=()):
    lines = released_lines(flatring.events(capture, "--runs", *options), without)
    assert any(line["kind"] != "run" for line in lines), capture
    (trace,) = flatring.json("summary", capture, *options)["traces"]
    facts = {key: trace[key] for key in ("clock_hz", "build_id", "losses") if key in trace}
    return {"lines": with_long_data_hashed(lines), **facts}


def test_each_public_header_alone_gives_its_names(tmp_path):
    for index, (header, name) in enumerate(HEADERS.items()):
        source = f"#include <flatring/{header}>\nnamespace user {{ using {name}; }}\n"
        (tmp_path / f"{index}_{Path(header).stem}.cpp").write_text(source)
    call([*CPP, "-fsyntax-only", *tmp_path.glob("*.cpp")])


def test_each_block_of_the_manual_compiles(sources):
    blocks = sorted((sources / "manual").glob("*.cpp"))
    assert len(blocks) > 15
    call([*CPP, "-fsyntax-only", *blocks])
    call(["cc", "-std=c99", *FLAGS, "-fsyntax-only", *(sources / "manual").glob("*.c")])


@pytest.mark.parametrize("block", [*WHOLE_PROGRAMS, *FRAGMENTS])
def test_a_block_of_the_manual_records_the_same(flatring, sources, as_released, tmp_path, block):
    code = (sources / "manual" / f"{block}.cpp").read_text(encoding="utf-8")
    if block in FRAGMENTS:
        code += DRIVER.replace("CALLS", FRAGMENTS[block])
    (tmp_path / "main.cpp").write_text(code, encoding="utf-8")
    (tmp_path / "console.log").write_text(build_and_run([tmp_path / "main.cpp"], tmp_path))
    as_released(recorded(flatring, tmp_path / "console.log", without=TIMES))


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_records_the_same(flatring, sources, as_released, tmp_path, example):
    boards = sources / "examples" / "boards"
    files = sorted((sources / "examples" / example).glob("*.c*"))
    files += [
        boards / name for name in ("common/output.cpp", "common/hosted.cpp", "host/files.cpp")
    ]
    build_and_run(files, tmp_path, "-DBOARD_HOST", f"-I{boards}", f"-I{boards / 'host'}")
    capture = tmp_path / EXAMPLES[example]
    as_released(recorded(flatring, capture, without=TIMES)["lines"])


def test_the_examples_that_need_interrupts_compile(require, sources, tmp_path):
    require(compiler("cortex-m4")[0])
    examples = sources / "examples"
    files = [*examples.glob("crash/*.cpp"), *examples.glob("two_cores/*.cpp")]
    assert len(files) == 4
    board = ["-DBOARD_MPS2_AN386", f"-I{examples}/boards", f"-I{examples}/boards/mps2_an386"]
    call([*compiler("cortex-m4"), "-std=c++17", *FLAGS, *board, "-fsyntax-only", *files])


@pytest.mark.parametrize("target", ["cortex-m0", "cortex-m55", "rv32", "hexagon"])
def test_the_ports_compile_and_no_storage_has_grown(require, tmp_path, target):
    require(compiler(target)[0])
    options = ["-std=c++17", "-Os", "-fno-exceptions", "-ffreestanding", *FLAGS]
    call([*compiler(target), *options, "-c", PROGRAMS / "ports.cpp"], tmp_path)


@pytest.mark.parametrize("program", ["every_call", "refusals", "ways_out"])
def test_each_call_records_the_same_at_the_same_times(flatring, as_released, tmp_path, program):
    build_and_run([PROGRAMS / f"{program}.cpp"], tmp_path)
    captures = [path for path in tmp_path.glob("*.*") if path.suffix != ".bin"]
    as_released({path.name: recorded(flatring, path) for path in sorted(captures)})


def test_an_elf_file_supplies_literal_names(flatring, tmp_path):
    build_and_run([PROGRAMS / "literal_names.cpp"], tmp_path)
    image, elf = tmp_path / "running.ram", tmp_path / "program"
    assert [line["name"] for line in released_lines(flatring.events(image, "--elf", elf))] == [
        "add"
    ]
    report = flatring.json("diff", image, image, "--base-elf", elf, "--elf", elf)
    assert [row["name"] for row in report["operators"]] == ["add"]


@pytest.mark.parametrize("header", ["current", "released"])
def test_c_records_the_same_with_either_header(flatring, sources, as_released, tmp_path, header):
    """A delegate that was compiled against the release's header links with today's functions."""
    include = sources / "include" if header == "released" else ROOT / "include"
    call(["cc", "-std=c99", f"-I{include}", *FLAGS, "-c", PROGRAMS / "every_call.c"], tmp_path)
    build_and_run([tmp_path / "every_call.o", PROGRAMS / "c_tracer.cpp"], tmp_path)
    as_released(recorded(flatring, tmp_path / "c.etdp"))


def test_the_programs_compile_with_tracing_off(tmp_path):
    off = ["-DFLATRING_ENABLED=0", "-fsyntax-only"]
    names = ["every_call.cpp", "refusals.cpp", "ways_out.cpp", "c_tracer.cpp"]
    call([*CPP, *off, *(PROGRAMS / name for name in names)])
    call(["cc", "-std=c99", *FLAGS, *off, PROGRAMS / "every_call.c"])


def test_each_status_and_dtype_keeps_its_name_and_number(sources, tmp_path):
    header = (sources / "include/flatring/adapters/c.h").read_text()
    constants = re.findall(r"^  FLATRING_(\w+) = (\d+)", header, re.MULTILINE)
    assert len(constants) == 41
    lines = ["#include <flatring/adapters/c.h>", "#include <flatring/flatring.hpp>"]
    for index, (name, number) in enumerate(constants):
        lines.append(f"static_assert(FLATRING_{name} == {number});")
        if not name.startswith("DUMP_"):
            member = "boolean" if name == "BOOL" else name.lower()
            owner = "status" if index < 16 else "dtype"
            lines.append(f"static_assert(int(flatring::{owner}::{member}) == {number});")
    (tmp_path / "numbers.cpp").write_text("\n".join(lines))
    call([*CPP, "-fsyntax-only", tmp_path / "numbers.cpp"])


def test_the_executorch_programs_compile(sources):
    environment = Path(os.environ.get("FLATRING_INTEROP", os.devnull))
    headers = next(environment.glob("lib/*/site-packages/executorch/include"), None)
    if headers is None:
        pytest.skip("ExecuTorch's headers come with tools/check --interop")
    options = ["-DC10_USING_CUSTOM_GENERATED_MACROS", "-DET_EVENT_TRACER_ENABLED"]
    options += ["-isystem", headers]
    options += ["-isystem", headers / "executorch/runtime/core/portable_type/c10"]
    files = [*(sources / "manual" / "executorch").glob("*.cpp"), PROGRAMS / "executorch.cpp"]
    assert len(files) == 3
    call([*CPP, *options, "-fsyntax-only", *files])
