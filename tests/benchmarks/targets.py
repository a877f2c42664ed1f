# SPDX-License-Identifier: MIT
"""The figures to reach, and the peers to show beside them."""

from __future__ import annotations

from dataclasses import dataclass

import matrix_figures


@dataclass(frozen=True)
class Target:
    key: str
    topic: str  # bench_TOPIC.py measures it
    limit: float
    recorded: str = ""  # peers' figures by the same method; docs/performance.md has the versions
    live: tuple[tuple[str, str], ...] = ()  # a peer's name, and the key of its figure in this run
    at_least: bool = False
    exact: bool = True  # a count, the same on every run, so CI gates it
    held_at: float | None = None  # of a target that is missed: CI fails if the figure passes this

    def passes_gate(self, value: float) -> bool:
        return self.is_met(value) or (self.held_at is not None and value <= self.held_at)

    def is_met(self, value: float) -> bool:
        return value >= self.limit if self.at_least else value <= self.limit


def beside_barectf(build: str) -> tuple[tuple[str, str], ...]:
    return (("barectf", f"barectf_insns_{build}"),)


CHOSEN_TARGETS = (
    Target(
        "span_insns",
        "record",
        16.5,
        "Trice 17 (30 with its ring), ETDumpGen 1,713",
        (("barectf", "barectf_span_insns"),),
    ),
    Target("span_in_function_insns", "record", 22, "Trice 22 (41)"),
    Target(
        "span_bytes",
        "record",
        17.5,
        "SystemView 5.9, ETDumpGen 52",
        (("barectf", "barectf_span_bytes"),),
    ),
    Target("delegate_span_insns", "record", 24, "ETDumpGen 1,721"),
    Target("allocation_insns", "record", 18, "Trice 16, ETDumpGen 1,248"),
    Target("max_masked_insns", "record", 150, "ETDumpGen has no lock"),
    Target("max_masked_insns_Os", "record", 150),
    Target("max_masked_insns_m0plus", "record", 250),
    Target("open_span_insns", "record", 50, held_at=82.2),
    Target("long_name_span_insns", "record", 280),
    Target("unaligned_name_span_insns", "record", 280),
    Target("interrupt_span_insns", "record", 32),
    Target("set_task_insns", "record", 25),
    Target("hook_stack_bytes", "record", 96),
    Target("span_insns_m4_gcc_Os_32", "matrix", 27.5, live=beside_barectf("m4_gcc_Os")),
    Target("site_bytes_m4_gcc_Os_32", "matrix", 24),
    Target("span_insns_m0plus_gcc_Os_24", "matrix", 60, held_at=65.8),
    Target("site_bytes_m0plus_gcc_Os_24", "matrix", 32),
    Target("record_flash_bytes", "record", 700, "Trice 224, barectf 840", held_at=893),
    Target("encode_insns", "encode", 280, "ETDumpGen 16 (it encodes while recording)"),
    Target("encode_20_names_insns", "encode", 280),
    Target("encode_30_names_insns", "encode", 280),
    Target("encode_64_names_insns", "encode", 280, held_at=294),
    Target("encode_200_copied_names_insns", "encode", 280),
    Target("etdump_span_bytes", "encode", 48, "ETDumpGen 52-76"),
    Target("encode_stack_bytes", "encode", 1024, "ETDumpGen 131,329"),
    Target("encode_stack_bytes_os", "encode", 1024),
    Target("etdump_spans_flash_bytes", "encode", 3900, "ETDumpGen 12,296"),
    Target("etdump_own_kinds_flash_bytes", "encode", 5500, held_at=6090),
    Target("etdump_flash_bytes", "encode", 7200, "ETDumpGen 12,296"),
    Target("least_ram_bytes", "encode", 640),
    Target("packed_inference_bytes", "packed", 5, "SystemView 5.9, with no checksum"),
    *(
        Target(f"packed_{workload}_bytes", "packed", 5)
        for workload in ("each_span", "jitter_10", "layers_4", "layers_60", "layers_100")
    ),
    Target("packed_scheduler_bytes", "packed", 5.5),
    Target("packed_scheduler_jitter_10_bytes", "packed", 5.5),
    Target("packed_random_bytes", "packed", 12),
    Target("packed_inference_insns", "packed", 120, "Trice 263-553, with no checksum"),
    Target("packed_scheduler_insns", "packed", 120),
    Target("fold_insns", "statistics", 70, held_at=84.2),
    Target("fold_insns_8_layers", "statistics", 70, held_at=97),
    Target("fold_insns_120_layers", "statistics", 70, held_at=82.6),
    Target("statistics_key_bytes", "statistics", 176),
    Target("fold_masked_insns", "statistics", 50),
    Target("drain_insns", "drain", 120, "Trice 263-553, with no checksum"),
    Target("drain_masked_insns", "drain", 150),
    Target("c_span_insns", "c_api", 40),
    Target("tensor_1k_insns", "tensors", 300, "Trice 596, ETDumpGen 4,525"),
    Target("tensor_1k_unaligned_insns", "tensors", 650),
    Target("tensor_12_insns", "tensors", 220),
    Target("digest_1k_int8_insns", "tensors", 7000),
    Target("digest_1k_float32_insns", "tensors", 26000),
    Target("digest_1k_int8_insns_m55", "tensors", 5500),
    Target("digest_1k_float32_insns_m55", "tensors", 12000),
    Target("tflite_operator_insns", "tflite", 60, "MicroProfiler 48"),
    Target("tflite_ram_bytes", "tflite", 2048, "MicroProfiler 81,928"),
    Target("adapter_vs_etdumpgen", "adapter", 10, at_least=True, exact=False),
    Target("summary_vs_babeltrace", "host", 3, at_least=True, exact=False),
    Target("summary_vs_inspector", "inspector", 100, at_least=True, exact=False),
    Target("rocpd_vs_row_inserts", "host", 6, at_least=True, exact=False),
    Target("python_vs_csv", "host", 5, at_least=True, exact=False),
    Target("host_bytes_per_event", "host", 80, exact=False),
    Target("host_scaling", "host", 12, exact=False),
    *(
        Target(f"small_pages_{form}_vs_babeltrace", "host", 3, at_least=True, exact=False)
        for form in ("image", "plain", "packed")
    ),
    *(
        Target(f"stream_{command}_scaling", "host", 12, exact=False)
        for command in ("summary", "check", "events", "export")
    ),
    *(
        Target(f"{form}_{command}_peak_mb", "host", 256, exact=False)
        for form in ("plain", "packed")
        for command in ("summary", "check")
    ),
)

TARGETS = CHOSEN_TARGETS + tuple(
    Target(
        key.format(build),
        "matrix",
        round(1.03 * figure, 1),
        live=beside_barectf(build) if key == "span_insns_{}_32" else (),
    )
    for build, figures in matrix_figures.MEASURED.items()
    for key, figure in zip(matrix_figures.KEYS, figures)
    if all(target.key != key.format(build) for target in CHOSEN_TARGETS)
)
