"""Converts a torch model: its graphs, its tokenizer and their manifest."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import onnx
from transformers import PreTrainedTokenizerBase

from ...inference.backend import ModelInfo
from ...inference.parsing import parse_windows
from ...modeling.modeling_base import SentiTracePreTrainedModel
from ...modeling.torch_backend import TorchBackend, predicting, window_inputs
from ...tokenization_tree.text_reader import TextReader
from . import CLASSIFIER, ENCODER, MANIFEST_FILE, PARSER, TOKENIZER_FILE, WORD_HEADS
from .fusing import fuse_attention
from .heads.classifiers import classifier_graph
from .heads.parser import parser_graph
from .heads.word_heads import word_heads_graph
from .manifest import DIGEST_KEY, Manifest, Sources, TokenizerSettings, conversion_digest
from .onnx_backend import tree_arrays, window_arrays
from .quantizing import quantize
from .session import Session
from .tracing import trace_encoder

# It shows the quantiser how far each value ranges.
_SAMPLE = (
    "The parcel came on Tuesday, two days late, and the box was badly dented. Still, the kettle works well and I like "
    "its colour! Would I order again? Maybe not; it costs $45. What a dull, overlong film, though its two leads "
    "aren't bad. Superb staff and a lovely room :) The meeting was moved to the third floor."
)
_SAMPLE_IN_OTHER_LANGUAGES = (
    "Die Lieferung war viel zu spät. ¡Qué hotel tan bonito! Обслуживание ужасное. 质量很好，但是太贵了。"
    "とても美味しかったです。الخدمة سيئة جدا. खाना बहुत अच्छा था। Le film dure deux heures."
)
_TRACED_TEXTS = ("It is not a bad one.", "No.")


def _exact_graphs(
    model: SentiTracePreTrainedModel, reader: TextReader, info: ModelInfo
) -> Iterator[tuple[str, onnx.ModelProto]]:
    """Each graph's file, and the graph in full precision, in the order in which they run."""
    windows = [reader.windows(text)[0] for text in _TRACED_TEXTS]
    yield ENCODER, trace_encoder(model, window_inputs(windows, model.config, model.device))
    if info.has_trees:
        yield PARSER, parser_graph(model.span_scorer)
    yield CLASSIFIER, classifier_graph(model)
    if info.has_effects or info.has_opinions:
        yield WORD_HEADS, word_heads_graph(model, info)


def _manifest(model: SentiTracePreTrainedModel, tokenizer: PreTrainedTokenizerBase, sources: Sources) -> Manifest:
    info = TorchBackend(model).info
    # Its identity differs from the torch model's, since int8 changes the answers a little.
    identity = f"{info.identity}-{conversion_digest(sources)}"
    settings = TokenizerSettings(
        model_max_length=min(tokenizer.model_max_length, info.window_size),
        gives_types="token_type_ids" in tokenizer("a"),
        mask_token_id=tokenizer.mask_token_id,
        unk_token_id=tokenizer.unk_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    return Manifest(
        sources=sources,
        info=replace(info, batch_tokens=None, has_gradients=False, identity=identity),
        padding_id=getattr(model.config.text_config, "pad_token_id", None) or 0,
        tokenizer=settings,
    )


def convert(
    model: SentiTracePreTrainedModel, tokenizer: PreTrainedTokenizerBase, sources: Sources, folder: Path
) -> None:
    """Write a float32 model's conversion into a new folder. `sources` are the files that the model came from."""
    manifest = _manifest(model, tokenizer, sources)
    reader = TextReader(tokenizer, model.config.window_size)
    sample_text = f"{_SAMPLE_IN_OTHER_LANGUAGES} {_SAMPLE}" if manifest.info.is_multilingual else _SAMPLE
    window = max(reader.windows(sample_text), key=lambda window: window.size)
    sample = window_arrays([window], manifest.padding_id)
    folder.mkdir(parents=True)
    with predicting(model):
        for name, graph in _exact_graphs(model, reader, manifest.info):
            quantize(graph, sample, is_encoder=name == ENCODER)
            if name == ENCODER and (heads := getattr(model.config.text_config, "num_attention_heads", 0)):
                fuse_attention(graph, heads)
            graph.metadata_props.add(key=DIGEST_KEY, value=manifest.digest)
            (folder / name).write_bytes(graph.SerializeToString())
            # Each graph's sample is what those before it make of the text.
            sample |= Session(folder / name)(sample)
            if name == PARSER:
                sample |= tree_arrays(parse_windows([window], sample["span_scores"]))
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    manifest.write(folder / MANIFEST_FILE)
