# SPDX-License-Identifier: MIT
"""The TFLite Micro adapter as firmware builds it, against the stand-in for the runtime."""

import manual
import pytest
from emulation import ROOT, call, compiler

STRICT = (ROOT / "tests" / "target" / "strict_warnings.txt").read_text().split()

SOURCE = """
#include <flatring/adapters/tflite_micro.hpp>
#include <flatring/ports/cortex_m.hpp>

struct config : flatring::default_config {
  using port = flatring::ports::cortex_m_dwt;
  static constexpr bool tensor_digests = true;
  static constexpr size_t max_open_spans = 4;
};
extern flatring::tracer<config> trace;
extern const tflite::Model* model;
extern uint8_t arena[64];

bool infer(const tflite::MicroOpResolver& resolver) {
  flatring::tflite_micro_interpreter interpreter(trace, "net", model, resolver, arena, 64);
  interpreter.log_outputs();
  return interpreter.Invoke() == tflite::kTfLiteOk;
}
"""


@pytest.fixture
def symbols_of(require, tmp_path):
    require(compiler("cortex-m4")[0])

    def build(source, *options):
        (tmp_path / "net.cpp").write_text(source)
        flags = ["-std=c++17", "-Os", "-fno-exceptions", "-fno-rtti", "-Werror", *options]
        flags += ["-DSTAND_IN", "-DTF_LITE_STRIP_ERROR_STRINGS", f"-I{ROOT / 'include'}"]
        flags += ["-isystem", str(ROOT / "tests" / "tflite_micro")]
        call([*compiler("cortex-m4"), *flags, "-c", "net.cpp"], tmp_path)
        return call(["arm-none-eabi-nm", "-C", "net.o"], tmp_path)

    return build


def test_the_code_in_the_guide_compiles(symbols_of):
    (block,) = manual.blocks_for(__file__)
    assert "traced_resolver" in symbols_of(block.text, "-Wall", "-Wextra")


def test_a_config_may_leave_out_the_kinds_that_sizes_need(symbols_of):
    kinds = "runs | flatring::kinds::tasks | flatring::kinds::tensors"
    member = f"static constexpr uint32_t kinds = flatring::kinds::{kinds};\n  using port"
    symbols = symbols_of(SOURCE.replace("using port", member), *STRICT)
    assert "traced_resolver" in symbols
    assert "record_counter" not in symbols


@pytest.mark.parametrize("enabled", [1, 0])
def test_the_adapter_needs_no_heap_and_is_gone_when_tracing_is_off(symbols_of, enabled):
    symbols = symbols_of(SOURCE, f"-DFLATRING_ENABLED={enabled}", *STRICT)
    needed = [line.split(" U ")[1] for line in symbols.splitlines() if " U " in line]
    foreign = {name for name in needed if "tflite::" not in name}
    assert foreign <= {"trace", "model", "arena", "memset"}
    assert ("flatring::" in symbols) == bool(enabled)
