"""A run's data, in its model's terms. Each kind of training file is read in `prepare_data`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ..common.problems import REGRESSION
from ..corpora.examples import Corpus, Example, rename_labels
from ..corpora.marked_texts import MarkedText, read_marked_texts
from ..corpora.targets import suited_to
from ..corpora.tasks import check_task_suits, task_measure
from ..evaluation.label_matching import LabelMatcher, match_labels
from ..inference.backend import ModelInfo
from ..tokenization_tree.texts import Passage
from .class_weights import weigh_classes
from .defaults import check_measure
from .options import Options
from .sources import Source, read_sources
from .teaching import Lessons
from .tree_supervision import thin_labels

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Split:
    """Examples, and how a prediction is compared with their labels."""

    examples: list[Example]
    matcher: LabelMatcher


@dataclass(frozen=True, kw_only=True)
class RunData:
    """All that a run learns from and is scored on. A split that it does not need is empty.

    Attributes:
        train: The main data's training examples, those of `sources`, and a teacher's.
        sources: The --extra_files.
        marked: The texts of the --opinion_files, and those that a teacher has marked.
        own_opinions: Training texts that the starting model has marked, so that its opinions can be fitted again.
    """

    train: list[Example]
    validation: Split
    test: Split
    sources: list[Source]
    marked: list[MarkedText]
    own_opinions: list[MarkedText] = field(default_factory=list)

    @property
    def held_out(self) -> list[Split]:
        """The main data's validation examples, and each source's."""
        return [self.validation, *(Split(source.validation, source.matcher) for source in self.sources)]

    def with_lessons(self, lessons: Lessons) -> Self:
        """This data, and a teacher's answers."""
        return replace(self, train=self.train + lessons.examples, marked=self.marked + lessons.marked)

    @property
    def passages(self) -> list[Passage]:
        """The texts of `train`, each with any second one."""
        return [example.passage for example in self.train]


def prepare_data(options: Options, corpus: Corpus, info: ModelInfo) -> RunData:
    """Match the main data's labels with the model's classes, and read the files that train beside it."""
    check_task_suits(options.data.task_name, has_trees=info.has_trees)
    check_measure(options, info.problem)
    train = _match(corpus.splits.get("train", []), options, info).examples
    validation = _match(corpus.splits.get("validation", []), options, info)
    test = _match(corpus.splits.get("test", []), options, info)

    sources = read_sources(options.data, info, options.run.seed)
    for source in sources:
        train += source.train
    if options.data.class_weights:
        train = weigh_classes(train, options.data.class_weights, info.labels)
    if options.data.phrase_label_share < 1:
        train = thin_labels(train, options.data.phrase_label_share, options.run.seed)
    marked = []
    for file in options.data.opinion_files or []:
        marked += read_marked_texts(Path(file))
    return RunData(train=train, validation=validation, test=test, sources=sources, marked=marked)


def _match(examples: Sequence[Example], options: Options, info: ModelInfo) -> Split:
    """A run that trains has taken its classes from the data, so there only a label's spelling may differ."""
    if options.run.do_train or not examples:
        matched = suited_to(info, examples)
        if info.problem != REGRESSION:
            matched = rename_labels(matched, info.labels)
        matcher = LabelMatcher(info)
    else:
        matched, matcher = match_labels(info, examples)
        if matcher.names:
            logger.warning("%s", matcher.describe())
    return Split(matched, replace(matcher, measure=task_measure(options.data.task_name), asked=options.measure))
