"""The effect head and the opinion head. `word_mask` is rows × 1 × words."""

from typing import cast

import onnx
import torch
from onnx import TensorProto
from torch import nn

from ....common.problems import blank_probability
from ....inference.backend import ModelInfo
from ....modeling.effect_head import LEAST_SHARE, EffectHead
from ....modeling.modeling_base import SentiTracePreTrainedModel
from ....modeling.opinion_head import TAGS, Linker, OpinionHead, TwoWayLstm
from .. import STATES
from .layers import gelu, layer_norm, linear, linear_with_text, masked, span_mean, span_widths, word_means
from .parser import SHARED_MEANS
from .values import Graph, Value, concatenate


def word_heads_graph(model: SentiTracePreTrainedModel, info: ModelInfo) -> onnx.ModelProto:
    """Gives "effects" and the fields of `OpinionOutput`, as far as `info` says that the model has them."""
    graph = Graph("words")
    shared = SHARED_MEANS if info.has_trees else {}
    means = [graph[shared[state]] if state in shared else word_means(graph, state) for state in STATES]
    plain_norm = nn.LayerNorm(model.config.text_config.hidden_size)
    states = concatenate(*(layer_norm(layer, plain_norm) for layer in means))
    word_mask = span_widths(graph["word_spans"]).compare("Greater", 0).turned()
    outputs = {}
    if model.effect_head is not None and info.has_effects:
        outputs["effects"] = _effects(model.effect_head, states, graph["probabilities"].unsqueeze(1), word_mask)
    if model.opinion_head is not None and info.has_opinions:
        outputs |= _opinions(model.opinion_head, states, word_mask, graph["sentence_ids"])
    return graph.giving(outputs)


def _effects(head: EffectHead, states: Value, probabilities: Value, word_mask: Value) -> Value:
    prediction = linear(concatenate(probabilities, word_mask.sum(-1).then("Log")), head.prediction)
    words = gelu(linear(states, head.word) + prediction)
    mixed = gelu(linear_with_text(words, span_mean(words, word_mask), head.mixer, head.word.out_features))
    effects = linear(mixed, head.output) * word_mask.turned()
    if not head.adds_up:
        return effects
    totals = probabilities - blank_probability(head.prediction.in_features - 1)
    if head.label_values is not None:
        totals = (totals * torch.tensor(head.label_values)).sum(-1)
    sizes = (effects.then("Abs") + LEAST_SHARE) * word_mask.turned()
    return effects + (totals - effects.sum(1)) * sizes / sizes.sum(1)


def _lstm(layer: nn.LSTM, by_step: Value, lengths: Value, direction: str) -> Value:
    """Reads words × rows × size, and gives words × 1 × rows × hidden size."""

    def in_onnx_order(name: str) -> torch.Tensor:
        admit, forget, update, show = layer.get_parameter(f"{name}_l0").chunk(4)
        return torch.cat([admit, show, forget, update])[None]

    biases = torch.cat([in_onnx_order("bias_ih"), in_onnx_order("bias_hh")], 1)
    weights = in_onnx_order("weight_ih"), in_onnx_order("weight_hh"), biases
    return by_step.then("LSTM", *weights, lengths, hidden_size=layer.hidden_size, direction=direction)


def _in_context(context: TwoWayLstm, words: Value, lengths: Value) -> Value:
    by_step = words.then("Transpose", perm=[1, 0, 2])
    rightward = _lstm(context.rightward, by_step, lengths, "forward")
    leftward = _lstm(context.leftward, by_step, lengths, "reverse")
    return layer_norm(
        words + concatenate(rightward, leftward).squeeze(1).then("Transpose", perm=[1, 0, 2]), context.norm
    )


def _distance_scores(layer: nn.Linear, words: Value, places: Value) -> Value:
    reach = layer.out_features // 2
    distances = (places.unsqueeze(1) - places.unsqueeze(2)).then("Clip", -reach, reach) + reach
    return linear(words, layer).then("GatherElements", distances, axis=2)


def _links(linker: Linker, words: Value, word_mask: Value, sentence_ids: Value) -> Value:
    scores = linear(words, linker.query) @ linear(words, linker.key).turned() / linker.key.out_features**0.5
    positions = words.positions().then("Expand", sentence_ids.then("Shape"))
    scores = scores + _distance_scores(linker.word_distance, words, positions)
    scores = scores + _distance_scores(linker.sentence_distance, words, sentence_ids)
    return concatenate(linear(words, linker.no_target), masked(scores, word_mask)).softmax()


def _opinions(head: OpinionHead, states: Value, word_mask: Value, sentence_ids: Value) -> dict[str, Value]:
    lengths = word_mask.then("ReduceSum", [1, 2], keepdims=0).then("Cast", to=TensorProto.INT32)
    alone = gelu(linear(states, head.word))
    words = alone
    for context in head.contexts:
        words = _in_context(cast(TwoWayLstm, context), words, lengths)
    tags = linear(words, head.tags)
    links = _links(head.linker, words, word_mask, sentence_ids)
    with_targets = concatenate(words, links.part(1) @ words)
    text = span_mean(alone, word_mask)
    opinions = words + gelu(linear_with_text(with_targets, text, head.opinion, head.word.out_features))
    return {
        "expression_tags": tags.part(0, TAGS).softmax(),
        "target_tags": tags.part(TAGS).softmax(),
        "links": links,
        "sides": linear(opinions, head.sides),
        "expression_topics": linear(opinions, head.expression_topics),
        "target_topics": linear(opinions, head.target_topics),
    }
