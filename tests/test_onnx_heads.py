"""The heads' graphs, in full precision, against the torch layers that they follow."""

from dataclasses import fields, is_dataclass

import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny import TEXTS, TREES, make_model

from sentitrace import read_penn
from sentitrace.configuration.configuration_sentibert import COMPOSITIONS
from sentitrace.inference.parsing import parse_windows
from sentitrace.loading.onnx import ENCODER, STATES, conversion, onnx_backend
from sentitrace.loading.onnx.manifest import DIGEST_KEY
from sentitrace.loading.onnx.session import Session
from sentitrace.modeling.modeling_plain import PlainForSequenceClassification
from sentitrace.modeling.span_parser import best_trees
from sentitrace.modeling.torch_backend import TorchBackend
from sentitrace.modeling.window_batch import WindowBatch
from sentitrace.tokenization_tree.text_reader import TextReader
from sentitrace.tokenization_tree.windows import Window

SETTINGS = [
    *(("sentibert", {"composition": name}) for name in COMPOSITIONS),
    ("sentibert", {"verdict_head_size": 6}),
    ("sentibert", {"id2label": {0: "soup", 1: "film", 2: "other"}}),
    ("tracenet", {"verdict_head_size": 6}),
    ("tracenet", {"locator_score": "additive", "aggregation": "single", "aggregation_layer": 0}),
]


class TorchEncoder:
    """Stands for the encoder's session, since tracing one is slow."""

    def __init__(self, model):
        self.model = model

    @torch.no_grad()
    def __call__(self, arrays):
        names = "input_ids", "attention_mask", "token_type_ids", "word_spans", "sentence_ids"
        states = self.model.encode(WindowBatch(**{name: torch.from_numpy(arrays[name]) for name in names}))
        return {name: states[index].numpy() for name, index in zip(STATES, (0, len(states) // 2, -1), strict=True)}


@pytest.fixture
def on_exact_graphs(processor, tmp_path, monkeypatch):
    @torch.no_grad()
    def make_backend(model):
        manifest = conversion._manifest(model, processor.tokenizer, {})
        monkeypatch.setattr(conversion, "trace_encoder", lambda *_: None)
        graphs = dict(conversion._exact_graphs(model, TextReader(processor.tokenizer, 64), manifest.info))

        def open_session(path, threads):
            if path.name == ENCODER:
                session = TorchEncoder(model)
                session.metadata = {DIGEST_KEY: manifest.digest}
                return session
            graphs[path.name].metadata_props.add(key=DIGEST_KEY, value=manifest.digest)
            return Session(graphs[path.name].SerializeToString())

        monkeypatch.setattr(onnx_backend, "Session", open_session)
        return onnx_backend.OnnxBackend(tmp_path, manifest)

    return make_backend


def assert_same(found, expected):
    if is_dataclass(expected):
        for field in fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif expected is None:
        assert found is None
    else:
        numpy.testing.assert_allclose(found, expected, atol=2e-4)


def assert_runs_as_torch(backend, model, tokenizer, **wanted):
    reader = TextReader(tokenizer, 64)
    windows = [reader.windows(text)[0] for text in [*TEXTS, "Good. Bad. It is dull! No."]]
    windows.append(reader.tree_window(read_penn(TREES[1])))
    for batch in (windows, windows[3:4]):
        for found, expected in zip(backend.run(batch, **wanted), TorchBackend(model).run(batch, **wanted), strict=True):
            assert_same(found, expected)


@pytest.mark.parametrize(("kind", "settings"), SETTINGS, ids=str)
def test_the_graphs_give_what_the_layers_do(kind, settings, encoder, processor, on_exact_graphs):
    model = make_model(kind, encoder(), **settings)
    model._new_effect_head(8).record_fit(model)
    model._new_opinion_head(7, ["food", "price"]).record_fit(model)
    backend = on_exact_graphs(model)
    for effects, opinions in ((True, True), (False, True), (False, False)):
        assert_runs_as_torch(backend, model, processor.tokenizer, effects=effects, opinions=opinions)


def test_effects_that_do_not_add_up_stay_as_they_are(encoder, processor, on_exact_graphs):
    model = make_model("tracenet", encoder(), effect_head_size=8)
    model.effect_head.record_fit(model)
    assert_runs_as_torch(on_exact_graphs(model), model, processor.tokenizer, effects=True)


@pytest.mark.parametrize("special_tokens", [[1, 1], [0, 2]], ids=str)
def test_the_plain_baseline_reads_its_summary_token(special_tokens, encoder, processor, on_exact_graphs):
    model = PlainForSequenceClassification.from_encoder(encoder(), special_tokens=special_tokens)
    torch.nn.init.normal_(model.classifier.weight)
    assert_runs_as_torch(on_exact_graphs(model), model, processor.tokenizer)


@given(st.lists(st.lists(st.integers(1, 6), min_size=1, max_size=4), min_size=1, max_size=3), st.booleans())
def test_cky_in_numpy_finds_the_trees_that_it_does_in_torch(sentence_lengths, is_trained):
    windows = []
    for lengths in sentence_lengths:
        spans = [(word, word + 1) for word in range(sum(lengths))]
        sentence_ids = numpy.repeat(range(len(lengths)), lengths).tolist()
        windows.append(
            Window(text="", words=spans, input_ids=[5] * len(spans), word_spans=spans, sentence_ids=sentence_ids)
        )
    arrays = {name: torch.from_numpy(array) for name, array in onnx_backend.window_arrays(windows, 0).items()}
    del arrays["sentence_spans"]
    rows, words = arrays["sentence_ids"].shape
    logits = torch.randn(rows, words, words, generator=torch.Generator().manual_seed(0)) * is_trained
    spans, children = best_trees(logits, WindowBatch(**arrays))
    found = onnx_backend.tree_arrays(parse_windows(windows, logits.sigmoid().numpy()))
    assert (found["node_spans"].tolist(), found["node_children"].tolist()) == (spans.tolist(), children.tolist())
