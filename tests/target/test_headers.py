# SPDX-License-Identifier: MIT
"""Each header of the device library compiles alone, and strictly."""

import pytest
from emulation import ROOT, call, compiler

LIBRARY = ROOT / "include" / "flatring"
HEADERS = sorted(path for path in LIBRARY.rglob("*") if path.is_file())

STRICT = (ROOT / "tests" / "target" / "strict_warnings.txt").read_text().split()
COMPILERS = {
    "gcc": ["g++", "-std=c++20"],
    "clang": ["clang++", "-std=c++17"],
    **{target: [*compiler(target), "-std=c++17"] for target in ("cortex-m0", "rv32", "hexagon")},
}

# Prints whether a dump, a stream and a text sink wrote anything, with tracing on and off.
PART = r"""
#include <cstdio>
#include <flatring/flatring.hpp>
struct config : flatring::default_config {
  struct port {
    static uint32_t now() { return 1; }
    static int lock() { return 0; }
    static void unlock(int) {}
  };
};
inline int wrote;
inline void take(const void*, size_t) { wrote = 1; }
inline void print(const char*) { wrote = 1; }
static void report() { std::printf(" %d", wrote), wrote = 0; }

void PART() {
  static flatring::storage<config> memory;
  static flatring::tracer<config> trace;
  trace.attach(memory);
  { FLATRING_SPAN(trace, "span"); }
  static_cast<void>(flatring::write_etdump(trace, take));
  report();
  flatring::stream<config>().drain(trace, take);
  report();
  flatring::text_sink console(print);
  console("x", 1);
  console.close();
  report();
}
#if FLATRING_ENABLED
void off();
int main() { std::printf("on:"), on(), std::printf(", off:"), off(), std::puts(""); }
#endif
"""


def needs_a_runtime(header):
    """The adapters' own tests compile these."""
    path = str(header.relative_to(LIBRARY))
    return "executorch" in path or "tflite_micro" in path


@pytest.mark.parametrize(("name", "enabled"), [*((name, 1) for name in COMPILERS), ("hexagon", 0)])
def test_each_header_compiles_alone(require, tmp_path, name, enabled):
    require(COMPILERS[name][0])
    sources = []
    for index, header in enumerate(HEADERS):
        hosted_only = header.name == "host.hpp" and name not in ("gcc", "clang")
        needs_a_tracer = header.name == "c_functions.hpp"  # test_c_api.py compiles it
        if not (needs_a_runtime(header) or hosted_only or needs_a_tracer):
            sources.append(tmp_path / f"{index}_{header.stem}.cpp")
            sources[-1].write_text(f'#include "{header}"\n' * 2)
    assert len(sources) > 5
    options = ["-fsyntax-only", "-fno-exceptions", "-fno-rtti", f"-DFLATRING_ENABLED={enabled}"]
    call([*COMPILERS[name], *STRICT, "-Werror", *options, f"-I{LIBRARY.parent}", *sources])


def test_files_with_tracing_on_and_off_each_do_as_they_say(tmp_path):
    """Unoptimised, the linker keeps one copy of each inline function that has the same symbol."""
    source = tmp_path / "part.cpp"
    source.write_text(PART)
    for name, enabled in (("on", 1), ("off", 0)):
        options = [f"-DFLATRING_ENABLED={enabled}", f"-DPART={name}", f"-I{LIBRARY.parent}"]
        call(["c++", "-std=c++17", "-O0", *options, "-c", source, "-o", f"{name}.o"], tmp_path)
    for order in (["on.o", "off.o"], ["off.o", "on.o"]):
        call(["c++", *order, "-o", "program"], tmp_path)
        assert call([tmp_path / "program"]) == "on: 1 1 1, off: 0 0 0\n"
