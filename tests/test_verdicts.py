"""The verdict head: how sentences and windows combine, and how that is learned."""

import json
import random

import pytest
import torch
from nearly import nearly
from tiny import TEXTS, make_model
from torch.nn import functional
from without_sentitrace import run_without_sentitrace

import sentitrace
from sentitrace import Analyzer, TreeCollator
from sentitrace.corpora.examples import Example
from sentitrace.modeling.losses import SIDE_TARGETS
from sentitrace.modeling.node_targets import all_node_targets
from sentitrace.modeling.window_batch import WindowBatch
from sentitrace.training.rows import RowMaker
from sentitrace.training.starting_model import stop_token_ids

REVIEW = "The soup was good. It is dull! Not bad."
LONG = " ".join(TEXTS * 2)


@pytest.fixture
def judging(kind, encoder):
    return make_model(kind, encoder(), verdict_head_size=4)


def slow_votes(model, inputs, states):
    """Each sentence's words, log weight and correction, one sentence at a time."""
    head = model.verdict_head
    votes = []
    for sentence in inputs["sentence_ids"][0].unique():
        words = (inputs["sentence_ids"][0] == sentence).nonzero().flatten().tolist()
        tokens = states[0, inputs["word_spans"][0, words[0], 0] : inputs["word_spans"][0, words[-1], 1]]
        vector = functional.gelu(head.token(tokens)).mean(0)
        log_weight = head.weight_of(vector)[0] + torch.tensor(len(tokens)).log()
        votes.append(([words[0], words[-1] + 1], log_weight, head.correction(vector)))
    return votes


def test_a_run_of_sentences_is_the_weighted_mean_of_their_votes(encoder, processor):
    model = make_model("sentibert", encoder(), verdict_head_size=4)
    inputs = processor(REVIEW, return_tensors="pt")
    output = model(**inputs, output_hidden_states=True)
    votes = slow_votes(model, inputs, output.hidden_states[-1])
    model.verdict_head = None
    spans = output.node_spans[0].tolist()
    alone = model(**inputs).node_logits[0]
    joins = 0
    for node, (start, end) in enumerate(spans):
        held = [vote for vote in votes if start <= vote[0][0] and vote[0][1] <= end]
        expected = alone[node]
        if len(held) > 1:
            joins += 1
            shares = torch.stack([log_weight for _, log_weight, _ in held]).softmax(0)
            expected = shares @ torch.stack([alone[spans.index(span)] + correction for span, _, correction in held])
        torch.testing.assert_close(output.node_logits[0, node], expected)
    assert joins == 2
    torch.testing.assert_close(output.window_log_weights[0], torch.stack([vote[1] for vote in votes]).logsumexp(0))


def test_windows_meet_as_logits_under_their_weights_in_torch_and_in_numpy(judging, processor):
    inputs = processor([LONG, "good"], return_tensors="pt")
    windows = judging(**{name: values[0] for name, values in inputs.items()})
    expected = (windows.window_log_weights.softmax(0) @ windows.logits).softmax(0).tolist()
    assert len(windows.logits) > 2
    assert judging(**inputs).logits[0].softmax(0).tolist() == nearly(expected)
    assert list(Analyzer(judging, processor)(LONG).probabilities.values()) == nearly(expected)


def test_a_verdict_ignores_the_batch(judging, processor):
    analyzer = Analyzer(judging, processor)
    texts = [REVIEW, LONG, *TEXTS]
    assert [result.to_dict() for result in analyzer(texts)] == nearly(
        [analyzer(text).to_dict() for text in texts], 1e-4
    )


def test_an_untrained_head_weighs_windows_by_their_lengths(kind, encoder, processor):
    model = type(make_model(kind, encoder())).from_encoder(encoder(), verdict_head_size=4, head_size=8)
    inputs = processor(LONG, return_tensors="pt")
    sizes = inputs["attention_mask"][0].sum(-1) - 2
    assert model(**inputs).window_log_weights.exp().tolist() == pytest.approx(sizes.tolist(), rel=1e-5)


def test_a_bare_tokenizers_input_is_split_at_its_stops(judging, processor):
    judging.config.stop_token_ids = stop_token_ids(processor.tokenizer)
    assert sorted(processor.tokenizer.convert_ids_to_tokens(judging.config.stop_token_ids)) == ["!", ".", "?"]
    inputs = processor.tokenizer(["it is good!? bad. dull", "good."], padding=True, return_tensors="pt")
    spans = WindowBatch.build(judging.config, **inputs).sentence_spans
    assert spans.tolist() == [[[0, 5], [5, 7], [7, 8]], [[0, 2], [0, 0], [0, 0]]]


def test_a_verdict_head_travels_in_format_2(judging, processor, tmp_path):
    judging.save_pretrained(tmp_path / "model")
    processor.save_pretrained(tmp_path / "model")
    assert json.loads((tmp_path / "model" / "config.json").read_text())["format_version"] == 2
    code = "from transformers import pipeline\n"
    code += f'result = pipeline("sentiment-explanation", data, trust_remote_code=True)({LONG!r})'
    expected = Analyzer(judging, processor)(LONG).to_dict()
    assert run_without_sentitrace(code, str(tmp_path / "model"), tmp_path) == nearly(expected, 1e-4)


def test_new_classes_keep_the_weights_and_drop_the_corrections(encoder, processor):
    model = make_model("sentibert", encoder(), verdict_head_size=4)
    inputs = processor(REVIEW, return_tensors="pt")
    before = model(**inputs).window_log_weights
    model.replace_classifier(["bad", "good"])
    assert model(**inputs).window_log_weights.equal(before)
    assert model(**inputs).logits.shape == (1, 2)
    assert not model.verdict_head.correction.weight.any()


@pytest.mark.parametrize(
    ("sides", "run_side"),
    [
        (["positive", "neutral", "positive"], "positive"),
        (["neutral", "neutral", "neutral"], "neutral"),
        (["negative", "neutral", "positive"], None),
        (["negative", None, "negative"], None),
    ],
)
def test_sentences_keep_their_sides_and_a_run_has_one_if_they_agree(encoder, processor, sides, run_side):
    model = make_model("sentibert", encoder())
    labelled = zip(["the soup was GOOD", "It is dull!", "Not bad."], sides, strict=True)
    example = Example(REVIEW, "neutral", "", sentence_sides=tuple(pair for pair in labelled if pair[1]))
    make_row = RowMaker(processor, model.config)
    inputs = TreeCollator(processor)([make_row(example), make_row(Example("good " * 20, "neutral", ""))])
    del inputs["labels"], inputs["example_weights"]
    spans = torch.tensor([[[0, 5], [5, 9], [9, 12], [0, 12], [0, 2]]]).expand(2, -1, -1)
    targets = all_node_targets(WindowBatch.build(model.config, **inputs), spans)
    assert targets.tolist() == [[SIDE_TARGETS.get(side, -100) for side in [*sides, run_side, None]], [-100] * 5]


def test_one_bad_sentence_learns_to_outweigh_many_good_ones_across_windows(train, encoder, tmp_path):
    draws = random.Random(0)
    rows = []
    for number in range(240):
        sentences = [{"text": "It is good.", "label": "positive"}] * draws.randint(2, 6)
        if number % 2:
            sentences.insert(draws.randint(0, len(sentences)), {"text": "It is bad.", "label": "negative"})
        text = " ".join(sentence["text"] for sentence in sentences)
        rows.append({"text": text, "label": ["positive", "negative"][number % 2], "sentence_labels": sentences})
    (tmp_path / "reviews.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = ["--config_overrides", "head_size=16,verdict_head_size=16,window_size=16", "--num_train_epochs", 10]
    options += ["--learning_rate", 0.003, "--head_learning_rate", 0.01, "--eval_strategy", "no"]
    analyzer = sentitrace.load(train("sentibert", "--train_file", tmp_path / "reviews.jsonl", *options))
    result = analyzer("It is good. " * 9 + "It is bad. " + "It is good. " * 5)
    assert result.label == "negative"
    assert [sentence.label for sentence in result.sentences] == ["positive"] * 9 + ["negative"] + ["positive"] * 5
    assert "untrained_phrase_labels" in result.warning_codes


def test_bad_sentence_labels_are_refused_with_their_line(train, tmp_path):
    row = {"text": "Good. Bad.", "label": "a", "sentence_labels": [{"text": "Good.", "label": "5"}]}
    (tmp_path / "rows.jsonl").write_text('{"text": "Good.", "label": "b"}\n' + json.dumps(row))
    assert "line 2: sentence_labels must be" in train("sentibert", "--train_file", tmp_path / "rows.jsonl", fails=True)
