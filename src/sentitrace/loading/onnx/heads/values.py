"""Arithmetic that writes a graph instead of computing."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy
import onnx
import torch
from onnx import TensorProto, helper

from ..editing import Writer

_OPSET, _IR_VERSION = 20, 10
_WHOLE_NUMBERS = {"attention_mask", "node_children", "node_spans", "sentence_ids", "sentence_spans", "word_spans"}
_NO_END = numpy.iinfo(numpy.int64).max


def _as_argument(argument: object) -> object:
    if isinstance(argument, Value):
        return argument.name
    if isinstance(argument, torch.Tensor):
        return argument.detach().numpy()
    return numpy.float32(argument) if isinstance(argument, float) else argument


@dataclass(frozen=True)
class Value:
    """A tensor of a graph. Beside one, a float or a torch tensor is a constant in float32, and an int in int64."""

    write: Writer
    name: str

    def then(self, operator: str, *arguments: object, **attributes: object) -> "Value":
        """The output of an ONNX operator whose first input is this."""
        return Value(self.write, self.write.node(operator, [self.name, *map(_as_argument, arguments)], attributes))

    def __add__(self, other: object) -> "Value":
        return self.then("Add", other)

    def __sub__(self, other: object) -> "Value":
        return self.then("Sub", other)

    def __mul__(self, other: object) -> "Value":
        return self.then("Mul", other)

    def __truediv__(self, other: object) -> "Value":
        return self.then("Div", other)

    def __matmul__(self, other: object) -> "Value":
        return self.then("MatMul", other)

    def to_float(self) -> "Value":
        """In float32; 1 for true."""
        return self.then("Cast", to=TensorProto.FLOAT)

    def compare(self, operator: str, other: object) -> "Value":
        """1.0 where a comparison such as "Less" holds, and else 0.0."""
        return self.then(operator, other).to_float()

    def at_least(self, lowest: float) -> "Value":
        """With any lower number raised to `lowest`."""
        return self.then("Clip", lowest)

    def unsqueeze(self, axis: int) -> "Value":
        """With a new dimension of size 1."""
        return self.then("Unsqueeze", [axis])

    def squeeze(self, axis: int) -> "Value":
        """Without a dimension of size 1."""
        return self.then("Squeeze", [axis])

    def part(self, start: int, end: int = _NO_END, axis: int = -1) -> "Value":
        """A slice along one dimension."""
        return self.then("Slice", [start], [end], [axis])

    def sum(self, axis: int) -> "Value":
        """The sum along a dimension, which stays, at size 1."""
        return self.then("ReduceSum", [axis])

    def max(self, axis: int) -> "Value":
        """The largest along a dimension, which stays, at size 1."""
        return self.then("ReduceMax", [axis])

    def softmax(self) -> "Value":
        """Along the last dimension."""
        return self.then("Softmax", axis=-1)

    def turned(self) -> "Value":
        """Each row's matrix, transposed."""
        return self.then("Transpose", perm=[0, 2, 1])

    def length(self) -> "Value":
        """The size of the dimension after the rows, as a vector of one number."""
        return self.then("Shape", start=1, end=2)

    def positions(self) -> "Value":
        """0, 1, 2 and so on, along the dimension after the rows."""
        return Value(self.write, self.write("Range", 0, self.length().squeeze(0).name, 1))

    def select(self, indices: "Value") -> "Value":
        """`self[row, indices[row, ...]]` for every row. An index of -1 reads the last, for the caller to mask."""
        return self.then("GatherND", indices.unsqueeze(-1), batch_dims=1)


def concatenate(first: Value, *others: Value, axis: int = -1) -> Value:
    """The values, side by side."""
    return first.then("Concat", *others, axis=axis)


class Graph:
    """A graph in the writing. Its inputs are those that are read: `graph["word_spans"]`."""

    def __init__(self, name: str) -> None:
        self.write = Writer(name)
        self._inputs: dict[str, onnx.ValueInfoProto] = {}

    def __getitem__(self, name: str) -> Value:
        kind = TensorProto.INT64 if name in _WHOLE_NUMBERS else TensorProto.FLOAT
        self._inputs[name] = helper.make_tensor_value_info(name, kind, None)
        return Value(self.write, name)

    def giving(self, outputs: Mapping[str, Value]) -> onnx.ModelProto:
        """The finished graph, with these outputs."""
        write = self.write
        for name, value in outputs.items():
            write("Identity", value.name, output=name)
        declared = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(write.nodes, write.prefix, list(self._inputs.values()), declared, write.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
