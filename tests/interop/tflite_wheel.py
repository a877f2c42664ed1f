# SPDX-License-Identifier: MIT
"""Writes small .tflite models with the schema of the tflite-micro wheel."""

import flatbuffers
import numpy as np
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

TYPES = {"float32": 0, "int32": 2, "bool": 6, "int8": 9}


class Writer:
    """A model's subgraphs, one after another. Tensors are numbers within the last one."""

    def __init__(self):
        self.model = schema.ModelT()
        self.model.version = 3
        self.model.operatorCodes, self.model.subgraphs = [], []
        self.model.buffers = [schema.BufferT()]

    def subgraph(self):
        graph = schema.SubGraphT()
        graph.tensors, graph.operators, graph.inputs, graph.outputs = [], [], [], []
        self.model.subgraphs.append(graph)
        return graph

    def tensor(self, dtype, shape, data=None, quantization=None):
        tensor = schema.TensorT()
        tensor.type, tensor.shape = TYPES[dtype], shape
        if data is not None:
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT())
            self.model.buffers[-1].data = np.array(data, dtype).reshape(-1).view(np.uint8)
        if quantization:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale = [quantization[0]]
            tensor.quantization.zeroPoint = [quantization[1]]
        self.model.subgraphs[-1].tensors.append(tensor)
        return len(self.model.subgraphs[-1].tensors) - 1

    def operator(self, name, inputs, outputs, options=None, **fields):
        """A name in lower case is a custom operator's."""
        code = schema.OperatorCodeT()
        code.builtinCode = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code.deprecatedBuiltinCode = code.builtinCode
        code.customCode = name if name.islower() else None
        operator = schema.OperatorT()
        operator.opcodeIndex = len(self.model.operatorCodes)
        operator.inputs, operator.outputs = inputs, outputs
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = getattr(schema, options + "T")()
            vars(operator.builtinOptions).update(fields)
        self.model.operatorCodes.append(code)
        self.model.subgraphs[-1].operators.append(operator)
        return outputs[0]

    def finish(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def layers(width=100):
    """Four quantized operators on a constant. The last has two outputs."""
    writer = Writer()
    graph = writer.subgraph()
    data = np.arange(2 * width) * 7 % 200 - 100
    last = first = writer.tensor("int8", [2, width], data, (0.125, -3))
    for index, name in enumerate(["ADD", "MUL", "ADD"]):
        result = writer.tensor("int8", [2, width], quantization=(0.5 * (index + 1), index))
        last = writer.operator(name, [last, first], [result], name.title() + "Options")
    graph.outputs = [writer.tensor("int8", [1, width], quantization=(1.5, 2)) for _ in range(2)]
    axis = writer.tensor("int32", [1], [0])
    writer.operator("SPLIT", [axis, last], graph.outputs, "SplitOptions", numSplits=2)
    return writer.finish()


def loop():
    """Counts from 2 to 4 in a WHILE, between two ADDs. Its tensors are tiny."""
    writer = Writer()

    def number(value=None):
        return writer.tensor("float32", [1], value)

    def add(first, second):
        return writer.operator("ADD", [first, second], [number()], "AddOptions")

    main = writer.subgraph()
    start = add(number([1]), number([1]))
    indices = {"condSubgraphIndex": 1, "bodySubgraphIndex": 2}
    counted = writer.operator("WHILE", [start], [number()], "WhileOptions", **indices)
    main.outputs = [add(counted, counted)]
    condition = writer.subgraph()
    condition.inputs = [number()]
    condition.outputs = [writer.operator("LESS", [0, number([4])], [writer.tensor("bool", [1])])]
    body = writer.subgraph()
    body.inputs = [number()]
    body.outputs = [add(add(0, number([0.5])), number([0.5]))]
    return writer.finish()


def flaky(position):
    """Three operators, of which one is the custom operator "flaky"."""
    writer = Writer()
    graph = writer.subgraph()
    last = writer.tensor("float32", [1], [1])
    for index in range(3):
        name, options = ("flaky", None) if index == position else ("ADD", "AddOptions")
        last = writer.operator(name, [last, last], [writer.tensor("float32", [1])], options)
    graph.outputs = [last]
    return writer.finish()
