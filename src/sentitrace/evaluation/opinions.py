"""Scores found opinions against marked ones."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from ..corpora.marked_texts import Mark, MarkedText
from ..inference.explainer import Explainer
from ..inference.parts import Opinion
from ..tables.chunks import in_chunks
from ..tokenization_tree.trees import Span
from .results import Scores


def as_mark(opinion: Opinion) -> Mark:
    """A found opinion, in the form of a marked one."""
    target = None if opinion.target is None else (opinion.target.start, opinion.target.end)
    return Mark(target, (opinion.expression.start, opinion.expression.end), opinion.sentiment, opinion.topic)


def _overlap(first: Span | None, second: Span | None) -> bool:
    """Two missing spans match."""
    if first is None or second is None:
        return first is second
    return first[0] < second[1] and second[0] < first[1]


def _overlapping(first: Mark, second: Mark) -> bool:
    has_spans = _overlap(first.target, second.target) and _overlap(first.expression, second.expression)
    return has_spans and first.side == second.side


def _equal(first: Hashable, second: Hashable) -> bool:
    return first == second


def _targets(marks: Sequence[Mark]) -> set[Mark]:
    return {Mark(mark.target, None, mark.side) for mark in marks if mark.target}


def _expressions(marks: Sequence[Mark]) -> set[Mark]:
    return {Mark(None, mark.expression, mark.side) for mark in marks if mark.expression}


def _triplets(marks: Sequence[Mark]) -> set[Mark]:
    return {replace(mark, topic=None) for mark in marks if mark.expression}


@dataclass(frozen=True)
class _Measure:
    """What is counted of a text's opinions, and when two of those match."""

    items: Callable[[Sequence[Mark]], set[Mark]]
    match: Callable[[Mark, Mark], bool]

    def f1(self, found: Sequence[Sequence[Mark]], marked: Sequence[Sequence[Mark]]) -> float:
        """Precision is the share of found items that match any marked one, and recall the reverse."""
        are_right = []
        are_found = []
        for found_items, marked_items in zip(map(self.items, found), map(self.items, marked), strict=True):
            are_right += [self._is_among(item, marked_items) for item in found_items]
            are_found += [self._is_among(item, found_items) for item in marked_items]
        if not any(are_right):
            return 0.0
        precision = sum(are_right) / len(are_right)
        recall = sum(are_found) / len(are_found)
        return 2 * precision * recall / (precision + recall)

    def _is_among(self, item: Mark, others: set[Mark]) -> bool:
        return any(self.match(item, other) for other in others)


def opinion_f1s(found: Sequence[Sequence[Mark]], marked: Sequence[Sequence[Mark]]) -> Scores:
    """The F1s of each text's found opinions. One is left out if nothing of its kind is marked."""
    scores: Scores = {}
    if any(map(_targets, marked)):
        scores["target_f1"] = _Measure(_targets, _overlapping).f1(found, marked)
    if any(map(_expressions, marked)):
        scores["expression_f1"] = _Measure(_expressions, _overlapping).f1(found, marked)
        scores["triplet_f1"] = _Measure(_triplets, _overlapping).f1(found, marked)
        scores["exact_triplet_f1"] = _Measure(_triplets, _equal).f1(found, marked)
    return scores


def score_opinions(explainer: Explainer, texts: Sequence[MarkedText]) -> Scores:
    """Explain the texts, and score their opinions."""
    found = []
    for chunk in in_chunks(marked.text for marked in texts):
        found += [list(map(as_mark, result.opinions)) for result in explainer(chunk)]
    scores: Scores = {"examples": len(texts)}
    scores.update(opinion_f1s(found, [marked.marks for marked in texts]))
    return scores
