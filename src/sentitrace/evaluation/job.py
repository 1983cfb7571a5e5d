"""One run of `sentitrace evaluate`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from ..common.errors import InputError
from ..common.problems import SINGLE_LABEL
from ..corpora.examples import Example, usable
from ..corpora.labelled_files import read_examples
from ..corpora.marked_texts import read_marked_texts
from ..corpora.rationales import Rationales, read_rationales
from ..corpora.tasks import check_task_suits, load_task, task_measure
from ..inference.explainer import Explainer
from ..inference.opinions import check_has_opinions
from ..loading.choice import ModelChoice
from ..tables.columns import Columns
from .explanations.faithfulness import choose_cases, score_explanations
from .explanations.rankings import can_explain
from .label_matching import match_labels
from .opinions import score_opinions
from .papers.analyses import analyse, check_can_analyse
from .papers.attacks import Attack, make_attacks
from .papers.robustness import Contestant, score_attacks, score_rival, words_of
from .results import Scores
from .scoring import explain_all, report_classes, score

logger = logging.getLogger(__name__)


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
    opinions: bool = False

    def __post_init__(self) -> None:
        if [self.task, self.file].count(None) != 1:
            raise InputError("Give either --task or --file.")
        has_task_options = bool(self.data_dir or self.split)
        has_file_options = self.columns != Columns()
        if (self.file and has_task_options) or (not self.file and has_file_options):
            raise InputError("--data-dir and --split go with --task; the options of columns go with --file.")
        if (self.vectors or self.sentiwordnet) and not self.attacks:
            raise InputError("--vectors and --sentiwordnet go with --attacks.")
        has_other_measures = self.analysis or self.attacks or self.against or self.explanations
        if self.opinions and (self.task or has_file_options or has_other_measures):
            raise InputError("--opinions takes a --file of marked texts, and no columns or other measures.")

    def run(self, choice: ModelChoice, batch_size: int) -> Scores:
        """The scores. Everything that can be refused is refused before any scoring."""
        if self.opinions and self.file is not None:
            return self._score_opinions(self.file, choice, batch_size)
        examples = self._read(self.split or "test")
        labelled = self._keep_labelled(examples)
        rationales = self._read_rationales()
        explainer = choice.load_any_classifier(batch_size)
        self._check_model(explainer, choice, labelled)

        scores: Scores = {}
        if labelled:
            contestants = [self._contestant(str(choice.name), explainer, labelled)]
            if self.against:
                rival = replace(choice, name=self.against, revision=None).load_any_classifier(batch_size)
                contestants.append(self._contestant(self.against, rival, labelled))
            scores = self._score_labels(contestants)
        if self.explanations:
            cases = choose_cases(explainer, [example.text for example in examples], self.max_explained)
            scores["explanations"] = score_explanations(explainer, cases, rationales)
        return scores

    def _score_opinions(self, file: Path, choice: ModelChoice, batch_size: int) -> Scores:
        texts = read_marked_texts(file)
        explainer = choice.load(batch_size)
        check_has_opinions(explainer.info, "--opinions")
        return score_opinions(explainer, texts)

    @property
    def _needs_labels(self) -> bool:
        """Only explanations can be measured without them."""
        return self.analysis or self.attacks or self.against is not None or not self.explanations

    def _read(self, split: str) -> list[Example]:
        if self.file is not None:
            return read_examples(self.file, self.columns, needs_labels=self._needs_labels)
        return load_task(str(self.task), self.data_dir, [split]).splits[split]

    def _keep_labelled(self, examples: Sequence[Example]) -> list[Example]:
        if self._needs_labels or any(example.label for example in examples):
            return usable(examples)
        return []

    def _read_rationales(self) -> Rationales:
        if self.file and self.explanations:
            return read_rationales(self.file, self.columns)
        return {}

    def _check_model(self, explainer: Explainer, choice: ModelChoice, labelled: Sequence[Example]) -> None:
        check_task_suits(self.task, has_trees=explainer.info.has_trees)
        info = explainer.info
        if (self.analysis or self.attacks or self.against) and (info.problem != SINGLE_LABEL or info.reads_pairs):
            raise InputError("--analysis, --attacks and --against need a model that gives one class to one text.")
        if self.explanations and info.reads_pairs:
            raise InputError("--explanations needs a model of single texts.")
        if self.analysis:
            check_can_analyse(explainer.info, labelled)
        if self.explanations and not can_explain(explainer):
            raise InputError(f"--explanations needs a model of ours, which '{choice.name}' is not.")

    def _contestant(self, name: str, explainer: Explainer, labelled: Sequence[Example]) -> Contestant:
        examples, matcher = match_labels(explainer.info, labelled)
        if matcher.names:
            logger.warning("%s: %s", name, matcher.describe())
        return Contestant(explainer, examples, replace(matcher, measure=task_measure(self.task)))

    def _make_attacks(self, examples: Sequence[Example]) -> dict[str, Attack | None]:
        training = self._read("train") if self.task else examples
        return make_attacks(map(words_of, training), map(words_of, examples), self.vectors, self.sentiwordnet)

    def _score_labels(self, contestants: Sequence[Contestant]) -> Scores:
        """The scores of the first model, beside those of any second."""
        first = contestants[0]
        on_texts = [contestant.on_labelled_texts() for contestant in contestants]
        if (self.attacks or self.against) and not on_texts[0].examples:
            raise InputError("--attacks and --against need labels for whole texts.")
        attacks = self._make_attacks(first.examples) if self.attacks else {}

        results = explain_all(first.explainer, first.examples)
        scores = cast(Scores, score(first.explainer, first.examples, first.matcher, results))
        scores.update(cast(Scores, report_classes(first.examples, results, first.matcher)))
        if self.against:
            scores["against"] = score_rival(on_texts)
        if self.analysis:
            scores["analysis"] = analyse(first.explainer, first.examples, first.matcher)
        if self.attacks:
            scores["attacks"] = score_attacks(on_texts, attacks, self.draws)
        return scores
