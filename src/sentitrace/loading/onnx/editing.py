"""Writes the nodes of a graph, new or rewritten."""

from collections.abc import Iterator, Mapping, Sequence

import numpy
import onnx
from onnx import helper, numpy_helper

RUNTIME_DOMAIN = "com.microsoft"


def _all_graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """A graph, and the bodies of its loops and branches."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _all_graphs(attribute.g)


class Writer:
    """Collects a graph's new nodes. An argument that is not a value's name becomes a constant.

    Args:
        prefix: What the names that it makes begin with.
    """

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def _name(self, argument: object) -> str:
        if isinstance(argument, str):
            return argument
        name = f"{self.prefix}_constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(numpy.asarray(argument), name))
        return name

    def __call__(
        self, operator: str, *arguments: object, output: str = "", domain: str = "", **attributes: object
    ) -> str:
        """Add a node. Returns the name of its output."""
        self.node(operator, arguments, attributes)
        node = self.nodes[-1]
        node.domain = domain
        node.output[0] = output or node.output[0]
        return node.output[0]

    def node(
        self, operator: str, arguments: Sequence[object], attributes: Mapping[str, object], output_count: int = 1
    ) -> str:
        """Add a standard node. Returns the name of its first output."""
        outputs = [f"{self.prefix}_value_{len(self.nodes)}_{index}" for index in range(output_count)]
        node = helper.make_node(operator, list(map(self._name, arguments)), outputs)
        node.attribute.extend(helper.make_attribute(name, value) for name, value in attributes.items())
        self.nodes.append(node)
        return outputs[0]

    def replace_nodes_of(self, model: onnx.ModelProto) -> None:
        """Make these the model's nodes, and drop the constants that none of them reads."""
        graph = model.graph
        written = helper.make_graph(self.nodes, graph.name, graph.input, graph.output)
        used = {name for part in _all_graphs(written) for node in part.node for name in node.input}
        graph.ClearField("node")
        graph.node.extend(written.node)
        for index in reversed(range(len(graph.initializer))):
            if graph.initializer[index].name not in used:
                del graph.initializer[index]
        graph.initializer.extend(self.constants)
        if all(opset.domain != RUNTIME_DOMAIN for opset in model.opset_import):
            model.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
