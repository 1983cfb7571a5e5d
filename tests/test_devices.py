"""What GPUs ask of a model, acted out on the CPU. Only the tests marked `cuda` need a device."""

from pathlib import Path

import pytest
import torch
from nearly import nearly
from tiny import TEXTS, TREES, make_model
from torch.overrides import TorchFunctionMode
from transformers import AutoModel
from transformers.integrations.accelerate import get_balanced_memory, infer_auto_device_map

from sentitrace import Analyzer, InputError, TreeCollator, TreeProcessor, read_penn

LONG = "The soup was not good. " * 30


@pytest.fixture
def whole_model(kind, encoder):
    """A model with every head, fitted."""
    settings = {"masked_lm": True} if kind == "sentibert" else {"phrase_loss_weight": 0.5}
    model = make_model(kind, encoder(), verdict_head_size=8, **settings)
    model._new_effect_head(8).record_fit(model)
    model._new_opinion_head(8, ["food"]).record_fit(model)
    return model


@pytest.fixture
def saved(whole_model, tmp_path):
    whole_model.save_pretrained(tmp_path / "model")
    return tmp_path / "model"


def explained(model, processor):
    result = Analyzer(model, processor)(TEXTS[1])
    assert all(word.effect is not None for word in result.words)
    return result.to_dict()


def mixed_batch(processor, text):
    """Two trees, and then two plain texts."""
    items = [read_penn(TREES[0]), read_penn(TREES[2]), text, "dull"]
    return TreeCollator(processor)([{**processor(item), "label": 1} for item in items])


def replica_of(module):
    """A copy as `DataParallel` makes it, in which the weights are attributes and no longer parameters."""
    replica = module._replicate_for_data_parallel()
    for name, child in module.named_children():
        setattr(replica, name, replica_of(child))
    for name, parameter in module._parameters.items():
        setattr(replica, name, None if parameter is None else parameter.clone())
    return replica


def scatter_and_gather(model, batch):
    outputs = []
    for rows in (slice(0, 2), slice(2, 4)):
        shard = {name: tensor[rows] for name, tensor in batch.items()}
        outputs.append(replica_of(model)(**shard, output_attentions=True))
    return {name: torch.cat([torch.atleast_1d(output[name]) for output in outputs]) for name in outputs[0]}


@pytest.mark.parametrize("text", [TEXTS[1], LONG], ids=["one window", "several"])
def test_replicas_of_trees_and_of_plain_texts_gather(whole_model, processor, text):
    batch = mixed_batch(processor, text)
    gathered = scatter_and_gather(whole_model, batch)
    expected = dict(whole_model(**batch, output_attentions=True))
    del gathered["loss"], expected["loss"]
    torch.testing.assert_close(gathered, expected, atol=1e-4, rtol=1e-4)

    scatter_and_gather(whole_model.train(), batch)["loss"].mean().backward()
    assert whole_model.get_input_embeddings().weight.grad.isfinite().all()


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
@torch.no_grad()
def test_a_replica_predicts_under_autocast(model, processor, monkeypatch):
    inputs = processor(TEXTS, return_tensors="pt")
    expected = model(**inputs).logits
    model._cuda_autocast = torch.float16
    monkeypatch.setattr(torch.Tensor, "is_cuda", True)
    torch.testing.assert_close(replica_of(model)(**inputs).logits, expected)


def test_device_map_auto_keeps_a_model_on_one_of_two_gpus(whole_model, monkeypatch):
    monkeypatch.setattr("transformers.integrations.accelerate.get_max_memory", dict)
    unsplit = whole_model._no_split_modules
    memory = get_balanced_memory(whole_model, {0: 2**30, 1: 2**30}, unsplit)
    assert infer_auto_device_map(whole_model, memory, unsplit) == {"": 0}


def test_device_map_auto_explains(whole_model, saved, processor):
    model = AutoModel.from_pretrained(saved, device_map="auto")
    assert explained(model, processor) == nearly(explained(whole_model, processor), 1e-3)


def test_an_offloaded_model_classifies_and_says_why_it_cannot_explain(kind, tmp_path):
    folder = Path(__file__).parent / "checkpoints" / "v2" / kind
    in_memory, processor = AutoModel.from_pretrained(folder), TreeProcessor.from_pretrained(folder)
    memory = {"cpu": int(0.8 * in_memory.get_memory_footprint())}
    model = AutoModel.from_pretrained(folder, device_map="auto", max_memory=memory, offload_folder=tmp_path)
    inputs = processor(TEXTS[:1], return_tensors="pt")
    torch.testing.assert_close(model(**inputs).logits, in_memory(**inputs).logits)
    with pytest.raises(InputError, match="whole model on one device"):
        Analyzer(model, processor)("good")


def test_a_compiled_model_keeps_its_effects_and_opinions(whole_model, processor):
    compiled = torch.compile(whole_model, backend="eager")
    # What matters here is the wrapper, which renames the weights. Tracing the heads is slow.
    with torch.compiler.set_stance("force_eager"):
        assert explained(compiled, processor) == nearly(explained(whole_model, processor))


def test_a_compiled_encoder_explains_the_same(whole_model, processor):
    expected = explained(whole_model, processor)
    whole_model.encoder.compile(backend="eager")
    assert explained(whole_model, processor) == nearly(expected)


class HostCopies(TorchFunctionMode):
    count = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.count += function is torch.Tensor.cpu
        return function(*args, **kwargs or {})


def test_a_call_copies_its_outputs_to_the_host_and_not_each_weight(whole_model, processor):
    with HostCopies() as copies:
        explained(whole_model, processor)
    assert 0 < copies.count <= 16


@pytest.mark.cuda
@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two CUDA devices")
def test_data_parallel_gives_the_logits_of_one_device(whole_model, processor):
    batch = mixed_batch(processor, TEXTS[1])
    expected = whole_model(**batch).logits
    logits = torch.nn.DataParallel(whole_model.cuda(), device_ids=[0, 1])(**batch).logits
    torch.testing.assert_close(logits.cpu(), expected, atol=1e-3, rtol=1e-3)


@pytest.mark.cuda
def test_device_map_auto_takes_the_first_gpu(saved):
    model = AutoModel.from_pretrained(saved, device_map="auto")
    assert {parameter.device for parameter in model.parameters()} == {torch.device("cuda:0")}
