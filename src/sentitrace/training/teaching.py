"""Distillation: a teacher labels the --unlabelled_files, and its answers become training examples."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from tqdm.auto import tqdm

from ..common.errors import InputError
from ..common.label_values import sentiment_of, side_of
from ..common.problems import SINGLE_LABEL
from ..corpora.examples import Example, label_key
from ..corpora.labelled_files import read_examples
from ..corpora.marked_texts import Mark, MarkedText
from ..evaluation.scoring import in_chunks
from ..inference.backend import ModelInfo
from ..inference.explainer import Explainer
from ..inference.explanation import Explanation
from ..inference.notices import UNTRAINED_PHRASE_LABELS
from ..loading.choice import ModelChoice
from ..tables.columns import Columns
from .heads.opinions import MAX_WORDS, MIN_OPINIONS
from .options import Options

logger = logging.getLogger(__name__)

_TEXTS_AT_ONCE = 1024
# This leaves room for the --opinion_files.
_MOST_MARKED_WORDS = MAX_WORDS // 2


@dataclass(frozen=True)
class Lessons:
    """What a teacher says of some texts.

    Attributes:
        examples: Each has the teacher's label, its probabilities and its sentences' sides.
        marked: The same texts with its opinions; empty if it has no opinion head.
    """

    examples: list[Example] = field(default_factory=list)
    marked: list[MarkedText] = field(default_factory=list)


class Teacher:
    """The --teacher, with the texts that it is to label. Making one reads those and loads it, and labels nothing."""

    def __init__(self, options: Options) -> None:
        self.run = options.run
        self.texts = _read_texts(options.data.unlabelled_files or [], Columns(options.data.text_column))
        choice = ModelChoice(options.data.teacher or "", self.run.device)
        self.explainer: Explainer = choice.load_any_classifier(self.run.per_device_eval_batch_size)
        if self.explainer.info.problem != SINGLE_LABEL or self.explainer.info.reads_pairs:
            raise InputError("The --teacher must be a model that gives one class to one text.")

    def teach(self, student: ModelInfo) -> Lessons:
        """Label the texts in the student's classes."""
        info = self.explainer.info
        translation = class_translation(info, student)
        lessons = Lessons()
        for chunk in tqdm(list(in_chunks(self.texts, _TEXTS_AT_ONCE)), "Asking the teacher", unit=" chunks"):
            with torch.autocast(self.run.device.type, torch.bfloat16, enabled=self.run.bf16):
                results = self.explainer([example.text for example in chunk])
            for example, result in zip(chunk, results, strict=True):
                # A text of nothing but markup has no label.
                if result.label is None:
                    continue
                shares = np.array(list(result.probabilities.values())) @ translation
                shares /= shares.sum()
                taught = replace(
                    example,
                    label=student.labels[shares.argmax()],
                    probabilities=tuple(zip(student.labels, shares.tolist(), strict=True)),
                    sentence_sides=_sentence_sides(result, info),
                )
                lessons.examples.append(taught)
                if info.has_opinions:
                    lessons.marked.append(marked_by(result, info))
        return replace(lessons, marked=_learnable(lessons.marked))


def _read_texts(files: Sequence[str], columns: Columns) -> list[Example]:
    """The files' distinct texts, without any labels or trees."""
    texts: dict[str, Example] = {}
    for file in files:
        for example in read_examples(Path(file), columns, needs_labels=False):
            if example.text.strip():
                texts.setdefault(example.text, Example(example.text, None, example.origin))
    if not texts:
        raise InputError("The --unlabelled_files hold no text.")
    return list(texts.values())


def class_translation(teacher: ModelInfo, student: ModelInfo) -> np.ndarray:
    """How each of the teacher's classes divides among the student's: by name, else by place, else by side."""
    teacher_keys = np.array([label_key(label) for label in teacher.labels])
    student_keys = np.array([label_key(label) for label in student.labels])
    if set(teacher_keys) == set(student_keys):
        return (teacher_keys[:, None] == student_keys).astype(float)
    if teacher.label_values is None or student.label_values is None:
        raise InputError(
            f"The teacher's classes {list(teacher.labels)} are not the student's {list(student.labels)}, and they "
            "cannot be matched by their sides, since they have no order."
        )
    if sorted(teacher.label_values) == sorted(student.label_values):
        matches = np.array(teacher.label_values)[:, None] == np.array(student.label_values)
    else:
        teacher_sides = np.array([side_of(value) for value in teacher.label_values])
        matches = teacher_sides[:, None] == np.array([side_of(value) for value in student.label_values])
    # A side that the student lacks says nothing for any of its classes.
    matches[~matches.any(1)] = True
    return matches / matches.sum(1, keepdims=True)


def _sentence_sides(result: Explanation, info: ModelInfo) -> tuple[tuple[str, str], ...]:
    if len(result.sentences) < 2 or info.label_values is None or UNTRAINED_PHRASE_LABELS in info.notices:
        return ()
    sides = []
    for sentence in result.sentences:
        if sentence.root is not None:
            probabilities = list(result.phrases[sentence.root].probabilities.values())
            sides.append((result.text[sentence.start : sentence.end], sentiment_of(probabilities, info.label_values)))
    return tuple(sides)


def marked_by(result: Explanation, info: ModelInfo) -> MarkedText:
    """A text, marked with the opinions that a model has found in it."""
    marks = []
    for opinion in result.opinions:
        target = None if opinion.target is None else (opinion.target.start, opinion.target.end)
        expression = (opinion.expression.start, opinion.expression.end)
        # Any other topic is only the target's own words.
        topic = opinion.topic if opinion.topic in info.topics else None
        marks.append(Mark(target, expression, opinion.sentiment, topic))
    return MarkedText(result.text, tuple(marks))


def _learnable(marked: Sequence[MarkedText]) -> list[MarkedText]:
    """As many of the texts as the opinion head has room for, or none if they have too few opinions."""
    kept: list[MarkedText] = []
    word_count = 0
    for text in marked:
        word_count += len(text.text.split())
        if word_count > _MOST_MARKED_WORDS:
            logger.warning("The teacher's opinions are learned from the first %d texts.", len(kept))
            break
        kept.append(text)
    if kept and sum(len(text.marks) for text in kept) < MIN_OPINIONS:
        logger.warning("The teacher found under %d opinions, which are too few to learn.", MIN_OPINIONS)
        return []
    return kept
