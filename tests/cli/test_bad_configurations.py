"""A config or a call that cannot work fails to compile, with a message that names the fix."""

import subprocess

import pytest

PROGRAM = """
#include <flatring/flatring.hpp>
#include <flatring/ports/host.hpp>
struct wide_port : flatring::ports::host {{ static constexpr unsigned counter_bits = 65; }};
struct with_port : flatring::default_config {{ using port = flatring::ports::host; }};
struct config : with_port {{ {members} }};
flatring::storage<config> memory;
flatring::tracer<config> trace;
signed char data[1];
void work() {{ trace.attach(memory); {calls}; }}
"""


def sizes(**values):
    return "".join(f"static constexpr size_t {name} = {value};" for name, value in values.items())


ONLY_SPANS = "static constexpr uint32_t kinds = flatring::kinds::spans;"
CASES = [
    ("using port = flatring::default_config::port;", "", "set `using port`"),
    ("using port = wide_port;", "", "no wider than now()"),
    (sizes(event_bytes=255), "", "raise event_bytes to 256"),
    (sizes(tensor_bytes=2**31), "", "limited to 1 GiB"),
    (sizes(max_name_length=3), "", "keep max_name_length between"),
    (sizes(max_open_spans=255), "", "lower max_open_spans"),
    (sizes(max_sync_marks=1025), "", "lower max_clock_changes and max_sync_marks"),
    (sizes(max_record_bytes=64), "", "raise max_record_bytes to 80"),
    (sizes(event_bytes=1024, max_tensor_rank=8), "", "lower max_tensor_rank"),
    (sizes(event_bytes=1024, max_metadata_bytes=65), "", "lower max_metadata_bytes"),
    (
        sizes(max_tensor_rank=1),
        "trace.log_tensor(0, flatring::tensor(data, {1, 1}))",
        "raise max_tensor_rank",
    ),
    ("", "flatring::tensor(data, {1, 1}).strided({1})", "one stride for each size"),
    ("", "trace.describe_stream(1, nullptr)", "set max_descriptions"),
    ("", "trace.change_clock(1)", "set max_clock_changes"),
    ("", "trace.sync_cores(1)", "set max_sync_marks"),
    ("", "trace.trigger(nullptr, 1, 1)", "set triggers = true"),
    (sizes(stream_names=100), "flatring::stream<config>()", "make stream_names a power of two"),
    (sizes(stream_repeat_frames=0), "flatring::stream<config>()", "keep stream_repeat_frames"),
    (sizes(stream_sites=5000), "flatring::stream<config>()", "lower stream_sites"),
    (ONLY_SPANS, "trace.log_tensor(0, flatring::tensor(data, {1}))", "add kinds::tensors"),
    (ONLY_SPANS, 'FLATRING_INTERRUPT(trace, "tick", 1)', "add kinds::tasks"),
    ("", "trace.set_categories(1)", "set runtime_categories = true"),
    ("", "trace.attach(data, 25'000'000)", "no matching"),
    ("", "trace.attach(&memory, 25'000'000)", "no matching"),
    (
        "",
        "enum hal { ok }; flatring::stream<config>().drain(trace, [](auto...) { return ok; })",
        "how many bytes",
    ),
    # These two would leave a pointer to memory that is gone.
    ("", "char name[4] = {}; FLATRING_SPAN(trace, name)", "error"),
    ("", "flatring::tensor_view view = flatring::tensor(data, {1})", "deleted"),
]


def compile_program(root, members, calls):
    return subprocess.run(
        ["c++", "-std=c++17", "-fsyntax-only", f"-I{root / 'include'}", "-x", "c++", "-"],
        input=PROGRAM.format(members=members, calls=calls),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def test_the_program_compiles_with_nothing_wrong(root):
    result = compile_program(
        root, sizes(event_bytes=256, max_names=0) + ONLY_SPANS, 'FLATRING_SPAN(trace, "a")'
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(("members", "calls", "message"), CASES, ids=[case[2] for case in CASES])
def test_the_first_error_names_the_fix(root, members, calls, message):
    errors = [
        line
        for line in compile_program(root, members, calls).stderr.splitlines()
        if "error" in line
    ]
    assert errors
    assert message in errors[0]
