import json
import shutil
from itertools import product

import datasets
import pytest
import torch
from safetensors.torch import load_file
from tiny import TEXTS, make_model, save_encoder
from transformers import AutoModelForMaskedLM

import sentitrace
from sentitrace.modeling import modeling_sentibert
from sentitrace.modeling.masked_lm import draw_masks
from sentitrace.tokenization_tree.features import OPINION_MASK_WEIGHT
from sentitrace.training.config_overrides import reconfigure

THINGS = ("the soup", "it", "the film", "and it")
REVIEWS = [(f"{thing} was {word}", word) for thing, word in product(THINGS, ("good", "bad"))]


@pytest.fixture
def reviews(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in REVIEWS * 4))
    return path


def test_a_csv_trains_a_model_that_knows_its_label_names(train, kind, reviews, tmp_path, caplog):
    test = tmp_path / "test.jsonl"
    texts = ["and the film was bad", "", "good", "the soup was good"]
    test.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    files = ["--train_file", reviews, "--validation_file", reviews, "--test_file", test]
    rates = ["--learning_rate", 0.01, "--head_learning_rate", 0.01, "--per_device_train_batch_size", 4]
    out = train(kind, *files, *rates, "--do_eval", "--do_predict", "--num_train_epochs", 6)
    assert json.loads((out / "eval_results.json").read_text())["eval_accuracy"] == 1
    predictions = [json.loads(line) for line in (out / "predictions.jsonl").read_text().splitlines()]
    assert [row["text"] for row in predictions] == texts
    assert [predictions[1]["label"], predictions[3]["label"]] == [None, "good"]
    result = sentitrace.load(out)("it was bad")
    assert (result.label, result.sentiment) == ("bad", "negative")
    if kind == "sentibert":
        assert "sentibert-roberta" in result.warnings[0]
        assert "trees will be untrained" in caplog.text


@pytest.mark.parametrize(("task", "classes"), [("sst-phrase", 5), ("sst5", 5), ("sst3", 3), ("sst2", 2)])
def test_each_sst_task_trains_the_parser_and_the_phrases(train, treebank, task, classes):
    out = train("sentibert", "--task_name", task, "--data_dir", treebank, "--do_predict")
    assert {"test_phrase_accuracy", "test_bracket_f1"} <= set(json.loads((out / "all_results.json").read_text()))
    result = sentitrace.load(out)("good")
    assert (len(result.probabilities), result.warnings) == (classes, [])


def test_a_lora_run_gives_a_merged_model_and_an_equal_adapter(train, kind, treebank, encoder):
    options = ["--lora_rank", 2, "--learning_rate", 0.1, "--per_device_train_batch_size", 4]
    out = train(kind, "--task_name", "sst5", "--data_dir", treebank, *options)
    merged, adapter = sentitrace.load(out), sentitrace.load(out / "adapter")
    torch.testing.assert_close(adapter.model.state_dict(), merged.model.state_dict(), atol=2e-3, rtol=2e-3)
    assert adapter(TEXTS[1]).probabilities == pytest.approx(merged(TEXTS[1]).probabilities, abs=2e-3)
    assert merged("good").warning_codes == (["untrained_weights"] if kind == "tracenet" else [])
    base, trained = load_file(encoder() / "model.safetensors"), merged.model.encoder.state_dict()
    changed = {name for name, tensor in trained.items() if not tensor.equal(base[name])}
    assert changed == {name for name, tensor in trained.items() if tensor.dim() == 2 and "embeddings" not in name}


def test_an_adapter_trains_on_into_an_adapter_at_its_own_rank(train, treebank):
    data = ["--task_name", "sst5", "--data_dir", treebank, "--per_device_train_batch_size", 4]
    start = train("sentibert", *data, "--lora_rank", 2, "--learning_rate", 0.1) / "adapter"
    before = sentitrace.load(start).model.encoder.state_dict()

    still = train("sentibert", *data, "--lora_rank", 2, "--learning_rate", 0, start=start, out="still")
    for folder in (still, still / "adapter"):
        torch.testing.assert_close(sentitrace.load(folder).model.encoder.state_dict(), before)

    moved = train("sentibert", *data, "--lora_rank", 2, "--learning_rate", 0.1, start=start, out="moved")
    merged, adapter = (sentitrace.load(folder).model.encoder.state_dict() for folder in (moved, moved / "adapter"))
    torch.testing.assert_close(adapter, merged, atol=2e-3, rtol=2e-3)
    assert max((merged[name] - tensor).abs().max() for name, tensor in before.items()) > 0.02

    assert not (train("sentibert", *data, "--lora_rank", 3, start=start, out="wider") / "adapter").exists()


@pytest.mark.parametrize("rank", [0, 2])
def test_an_interrupted_run_resumes_to_the_same_weights(train, treebank, tmp_path, rank, caplog):
    options = ["--task_name", "sst5", "--data_dir", treebank, "--lora_rank", rank, "--num_train_epochs", 2]
    options += ["--per_device_train_batch_size", 4, "--load_best_model_at_end", "false"]
    whole = train("sentibert", *options)
    shutil.copytree(whole, tmp_path / "cut", ignore=shutil.ignore_patterns("checkpoint-6"))
    (tmp_path / "cut" / "model.safetensors").unlink()
    resumed = train("sentibert", *options, out="cut")
    assert "checkpoint-3" in caplog.text
    torch.testing.assert_close(*(load_file(out / "model.safetensors") for out in (whole, resumed)), atol=0, rtol=0)
    assert "different seed" in train("sentibert", *options, "--seed", 1, fails=True)


@pytest.mark.parametrize("rank", [0, 2])
def test_the_checkpoint_that_validated_best_is_kept(train, reviews, rank, monkeypatch):
    seen = []

    def falling_score(explainer, *_):
        seen.append(explainer(["good"])[0].score)
        return {"accuracy": [0.2, 0.9, 0.5][len(seen) - 1]}

    monkeypatch.setattr("sentitrace.training.trainer.score", falling_score)
    out = train(
        "tracenet", "--train_file", reviews, "--num_train_epochs", 3, "--lora_rank", rank, "--head_learning_rate", 0.05
    )
    assert sentitrace.load(out)("good").score == pytest.approx(seen[1], abs=1e-6) != seen[2]


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("helps", [False, True])
def test_the_average_of_checkpoints_is_kept_only_if_it_validates_better(train, reviews, rank, helps, monkeypatch):
    seen = []

    def given_score(explainer, *_):
        seen.append(explainer.backend.model.classifier.weight.detach().clone())
        return {"accuracy": [0.6, 0.5, 0.7 if helps else 0.4][len(seen) - 1]}

    monkeypatch.setattr("sentitrace.training.trainer.score", given_score)
    out = train(
        "tracenet", "--train_file", reviews, "--num_train_epochs", 2, "--lora_rank", rank, "--average_checkpoints"
    )
    expected = (seen[0] + seen[1]) / 2 if helps else seen[0]
    torch.testing.assert_close(load_file(out / "model.safetensors")["classifier.weight"], expected)


def test_new_labels_keep_a_checkpoints_parser(train, treebank, reviews):
    first = train("sentibert", "--task_name", "sst5", "--data_dir", treebank, "--num_train_epochs", 2)
    second = train("sentibert", "--train_file", reviews, "--label_order", "good,bad", start=first, out="second")
    before, after = (load_file(out / "model.safetensors") for out in (first, second))
    assert all(after[name].equal(tensor) for name, tensor in before.items() if name.startswith("span_scorer"))
    analyzer = sentitrace.load(second)
    assert (analyzer.model.config.labels, analyzer.model.config.label_values) == (["good", "bad"], [-1, 1])
    assert analyzer("good").warnings == []
    unordered = reviews.with_name("unordered.csv")
    unordered.write_text(reviews.read_text().replace(",good", ",soup").replace(",bad", ",film"))
    third = train("sentibert", "--train_file", unordered, start=first, out="third")
    assert sentitrace.load(third)("good").warning_codes == ["untrained_phrase_labels"]


@pytest.fixture
def maskings(monkeypatch):
    """For each batch that was masked: the tokens that had an opinion word's chance, and how many were chosen."""
    seen = []

    def spy(batch, *arguments):
        corrupted, is_chosen = draw_masks(batch, *arguments)
        favoured = batch.input_ids[batch.mask_weights == OPINION_MASK_WEIGHT]
        seen.append({"favoured": favoured.tolist(), "chosen": is_chosen.sum().item()})
        return corrupted, is_chosen

    monkeypatch.setattr(modeling_sentibert, "draw_masks", spy)
    return seen


def masking_head(folder):
    weights = load_file(folder / "model.safetensors")
    return {name: tensor for name, tensor in weights.items() if name.startswith("masked_lm_head.")}


def test_masking_can_be_switched_on_and_off_between_runs(train, treebank, processor, maskings, tmp_path):
    (tmp_path / "words.txt").write_text("lovely\n")
    task = ["--task_name", "sst5", "--data_dir", treebank, "--per_device_train_batch_size", 4]
    words = ["--opinion_words", tmp_path / "words.txt"]

    def check_that_it_masked():
        assert len(maskings) == 3
        assert sum(masking["chosen"] for masking in maskings) > 0
        favoured = set().union(*(masking["favoured"] for masking in maskings))
        assert favoured == set(processor.tokenizer.encode("lovely", add_special_tokens=False))
        maskings.clear()

    paper = train("sentibert", *task, *words, "--preset", "paper")
    check_that_it_masked()
    assert masking_head(paper)

    off = train("sentibert", *task, "--config_overrides", "masked_lm=false", start=paper, out="off")
    assert not maskings
    assert not masking_head(off)

    switch_on = [*task, *words, "--config_overrides", "masked_lm=true", "--weight_decay", 0]
    on = train("sentibert", *switch_on, start=off, out="on")
    check_that_it_masked()
    assert sentitrace.load(on).model.config.mask_token_id == processor.tokenizer.mask_token_id

    # The seed gives both runs the same new head, and only the masking loss can move it.
    unmoved = masking_head(train("sentibert", *switch_on, "--head_learning_rate", 0, start=off, out="unmoved"))
    assert any(not tensor.equal(unmoved[name]) for name, tensor in masking_head(on).items())


@pytest.mark.parametrize("added_tokens", [0, 3])
@torch.no_grad()
def test_masking_that_is_switched_on_starts_from_the_encoders_own_head(tmp_path, added_tokens):
    original = AutoModelForMaskedLM.from_pretrained(save_encoder("bert", tmp_path, AutoModelForMaskedLM))
    theirs = original.cls.predictions
    for parameter in theirs.parameters():
        parameter.add_(torch.randn_like(parameter))
    original.save_pretrained(tmp_path)
    model = make_model("sentibert", tmp_path)
    model.resize_token_embeddings(len(theirs.bias) + added_tokens, mean_resizing=False)

    model = reconfigure(model, {"masked_lm": True}, mask_token_id=4)
    head = model.masked_lm_head
    torch.testing.assert_close(head.dense.state_dict(), theirs.transform.dense.state_dict())
    torch.testing.assert_close(head.norm.state_dict(), theirs.transform.LayerNorm.state_dict())
    assert head.bias.tolist() == theirs.decoder.bias.tolist() + [0] * added_tokens

    head.bias += 1
    assert reconfigure(model, {"masked_lm": True}, mask_token_id=4).masked_lm_head.bias.equal(head.bias)


def test_a_language_head_that_must_start_at_random_is_named(tmp_path, caplog):
    model = make_model("sentibert", save_encoder("bert", tmp_path / "encoder"))
    (tmp_path / "encoder" / "model.safetensors").unlink()
    assert reconfigure(model, {"masked_lm": True}, mask_token_id=4).config.masked_lm
    assert "The language head starts at random. Cannot load the encoder" in caplog.text


def test_a_hub_data_set_keeps_its_class_names(train, monkeypatch):
    features = datasets.Features(sentence=datasets.Value("string"), label=datasets.ClassLabel(names=["joy", "anger"]))
    splits = {
        name: datasets.Dataset.from_dict({"sentence": TEXTS, "label": labels}, features)
        for name, labels in {"train": [0, 1, 0, 1, 0], "test": [-1] * 5}.items()
    }
    monkeypatch.setattr(datasets, "load_dataset", lambda *_, **__: datasets.DatasetDict(splits))
    out = train("tracenet", "--dataset_name", "org/moods", "--do_predict")
    assert sentitrace.load(out).model.config.labels == ["joy", "anger"]
    assert len((out / "predictions.jsonl").read_text().splitlines()) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--train_file", "absent.csv"], "absent.csv: there is no such file"),
        (["--validation_file", "odd.csv"], "odd.csv, line 3: unknown label 'meh'"),
        (["--text_column", "body"], "there is no column 'body'"),
        (["--task_name", "sst5"], "one source of data"),
        (["--label_order", "bad", "fine"], "unknown label 'good'. Expected one of: bad, fine"),
        (["--config_overrides", "depth=2"], "'depth' is not a setting"),
        (["--config_overrides", "head_size=big"], "head_size takes a value like 256"),
        (["--config_overrides", "aggregation=max"], "aggregation must be"),
        (["--model_name_or_path", "./absent"], "no model folder at './absent'"),
        (["--label_smoothing_factor", 0.1], "not supported"),
        (["--no_such_flag"], "no_such_flag"),
        (["--learning_rate", "fast"], "invalid float value: 'fast'"),
        (["--eval_strategy", "often"], "invalid choice: 'often'"),
        (["--warmup_steps", -1], "warmup_steps"),
        (["--per_device_train_batch_size", 0], "must be at least 1"),
        (["--seed", -1], "Seed must be"),
        (["--push_to_hub", "--hub_model_id", "a/b/c"], "Repo id must be"),
    ],
)
def test_bad_input_gives_one_message_and_no_output(train, reviews, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "odd.csv").write_text("text,label\na,good\nb,meh\n")
    error = train("tracenet", "--train_file", reviews, *arguments, fails=True)
    assert message in error
    assert error.count("\n") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--learning_rate", -1], "Invalid learning rate"),
        (["--lora_rank", -1], "positive integer"),
        (["--report_to", "nobody"], "nobody"),
        (["--dataloader_num_workers", -1], "num_workers"),
    ],
)
def test_a_value_that_only_the_trainer_checks_gives_one_message(train, reviews, arguments, message):
    error = train("tracenet", "--train_file", reviews, *arguments, fails=True)
    assert message in error
    assert error.count("\n") == 1
