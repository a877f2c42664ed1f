# SPDX-License-Identifier: MIT
"""The contents of small models: a .tflite as flatc's JSON, and the JSON members of an ETRecord."""

import json
import subprocess
import zipfile
from pathlib import Path

SCHEMA = Path(__file__).resolve().parents[2] / "tools/flatring/runtimes/tflite/tflite.fbs"

CODES = {
    "ADD": 0,
    "AVERAGE_POOL_2D": 1,
    "CONV_2D": 3,
    "DEPTHWISE_CONV_2D": 4,
    "FULLY_CONNECTED": 9,
    "RESHAPE": 22,
    "SOFTMAX": 25,
    "SVDF": 27,
    "UNIDIRECTIONAL_SEQUENCE_LSTM": 44,
    "TRANSPOSE_CONV": 67,
    "IF": 118,
    "WHILE": 119,
    "BATCH_MATMUL": 126,
    "CONV_3D": 132,
}
CUSTOM = 32
INT8 = 9


def tflite(*subgraphs, layer="block{0}/Relu;block{0}/BiasAdd"):
    """A subgraph is a list of (operator, inputs, shape of the result). An input is a shape, the
    position of the operator that made it, or None. The first input of all is the subgraph's."""
    kinds, graphs = [], []
    for operators in subgraphs:
        tensors, steps, results = [], [], []

        def add(sizes, name, tensors=tensors):
            tensors.append({"sizes": sizes, "element_type": INT8, "name": name})
            return len(tensors) - 1

        for position, (name, inputs, sizes) in enumerate(operators):
            code = CODES.get(name, CUSTOM)
            kinds.append(
                {"short_code": min(code, 127), "code": code * (code > 9), "custom_name": name}
            )
            sources = [
                -1
                if item is None
                else results[item]
                if isinstance(item, int)
                else add(item, "weights")
                for item in inputs
            ]
            results.append(add(sizes, layer.format(position)))
            steps.append({"kind": len(kinds) - 1, "inputs": sources, "outputs": results[-1:]})
        graphs.append(
            {"tensors": tensors, "inputs": [0], "outputs": results[-1:], "operators": steps}
        )
    return {"kinds": kinds, "subgraphs": graphs}


def keyword_spotter(channels=64):
    """The shapes of MLPerf Tiny's keyword spotter, with no weights."""
    image, bias = [1, 25, 5, channels], [channels]
    operators = [("CONV_2D", [[1, 49, 10, 1], [channels, 10, 4, 1], bias], image)]
    for last in range(0, 8, 2):
        operators += [
            ("DEPTHWISE_CONV_2D", [last, [1, 3, 3, channels], bias], image),
            ("CONV_2D", [last + 1, [channels, 1, 1, channels], bias], image),
        ]
    operators += [
        ("AVERAGE_POOL_2D", [8], [1, 1, 1, channels]),
        ("RESHAPE", [9, [2]], [1, channels]),
        ("FULLY_CONNECTED", [10, [12, channels], [12]], [1, 12]),
        ("SOFTMAX", [11], [1, 12]),
    ]
    return tflite(operators, layer="functional_1/activation_{0}/Relu")


def save_tflite(path, content):
    path = Path(path)
    path.with_suffix(".json").write_text(json.dumps(content))
    command = ["flatc", "-b", "--no-warnings", "-o", path.parent, SCHEMA, path.with_suffix(".json")]
    subprocess.run(command, check=True)
    path.with_suffix(".json").unlink()
    return path.with_suffix(".bin").replace(path)


def node(handle, operator, module, line):
    parts = module.split(".") if module else []
    paths = [".".join(parts[:depth]) for depth in range(len(parts) + 1)]
    frames = [("net.py", 3), ("blocks.py", line), ("/env/site-packages/torch/nn/conv.py", 99)]
    return {
        "target": f"executorch.exir.dialects.edge.ops.aten.{operator}.default",
        "metadata": {
            "debug_handle": str(handle),
            "nn_module_stack": ";".join(f"L__self__{path},{path},nn.Module" for path in paths),
            "stack_trace": "\n  ".join(
                f'File "{f}", line {n}, in forward\n    y = f(x)' for f, n in frames
            ),
        },
    }


NODES = [
    node(1, "convolution", "layer1.conv", 10),
    node(2, "relu", "layer1.act", 11),
    node(3, "linear", "head.fc", 20),
    node(4, "sigmoid", "head.gate", 21),
    node(5, "mul", "", 30),
]
# Two kernels, and then a delegate with two events of its own.
ETRECORD = {
    "debug_handle_map": {"forward": {"0": 1, "1": 2, "2": [3, 4, 5]}},
    "delegate_map": {
        "forward": {"2": {"name": "Npu", "delegate_map": {"fused": [3, 4], "scale": [5]}}}
    },
    "edge_dialect_exported_program/forward": {"graph_module": {"graph": {"nodes": NODES}}},
}


def save_etrecord(path, members=ETRECORD, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return path
