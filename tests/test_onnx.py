import functools
import json
import os
import shutil
import subprocess
import sys

import numpy
import onnx
import pytest
import torch
from huggingface_hub import HfApi
from nearly import nearly
from onnx import helper, numpy_helper
from stand_in_hub import WRITER, serve_hub
from tiny import ENCODERS, TEXTS, make_model, make_tokenizer

import sentitrace
from sentitrace import TreeProcessor, extras
from sentitrace.loading.adapters import save_adapter
from sentitrace.loading.onnx import (
    CLASSIFIER,
    ENCODER,
    FOLDER,
    MANIFEST_FILE,
    TOKENIZER_FILE,
    conversion,
    fusing,
    onnx_backend,
    sources,
    tracing,
)
from sentitrace.loading.onnx.bare_tokenizer import BareTokenizer
from sentitrace.loading.onnx.quantizing import quantize
from sentitrace.loading.onnx.session import Session
from sentitrace.tokenization_tree.text_reader import TextReader

LONG = "It is good. " * 40
WITHOUT_TORCH = """
import sys
from contextlib import suppress
import sentitrace
from sentitrace.cli import main
for model in sys.argv[2:]:
    print(sentitrace.load(model, backend="onnx")("The soup was good.", ["soup"], exact=True).aspects[0].label)
    options = ["--model", model, "--backend", "onnx"]
    for command in (["explain", "good"], ["predict", sys.argv[1], "-o", sys.argv[1] + ".csv"]):
        with suppress(SystemExit):
            main(command + options)
assert not {"torch", "transformers", "onnx"} & set(sys.modules)
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return sources.cache_folder()


@pytest.fixture(scope="module")
def traced():
    return {}


@pytest.fixture(autouse=True)
def conversions(traced, monkeypatch):
    """Counts the conversions. Tracing is slow, and no test changes an encoder's weights, so each is traced once."""
    made = []

    def trace_once(model, example):
        made.append(kind := model.encoder.config.model_type)
        key = kind, model.encoder.config.hidden_size
        if key not in traced:
            traced[key] = tracing.trace_encoder(model, example).SerializeToString()
        return onnx.load_from_string(traced[key])

    monkeypatch.setattr(conversion, "trace_encoder", trace_once)
    return made


@pytest.fixture
def exported(command, checkpoints, tmp_path):
    command("export", checkpoints["sentibert"], tmp_path / "exported", "--onnx")
    return tmp_path / "exported"


def with_effects(model):
    model._new_effect_head(8).record_fit(model)
    return model


def save(model, encoder, folder):
    model.save_pretrained(folder)
    TreeProcessor.from_pretrained(encoder).save_pretrained(folder)
    return folder


def change_weights(folder):
    """Makes the first class certain."""
    model = sentitrace.load(folder, device="cpu").model
    with torch.no_grad():
        model.classifier.bias[0] += 100
    model.save_pretrained(folder)


def small_graph(nodes, constants, kind=onnx.TensorProto.FLOAT):
    inputs = [helper.make_tensor_value_info("input", kind, None)]
    outputs = [helper.make_tensor_value_info("output", onnx.TensorProto.FLOAT, None)]
    graph = helper.make_graph(
        nodes, "layer", inputs, outputs, [numpy_helper.from_array(v, k) for k, v in constants.items()]
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=10)


def layer_graph(before, weight, bias):
    constants = {"weight": weight, "bias": bias, "gain": numpy.ones(len(weight), numpy.float32)}
    constants["gain"][3] = 60
    nodes = [
        helper.make_node(
            before, ["input", "gain"] if before in ("LayerNormalization", "Mul") else ["input"], ["normal"]
        ),
        helper.make_node("MatMul", ["normal", "weight"], ["product"]),
        helper.make_node("Add", ["product", "bias"], ["output"]),
    ]
    return small_graph(nodes, constants)


def run(graph, inputs):
    return Session(graph.SerializeToString())({"input": inputs})["output"]


@pytest.mark.parametrize("before", ["LayerNormalization", "Gelu", "Neg", "Mul"])
def test_an_int8_layer_survives_an_outsized_channel_or_token_and_ignores_its_batch(before):
    draws = numpy.random.default_rng(0)
    weight, bias, sample, inputs = (
        draws.normal(size=shape).astype(numpy.float32) for shape in ((64, 32), 32, (1, 50, 64), (4, 9, 64))
    )
    weight[3] /= 60
    inputs[3, 0] *= 100
    graph = layer_graph(before, weight, bias)
    exact = run(graph, inputs)
    quantize(graph, {"input": sample}, is_encoder=True)
    (stored,) = (numpy_helper.to_array(one) for one in graph.graph.initializer if len(one.dims) == 2)
    assert (stored.shape, stored.dtype) == ((64, 32), numpy.int8)
    # Without VNNI, two such products are added in 16 bits.
    assert 2 * 255 * int(abs(stored).max()) < 2**15
    rounded = run(graph, inputs)
    assert ((rounded - exact).std(-1) < 0.03 * exact.std(-1)).all()
    assert run(graph, inputs[:1, :2]) == pytest.approx(rounded[:1, :2], abs=1e-5)


def test_a_vocabularys_embeddings_take_a_byte_each():
    table = numpy.random.default_rng(0).normal(size=(3000, 64)).astype(numpy.float32)
    table[7] *= 100
    lookup = helper.make_node("Gather", ["table", "input"], ["output"])
    graph = small_graph([lookup], {"table": table}, onnx.TensorProto.INT64)
    tokens = numpy.array([[7, 8, 2999]])
    quantize(graph, {"input": tokens}, is_encoder=True)
    assert graph.ByteSize() < 1.1 * table.size
    assert ((run(graph, tokens) - table[tokens]).std(-1) < 0.01 * table[tokens].std(-1)).all()


@pytest.mark.parametrize("architecture", ["bert", "xlm-roberta", "distilbert", "modernbert"])
def test_each_encoder_gives_the_whole_explanation(architecture, encoder, tmp_path, cache, monkeypatch):
    for module in (fusing, onnx_backend):
        monkeypatch.setattr(module, "LONG_WINDOW", 30)
    monkeypatch.setattr(onnx_backend, "thread_count", lambda: 2)
    model = with_effects(make_model("tracenet", encoder(architecture)))
    folder = save(model, encoder(architecture), tmp_path / "model")
    texts = [*TEXTS, LONG, "", "a"]
    analyzer = sentitrace.load(folder, backend="onnx")
    for result, exact in zip(analyzer(texts), sentitrace.load(folder)(texts), strict=True):
        assert result.warnings == exact.warnings
        assert result.probabilities == pytest.approx(exact.probabilities, abs=0.02)
        assert [word.effect for word in result.words] == pytest.approx([word.effect for word in exact.words], abs=0.02)
        assert analyzer(result.text).to_dict() == nearly(result.to_dict())
    (graph,) = cache.glob(f"*/{ENCODER}")
    assert graph.read_bytes().count(b"MultiHeadAttention") == (0 if architecture == "modernbert" else 2)


def test_fused_attention_gives_what_its_steps_do(encoder, processor, monkeypatch):
    monkeypatch.setattr(fusing, "LONG_WINDOW", 8)
    model = make_model("tracenet", encoder())
    graph = conversion.trace_encoder(model, processor(TEXTS, return_tensors="pt"))
    # A tiny encoder's attention is almost even, which would hide a wrong scale.
    for tensor in graph.graph.initializer:
        if len(tensor.dims) == 2 and tensor.data_type == onnx.TensorProto.FLOAT:
            tensor.CopyFrom(numpy_helper.from_array(20 * numpy_helper.to_array(tensor), tensor.name))
    plain = Session(graph.SerializeToString())
    fusing.fuse_attention(graph, heads=2)
    for texts in (TEXTS, TEXTS[1:2]):
        inputs = {name: tensor.numpy() for name, tensor in processor(texts, return_tensors="pt").items()}
        fused = Session(graph.SerializeToString())(inputs)
        assert fused["last_layer"] == pytest.approx(plain(inputs)["last_layer"], abs=1e-4)


@pytest.mark.parametrize("architecture", ENCODERS)
def test_the_bare_tokenizer_reads_as_transformers_does(architecture, encoder, tmp_path):
    model, tokenizer = make_model("tracenet", encoder()), make_tokenizer(architecture)
    tokenizer(TEXTS, padding=True, truncation=True, max_length=5)
    tokenizer.backend_tokenizer.save(str(tmp_path / TOKENIZER_FILE))
    bare = BareTokenizer(tmp_path / TOKENIZER_FILE, conversion._manifest(model, tokenizer, {}).tokenizer)
    for text in [*TEXTS, LONG, "a <mask> </s> b", "\u200b", "很好 😀 café \ud800"]:
        assert TextReader(bare, 64).windows(text) == TextReader(tokenizer, 64).windows(text)


@pytest.mark.parametrize("damaged", [ENCODER, CLASSIFIER, MANIFEST_FILE, TOKENIZER_FILE])
def test_a_model_is_converted_once_and_again_if_that_is_damaged(damaged, checkpoints, cache, conversions):
    def explain():
        return sentitrace.load(checkpoints["sentibert"], backend="onnx")(TEXTS[1], aspects=["soup"])

    first = explain()
    assert (len(first.aspects), explain(), len(conversions)) == (1, first, 1)
    (file,) = cache.glob(f"*/{damaged}")
    file.write_bytes(b"cut short")
    assert (explain(), explain(), len(conversions)) == (first, first, 2)


def test_an_exported_conversion_serves_only_its_own_weights(exported, conversions):
    assert not any(b"site-packages" in file.read_bytes() for file in (exported / FOLDER).iterdir())
    assert sentitrace.load(exported, backend="onnx")("good").score < 0.99
    assert len(conversions) == 1
    change_weights(exported)
    assert sentitrace.load(exported, backend="onnx")("good").score > 0.99


def test_a_graph_of_another_model_is_not_run(command, exported, checkpoints, tmp_path, conversions):
    command("export", checkpoints["tracenet"], tmp_path / "other", "--onnx")
    shutil.copy(tmp_path / "other" / FOLDER / CLASSIFIER, exported / FOLDER)
    assert sentitrace.load(exported, backend="onnx")("good").phrases
    assert len(conversions) == 3


def test_an_adapters_conversion_follows_its_encoders_folder(encoder, tmp_path, conversions):
    base = shutil.copytree(encoder(), tmp_path / "base")
    save_adapter(make_model("tracenet", base), {}, tmp_path / "adapter")
    load = functools.partial(sentitrace.load, tmp_path / "adapter", backend="onnx")
    assert load()("good") == load()("good")
    with (base / "tokenizer_config.json").open("a") as file:
        file.write("\n")
    load()
    assert len(conversions) == 2


def test_a_large_file_is_read_again_only_when_it_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_QUICK_TO_READ", 0)
    reads, read_digest = [], sources._read_digest
    monkeypatch.setattr(sources, "_read_digest", lambda path: reads.append(path) or read_digest(path))
    weights = tmp_path / "model.safetensors"
    weights.write_bytes(b"first")
    monkeypatch.setattr(sources, "_TICK_SECONDS", 1000)
    first = sources.read_sources(tmp_path)
    monkeypatch.setattr(sources, "_TICK_SECONDS", -1)
    assert (sources.read_sources(tmp_path), sources.read_sources(tmp_path), len(reads)) == (first, first, 2)
    # As `cp -p` would leave it: the same size, inode and time of writing.
    status = weights.stat()
    while weights.stat().st_ctime_ns == status.st_ctime_ns:
        weights.write_bytes(b"other")
        os.utime(weights, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert sources.read_sources(tmp_path) != first


def test_a_converted_an_exported_and_a_pushed_model_run_without_torch(
    command, checkpoints, exported, tmp_path, monkeypatch
):
    cached = checkpoints["sentibert"]
    label = sentitrace.load(cached, backend="onnx")("The soup was good.", ["soup"]).aspects[0].label
    (exported / "model.safetensors").unlink()
    (tmp_path / "texts.txt").write_text("good\nbad\n")
    with serve_hub() as hub:
        monkeypatch.setattr("sentitrace.hub.pushing.HfApi", functools.partial(HfApi, endpoint=hub.url))
        settings = {"HF_ENDPOINT": hub.url, "HF_TOKEN": WRITER, "HF_HUB_CACHE": str(tmp_path / "hub")}
        for name, value in (settings | {"HF_HUB_DISABLE_XET": "1"}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", True)
        command("push", cached, "org/a", "--onnx")
        program = [sys.executable, "-c", WITHOUT_TORCH, tmp_path / "texts.txt", cached, exported, "org/a"]
        done = subprocess.run(program, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert (done.stdout.splitlines().count(label), done.stdout.count("2 rows")) == (3, 3)
        assert f"{FOLDER}/{MANIFEST_FILE}" in command("push", cached, "org/a")
        assert not any(name.startswith(FOLDER) for name in hub.repositories["org/a"].files)


def test_the_torch_model_is_there_when_asked_for_and_can_be_replaced(checkpoints, model):
    analyzer = sentitrace.load(checkpoints["sentibert"], backend="onnx")
    before = analyzer(TEXTS[1])
    assert (analyzer.model.config.model_type, analyzer.processor.window_size) == ("sentibert", 64)
    assert analyzer(TEXTS[1]) == before
    assert list(analyzer.features["probabilities"]) == list(before.probabilities)
    analyzer.model = model
    assert analyzer(TEXTS[1]) == sentitrace.Analyzer(model, analyzer.processor)(TEXTS[1])


def test_stale_effects_stay_stale(encoder, tmp_path):
    folder = save(with_effects(make_model("tracenet", encoder())), encoder(), tmp_path / "model")
    change_weights(folder)
    result = sentitrace.load(folder, backend="onnx")("good")
    assert (result.words[0].effect, result.warning_codes) == (None, ["stale_effects"])


def test_evaluate_runs_on_onnx(command, checkpoints, treebank):
    options = ["evaluate", checkpoints["sentibert"], "--task", "sst5", "--data-dir", treebank, "--json"]
    scores = json.loads(command(*options, "--backend", "onnx", "--explanations", "--max-explained", 1))
    assert "integrated_gradients" not in scores.pop("explanations")["methods"]
    assert scores == json.loads(command(*options))


def test_what_cannot_run_is_refused(command, checkpoints, encoder, exported, tmp_path, monkeypatch):
    explain = functools.partial(command, "explain", "good", "--backend", "onnx", "--model", fails=True)
    assert "runs on the CPU" in explain(exported, "--device", "cuda")
    assert "There is no model folder" in explain(tmp_path / "absent")
    assert "not a TraceNet or SentiBERT checkpoint" in explain(encoder())
    assert "does not go with --space" in command("push", exported, "org/a", "--onnx", "--space", fails=True)
    monkeypatch.setattr(conversion, "trace_encoder", tracing.trace_encoder)
    monkeypatch.setattr(tracing, "MAX_PARAMETERS", 10)
    assert "the limit for ONNX is 10" in explain(checkpoints["tracenet"])

    change_weights(exported)
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name == "torch" else name)
    assert "its files have changed since its graphs were made. Converting needs `pip install torch`" in explain(
        exported
    )
    assert "only the onnx backend runs" in command("explain", "good", "--model", exported, fails=True)
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name == "onnxruntime" else name)
    assert "pip install onnxruntime" in explain(exported)
    command("export", checkpoints["tracenet"], tmp_path / "out", "--onnx", fails=True)
    assert not (tmp_path / "out").exists()


@pytest.mark.shipped
def test_the_small_shipped_model_keeps_its_answers():
    texts = ["The cast is wonderful, but the story drags badly.", "Superb!", "I don't like it at all.", LONG]
    exact, rounded = (sentitrace.load("sentibert-mini", "cpu", backend)(texts) for backend in ("torch", "onnx"))
    assert [one.polarity for one in rounded] == pytest.approx([one.polarity for one in exact], abs=0.05)
    assert all(word.effect is not None for result in rounded for word in result.words)
    assert [opinion.target for opinion in rounded[0].opinions] == [opinion.target for opinion in exact[0].opinions]
