import json
from dataclasses import replace
from statistics import fmean

import pytest

import sentitrace
from sentitrace import Tree
from sentitrace.evaluation.explanations import rankings
from sentitrace.evaluation.explanations.faithfulness import average_precision, choose_cases
from sentitrace.loading.choice import ModelChoice

TEXT = "it is the good soup and it is the film"


def test_average_precision():
    assert average_precision([2, 0, 1], [False, True, True]) == pytest.approx((1 + 2 / 3) / 2)
    assert average_precision([1, 0], [True, True]) == average_precision([0], [True]) == 1


def test_explanation_measures_equal_a_count_by_hand(command, fitted, kind, tmp_path):
    annotations = []
    for marked in ({3}, {3, 4}, {0, 3}):
        annotations.append({"mask": [index in marked for index in range(10)]})
    (tmp_path / "marked.jsonl").write_text(json.dumps({"text": TEXT, "annotations": annotations}))
    options = ["evaluate", fitted, "--file", tmp_path / "marked.jsonl", "--explanations"]
    methods = json.loads(command(*options, "--json"))["explanations"]["methods"]
    locators = ["locator_1", "locator_2", "locator_3"] if kind == "tracenet" else []
    assert list(methods) == ["effects", *locators, "random", "leave_one_out", "integrated_gradients", "shap"]
    faithful = dict.fromkeys(("effects", "leave_one_out", "shap"), 1)
    assert {name: methods[name]["agreement"] for name in faithful} == faithful

    analyzer = sentitrace.load(fitted)
    whole = analyzer(TEXT)
    ranking = sorted(range(10), key=lambda index: -whole.words[index].effect)

    def fall(gone):
        kept = [word for index, word in enumerate(TEXT.split()) if index not in gone]
        return whole.polarity - analyzer(" ".join(kept)).polarity

    def masked_fall(gone):
        inputs = analyzer.processor(TEXT, return_tensors="pt").to(analyzer.model.device)
        inputs.input_ids[0, [index + 1 for index in gone]] = analyzer.processor.tokenizer.mask_token_id
        shares = analyzer.model(**inputs).logits[0].softmax(-1).tolist()
        return whole.polarity - (shares[2] - shares[0])

    for prefix, measure in {"": fall, "masked_": masked_fall}.items():
        without_top = fmean(measure(ranking[:count]) for count in (1, 2, 5))
        without_rest = fmean(measure(ranking[count:]) for count in (1, 2, 5))
        assert methods["effects"][f"{prefix}comprehensiveness"] == pytest.approx(without_top, abs=1e-4)
        assert methods["effects"][f"{prefix}sufficiency"] == pytest.approx(without_rest, abs=1e-4)
    assert "leave_one_out" in command(*options)


def test_integrated_gradients_add_up_to_the_gap_from_a_masked_text(fitted, monkeypatch):
    """The tiny model turns so sharply along the path that the usual few steps can miss it."""
    monkeypatch.setattr(rankings, "INTEGRATION_STEPS", 400)
    explainer = ModelChoice(fitted, "cpu").load()
    (case,) = choose_cases(explainer, [TEXT], 1)
    (scores,) = rankings.available_methods(explainer)["integrated_gradients"](explainer, [case])
    baseline = rankings.masked(explainer, case.window, range(10))
    if case.tree is not None:
        spans = map(tuple, case.tree.spans.tolist())
        baseline = replace(baseline, tree=Tree.from_spans(TEXT.split(), dict.fromkeys(spans)))
    (output,) = explainer.run([baseline])
    assert sum(scores) == pytest.approx(case.strength - output.probabilities @ case.direction, abs=0.02)
    assert scores.index(max(scores)) == 3


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("marked.csv", "text,selected_text\nit is good,good\nit is bad,awful\n", 3),
        ("marked.csv", "text,annotations\nit is good,good\n", 2),
        ("marked.jsonl", '{"text": "it is good", "annotations": [{"mask": [0, 1]}]}', 1),
        ("marked.jsonl", '{"text": "it is good", "annotations": [[0, 0, 1]]}', 1),
    ],
    ids=["absent-stretch", "no-list", "short-mask", "no-mask"],
)
def test_a_rationale_that_does_not_fit_names_its_line(command, checkpoints, tmp_path, name, content, line):
    (tmp_path / name).write_text(content)
    error = command("evaluate", checkpoints["sentibert"], "--file", tmp_path / name, "--explanations", fails=True)
    assert f"{name}, line {line}: the rationale does not fit" in error
