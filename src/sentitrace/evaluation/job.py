"""One run of `sentitrace evaluate`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..common.errors import InputError
from ..corpora.examples import Example, usable
from ..corpora.labelled_files import read_examples
from ..corpora.rationales import read_rationales
from ..corpora.tasks import check_task_suits, load_task, task_measure
from ..inference.explainer import Explainer
from ..loading.choice import ModelChoice, find_device
from ..loading.models import MODEL_CLASSES, stored_model_type
from ..loading.stock_classifier import StockClassifier, load_stock_classifier
from ..tables.columns import Columns
from .analyses import analyse, check_can_analyse
from .attacks import make_attacks
from .faithfulness import choose_cases, score_explanations
from .label_matching import match_labels
from .robustness import Contestant, compare, score_attacks, words_of
from .scoring import score


def _load(choice: ModelChoice) -> Explainer:
    if stored_model_type(choice.name, choice.revision) in MODEL_CLASSES:
        return Explainer(*choice.load())
    if choice.backend != "torch":
        raise InputError(f"The {choice.backend} backend needs a model of ours, which '{choice.name}' is not.")
    device = find_device(choice.device)
    model, tokenizer = load_stock_classifier(str(choice.name), choice.revision)
    return Explainer(model.to(device), tokenizer)


@dataclass
class EvaluationJob:
    """The data, which is a task's split or a file, and what to measure on it. The fields are the command's options."""

    task: str | None = None
    data_dir: Path | None = None
    split: str | None = None
    file: Path | None = None
    columns: Columns = Columns()
    analysis: bool = False
    attacks: bool = False
    against: str | None = None
    draws: int = 10
    vectors: Path | None = None
    sentiwordnet: Path | None = None
    explanations: bool = False
    max_explained: int = 100

    def __post_init__(self) -> None:
        if (self.task is None) == (self.file is None):
            raise InputError("Give either --task or --file.")
        if (self.data_dir or self.split) if self.file else self.columns != Columns():
            raise InputError("--data-dir and --split go with --task; --text-column and --label-column go with --file.")
        if (self.vectors or self.sentiwordnet) and not self.attacks:
            raise InputError("--vectors and --sentiwordnet go with --attacks.")
        self.needs_labels = self.analysis or self.attacks or self.against is not None or not self.explanations

    def _read(self, split: str) -> list[Example]:
        if self.file is not None:
            return read_examples(self.file, self.columns, needs_labels=self.needs_labels)
        return load_task(str(self.task), self.data_dir, [split]).splits[split]

    def _contestant(self, explainer: Explainer, labelled: list[Example]) -> Contestant:
        examples, judge = match_labels(explainer.model.config, labelled)
        return Contestant(explainer, examples, replace(judge, measure=task_measure(self.task)))

    def run(self, choice: ModelChoice, batch_size: int) -> dict[str, Any]:
        """The scores. Everything that can be refused is refused before any scoring."""
        examples = self._read(self.split or "test")
        labelled = usable(examples) if self.needs_labels or any(example.label for example in examples) else []
        rationales = read_rationales(self.file, self.columns) if self.file and self.explanations else {}
        explainer = _load(choice)
        check_task_suits(self.task, explainer.model.config.model_type)
        if self.analysis:
            check_can_analyse(explainer.model.config, labelled)
        if self.explanations and isinstance(explainer.model, StockClassifier):
            raise InputError(f"--explanations needs a model of ours, which '{choice.name}' is not.")
        explainers = [explainer, *([_load(replace(choice, name=self.against, revision=None))] if self.against else [])]
        contestants = [self._contestant(one, labelled) for one in explainers] if labelled else []
        # A tree may lack its root's label, and then it has no text to be right about.
        by_text = [replace(one, examples=[row for row in one.examples if row.label]) for one in contestants]
        if (self.attacks or self.against) and not by_text[0].examples:
            raise InputError("--attacks and --against need labels for whole texts.")
        if self.attacks:
            training = map(words_of, self._read("train") if self.task else labelled)
            attacks = make_attacks(training, map(words_of, labelled), self.vectors, self.sentiwordnet)

        scores = score(explainer, contestants[0].examples, contestants[0].judge, batch_size) if labelled else {}
        if self.against:
            clean = compare(by_text, [[example.text for example in by_text[0].examples]], batch_size)
            scores["against"] = {"accuracy": clean["against"], "p_value": clean["p_value"]}
        if self.analysis:
            scores["analysis"] = analyse(explainer, contestants[0].examples, contestants[0].judge, batch_size)
        if self.attacks:
            scores["attacks"] = score_attacks(by_text, attacks, self.draws, batch_size)
        if self.explanations:
            cases = choose_cases(explainer, [example.text for example in examples], self.max_explained, batch_size)
            scores["explanations"] = score_explanations(explainer, cases, rationales, batch_size)
        return scores
