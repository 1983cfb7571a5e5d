import itertools
import random
import shutil

import pytest
import torch
from entmax import sparsemax_loss as their_sparsemax_loss
from hypothesis import given
from hypothesis import strategies as st
from nearly import nearly
from peft import LoraConfig, get_peft_model
from tiny import TEXTS, make_model
from transformers import AutoModel
from without_sentitrace import run_without_sentitrace

import sentitrace
from sentitrace import Analyzer
from sentitrace.inference.deletion import delete_words
from sentitrace.tokenization_tree.markup import resolve_markup
from sentitrace.tokenization_tree.text_reader import TextReader
from sentitrace.tokenization_tree.words import split_words
from sentitrace.training.heads.effects import draw_sets
from sentitrace.training.heads.locator import sparsemax_loss


def effects(result):
    return [word.effect for word in result.words]


@pytest.mark.parametrize(
    ("text", "deleted", "expected"),
    [
        ("not good, sadly", [1], "not, sadly"),
        ("I don't care", [2], "I do care"),
        ("I don't care", [1], "I not care"),
        ("I can't fault it", [2], "I can fault it"),
        ("I can’t fault it", [1], "I not fault it"),
        ("It won&#39;t start", [2], "It will start"),
        ("I can't", [0], "can't"),
        ("shouldn't've gone", [1], "should have gone"),
        ("the hotel's bar", [1], "the bar"),
        ("gonna win", [0], "to win"),
        ("这个很好吃", [2], "这个好吃"),
        ("好，WiFi差", [1], "好WiFi差"),
        ("好吃 不贵", [2], "好吃 贵"),
        ("让ta等", [0], "ta等"),
        ("ดี ไม่แพง", [1], "ดี แพง"),
        ("น้ำดีไหม", [1], "น้ำไหม"),
        ("अच्छा,खाना", [1], "अच्छा खाना"),
        ("جيدٌ\u200f،نظيف", [1], "جيدٌ\u200f نظيف"),
        ("Bien, l'hôtel", [2], "Bien, hôtel"),
        ("à l'hôtel calme", [2], "à l' calme"),
        ("(l'hôtel)", [1], "(hôtel)"),
        ("well(good)bad", [1, 2, 3], "well bad"),
        ("  a b", [0], "b"),
        ("a", [0], ""),
    ],
)
def test_deleting_words_keeps_the_spacing_of_the_rest(text, deleted, expected):
    plain = resolve_markup(text)
    words = [plain.original(word) for word in split_words(plain.text)]
    assert delete_words(text, words, deleted) == expected


@given(st.text("ab1 ,.'()😀好", max_size=20), st.sets(st.integers(0, 9)))
def test_deleting_words_loses_those_and_no_others(text, deleted):
    words = split_words(text)
    kept = "".join(text[start:end] for index, (start, end) in enumerate(words) if index not in deleted)
    assert delete_words(text, words, deleted).replace(" ", "") == kept


@pytest.mark.parametrize("is_ordered", [True, False])
def test_exact_effects_equal_leaving_out_each_word(kind, encoder, processor, is_ordered):
    labels = {} if is_ordered else {"id2label": {0: "joy", 1: "anger", 2: "fear"}}
    analyzer, words = Analyzer(make_model(kind, encoder(), **labels), processor), ["the", "soup", "was", "lovely"]
    whole = analyzer(" ".join(words), exact=True)
    others = analyzer([" ".join(rest) for rest in itertools.combinations(words, 3)])[::-1]
    falls = [
        whole.polarity - one.polarity if is_ordered else whole.score - one.probabilities[whole.label] for one in others
    ]
    assert effects(whole) == pytest.approx(falls, abs=1e-5)


def test_a_lone_word_has_the_whole_polarity_as_its_exact_effect(model, processor):
    lone, blank = Analyzer(model, processor)(["good", ""], exact=True)
    assert (effects(lone), blank.label) == (pytest.approx([lone.polarity], abs=1e-6), None)


def test_fitting_finds_the_deciding_word_and_changes_no_prediction(runs, fitted, kind):
    texts = ["it was the good film and soup", "bad soup is the film it was"]
    results = sentitrace.load(fitted, device="cpu")(texts)
    for result, before, (place, sign) in zip(
        results, sentitrace.load(runs / kind)(texts), [(3, 1), (0, -1)], strict=True
    ):
        assert result.probabilities == nearly(before.probabilities)
        assert sign * effects(result)[place] == max(map(abs, effects(result))) > 0.3
        if kind == "tracenet":
            assert result.words[place].weight == max(word.weight for word in result.words)


@pytest.mark.parametrize("verdict_head_size", [0, 4])
@pytest.mark.parametrize("labels", [["bad", "good"], ["1", "2", "5"], ["joy", "anger", "fear"]], ids=str)
def test_effects_add_up_to_the_prediction_less_that_of_no_words(kind, encoder, processor, labels, verdict_head_size):
    model = make_model(kind, encoder(), id2label=dict(enumerate(labels)), verdict_head_size=verdict_head_size)
    model._new_effect_head(8).record_fit(model)
    values = model.config.label_values
    for result in Analyzer(model, processor)([*TEXTS, " ".join(TEXTS * 3)]):
        total = result.score - 1 / len(labels) if values is None else result.polarity - sum(values) / len(values)
        assert sum(effects(result)) == pytest.approx(total, abs=1e-5)


def test_deleted_sets_have_every_size_and_whole_clauses(processor):
    (window,) = TextReader(processor.tokenizer, 64).windows("The soup was good, it was not dull. Bad film")
    sets = [sorted(words) for words in draw_sets(window, 400, random.Random(0))]
    assert set(map(len, sets)) == set(range(1, 12))
    assert all(sets.count(clause) > 10 for clause in ([0, 1, 2, 3, 4], [5, 6, 7, 8, 9], [10, 11]))
    assert all(sorted(first + second) == list(range(12)) for first, second in zip(sets[::2], sets[1::2], strict=True))


@pytest.mark.parametrize("exact", [False, True])
def test_a_windows_effects_shrink_with_its_share_of_the_text(fitted, exact):
    first, second = "It is good. " * 15, "Not bad the film."
    whole, one, two = sentitrace.load(fitted, device="cpu")([first + second, first, second], exact=exact)
    expected = [effect * 60 / 65 for effect in effects(one)] + [effect * 5 / 65 for effect in effects(two)]
    assert effects(whole) == pytest.approx(expected, abs=1e-4)


def test_effects_take_one_encoder_pass_and_ignore_the_batch(fitted):
    analyzer, rows = sentitrace.load(fitted, device="cpu"), []
    analyzer.model.encoder.register_forward_hook(lambda _, __, output: rows.extend(output.last_hidden_state))
    together = analyzer(TEXTS)
    assert len(rows) == len(TEXTS)
    assert list(map(effects, together)) == nearly([effects(analyzer(text)) for text in TEXTS], 1e-4)


def test_effects_travel_with_the_checkpoint(fitted, tmp_path):
    code = "from transformers import pipeline\n"
    code += 'result = pipeline("sentiment-explanation", data, trust_remote_code=True)("it is bad")'
    expected = sentitrace.load(fitted)("it is bad").to_dict()
    assert run_without_sentitrace(code, str(fitted), tmp_path) == nearly(expected, 1e-4)


@pytest.mark.parametrize("part", ["encoder", "classifier"])
def test_one_small_step_of_any_training_makes_effects_stale(fitted, processor, part, tmp_path):
    model = AutoModel.from_pretrained(fitted)
    model(**processor("good", return_tensors="pt"), labels=torch.tensor([0])).loss.backward()
    assert None not in effects(Analyzer(model, processor)("good"))
    torch.optim.AdamW(getattr(model, part).parameters(), 1e-5).step()
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    for analyzer in (Analyzer(model, processor), sentitrace.load(tmp_path)):
        result = analyzer("good")
        assert (effects(result), result.warning_codes[-1]) == ([None], "stale_effects")
        exact = analyzer("good", exact=True)
        assert None not in effects(exact)
        assert "stale_effects" not in exact.warning_codes


def test_an_adapter_or_reordered_classes_make_effects_stale(fitted, processor):
    adapted, reordered = (AutoModel.from_pretrained(fitted) for _ in range(2))
    get_peft_model(adapted, LoraConfig(target_modules=["value"]))
    reordered.config.label_values.reverse()
    assert [effects(Analyzer(model, processor)("good")) for model in (adapted, reordered)] == [[None], [None]]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
def test_a_change_of_precision_keeps_effects(fitted, processor, dtype, tmp_path):
    cast = AutoModel.from_pretrained(fitted).to(dtype)
    cast.save_pretrained(tmp_path)
    loaded = [AutoModel.from_pretrained(fitted, dtype=dtype), AutoModel.from_pretrained(tmp_path, dtype=torch.float32)]
    assert all(effects(Analyzer(model, processor)("it is good"))[2] > 0 for model in (cast, *loaded))


def test_our_training_fits_effects_again_unless_told_not_to(train, runs, fitted, kind, caplog):
    options = ["--train_file", runs / "reviews.csv", "--max_train_samples", 40]
    assert effects(sentitrace.load(train(kind, *options, "--no_refit_heads", start=fitted))("good")) == [None]
    assert "--fit_effects fits new ones" in caplog.text
    assert effects(sentitrace.load(train(kind, *options, start=fitted, out="new"))("good"))[0] > 0


def test_fitting_in_place_updates_the_model_and_its_adapter(train, command, runs, tmp_path):
    out = train("tracenet", "--train_file", runs / "reviews.csv", "--lora_rank", 2)
    options = ["--train_file", runs / "texts.txt", "--max_train_samples", 30, "--fit_effects"]
    command("train", "--model_name_or_path", out, *options, "--output_dir", out)
    merged, adapter = (effects(sentitrace.load(folder)("it is good")) for folder in (out, out / "adapter"))
    assert adapter == pytest.approx(merged, abs=2e-3)
    assert None not in merged
    other = shutil.copytree(out, tmp_path / "other")
    assert "already holds a model" in command(
        "train", "--model_name_or_path", out, *options, "--output_dir", other, fails=True
    )
    options += ["--max_train_samples", 3, "--output_dir", out]
    assert "20 or more distinct texts" in command("train", "--model_name_or_path", out, *options, fails=True)


def test_the_locator_loss_is_the_sparsemax_loss():
    torch.manual_seed(0)
    scores, classes = torch.randn(4, 6), torch.tensor([0, 2, 5, 2])
    loss = sparsemax_loss(scores, torch.eye(6)[classes], torch.ones(4, 6, dtype=torch.bool))
    torch.testing.assert_close(loss, their_sparsemax_loss(scores, classes).mean())


def test_the_terminal_shows_effects(command, fitted):
    for options in ([], ["--exact"]):
        assert "effects  bad -" in command("explain", "the soup is bad", "--model", fitted, *options)
