"""From the encoder's last layer to a window's probabilities, for each kind of model."""

from dataclasses import dataclass
from typing import cast

import onnx

from ....common.problems import MULTI_LABEL, REGRESSION
from ....modeling.composition import Composer
from ....modeling.composition_baselines import BaselineComposer
from ....modeling.modeling_base import SentiTracePreTrainedModel
from ....modeling.modeling_sentibert import SentiBertForPhraseClassification
from ....modeling.modeling_tracenet import AdditiveAttention, TraceNetForSequenceClassification
from ....modeling.verdict_head import VerdictHead
from .composers import compose
from .layers import gelu, linear, masked, span_mask, span_mean, span_widths, token_spans
from .values import Graph, Value, concatenate


@dataclass(frozen=True)
class _Votes:
    """As `SentenceVotes`, with `log_weights` as rows × 1 × sentences."""

    spans: Value
    log_weights: Value
    corrections: Value | None


def classifier_graph(model: SentiTracePreTrainedModel) -> onnx.ModelProto:
    """Gives "probabilities", and what else the model has of `inference/unpadding.py`'s arrays."""
    graph = Graph("classifier")
    votes = None if model.verdict_head is None else _votes(graph, model.verdict_head)
    if isinstance(model, SentiBertForPhraseClassification):
        outputs = _sentibert(graph, model, votes)
    elif isinstance(model, TraceNetForSequenceClassification):
        outputs = _tracenet(graph, model)
    else:
        return graph.giving(_plain(graph, model))
    if votes is not None:
        outputs["window_log_weights"] = votes.log_weights.then("ReduceLogSumExp", [1, 2], keepdims=0)
    return graph.giving(outputs)


def _probabilities(model: SentiTracePreTrainedModel, logits: Value) -> Value:
    """A regression's classifier gives the place itself."""
    if model.config.problem == REGRESSION:
        return logits
    return logits.then("Sigmoid") if model.config.problem == MULTI_LABEL else logits.softmax()


def _votes(graph: Graph, head: VerdictHead) -> _Votes:
    spans, states = graph["sentence_spans"], graph["last_layer"]
    covered = span_mask(token_spans(spans, graph["word_spans"]), states)
    sentences = span_mean(gelu(linear(states, head.token)), covered)
    log_weights = linear(sentences, head.weight_of) + covered.sum(-1).at_least(1.0).then("Log")
    return _Votes(
        spans=spans,
        log_weights=masked(log_weights, span_widths(spans).compare("Greater", 0)).turned(),
        corrections=None if head.correction is None else linear(sentences, head.correction),
    )


def _join(votes: _Votes, node_logits: Value, node_spans: Value) -> Value:
    # Every mask is rows × nodes × sentences.
    starts, ends = node_spans.part(0, 1), node_spans.part(1)
    sentence_starts, sentence_ends = votes.spans.part(0, 1).turned(), votes.spans.part(1).turned()
    is_sentence = starts.compare("Equal", sentence_starts) * ends.compare("Equal", sentence_ends)
    own = is_sentence.turned() @ node_logits
    if votes.corrections is not None:
        own = own + votes.corrections
    is_within = starts.compare("LessOrEqual", sentence_starts) * ends.compare("GreaterOrEqual", sentence_ends)
    holds = is_within * sentence_ends.compare("Greater", 0)
    joined = masked(votes.log_weights, holds).softmax() @ own
    return holds.sum(-1).then("Greater", 1.0).then("Where", joined, node_logits)


def _sentibert(graph: Graph, model: SentiBertForPhraseClassification, votes: _Votes | None) -> dict[str, Value]:
    spans = graph["node_spans"]
    in_tokens = token_spans(spans, graph["word_spans"])
    composer = cast(Composer | BaselineComposer, model.composer)
    phrases, attention = compose(composer, graph["last_layer"], in_tokens, graph["node_children"])
    logits = linear(phrases, model.classifier)
    if votes is not None:
        logits = _join(votes, logits, spans)
    nodes = _probabilities(model, logits)
    root = span_widths(spans).to_float().then("ArgMax", axis=1, keepdims=0)
    outputs = {"probabilities": nodes.select(root).squeeze(1), "node_probabilities": nodes}
    return outputs if attention is None else outputs | {"attention_to_children": attention}


def _attend(attention: AdditiveAttention, query: Value, items: Value) -> Value:
    mixed = (linear(items, attention.item) + linear(query, attention.query)).then("Tanh")
    return linear(mixed, attention.score).turned()


def _sparsemax(scores: Value, mask: Value) -> Value:
    scores = masked(scores, mask)
    scores = (scores - scores.max(-1)).at_least(-2.0)
    by_item = scores.turned()
    write = scores.write
    ordered = Value(write, write.node("TopK", [scores.name, by_item.length().name], {}, output_count=2))
    # The threshold of the true support is the highest of those that each size of support would give.
    threshold = ((ordered.then("CumSum", -1) - 1.0) / (by_item.positions() + 1).to_float()).max(-1)
    return (scores - threshold).then("Relu")


def _tracenet(graph: Graph, model: TraceNetForSequenceClassification) -> dict[str, Value]:
    """Weights and states are rows × 1 × something."""
    tracer, config = model.tracer, model.config
    tokens = graph["last_layer"]
    mask = span_mask(graph["word_spans"], tokens).max(1)
    projected = [linear(tokens, projection) for projection in tracer.projections]
    weights = mask / mask.sum(-1)
    states, item_weights = [], []
    for layer, scale in enumerate(tracer.scales()):
        attention = cast(AdditiveAttention, tracer.attentions[layer])
        items = projected[layer]
        state = masked(_attend(attention, weights @ items, items), mask).softmax() @ items
        items = projected[layer + 1]
        scores = (
            (items @ state.turned()).turned() if tracer.locator_score == "dot" else _attend(attention, state, items)
        )
        weights = _sparsemax(scores * scale, mask)
        states.append(state)
        item_weights.append(weights)
    if config.aggregation == "mean":
        state = concatenate(*states, axis=1).then("ReduceMean", [1])
    else:
        state = states[config.aggregation_layer]
    probabilities = _probabilities(model, linear(state, model.classifier)).squeeze(1)
    return {"probabilities": probabilities, "item_weights": concatenate(*item_weights, axis=1)}


def _plain(graph: Graph, model: SentiTracePreTrainedModel) -> dict[str, Value]:
    tokens = graph["last_layer"]
    opens_text = model.config.special_tokens[0] > 0
    summary = tokens.part(0, 1, axis=1) if opens_text else tokens.select(graph["attention_mask"].sum(-1) - 1)
    return {"probabilities": _probabilities(model, linear(summary, model.classifier)).squeeze(1)}
