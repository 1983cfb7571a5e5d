import json
import shutil

import pytest
import torch
from datasets import Dataset
from nearly import nearly
from tiny import ENCODERS, MODELS, TEXTS, TREES, make_model
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForSequenceClassification,
    AutoProcessor,
    Trainer,
    TrainingArguments,
    pipeline,
)

import sentitrace
from sentitrace import Analyzer, TreeCollator, TreeProcessor, read_penn

LONG = "The soup was not good. " * 30


def logits_of(model, processor, texts=TEXTS):
    return model(**processor(texts, return_tensors="pt").to(model.device)).logits


@pytest.mark.parametrize("architecture", ENCODERS)
def test_every_encoder_trains_explains_and_reloads(kind, encoder, architecture, tmp_path):
    model = make_model(
        kind, encoder(architecture), window_size=48, **{"masked_lm": True} if kind == "sentibert" else {}
    )
    processor = TreeProcessor.from_pretrained(encoder(architecture), window_size=48)
    rows = [{**processor(item), "label": 1} for item in (read_penn(TREES[0]), "nice film", LONG)]
    batch = TreeCollator(processor)(rows)
    optimizer, before = torch.optim.Adam(model.parameters(), 0.01), model(**batch).loss
    for _ in range(4):
        model.train()(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    assert model.eval()(**batch).loss < before

    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    result = sentitrace.load(tmp_path, device="cpu")("nice film")
    assert [word.text for word in result.words] == ["nice", "film"]
    assert result.to_dict() == nearly(Analyzer(model, processor)("nice film").to_dict())


@pytest.mark.parametrize("architecture", ENCODERS)
@torch.no_grad()
def test_padding_and_batch_order_change_nothing(kind, encoder, architecture):
    model, processor = make_model(kind, encoder(architecture)), TreeProcessor.from_pretrained(encoder(architecture))
    # The stock tokenizer gives no words, and XLNet's pads on the left.
    for prepare in (processor, lambda texts, **options: processor.tokenizer(texts, padding=True, **options)):
        alone = torch.cat([logits_of(model, prepare, [text]) for text in TEXTS])
        torch.testing.assert_close(logits_of(model, prepare), alone, atol=1e-4, rtol=1e-4)
        torch.testing.assert_close(logits_of(model, prepare, TEXTS[::-1]).flip(0), alone, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("architecture", ["bert", "xlnet"])
def test_without_words_each_subword_is_one(kind, encoder, architecture):
    model, processor = make_model(kind, encoder(architecture)), TreeProcessor.from_pretrained(encoder(architecture))
    inputs = processor("the lovely soup", return_tensors="pt")
    tokens = torch.arange(inputs.word_spans.min(), inputs.word_spans.max())
    explicit = model(inputs.input_ids, word_spans=torch.stack([tokens, tokens + 1], -1)[None])
    torch.testing.assert_close(model(inputs.input_ids).logits, explicit.logits)


def test_auto_classes_need_no_flag(kind, checkpoint, model, processor):
    assert type(AutoConfig.from_pretrained(checkpoint)) is MODELS[kind].config_class
    assert AutoProcessor.from_pretrained(checkpoint).window_size == model.config.window_size == 64
    for auto_class in (AutoModel, AutoModelForSequenceClassification):
        loaded = auto_class.from_pretrained(checkpoint)
        assert type(loaded) is MODELS[kind]
        assert loaded.encoder.config._attn_implementation == "sdpa"
        torch.testing.assert_close(logits_of(loaded, processor), logits_of(model, processor))


def test_from_encoder_keeps_weights_attention_and_one_mode(kind, encoder, tmp_path):
    plain = AutoModel.from_pretrained(encoder()).bfloat16()
    plain.save_pretrained(tmp_path)
    model = MODELS[kind].from_encoder(tmp_path)
    assert all(tensor.equal(plain.state_dict()[name].float()) for name, tensor in model.encoder.state_dict().items())
    assert {parameter.dtype for parameter in model.parameters()} == {torch.float32}
    assert {module.training for module in model.modules()} == {False}
    assert (model.encoder.config._attn_implementation, model.encoder.pooler) == ("sdpa", None)
    assert (
        MODELS[kind].from_encoder(tmp_path, attn_implementation="eager").encoder.config._attn_implementation == "eager"
    )


def test_the_wrong_way_in_names_the_right_one(kind, encoder, checkpoint, model):
    with pytest.raises(ValueError, match="from_encoder"):
        MODELS[kind].from_pretrained(encoder(), config=model.config)
    with pytest.raises(ValueError, match="from_pretrained"):
        MODELS[kind].from_encoder(checkpoint)
    with pytest.raises(ValueError, match="no field head_sise"):
        MODELS[kind].from_encoder(encoder(), head_sise=3)
    with pytest.raises(ValueError, match="reads at most 64"):
        model(torch.full((1, 65), 9))


def test_a_newer_format_is_refused(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "newer")
    config = json.loads((folder / "config.json").read_text())
    assert config["format_version"] == 1
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    for load in (AutoModel.from_pretrained, sentitrace.load):
        with pytest.raises(ValueError, match=r"format version 99.*Upgrade sentitrace"):
            load(folder)


def test_a_resized_vocabulary_reloads(kind, encoder, tmp_path):
    model = make_model(kind, encoder(), **{"masked_lm": True} if kind == "sentibert" else {})
    model.resize_token_embeddings(200)
    model.save_pretrained(tmp_path)
    tokens = torch.tensor([[0, 199, 2]])
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path)(tokens).logits, model(tokens).logits)


def test_the_stock_pipeline_classifies(checkpoint, model, processor):
    results = pipeline("text-classification", str(checkpoint), device="cpu")([*TEXTS, ""], batch_size=3)
    for text, result in zip([*TEXTS, ""], results, strict=True):
        probabilities = model(**processor.tokenizer([text], return_tensors="pt")).logits[0].softmax(-1)
        assert result["label"] == model.config.id2label[int(probabilities.argmax())]
        assert result["score"] == pytest.approx(probabilities.max().item(), abs=1e-4)


def test_the_stock_trainer_trains_evaluates_and_saves_whole_checkpoints(checkpoint, tmp_path):
    model, processor = AutoModel.from_pretrained(checkpoint), AutoProcessor.from_pretrained(checkpoint)
    dataset = Dataset.from_dict({"text": [*TEXTS, LONG, ""], "label": [3, 3, 1, 0, 4, 1, 2]})
    dataset = dataset.map(lambda row: processor(row["text"]))
    arguments = TrainingArguments(tmp_path, max_steps=8, learning_rate=0.01, per_device_eval_batch_size=3, use_cpu=True)
    trainer = Trainer(model, arguments, train_dataset=dataset, data_collator=TreeCollator(processor))
    before = trainer.evaluate(dataset)["eval_loss"]
    trainer.train()
    output = trainer.predict(dataset)
    assert output.metrics["test_loss"] < before
    assert type(AutoProcessor.from_pretrained(tmp_path / "checkpoint-8")) is TreeProcessor
    results = sentitrace.load(tmp_path / "checkpoint-8", device="cpu")([*TEXTS, LONG])
    probabilities = torch.tensor([list(result.probabilities.values()) for result in results])
    torch.testing.assert_close(torch.tensor(output.predictions[:6]).softmax(-1), probabilities)


def test_accumulating_gradients_does_not_multiply_the_loss(model, processor, tmp_path):
    # Dropout and proactive masking stay off, so that the two runs see the same loss.
    model.train = lambda mode=True: model
    rows, losses = [{**processor("good"), "label": 1}] * 4, []
    for steps in (1, 4):
        options = {"per_device_train_batch_size": 4 // steps, "gradient_accumulation_steps": steps}
        arguments = TrainingArguments(
            tmp_path, max_steps=1, learning_rate=0, save_strategy="no", use_cpu=True, **options
        )
        losses.append(Trainer(model, arguments, TreeCollator(processor), rows).train().training_loss)
    assert losses[1] == pytest.approx(losses[0], rel=1e-4)


@pytest.mark.parametrize(
    ("device", "dtype"),
    [
        ("cpu", torch.bfloat16),
        pytest.param("cuda", torch.bfloat16, marks=pytest.mark.cuda),
        pytest.param("cuda", torch.float16, marks=pytest.mark.cuda),
    ],
    ids=str,
)
def test_autocast_and_half_precision_weights_work(kind, encoder, processor, device, dtype):
    model = make_model(kind, encoder(), **{"masked_lm": True} if kind == "sentibert" else {}).to(device)
    batch = processor([*map(read_penn, TREES), LONG], return_tensors="pt").to(device)
    labels = torch.tensor([3, 1, 0, 1], device=device)
    expected = model(**batch, labels=labels).loss.item()
    with torch.autocast(device, dtype):
        assert model(**batch, labels=labels).loss.item() == pytest.approx(expected, rel=0.2)
        loss = model.train()(**batch, labels=labels).loss
    loss.backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters() if parameter.grad is not None)
    assert sum(Analyzer(model.to(dtype), processor)(TEXTS[1]).probabilities.values()) == pytest.approx(1, abs=1e-3)


def test_checkpointing_gives_the_same_gradients(model, processor):
    batch, gradients = processor(list(map(read_penn, TREES)), return_tensors="pt"), []
    for _ in range(2):
        torch.manual_seed(1)
        model.zero_grad()
        model.train()(**batch, labels=torch.tensor([3, 1, 0])).loss.backward()
        gradients.append(model.get_input_embeddings().weight.grad.clone())
        model.activation_checkpointing_enable()
    assert model.encoder.is_activation_checkpointing
    torch.testing.assert_close(*gradients)


@pytest.mark.cuda
def test_cuda_explains_as_the_cpu_does(checkpoint):
    on_cpu, on_cuda = (sentitrace.load(checkpoint, device=device)([*TEXTS, LONG]) for device in ("cpu", "cuda"))
    for ours, theirs in zip(on_cpu, on_cuda, strict=True):
        assert theirs.probabilities == pytest.approx(ours.probabilities, abs=1e-2)
