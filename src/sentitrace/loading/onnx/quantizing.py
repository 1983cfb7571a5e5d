"""Rewrites a graph's linear layers in int8.

ONNX Runtime's own dynamic quantisation scales a whole batch by one factor. That ties a text's result to its batch, and
loses too much on RoBERTa, a few of whose channels are far larger than the rest. So here:

- What leaves a layer norm has a steady range, which a sample of text shows. Its channels are centred and evened out
  (SmoothQuant; Xiao et al., 2023), and rounded at a fixed scale.
- Any other input has rare, very large values, so each token gets its own scale at run time.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy
import onnx
from onnx import helper, numpy_helper

from .session import open_session

# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, which eight would overflow.
_LARGEST_WEIGHT = 63
_LARGEST_INPUT, _ZERO_POINT, _ONE = 127, numpy.uint8(128), numpy.float32(1)
# How far past the sample's range a fixed scale reaches.
_HEADROOM = 1.25
# GELU never falls further below 0.
_GELU_DEPTH = numpy.float32(0.171)
_TINY = 1e-12
_RUNTIME_DOMAIN = "com.microsoft"
# The layers that read one value: each a weight (inputs × outputs) and a bias, by the name of its output.
Layers = Mapping[str, tuple[numpy.ndarray, numpy.ndarray]]


class _Writer:
    """Collects nodes. An argument that is not a value's name becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def _name(self, argument: object) -> str:
        if isinstance(argument, str):
            return argument
        self.constants.append(numpy_helper.from_array(numpy.asarray(argument), f"int8_constant_{len(self.constants)}"))
        return self.constants[-1].name

    def __call__(self, operator: str, *arguments: object, output: str = "", domain: str = "") -> str:
        output = output or f"int8_value_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, list(map(self._name, arguments)), [output], domain=domain))
        return output


def _observe(model: onnx.ModelProto, names: Sequence[str], sample: Mapping[str, numpy.ndarray]) -> list[numpy.ndarray]:
    """The named values on a batch without padding, each tokens × channels."""
    outputs = model.graph.output
    count = len(outputs)
    known = {output.name for output in outputs}
    outputs.extend(helper.make_empty_tensor_value_info(name) for name in names if name not in known)
    session = open_session(model.SerializeToString())
    del outputs[count:]
    values = session.run(names, {argument.name: sample[argument.name] for argument in session.get_inputs()})
    return [value.reshape(-1, value.shape[-1]) for value in values]


def _round(weight: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """A weight in whole steps, and the step of each output."""
    steps = abs(weight).max(0).clip(_TINY) / _LARGEST_WEIGHT
    return (weight / steps).round().astype(numpy.int8), steps


def _write_at_fixed_scale(write: _Writer, source: str, seen: numpy.ndarray, layers: Layers) -> None:
    mean = seen.mean(0)
    reach = numpy.maximum(abs(seen - mean).max(0), 3 * seen.std(0)).clip(1e-3)
    evening = numpy.sqrt(reach / numpy.hstack([weight for weight, _ in layers.values()]).std(1).clip(1e-4))
    input_steps = evening * (reach / evening).max() * numpy.float32(_HEADROOM / _LARGEST_INPUT)
    whole = write("QuantizeLinear", write("Mul", write("Sub", source, mean), 1 / input_steps), _ONE, _ZERO_POINT)
    for output, (weight, bias) in layers.items():
        rounded, steps = _round(weight * input_steps[:, None])
        arguments = whole, rounded, _ONE, steps, _ZERO_POINT, "", bias + mean @ weight
        write("MatMulIntegerToFloat", *arguments, output=output, domain=_RUNTIME_DOMAIN)


def _write_by_token(write: _Writer, source: str, seen: numpy.ndarray, layers: Layers, is_gelu: bool) -> None:
    depth = _GELU_DEPTH if is_gelu else write("Neg", write("ReduceMin", source, [-1]))
    largest = write("Max", write("ReduceMax", source, [-1]), depth, numpy.float32(_TINY))
    step = write("Mul", largest, numpy.float32(1 / _LARGEST_INPUT))
    whole = write("QuantizeLinear", write("Mul", source, write("Reciprocal", step)), _ONE, _ZERO_POINT)
    for output, (weight, bias) in layers.items():
        rounded, steps = _round(weight)
        product = write("MatMulIntegerToFloat", whole, rounded, _ONE, steps, _ZERO_POINT, domain=_RUNTIME_DOMAIN)
        # The bias makes up for the mean error of the rounded weights.
        write("Add", write("Mul", product, step), bias + seen.mean(0) @ (weight - rounded * steps), output=output)


def quantize(model: onnx.ModelProto, sample: Mapping[str, numpy.ndarray]) -> None:
    """Replace each product with a constant matrix, in place. `sample` is the graph's inputs for one text."""
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    readers, products = defaultdict(list), defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)
        if node.op_type == "MatMul" and node.input[1] in constants and len(constants[node.input[1]].dims) == 2:
            products[node.input[0]].append(node)
    if not products:
        return
    seen = dict(zip(products, _observe(model, list(products), sample), strict=True))
    makers = {node.output[0]: node.op_type for node in graph.node}

    write = _Writer()
    replaced: set[str] = set()
    for node in graph.node:
        if node.output[0] in replaced:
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
        if makers.get(source) == "LayerNormalization":
            _write_at_fixed_scale(write, source, seen[source], layers)
        else:
            _write_by_token(write, source, seen[source], layers, makers.get(source) == "Gelu")

    used = set(chain.from_iterable(node.input for node in write.nodes))
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    graph.CopyFrom(helper.make_graph(write.nodes, graph.name, graph.input, graph.output, [*kept, *write.constants]))
    model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))
