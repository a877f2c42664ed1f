# SPDX-License-Identifier: MIT
"""Makes a first corpus for each fuzz target. Usage: seeds.py NATIVE_BUILD FOLDER"""

from __future__ import annotations

import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "cli"))

import model_files  # noqa: E402
import text_forms  # noqa: E402
from span_script import Script  # noqa: E402

FIRMWARE = """
const char name[] = "conv2d";
const char anchor[] = "flatring literal anchor 1";
void _start(void) {}
"""

METHOD = {
    "name": "forward",
    "values": [
        {"content_type": "Tensor", "content": {"sizes": [2, 8], "dynamism": 1}},
        {"content_type": "Tensors", "content": {"members": [0, -1]}},
    ],
    "chains": [
        {
            "instructions": [
                {"action_type": "Kernel", "action": {"arguments": [0, 0, 1]}},
                {"action_type": "Delegate", "action": {"arguments": [1]}},
                {"action_type": "Jump", "action": {"destination": 3}},
                {"action_type": "Move", "action": {}},
            ]
        }
    ],
    "operators": [{"name": "aten::relu", "overload": "out"}],
    "backends": [{"name": "EthosUBackend"}],
}


def run(folder: Path, *command: str | Path) -> None:
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def flatc(folder: Path, schema: str, content: object, *options: str) -> None:
    (folder / "from_flatc.json").write_text(json.dumps(content))
    definition = next((ROOT / "tools" / "flatring").rglob(f"{schema}.fbs"))
    run(folder, "flatc", "--binary", *options, definition, "from_flatc.json")
    (folder / "from_flatc.json").unlink()


def text_seeds(folder: Path) -> None:
    data = bytes.fromhex("6000000008000000") + b"ED00" + bytes(68) + b"12 34 ab\xfe\xff" * 2
    with tempfile.TemporaryDirectory() as scratch:
        for form in text_forms.FORMS:
            (folder / form).write_text(text_forms.spell(form, data, Path(scratch)))
    log = "\x1b[0;32m[1.5] " + text_forms.arm_current(data, tensors=b"1234")
    (folder / "utf-16").write_bytes(f"{log}--- 7 messages dropped ---\r\n".encode("utf-16"))
    # Rows out of order around a hole, then each end address from inside the hole to past the dump.
    for size in (1, 4, 8):
        for end in range(0x1C, 0x2A):
            rows = f"000000 31\n000020{' 32' * size}\n000010 00\n{end:06x}\n"
            (folder / f"end-{size}-{end}").write_text(rows)


def statistics_seed(path: Path, build: Path, way_out: str) -> None:
    """Entries of each form, a kept run, and spans that are not folded yet. It fits in 8 KiB."""
    core = Script(build / "tests/cli/span_script", path, 10**6, "statistics", ring=1024)
    for length in (900, 20, 21, 22, 23, 24, 25):
        with core.run().inside("infer"):
            core.span("conv", length, 0).interrupt(3).do("delegate", 10**9, 10**9 + 7, name="npu")
        if length == 21:
            core.do("rate", 10**7)
        core.do("fold")
    core.span("conv", 5, 0).do(way_out).save()


def image_seeds(folder: Path, build: Path) -> None:
    statistics_seed(folder / "statistics.ram", build, "image")
    run(folder, build / "tests/cli/every_kind")
    run(folder, build / "tests/cli/sample_ring", "frozen.ram", "1", "frozen", "a1a2")
    run(folder, build / "tests/cli/sample_ring", "wrapped.ram", "12", "running")


def etdump_seeds(folder: Path, build: Path, images: Path) -> None:
    for image in images.glob("*.ram"):
        export = (build / "tools/flatring/flatring", "export", image)
        run(folder, *export, "-o", f"{image.stem}.etdp")
        run(folder, *export, "-o", f"{image.stem}-exact.etdp", "--exact")
    statistics_seed(folder / "from_device.etdp", build, "dump")
    wrapped = {"name": "OPERATOR_CALL", "start_time": 2**32 - 5, "end_time": 9}
    runs = [{"name": "Execute", "events": [{"profile_event": wrapped}]}]
    flatc(folder, "etdump", {"run_data": runs}, "--size-prefixed")


def stream_seeds(folder: Path, build: Path, images: Path) -> None:
    statistics_seed(folder / "statistics", build, "flush")
    ring = (images / "every_kind.ram").read_bytes()
    names = ("tensors", "frozen", "clock_changes", "two_tracers", "packed", "text", "text_of_input")
    for name in names:
        output = subprocess.check_output([build / "tests/cli/streams", name], input=ring)
        (folder / name).write_bytes(output[:8192])


def model_seeds(tflite: Path, etrecord: Path) -> None:
    inputs = [[1, 4, 4, 2], [2, 3, 3, 2], [2, 2], None]
    operators = [(name, inputs, [1, 4, 4, 2]) for name in [*model_files.CODES, "blob"]]
    model = model_files.tflite(operators, [operators[0], ("ADD", [0, 0], [2])])
    calls = {"If": "else_branch", "While": "body", "CallOnce": "body"}
    for step, (options, field) in zip(model["subgraphs"][0]["operators"], calls.items()):
        step |= {"options_type": options, "options": {field: 1}}
    model_files.save_tflite(tflite / "each_operator", model)
    model_files.save_tflite(tflite / "keyword_spotter", model_files.keyword_spotter())
    model_files.save_tflite(tflite / "one_layer", model_files.tflite(operators[2:3]))
    model_files.save_etrecord(etrecord / "stored")
    model_files.save_etrecord(etrecord / "deflated", compression=zipfile.ZIP_DEFLATED)
    (etrecord / "members").write_text("\0".join(map(json.dumps, model_files.ETRECORD.values())))


def side_file_seeds(folder: Path) -> None:
    flatc(folder, "pte", {"methods": [METHOD, METHOD]})
    numpy.save(folder / "fortran.npy", numpy.asfortranarray(numpy.ones((2, 3), ">f4")))
    numpy.save(folder / "scalar.npy", numpy.int8(3))
    (folder / "firmware.c").write_text(FIRMWARE)
    for target in ("thumbv7m", "aarch64"):
        run(folder, "clang", f"--target={target}-none-elf", "-c", "firmware.c")
        run(folder, "ld.lld", "--build-id", "-N", "-Ttext=0x100", "firmware.o", "-o", target)
    (folder / "firmware.c").unlink()


def database_seeds(folder: Path) -> None:
    """Each writes one cell of the stored database again as it is."""
    stored = ROOT / "tests/release/stored/version_1/exported.db.gz"
    with tempfile.NamedTemporaryFile() as file:
        file.write(gzip.decompress(stored.read_bytes()))
        file.flush()
        run_sql = sqlite3.connect(file.name).execute
        tables = run_sql(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'rocpd%'"
        )
        for table, (name,) in enumerate(tables.fetchall()):
            for row, *cells in run_sql(f'SELECT rowid, * FROM "{name}" WHERE rowid < 256'):
                for column, cell in enumerate(cells):
                    text = str(cell)
                    if row == 1 or text.startswith('{"'):
                        choice = bytes([table, column, row, isinstance(cell, int)])
                        (folder / choice.hex()).write_bytes(choice + text.encode())


def lifetime_seed(folder: Path, build: Path, images: Path) -> None:
    """The stored database has no statistics, so its process gets those of a new export."""
    with tempfile.TemporaryDirectory() as scratch:
        export = (build / "tools/flatring/flatring", "export", images / "statistics.ram")
        run(Path(scratch), *export, "-o", "new.db")
        run_sql = sqlite3.connect(Path(scratch, "new.db")).execute
        (cell,) = run_sql("SELECT extdata FROM rocpd_info_process").fetchone()
    process = next(seed for seed in map(Path.read_bytes, folder.iterdir()) if b'"runs":' in seed)
    (folder / "lifetime").write_bytes(process[:4] + cell.encode())


def main(build: Path, seeds: Path) -> None:
    def folder(target: str) -> Path:
        (seeds / target).mkdir(parents=True)
        return seeds / target

    shutil.rmtree(seeds, ignore_errors=True)
    text_seeds(folder("text"))
    image_seeds(folder("image"), build)
    etdump_seeds(folder("etdump"), build, seeds / "image")
    stream_seeds(folder("stream"), build, seeds / "image")
    side_file_seeds(folder("side_files"))
    model_seeds(folder("tflite"), folder("etrecord"))
    database_seeds(folder("database"))
    lifetime_seed(seeds / "database", build, seeds / "image")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
