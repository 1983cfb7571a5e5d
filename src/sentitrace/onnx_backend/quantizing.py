"""Rewrites a graph's linear layers in int8.

ONNX Runtime's own dynamic quantisation scales a whole batch by one factor. That ties a text's result to its batch, and
loses too much on RoBERTa, a few of whose channels are far larger than the rest. So here:

- each token has its own scale, found at run time;
- the channels that leave a layer norm are centred and evened out first (SmoothQuant; Xiao et al., 2023);
- the bias makes up for the mean error of the rounded weights.

A sample of text gives the channels' means and spreads. It sets no range, so an unlike text is never clipped.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy
import onnx
from onnx import helper, numpy_helper

from .session import open_session

# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, which eight would overflow.
_LARGEST_WEIGHT, _LARGEST_INPUT, _ZERO_POINT = 63, 127, 128
_TINY = 1e-12
_RUNTIME_DOMAIN = "com.microsoft"


class _Writer:
    """Collects nodes. An argument that is not a value's name becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def _name(self, argument: Any) -> str:
        if isinstance(argument, str):
            return argument
        self.constants.append(numpy_helper.from_array(numpy.asarray(argument), f"int8_constant_{len(self.constants)}"))
        return self.constants[-1].name

    def __call__(self, operator: str, *arguments: Any, output: str = "", domain: str = "") -> str:
        output = output or f"int8_value_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, list(map(self._name, arguments)), [output], domain=domain))
        return output


def _observe(model: onnx.ModelProto, names: Sequence[str], sample: Mapping[str, numpy.ndarray]) -> list[numpy.ndarray]:
    """The named values on a batch without padding, each tokens × channels."""
    outputs = model.graph.output
    count, known = len(outputs), {output.name for output in outputs}
    outputs.extend(helper.make_empty_tensor_value_info(name) for name in names if name not in known)
    session = open_session(model.SerializeToString())
    del outputs[count:]
    values = session.run(names, {argument.name: sample[argument.name] for argument in session.get_inputs()})
    return [value.reshape(-1, value.shape[-1]) for value in values]


def _write_layers(
    write: _Writer,
    source: str,
    seen: numpy.ndarray,
    layers: Mapping[str, tuple[numpy.ndarray, numpy.ndarray]],
    is_normalised: bool,
) -> None:
    """Write the `layers`, each a weight (inputs × outputs) and a bias by its output's name, that read one `source`."""
    mean, spread = seen.mean(0), numpy.ones_like(seen[0])
    if is_normalised:
        weight_sizes = numpy.hstack([weight for weight, _ in layers.values()]).std(1)
        spread = numpy.sqrt(seen.std(0).clip(1e-3) / weight_sizes.clip(1e-4))
        source = write("Mul", write("Sub", source, mean), 1 / spread)
    largest = write("Max", write("ReduceMax", source, [-1]), write("Neg", write("ReduceMin", source, [-1])))
    step = write("Add", write("Mul", largest, numpy.float32(1 / _LARGEST_INPUT)), numpy.float32(_TINY))
    one, zero = numpy.float32(1), numpy.uint8(_ZERO_POINT)
    whole = write("QuantizeLinear", write("Mul", source, write("Reciprocal", step)), one, zero)
    for output, (weight, bias) in layers.items():
        evened = weight * spread[:, None]
        steps = abs(evened).max(0).clip(_TINY) / _LARGEST_WEIGHT
        rounded = (evened / steps).round()
        bias = bias + mean @ (weight if is_normalised else weight - rounded * steps)
        product = write(
            "MatMulIntegerToFloat", whole, rounded.astype(numpy.int8), one, steps, zero, domain=_RUNTIME_DOMAIN
        )
        write("Add", write("Mul", product, step), bias, output=output)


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
    normalised = {node.output[0] for node in graph.node if node.op_type == "LayerNormalization"}

    write, replaced = _Writer(), set[str]()
    for node in graph.node:
        if node.output[0] in replaced:
            continue
        if node.op_type != "MatMul" or not any(node is product for product in products.get(node.input[0], ())):
            write.nodes.append(node)
            continue
        source, layers = node.input[0], {}
        for product in products[source]:
            output, bias, after = product.output[0], numpy.zeros(1, numpy.float32), readers[product.output[0]]
            if len(after) == 1 and after[0].op_type == "Add" and after[0].input[1] in constants:
                output, bias = after[0].output[0], numpy_helper.to_array(constants[after[0].input[1]])
            layers[output] = numpy_helper.to_array(constants[product.input[1]]), bias
            replaced |= {product.output[0], output}
        _write_layers(write, source, seen[source], layers, source in normalised)

    used = {name for node in write.nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    graph.CopyFrom(helper.make_graph(write.nodes, graph.name, graph.input, graph.output, [*kept, *write.constants]))
    model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))
