"""Rewrites a graph's linear layers, and its vocabulary's embeddings, in int8.

ONNX Runtime's own dynamic quantisation scales a whole batch by one factor. That ties a text's result to its batch, and
loses too much on RoBERTa, a few of whose channels are far larger than the rest. So here:

- What leaves one of the encoder's layer norms has a steady range, which a sample of text shows. Its channels are
  centred and evened out (SmoothQuant; Xiao et al., 2023), and rounded at a fixed scale.
- Any other input has rare, very large values, so each token gets its own scale at run time.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy
import onnx
from onnx import helper, numpy_helper

from .editing import RUNTIME_DOMAIN, Writer
from .session import Session

# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63
_LARGEST_INPUT, _ZERO_POINT, _ONE = 127, numpy.uint8(128), numpy.float32(1)
# How far past the sample's range a fixed scale reaches.
_HEADROOM = 1.25
# GELU never falls further below 0, so it needs few of the 256 steps there.
_GELU_DEPTH, _GELU_ZERO_POINT = 0.171, 16
# A channel that reaches this many times as far as the median one would take the others' steps.
_OUTSIZED = 4
# A head's layer with fewer weights, such as a classifier, gains nothing.
_SMALLEST_HEAD_LAYER = 2**15
# A table with fewer rows, such as that of positions, takes little memory.
_SHORTEST_TABLE = 2000
_TINY = 1e-12
# The layers that read one value: each a weight (inputs × outputs) and a bias, by the name of its output.
Layers = Mapping[str, tuple[numpy.ndarray, numpy.ndarray]]


def _observe(model: onnx.ModelProto, names: Sequence[str], sample: Mapping[str, numpy.ndarray]) -> list[numpy.ndarray]:
    """The named values on a batch without padding, each tokens × channels."""
    outputs = model.graph.output
    count = len(outputs)
    known = {output.name for output in outputs}
    outputs.extend(helper.make_empty_tensor_value_info(name) for name in names if name not in known)
    session = Session(model.SerializeToString())
    del outputs[count:]
    values = session(sample)
    return [values[name].reshape(-1, values[name].shape[-1]) for name in names]


def _round(weight: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """A weight in whole steps, and the step of each output."""
    steps = abs(weight).max(0).clip(_TINY) / _LARGEST_WEIGHT
    return (weight / steps).round().astype(numpy.int8), steps


def _even_steps(seen: numpy.ndarray, layers: Layers) -> numpy.ndarray:
    """A step for each channel, with which the sample, once centred, just fits."""
    reach = numpy.maximum(abs(seen - seen.mean(0)).max(0), 3 * seen.std(0)).clip(1e-3)
    evening = numpy.sqrt(reach / numpy.hstack([weight for weight, _ in layers.values()]).std(1).clip(1e-4))
    return evening * (reach / evening).max() / _LARGEST_INPUT


def _write_at_fixed_scale(write: Writer, source: str, seen: numpy.ndarray, layers: Layers) -> None:
    mean = seen.mean(0)
    input_steps = _even_steps(seen, layers) * _HEADROOM
    whole = write("QuantizeLinear", write("Mul", write("Sub", source, mean), 1 / input_steps), _ONE, _ZERO_POINT)
    for output, (weight, bias) in layers.items():
        rounded, steps = _round(weight * input_steps[:, None])
        arguments = whole, rounded, _ONE, steps, _ZERO_POINT, "", bias + mean @ weight
        write("MatMulIntegerToFloat", *arguments, output=output, domain=RUNTIME_DOMAIN)


def _write_by_token(write: Writer, source: str, seen: numpy.ndarray, layers: Layers, is_gelu: bool) -> None:
    if is_gelu:
        zero_point = numpy.uint8(_GELU_ZERO_POINT)
        reach, least_step = write("ReduceMax", source, [-1]), _GELU_DEPTH / _GELU_ZERO_POINT
    else:
        zero_point = _ZERO_POINT
        depth = write("Neg", write("ReduceMin", source, [-1]))
        reach, least_step = write("Max", write("ReduceMax", source, [-1]), depth), _TINY
    step = write("Max", write("Mul", reach, numpy.float32(1 / (255 - int(zero_point)))), numpy.float32(least_step))
    whole = write("QuantizeLinear", write("Mul", source, write("Reciprocal", step)), _ONE, zero_point)
    for output, (weight, bias) in layers.items():
        rounded, steps = _round(weight)
        product = write("MatMulIntegerToFloat", whole, rounded, _ONE, steps, zero_point, domain=RUNTIME_DOMAIN)
        # The bias makes up for the mean error of the rounded weights.
        write("Add", write("Mul", product, step), bias + seen.mean(0) @ (weight - rounded * steps), output=output)


def _write_evened_by_token(write: Writer, source: str, seen: numpy.ndarray, layers: Layers) -> None:
    mean, steps = seen.mean(0), _even_steps(seen, layers)
    evened = write("Mul", write("Sub", source, mean), 1 / steps)
    layers = {output: (weight * steps[:, None], bias + mean @ weight) for output, (weight, bias) in layers.items()}
    _write_by_token(write, evened, (seen - mean) / steps, layers, is_gelu=False)


def _has_outsized_channel(seen: numpy.ndarray) -> bool:
    reach = abs(seen).max(0)
    return bool(reach.max() > _OUTSIZED * numpy.median(reach))


def _write_lookup(write: Writer, table: numpy.ndarray, node: onnx.NodeProto) -> None:
    steps = abs(table).max(1, keepdims=True).clip(_TINY) / _LARGEST_INPUT
    rows = write("Gather", (table / steps).round().astype(numpy.int8), node.input[1])
    whole = write("Cast", rows, to=onnx.TensorProto.FLOAT)
    write("Mul", whole, write("Gather", steps, node.input[1]), output=node.output[0])


def _is_large_lookup(node: onnx.NodeProto, constants: Mapping[str, onnx.TensorProto]) -> bool:
    if node.op_type != "Gather" or node.input[0] not in constants or any(axis.i for axis in node.attribute):
        return False
    table = constants[node.input[0]]
    return table.data_type == onnx.TensorProto.FLOAT and len(table.dims) == 2 and table.dims[0] >= _SHORTEST_TABLE


def _products(graph: onnx.GraphProto, smallest: int) -> dict[str, list[onnx.NodeProto]]:
    """The products with a constant matrix of at least so many weights, by the value that they read."""
    matrices = {one.name for one in graph.initializer if len(one.dims) == 2 and math.prod(one.dims) >= smallest}
    products = defaultdict(list)
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in matrices:
            products[node.input[0]].append(node)
    return products


def quantize(model: onnx.ModelProto, sample: Mapping[str, numpy.ndarray], *, is_encoder: bool) -> None:
    """Replace each product with a constant matrix, in place. `sample` has the graph's inputs for one text."""
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    products = _products(graph, 1 if is_encoder else _SMALLEST_HEAD_LAYER)
    seen = dict(zip(products, _observe(model, list(products), sample), strict=True))
    # A layer that reads one vector for a whole window takes no time.
    products = {source: nodes for source, nodes in products.items() if len(seen[source]) > 1}
    makers = {node.output[0]: node.op_type for node in graph.node}
    readers = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)

    write = Writer("int8")
    replaced: set[str] = set()
    for node in graph.node:
        if node.output[0] in replaced:
            continue
        if _is_large_lookup(node, constants):
            _write_lookup(write, numpy_helper.to_array(constants[node.input[0]]), node)
            continue
        if node.op_type != "MatMul" or not any(node is product for product in products.get(node.input[0], ())):
            write.nodes.append(node)
            continue
        source = node.input[0]
        layers = {}
        for product in products[source]:
            output = product.output[0]
            bias = numpy.zeros(1, numpy.float32)
            after = readers[output]
            if len(after) == 1 and after[0].op_type == "Add" and after[0].input[1] in constants:
                output, bias = after[0].output[0], numpy_helper.to_array(constants[after[0].input[1]])
            layers[output] = numpy_helper.to_array(constants[product.input[1]]), bias
            replaced |= {product.output[0], output}
        is_gelu = makers.get(source) == "Gelu"
        if is_encoder and makers.get(source) == "LayerNormalization":
            _write_at_fixed_scale(write, source, seen[source], layers)
        elif not is_gelu and _has_outsized_channel(seen[source]):
            _write_evened_by_token(write, source, seen[source], layers)
        else:
            _write_by_token(write, source, seen[source], layers, is_gelu)
    write.replace_nodes_of(model)
