"""SentiBERT's span scorer."""

import onnx

from ....modeling.span_parser import SpanScorer
from .layers import gelu, layer_norm, linear, word_means
from .values import Graph, Value, concatenate

# It gives the words' means in these layers too, so that the word heads need not take them again.
SHARED_MEANS = {"middle_layer": "middle_layer_by_word", "last_layer": "last_layer_by_word"}
_NO_SENTENCE = -2


def _neighbours(words: Value, sentence_ids: Value) -> tuple[Value, Value]:
    """The vectors of the word before each and of the word after it; zeros past a sentence's edge."""
    sentences = sentence_ids.unsqueeze(-1)
    padded_words = words.then("Pad", [1, 1], 0.0, [1])
    padded_sentences = sentences.then("Pad", [1, 1], _NO_SENTENCE, [1])
    before = padded_words.part(0, -2, axis=1) * padded_sentences.part(0, -2, axis=1).compare("Equal", sentences)
    after = padded_words.part(2, axis=1) * padded_sentences.part(2, axis=1).compare("Equal", sentences)
    return before, after


def parser_graph(scorer: SpanScorer) -> onnx.ModelProto:
    """Gives "span_scores", rows × words × words: the probability of each span's being a phrase."""
    graph = Graph("parser")
    means = {name: word_means(graph, state) for state, name in SHARED_MEANS.items()}
    words = layer_norm(gelu(linear(concatenate(*means.values()), scorer.word[0])), scorer.word[2])
    before, after = _neighbours(words, graph["sentence_ids"])
    openings = gelu(linear(concatenate(before, words), scorer.opening[0])).then("Pad", [0, 1], 1.0, [2])
    closings = gelu(linear(concatenate(words, after), scorer.closing[0])).then("Pad", [0, 1], 1.0, [2])
    logits = openings @ scorer.biaffine @ closings.turned()
    return graph.giving({"span_scores": logits.then("Sigmoid"), **means})
