# SPDX-License-Identifier: MIT
"""The TFLite Micro adapter as firmware builds it, against the stand-in for the runtime."""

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


@pytest.mark.parametrize("enabled", [1, 0])
def test_the_adapter_needs_no_heap_and_is_gone_when_tracing_is_off(require, tmp_path, enabled):
    require(compiler("cortex-m4")[0])
    (tmp_path / "net.cpp").write_text(SOURCE)
    flags = ["-std=c++17", "-Os", "-fno-exceptions", "-fno-rtti", "-Werror", *STRICT]
    flags += [f"-DFLATRING_ENABLED={enabled}", "-DSTAND_IN", "-DTF_LITE_STRIP_ERROR_STRINGS"]
    flags += [f"-I{ROOT / 'include'}", "-isystem", str(ROOT / "tests" / "tflite_micro")]
    call([*compiler("cortex-m4"), *flags, "-c", "net.cpp"], tmp_path)
    symbols = call(["arm-none-eabi-nm", "-C", "net.o"], tmp_path)
    needed = [line.split(" U ")[1] for line in symbols.splitlines() if " U " in line]
    foreign = {name for name in needed if "tflite::" not in name}
    assert foreign <= {"trace", "model", "arena", "memset"}
    assert ("flatring::" in symbols) == bool(enabled)
