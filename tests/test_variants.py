"""The papers' other compositions, the plain encoder, word vectors, and partial supervision."""

import gzip
import json

import pytest
import torch
from tiny import ENCODERS, TEXTS, TREES, make_model
from transformers import AutoModel
from without_sentitrace import run_without_sentitrace

import sentitrace
from sentitrace import Analyzer, TreeCollator, TreeProcessor, read_penn
from sentitrace.configuration.configuration_sentibert import COMPOSITIONS
from sentitrace.corpora import word_vectors
from sentitrace.corpora.examples import Example
from sentitrace.corpora.word_vectors import read_word_vectors
from sentitrace.modeling.modeling_plain import PlainForSequenceClassification
from sentitrace.training.static_encoder import static_encoder
from sentitrace.training.tree_supervision import thin_labels

trees = [read_penn(tree) for tree in TREES]
VECTORS = "the 1 0 0\nsoup 0 1 0\nn't 0 0 1\nis .5 .5 0\ngood -1 2e-1 3\n"


def slow_gcn(network, vectors, tree):
    neighbours = [{node, *(child for child in children if child >= 0)} for node, children in enumerate(tree.children)]
    neighbours = [
        own | {other for other, theirs in enumerate(neighbours) if node in theirs}
        for node, own in enumerate(neighbours)
    ]
    for layer in network.layers:
        vectors = [
            layer(sum(vectors[other] / (len(own) * len(neighbours[other])) ** 0.5 for other in own)).relu()
            for own in neighbours
        ]
    return vectors


def slow_tree_lstm(network, vectors, tree):
    def compose(node):
        if node % 2 == 0:
            (admit, show, update), kept = network.word_gates(vectors[node]).chunk(3), 0
        else:
            (left, left_cell), (right, right_cell) = map(compose, tree.children[node])
            admit, show, update, keep_left, keep_right = network.phrase_gates(torch.cat([left, right])).chunk(5)
            kept = keep_left.sigmoid() * left_cell + keep_right.sigmoid() * right_cell
        cell = admit.sigmoid() * update.tanh() + kept
        return show.sigmoid() * cell.tanh(), cell

    return [compose(node)[0] for node in range(len(vectors))]


@pytest.mark.parametrize(
    ("composition", "slow"),
    [("mean", lambda network, vectors, tree: vectors), ("gcn", slow_gcn), ("tree_lstm", slow_tree_lstm)],
)
@torch.no_grad()
def test_a_baseline_composition_equals_its_equations(encoder, processor, composition, slow):
    model = make_model("sentibert", encoder(), composition=composition)
    logits = model(**processor(trees, return_tensors="pt")).node_logits
    for row, tree in enumerate(trees):
        features = processor(tree)
        tokens = model.composer.projection(model.encoder(torch.tensor([features.input_ids])).last_hidden_state[0])
        words = features.word_spans
        means = [tokens[words[start][0] : words[end - 1][1]].mean(0) for start, end in tree.spans]
        expected = model.classifier(torch.stack(slow(model.composer.network, means, tree)))
        torch.testing.assert_close(logits[row, : len(expected)], expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("composition", COMPOSITIONS)
def test_each_composition_trains_under_autocast_explains_and_reloads(encoder, processor, composition, tmp_path):
    model = make_model("sentibert", encoder(), composition=composition).train()
    with torch.autocast("cpu", torch.bfloat16):
        model(**TreeCollator(processor)(list(map(processor, trees)))).loss.backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.composer.parameters())
    assert any("to_children" in name for name in model.state_dict()) == (composition == "attention")
    model.save_pretrained(tmp_path)
    before, after = (Analyzer(one, processor)(TEXTS[1]) for one in (model, AutoModel.from_pretrained(tmp_path)))
    assert [one.polarity for one in after.phrases] == pytest.approx([one.polarity for one in before.phrases], abs=1e-5)
    assert "lovely" in after.to_svg()


@pytest.mark.parametrize("architecture", ENCODERS)
@torch.no_grad()
def test_the_plain_encoder_classifies_its_summary_token(encoder, architecture):
    model = PlainForSequenceClassification.from_encoder(encoder(architecture), num_labels=3)
    processor = TreeProcessor.from_pretrained(encoder(architecture), window_size=64)
    batches = processor(TEXTS, return_tensors="pt"), processor.tokenizer(TEXTS, padding=True, return_tensors="pt")
    for row, text in enumerate(TEXTS):
        states = model.encoder(**processor.tokenizer(text, return_tensors="pt")).last_hidden_state[0]
        expected = model.classifier(states[-1 if architecture == "xlnet" else 0])
        for batch in batches:
            torch.testing.assert_close(model(**batch).logits[row], expected, atol=1e-4, rtol=1e-4)


def test_a_plain_encoder_trains_through_the_script(train, treebank):
    out = train("plain", "--task_name", "sst5", "--data_dir", treebank, "--lora_rank", 2, "--do_eval")
    result = sentitrace.load(out)("The soup was lovely. " * 30)
    assert (result.sentiment is not None, result.phrases, len(result.sentences)) == (True, [], 30)
    assert "accuracy" in (out / "eval_results.json").read_text()


@pytest.mark.parametrize(
    "content",
    [
        VECTORS.encode(),
        f"5 3\n{VECTORS}".replace("\n", " \n").encode(),
        f"\ufeff{VECTORS}\n".replace("\n", "\r\n").encode(),
        VECTORS.replace(" ", "\t").encode(),
        gzip.compress(f"{VECTORS}the 9 9 9".encode(), mtime=0),
    ],
    ids=["glove", "word2vec", "windows", "tabs", "gzip"],
)
def test_vectors_are_read_in_either_format(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    words, vectors = read_word_vectors(tmp_path / "vectors")
    assert (words, vectors[0].tolist()) == (["the", "soup", "n't", "is", "good"], [1, 0, 0])
    assert vectors[-1].tolist() == pytest.approx([-1, 0.2, 3])


def test_rare_words_are_kept_only_if_wanted(tmp_path, monkeypatch):
    monkeypatch.setattr(word_vectors, "COMMONEST_WORDS", 2)
    (tmp_path / "vectors").write_text(f"{VECTORS}. . . 1 2 3\n")
    assert read_word_vectors(tmp_path / "vectors", {"good", ". . ."})[0] == ["the", "soup", "good", ". . ."]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"a 1 2\nb 1\n", "line 2"), (b"a 1 nan\n", "line 1"), (b"1 2\na \x01\xff\x02\x80", "binary"), (b"\n", "no word")],
)
def test_bad_vectors_are_refused(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_word_vectors(tmp_path / "vectors")


@pytest.fixture
def vectors(tmp_path):
    (tmp_path / "glove.txt").write_text(VECTORS)
    return tmp_path / "glove.txt"


def test_the_vocabulary_comes_from_the_file_and_the_training_texts(vectors):
    encoder, tokenizer = static_encoder(vectors, ["Tasty soup", "tasty once"])
    assert tokenizer.tokenize("The soup isn't tasty once") == ["the", "soup", "is", "n't", "tasty", "<unk>"]
    soup, tasty = encoder.embeddings.weight[tokenizer.convert_tokens_to_ids(["soup", "tasty"])]
    assert soup.tolist() == [0, 1, 0]
    assert 0 < tasty.abs().max() <= 0.25


def test_a_model_on_vectors_loads_like_the_others(train, kind, vectors, treebank, tmp_path):
    out = train(kind, "--task_name", "sst5", "--data_dir", treebank, "--preset", "paper", start=vectors)
    vectors.unlink()
    analyzer, text = sentitrace.load(out), "The soup isn't good ☃."
    assert analyzer.model.config.head_size == {"tracenet": 50, "sentibert": 768}[kind]
    code = (
        "from transformers import pipeline\n"
        "result = [pipeline(task, 'out', trust_remote_code=True)([data])[0]['label']\n"
        "          for task in ('sentiment-explanation', 'text-classification')]"
    )
    assert run_without_sentitrace(code, text, tmp_path) == [analyzer(text).label] * 2


def test_a_share_of_the_phrase_labels_is_kept_with_every_root():
    examples = [Example.from_tree(trees[0], "here")] * 200
    kept = {share: [row.tree.labels for row in thin_labels(examples, share, 1)] for share in (0, 0.25, 0.5, 1)}
    for share, rows in kept.items():
        assert {labels[trees[0].root] for labels in rows} == {"3"}
        assert sum(label is not None for labels in rows for label in labels) / 200 == pytest.approx(
            1 + 8 * share, abs=0.3
        )
    assert all(
        few in (None, many) for rows in zip(kept[0.25], kept[0.5], strict=True) for few, many in zip(*rows, strict=True)
    )


def test_without_phrase_labels_the_parser_still_learns(train, treebank):
    out = train("sentibert", "--task_name", "sst5", "--data_dir", treebank, "--phrase_label_share", 0)
    (warning,) = sentitrace.load(out)("dull").warnings
    assert "phrase labels are untrained" in warning


def test_another_models_parser_teaches_the_trees(train, treebank, checkpoints, tmp_path):
    teacher = train("sentibert", "--task_name", "sst5", "--data_dir", treebank, out="teacher")
    rows = [{"text": text, "label": index % 2} for index, text in enumerate([*TEXTS, "It is good. " * 40] * 2)]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    options = ["sentibert", "--train_file", tmp_path / "rows.json", "--parser"]
    assert "learned from trees" in train(*options, checkpoints["sentibert"], fails=True)
    assert sentitrace.load(train(*options, teacher)).model.span_scorer.is_trained.all()
