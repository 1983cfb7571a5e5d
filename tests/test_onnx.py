import json
import shutil

import numpy
import onnx
import pytest
import torch
from nearly import nearly
from onnx import helper, numpy_helper
from tiny import TEXTS, make_model

import sentitrace
from sentitrace import Analyzer, TreeProcessor, extras
from sentitrace.inference.explainer import Explainer
from sentitrace.loading.onnx import GRAPH_FILE, graphs, tracing
from sentitrace.loading.onnx.quantizing import quantize
from sentitrace.loading.onnx.session import open_session

LONG = "It is good. " * 40


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assets")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graphs, "cached_assets_path", lambda *_: folder)
        yield folder


def with_effects(model):
    model._new_effect_head(8).record_fit(model)
    return model


def layer_graph(before, weight, bias):
    constants = {"weight": weight, "bias": bias, "gain": numpy.ones(len(weight), numpy.float32)}
    constants["gain"][3] = 60
    nodes = [
        helper.make_node(before, ["input", "gain"] if before == "LayerNormalization" else ["input"], ["normal"]),
        helper.make_node("MatMul", ["normal", "weight"], ["product"]),
        helper.make_node("Add", ["product", "bias"], ["output"]),
    ]
    ends = ([helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)] for name in ("input", "output"))
    graph = helper.make_graph(nodes, "layer", *ends, [numpy_helper.from_array(v, k) for k, v in constants.items()])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)


@pytest.mark.parametrize("before", ["LayerNormalization", "Gelu", "Neg"])
def test_an_int8_layer_survives_an_outsized_channel_or_token_and_ignores_its_batch(before):
    draws = numpy.random.default_rng(0)
    weight, bias, sample, inputs = (
        draws.normal(size=shape).astype(numpy.float32) for shape in ((64, 32), 32, (1, 50, 64), (4, 9, 64))
    )
    weight[3] /= 60
    inputs[3, 0] *= 100
    graph = layer_graph(before, weight, bias)
    (exact,) = open_session(graph.SerializeToString()).run(None, {"input": inputs})
    quantize(graph, {"input": sample})
    assert [tuple(one.dims) for one in graph.graph.initializer if len(one.dims) == 2] == [(64, 32)]
    assert {one.data_type for one in graph.graph.initializer if len(one.dims) == 2} == {onnx.TensorProto.INT8}
    session = open_session(graph.SerializeToString())
    (rounded,), (alone,) = (session.run(None, {"input": batch}) for batch in (inputs, inputs[:1, :2]))
    assert ((rounded - exact).std(-1) < 0.03 * exact.std(-1)).all()
    assert alone == pytest.approx(rounded[:1, :2], abs=1e-5)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "distilbert", "modernbert"])
def test_each_encoder_gives_the_whole_explanation(architecture, encoder):
    model = with_effects(make_model("tracenet", encoder(architecture)))
    processor = TreeProcessor.from_pretrained(encoder(architecture))
    texts = [*TEXTS, LONG, "", "a"]
    expected = Analyzer(model, processor)(texts)
    explain = Explainer(graphs.open_backend(model, processor.tokenizer, None), processor.tokenizer)
    model.encoder.register_forward_hook(lambda *_: pytest.fail("the torch encoder ran"))
    for result, exact in zip(explain(texts), expected, strict=True):
        assert result.warnings == exact.warnings
        assert result.probabilities == pytest.approx(exact.probabilities, abs=0.02)
        assert [word.effect for word in result.words] == pytest.approx([word.effect for word in exact.words], abs=0.02)


def test_the_graph_is_made_once_and_again_if_damaged(checkpoints, tmp_path, monkeypatch):
    conversions, write_graph = [], graphs.write_graph
    monkeypatch.setattr(graphs, "cached_assets_path", lambda *_: tmp_path)
    monkeypatch.setattr(graphs, "write_graph", lambda *arguments: conversions.append(write_graph(*arguments)))

    def explain():
        return sentitrace.load(checkpoints["sentibert"], backend="onnx")(TEXTS[1], aspects=["soup"])

    first = explain()
    assert (len(first.aspects), explain(), len(conversions)) == (1, first, 1)
    (graph,) = tmp_path.glob("*.onnx")
    graph.write_bytes(b"cut short")
    assert explain().to_dict() == nearly(first.to_dict())
    assert (explain().label, len(conversions)) == (first.label, 2)


def test_an_exported_graph_serves_only_its_own_weights(command, checkpoints, tmp_path, cache):
    command("export", checkpoints["tracenet"], tmp_path / "model", "--onnx")
    assert b"site-packages" not in (tmp_path / "model" / GRAPH_FILE).read_bytes()
    assert sentitrace.load(tmp_path / "model")("good").label
    shutil.rmtree(cache)
    cache.mkdir()
    assert json.loads(command("explain", "good", "--model", tmp_path / "model", "--backend", "onnx", "--json"))["label"]
    assert not list(cache.iterdir())

    model = sentitrace.load(tmp_path / "model", device="cpu").model
    with torch.no_grad():
        model.get_input_embeddings().weight[7] += 1
    model.save_pretrained(tmp_path / "model")
    sentitrace.load(tmp_path / "model", backend="onnx")
    assert len(list(cache.glob("*.onnx"))) == 1


def test_stale_effects_stay_stale(encoder, processor):
    model = with_effects(make_model("tracenet", encoder()))
    with torch.no_grad():
        model.classifier.bias += 1
    (result,) = Explainer(graphs.open_backend(model, processor.tokenizer, None), processor.tokenizer)(["good"])
    assert (result.words[0].effect, result.warning_codes) == (None, ["stale_effects"])


def test_evaluate_runs_on_onnx(command, checkpoints, treebank):
    options = ["evaluate", checkpoints["sentibert"], "--task", "sst5", "--data-dir", treebank, "--json"]
    scores = json.loads(command(*options, "--backend", "onnx", "--explanations", "--max-explained", 1))
    assert "integrated_gradients" not in scores.pop("explanations")["methods"]
    assert scores == json.loads(command(*options))


def test_what_cannot_run_is_refused(command, checkpoints, model, processor, tmp_path, monkeypatch):
    explain = ["explain", "good", "--model", checkpoints["tracenet"], "--backend", "onnx"]
    assert "runs on the CPU" in command(*explain, "--device", "cuda", fails=True)
    monkeypatch.setattr(tracing, "MAX_PARAMETERS", 10)
    with pytest.raises(ValueError, match="the limit for ONNX is 10"):
        graphs.write_graph(model, processor.tokenizer, tmp_path / "graph.onnx")
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name == "onnxruntime" else name)
    assert "pip install onnxruntime" in command(*explain, fails=True)
    command("export", checkpoints["tracenet"], tmp_path / "out", "--onnx", fails=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.shipped
def test_the_small_shipped_model_keeps_its_answers():
    texts = ["The cast is wonderful, but the story drags badly.", "Superb!", "I don't like it at all."]
    exact, rounded = (sentitrace.load("sentibert-mini", "cpu", backend)(texts) for backend in ("torch", "onnx"))
    assert [one.polarity for one in rounded] == pytest.approx([one.polarity for one in exact], abs=0.05)
    assert all(word.effect is not None for result in rounded for word in result.words)
