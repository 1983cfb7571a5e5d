"""Fuses the steps of an encoder's attention into one operator, where that is faster.

GELU and layer norms are exported as one operator each. ONNX Runtime's `SkipLayerNormalization`, which also holds the
residual sum, is several times slower on a CPU than the two apart, so it is not used.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy
import onnx
from onnx import helper, numpy_helper

from . import LONG_WINDOW
from .editing import RUNTIME_DOMAIN, Writer

# The order of dimensions in which a product of attention reads its queries or values, and its keys.
_BY_HEAD, _BY_HEAD_TURNED = [0, 2, 1, 3], [0, 2, 3, 1]

# Each value's node.
Makers = Mapping[str, onnx.NodeProto]


@dataclass(frozen=True)
class _Attention:
    """Softmax(scale × Q Kᵀ + mask) V in every head.

    Attributes:
        inputs: The queries, the keys and the values, each batch × tokens × width.
        nodes: All that lie between those and the output, in order.
    """

    inputs: list[str]
    scale: str
    mask: str
    nodes: list[onnx.NodeProto]


def _chain(makers: Makers, value: str, *operators: str) -> list[onnx.NodeProto]:
    """The nodes that lead to a value by their first inputs, if they have these operators; or else none."""
    nodes: list[onnx.NodeProto] = []
    for operator in reversed(operators):
        if value not in makers or makers[value].op_type != operator:
            return []
        nodes.insert(0, makers[value])
        value = makers[value].input[0]
    return nodes


def _attention_behind(makers: Makers, value: str) -> _Attention | None:
    """The attention of BERT's family that gives a value. One with rotary or relative positions does not match."""
    path = _chain(
        makers, value, "Reshape", "Transpose", "MatMul", "Mul", "Add", "Softmax", "MatMul", "Transpose", "Reshape"
    )
    if not path:
        return None
    queries, (scoring, scaling, masking, _, weighing, _, _) = path[:2], path[2:]
    keys, values = (_chain(makers, product.input[1], "Reshape", "Transpose") for product in (scoring, weighing))
    orders = [list(heads[1].attribute[0].ints) for heads in (queries, keys, values) if heads]
    if orders != [_BY_HEAD, _BY_HEAD_TURNED, _BY_HEAD]:
        return None
    inputs = [heads[0].input[0] for heads in (queries, keys, values)]
    return _Attention(inputs, scaling.input[1], masking.input[1], [*keys, *values, *path])


def _branch(name: str, nodes: list[onnx.NodeProto]) -> onnx.GraphProto:
    """A branch that gives its last node's output, under a name of its own."""
    graph = helper.make_graph(nodes, name, [], [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)])
    graph.node[-1].output[0] = name
    return graph


def _write_is_long_and_whole(write: Writer, mask: str) -> str:
    is_long = write("GreaterOrEqual", write("Shape", mask, start=-1), [LONG_WINDOW])
    return write("And", is_long, write("Equal", write("ReduceMin", mask, keepdims=0), numpy.float32(0)))


def fuse_attention(model: onnx.ModelProto, heads: int) -> None:
    """Give a long window without padding ONNX Runtime's flash attention. With a mask, that would be no faster."""
    makers = {node.output[0]: node for node in model.graph.node}
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    found = {}
    for value in makers:
        if (attention := _attention_behind(makers, value)) and attention.scale in constants:
            found[value] = attention
    moved = {node.output[0] for attention in found.values() for node in attention.nodes}

    write = Writer("attention")
    conditions: dict[str, str] = {}
    for node in model.graph.node:
        output = node.output[0]
        if output in found:
            attention = found[output]
            if attention.mask not in conditions:
                conditions[attention.mask] = _write_is_long_and_whole(write, attention.mask)
            scale = numpy_helper.to_array(constants[attention.scale]).item()
            flash = helper.make_node(
                "MultiHeadAttention", attention.inputs, [output], domain=RUNTIME_DOMAIN, num_heads=heads, scale=scale
            )
            fused, plain = _branch(f"{output}_fused", [flash]), _branch(f"{output}_plain", attention.nodes)
            write("If", conditions[attention.mask], output=output, then_branch=fused, else_branch=plain)
        elif output not in moved:
            write.nodes.append(node)
    write.replace_nodes_of(model)
