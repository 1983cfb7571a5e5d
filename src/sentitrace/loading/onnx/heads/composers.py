"""SentiBERT's compositions. `children` is rows × nodes × 2, and `spans` the same, in tokens."""

from onnx import TensorProto, helper
from torch import nn

from ....modeling.composition import AttentionToChildren, AttentionToTokens, Composer, Correlation
from ....modeling.composition_baselines import BaselineComposer, GraphConvolution, TreeLSTM
from ..editing import Writer
from .layers import gelu, layer_norm, linear, selu, span_mask, span_mean
from .values import Value, concatenate


def compose(
    composer: Composer | BaselineComposer, states: Value, spans: Value, children: Value
) -> tuple[Value, Value | None]:
    """The nodes' vectors, and their attention to children if the composition has it."""
    tokens = linear(states, composer.projection)
    covered = span_mask(spans, tokens)
    means = span_mean(tokens, covered)
    if isinstance(composer, Composer):
        nodes = _to_tokens(composer.to_tokens, means, tokens, covered)
        if composer.to_children is None:
            return nodes, None
        return _to_children(composer.to_children, nodes, tokens, spans, children)
    if isinstance(composer.network, GraphConvolution):
        return _convolve(composer.network, means, children), None
    if isinstance(composer.network, TreeLSTM):
        return _tree_lstm(composer.network, means, children), None
    return means, None


def _queries(correlation: Correlation, vectors: Value) -> Value:
    return selu(linear(vectors, correlation.query)) @ (correlation.bilinear.weight.T / correlation.temperature)


def _keys(correlation: Correlation, vectors: Value) -> Value:
    return selu(linear(vectors, correlation.key))


def _weights(scores: Value) -> Value:
    return scores.then("Tanh").then("Exp")


def _feed_forward(layers: nn.Sequential, own: Value, summary: Value) -> Value:
    return selu(linear(selu(linear(concatenate(own, summary), layers[0])), layers[3]))


def _to_tokens(stage: AttentionToTokens, means: Value, tokens: Value, covered: Value) -> Value:
    weights = _weights(_queries(stage.correlation, means) @ _keys(stage.correlation, tokens).turned()) * covered
    return _feed_forward(stage.feed_forward, means, (weights / weights.sum(-1).at_least(0.1)) @ tokens)


def _to_children(
    stage: AttentionToChildren, nodes: Value, tokens: Value, spans: Value, children: Value
) -> tuple[Value, Value]:
    """Where the model scores every pair of nodes and masks nearly all, this picks out each node's three."""
    queries = _queries(stage.correlation, nodes)
    left, right = children.part(0, 1), children.part(1)
    # Words have the even numbers, and a missing child has -1.
    has_children = left.compare("GreaterOrEqual", 0)
    is_word = children.then("Mod", 2).then("Equal", 0)

    # The node itself, and a child that is a phrase, are read as vectors: rows × nodes × 3.
    itself = nodes.positions().unsqueeze(-1).then("Expand", left.then("Shape"))
    family = concatenate(left, itself, right)
    is_phrase = is_word.then("Not").to_float() * has_children
    is_read = concatenate(is_phrase.part(0, 1).then("Pad", [0, 1], 1.0, [2]), is_phrase.part(1))
    scores = (_keys(stage.correlation, nodes).select(family) @ queries.unsqueeze(-1)).squeeze(-1)
    on_nodes = _weights(scores) * is_read

    # A child that is a word is read as its tokens: rows × nodes × tokens.
    word_spans = spans.select(children) * is_word.then("Cast", to=TensorProto.INT64).unsqueeze(-1)
    weights = _weights(queries @ _keys(stage.correlation, tokens).turned())
    on_left, on_right = (weights * span_mask(word_spans.then("Gather", side, axis=2), tokens) for side in (0, 1))

    attention = on_nodes + concatenate(on_left.sum(-1).then("Pad", [0, 1], 0.0, [2]), on_right.sum(-1))
    total = attention.sum(-1)
    summary = (on_nodes.unsqueeze(2) @ nodes.select(family)).squeeze(2) + (on_left + on_right) @ tokens
    phrases = _feed_forward(stage.feed_forward, nodes, summary / total)
    for output in stage.outputs:
        phrases = layer_norm(gelu(linear(phrases, output)), stage.norm)
    return phrases, attention / total


def _convolve(network: GraphConvolution, means: Value, children: Value) -> Value:
    nodes = means.positions()
    down = children.part(0, 1).compare("Equal", nodes) + children.part(1).compare("Equal", nodes)
    edges = down + down.turned() + nodes.unsqueeze(-1).compare("Equal", nodes)
    scale = edges.sum(-1).then("Sqrt").then("Reciprocal")
    adjacency = edges * scale * scale.turned()
    for layer in network.layers:
        means = linear(adjacency @ means, layer).then("Relu")
    return means


def _gates(inputs: Value, layer: nn.Linear, size: int) -> list[Value]:
    gates = linear(inputs, layer)
    return [gates.part(start, start + size) for start in range(0, layer.out_features, size)]


def _is_unfinished(is_done: Value) -> Value:
    return is_done.then("ReduceMin", keepdims=0).then("Less", 1.0)


def _tree_lstm(network: TreeLSTM, means: Value, children: Value) -> Value:
    """A loop whose state is each node's hidden state, its cell and whether it is done, side by side."""
    size = network.word_gates.in_features
    admit, show, update = _gates(means, network.word_gates, size)
    cells = admit.then("Sigmoid") * update.then("Tanh")
    is_word = children.part(0, 1).compare("Less", 0)
    first = concatenate(show.then("Sigmoid") * cells.then("Tanh"), cells, is_word)

    step = Writer("step")
    nodes = Value(step, "step_nodes")
    below = nodes.select(Value(step, children.name))
    is_ready = below.part(-1).then("ReduceMin", [2, 3], keepdims=0) - nodes.part(-1).squeeze(-1)
    ready = is_ready.then("Greater", 0.0).then("NonZero").then("Transpose")
    pairs = below.then("GatherND", ready)
    admit, show, update, left, right = _gates(pairs.part(0, size).then("Flatten"), network.phrase_gates, size)
    forget = concatenate(left.unsqueeze(1), right.unsqueeze(1), axis=1).then("Sigmoid")
    cell = admit.then("Sigmoid") * update.then("Tanh") + (forget * pairs.part(size, -1)).sum(1).squeeze(1)
    composed = concatenate(show.then("Sigmoid") * cell.then("Tanh"), cell).then("Pad", [0, 1], 1.0, [1])
    after = nodes.then("ScatterND", ready, composed)
    goes_on = _is_unfinished(after.part(-1))

    declare = helper.make_tensor_value_info
    counters = [declare("step_number", TensorProto.INT64, []), declare("step_is_due", TensorProto.BOOL, [])]
    inputs = [*counters, declare(nodes.name, TensorProto.FLOAT, None)]
    outputs = [declare(goes_on.name, TensorProto.BOOL, []), declare(after.name, TensorProto.FLOAT, None)]
    body = helper.make_graph(step.nodes, "step", inputs, outputs, step.constants)
    return means.length().squeeze(0).then("Loop", _is_unfinished(is_word), first, body=body).part(0, size)
