import math

import pytest
import torch
from tiny import ENCODERS, TEXTS, TREES, make_model, save_encoder
from torch.nn.functional import cross_entropy, gelu, selu
from transformers import AutoModelForMaskedLM

from sentitrace import Analyzer, SentiBertForPhraseClassification, Tree, TreeCollator, read_penn
from sentitrace.modeling.cky import decode_trees
from sentitrace.modeling.masked_lm import draw_masks
from sentitrace.modeling.span_parser import parser_loss
from sentitrace.modeling.window_batch import WindowBatch

trees = [read_penn(tree) for tree in TREES]


def attend(correlation, query, keys):
    w1, w2, w3 = correlation.query.weight, correlation.key.weight, correlation.bilinear.weight.T
    shares = torch.stack([torch.tanh(selu(w1 @ query) @ w3 @ selu(w2 @ key) / 4) for key in keys]).softmax(0)
    return sum(share * key for share, key in zip(shares, keys, strict=True)), shares


def feed_forward(layers, first, second):
    return selu(layers[3](selu(layers[0](torch.cat([first, second])))))


def slow_sentibert(model, states, word_spans, tree):
    """Equations 1 to 3, node by node. Yields each node's logits and its two attentions."""
    one, two = model.composer.to_tokens, model.composer.to_children
    tokens = [model.composer.projection(state) for state in states]
    covered = [tokens[word_spans[start][0] : word_spans[end - 1][1]] for start, end in tree.spans]
    first, to_tokens = [], []
    for own in covered:
        query = sum(own) / len(own)
        summary, shares = attend(one.correlation, query, own)
        first.append(feed_forward(one.feed_forward, query, summary))
        to_tokens.append(shares)
    for node, children in enumerate(tree.children):
        left, right = ([] if child < 0 else [first[child]] if child % 2 else covered[child] for child in children)
        summary, shares = attend(two.correlation, first[node], [*left, first[node], *right])
        phrase = feed_forward(two.feed_forward, first[node], summary)
        for layer in two.outputs:
            phrase = two.norm(gelu(layer(phrase)))
        to_children = torch.stack([part.sum() for part in shares.split([len(left), 1, len(right)])])
        yield model.classifier(phrase), to_tokens[node], to_children


@torch.no_grad()
def test_the_model_equals_the_equations(encoder, processor):
    model = make_model("sentibert", encoder())
    output = model(**processor(trees, return_tensors="pt"), output_attentions=True)
    for row, tree in enumerate(trees):
        features = processor(tree)
        states = model.encoder(torch.tensor([features.input_ids])).last_hidden_state[0]
        for node, (logits, to_tokens, to_children) in enumerate(
            slow_sentibert(model, states, features.word_spans, tree)
        ):
            attention = output.attention_to_tokens[row, node]
            torch.testing.assert_close(output.node_logits[row, node], logits, atol=1e-4, rtol=1e-4)
            torch.testing.assert_close(attention[attention > 0], to_tokens)
            torch.testing.assert_close(output.attention_to_children[row, node], to_children)
        assert output.logits[row].equal(output.node_logits[row, tree.root])


@pytest.mark.parametrize(("root", "phrase", "word"), [(3, 1, 0.3), (1, 1, 0)])
@pytest.mark.parametrize("labels", [None, [4, 4, 4]])
def test_the_phrase_loss_is_a_weighted_mean_over_nodes(encoder, processor, root, phrase, word, labels):
    weights = {"root_loss_weight": root, "phrase_loss_weight": phrase, "word_loss_weight": word}
    model = make_model("sentibert", encoder(), parser_loss_weight=0, **weights)
    output = model(**processor(trees, return_tensors="pt"), labels=labels and torch.tensor(labels))
    terms = []
    for row, tree in enumerate(trees):
        for node, label in enumerate(tree.labels):
            target = labels[row] if labels and node == tree.root else int(label)
            weight = root if node == tree.root else phrase if node % 2 else word
            terms.append((weight, cross_entropy(output.node_logits[row, node], torch.tensor(target))))
    torch.testing.assert_close(output.loss, sum(w * loss for w, loss in terms) / sum(w for w, _ in terms))


def test_the_parser_loss_sums_every_span_of_the_rows_with_trees(processor):
    batch = WindowBatch(**processor([*trees[:2], "no tree here at all"], return_tensors="pt"))
    torch.manual_seed(0)
    logits = torch.randn(3, 5, 5)
    total = sum(
        math.log1p(math.exp(logits[row, start, end - 1] * (-1 if (start, end) in tree.spans else 1)))
        for row, tree in enumerate(trees[:2])
        for start in range(len(tree.words))
        for end in range(start + 2, len(tree.words) + 1)
    )
    assert parser_loss(logits, batch.node_spans, batch).item() == pytest.approx(total / 9)


def every_tree(start, end):
    if end - start == 1:
        yield [(start, end)]
    for split in range(start + 1, end):
        for left in every_tree(start, split):
            for right in every_tree(split, end):
                yield [*left, (start, end), *right]


@pytest.mark.parametrize("seed", range(5))
def test_cky_equals_exhaustive_search(seed):
    torch.manual_seed(seed)
    lengths, scores = torch.randperm(7) + 1, torch.randn(7, 7, 7)
    spans, children = decode_trees(scores, lengths)
    for row, length in enumerate(lengths.tolist()):
        table = scores[row].tolist()
        best = max(every_tree(0, length), key=lambda tree: sum(table[i][j - 1] for i, j in tree if j - i > 1))
        tree, padding = Tree.from_spans("x" * length, dict.fromkeys(best)), 2 * (7 - length)
        assert list(map(tuple, spans[row].tolist())) == best + [(0, 0)] * padding
        assert list(map(tuple, children[row].tolist())) == tree.children + [(-1, -1)] * padding


def test_every_sentence_is_a_node(encoder, processor):
    output = make_model("sentibert", encoder())(**processor("It is bad. Is it good? No. Not it", return_tensors="pt"))
    assert {(0, 4), (4, 8), (8, 10), (10, 12), (0, 12)} <= set(map(tuple, output.node_spans[0].tolist()))


def test_rows_with_and_without_trees_share_a_batch(encoder, processor):
    model, rows = make_model("sentibert", encoder()), [trees[0], TEXTS[1], "It is good. " * 30]
    together = model(**processor(rows, return_tensors="pt"), labels=torch.tensor([3, 1, 0]))
    alone = torch.cat([model(**processor(row, return_tensors="pt")).logits for row in rows])
    torch.testing.assert_close(together.logits.softmax(-1), alone.softmax(-1))
    assert together.loss.isfinite()


def test_every_parameter_learns_and_training_is_recorded(encoder, processor):
    model = make_model("sentibert", encoder(), masked_lm=True)
    batch = processor(trees * 8, return_tensors="pt")
    model(**batch)
    assert Analyzer(model, processor)("good").warning_codes == ["untrained_trees", "untrained_phrase_labels"]
    model.train()(**batch).loss.backward()
    idle = [name for name, parameter in model.named_parameters() if parameter.grad is None or not parameter.grad.any()]
    assert idle == []
    assert Analyzer(model, processor)("good").warnings == []


def test_new_labels_replace_only_the_classifier(encoder, processor, tmp_path):
    model = make_model("sentibert", encoder()).train()
    model(**processor(trees, return_tensors="pt"))
    model.save_pretrained(tmp_path)
    before = {name: tensor.clone() for name, tensor in model.state_dict().items() if "classifier" not in name}
    model.replace_classifier(["bad", "good"])
    reloaded = type(model).from_pretrained(tmp_path, id2label={0: "bad", 1: "good"}, ignore_mismatched_sizes=True)
    for changed in (model, reloaded):
        assert all(tensor.equal(changed.state_dict()[name]) for name, tensor in before.items())
        assert (changed.config.label_values, changed.config.label2id) == ([-1, 1], {"bad": 0, "good": 1})
        (warning,) = Analyzer(changed, processor)("good").warnings
        assert "phrase labels are untrained" in warning


def test_masks_take_whole_words_at_their_rates(processor):
    torch.manual_seed(0)
    batch = WindowBatch(**TreeCollator(processor, ["lovely"])([processor("the lovely film")] * 20_000))
    corrupted, chosen = draw_masks(batch, mask_token_id=4, vocab_size=10_000)
    assert chosen.float().mean(0).tolist() == pytest.approx([0, 0.15, 0.2, 0.2, 0.15, 0], abs=0.01)
    assert chosen[:, 2].equal(chosen[:, 3])
    assert corrupted[~chosen].equal(batch.input_ids[~chosen])
    assert (corrupted[chosen] == 4).float().mean() == pytest.approx(0.8, abs=0.02)
    assert (corrupted == batch.input_ids)[chosen].float().mean() == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("architecture", [name for name in ENCODERS if name != "xlnet"])
@torch.no_grad()
def test_the_language_model_head_starts_as_the_encoders_own(architecture, tmp_path):
    original = AutoModelForMaskedLM.from_pretrained(save_encoder(architecture, tmp_path, AutoModelForMaskedLM))
    for parameter in original.parameters():
        parameter.add_(0.3 * torch.randn_like(parameter))
    original.save_pretrained(tmp_path)
    model = SentiBertForPhraseClassification.from_encoder(tmp_path, preset="paper", head_size=8)
    tokens = torch.tensor([[0, 9, 8, 7, 2]])
    states, embeddings = model.encoder(tokens).last_hidden_state[0], model.get_input_embeddings().weight
    loss = model.masked_lm_head(states, embeddings, tokens[0])
    # Our layer norm's epsilon differs from some encoders'.
    torch.testing.assert_close(loss, original(tokens, labels=tokens).loss, atol=1e-3, rtol=0)
