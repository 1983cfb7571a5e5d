"""Common layers, and what `modeling/spans.py` does. A mask holds 1.0 and 0.0."""

from torch import nn

from .values import Graph, Value

_SELU_SCALE, _SELU_DEPTH = 1.0507009873554805, 1.7580993408473766
# Added to a score, it leaves the score no share of a softmax.
_FORBIDDEN = 1e30


def linear(value: Value, layer: nn.Module) -> Value:
    """An `nn.Linear`, which may have come out of a container of any modules."""
    product = value @ layer.get_parameter("weight").T
    return product if layer.bias is None else product + layer.bias


def linear_with_text(words: Value, text: Value, layer: nn.Linear, text_size: int) -> Value:
    """A linear layer on each word's vector followed by its text's (rows × 1 × `text_size`), which is read once."""
    weight = layer.weight.T
    return (words @ weight[:-text_size] + layer.bias) + text @ weight[-text_size:]


def layer_norm(value: Value, layer: nn.Module) -> Value:
    """An `nn.LayerNorm`, likewise."""
    return value.then("LayerNormalization", layer.weight, layer.bias, epsilon=layer.eps)


def gelu(value: Value) -> Value:
    """GELU."""
    return value.then("Gelu")


def selu(value: Value) -> Value:
    """SELU. ONNX Runtime's own is not vectorised, and takes twice as long as these steps."""
    above = value.then("Relu")
    return above * _SELU_SCALE + ((value - above).then("Exp") - 1.0) * _SELU_DEPTH


def masked(scores: Value, mask: Value) -> Value:
    """Scores for a softmax, in which only those under the mask count."""
    return scores + (mask - 1.0) * _FORBIDDEN


def span_widths(spans: Value) -> Value:
    """Each span's width: ... × 2 gives ... × 1."""
    return spans.part(1) - spans.part(0, 1)


def span_mask(spans: Value, tokens: Value) -> Value:
    """Which of the tokens (rows × tokens × size) each span covers: ... × 2 gives ... × tokens."""
    positions = tokens.positions()
    return positions.then("GreaterOrEqual", spans.part(0, 1)).compare("And", positions.then("Less", spans.part(1)))


def span_mean(states: Value, mask: Value) -> Value:
    """The mean of `states` (rows × length × size) under each row of `mask` (rows × spans × length)."""
    return (mask / mask.sum(-1).at_least(1.0)) @ states


def token_spans(spans: Value, word_spans: Value) -> Value:
    """Spans in words (rows × spans × 2) as spans in tokens. Padding stays (0, 0)."""
    starts = word_spans.select(spans.part(0, 1).squeeze(-1)).part(0, 1)
    ends = word_spans.select(spans.part(1).squeeze(-1) - 1).part(1)
    return starts.then("Concat", ends, axis=-1) * span_widths(spans).then("Sign")


def word_means(graph: Graph, state: str) -> Value:
    """Each word's mean vector in one of the encoder's `STATES`."""
    return span_mean(graph[state], span_mask(graph["word_spans"], graph[state]))
