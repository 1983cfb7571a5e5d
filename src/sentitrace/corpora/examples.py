"""A labelled example, and the classes of a set of them."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from ..common.errors import InputError
from ..common.label_values import infer_label_values, label_number
from ..common.problems import SINGLE_LABEL
from ..tokenization_tree.detokenization import join_words
from ..tokenization_tree.texts import Passage
from ..tokenization_tree.trees import Tree

logger = logging.getLogger(__name__)

_MOST_NAMED = 5


@dataclass(frozen=True)
class Example:
    """A text, with its label and tree if it has them. `origin` says where it stands, as "reviews.csv, line 7".

    `group` names the part of a task that it is scored in, such as one emotion. `sentence_sides` has the
    texts of any of its sentences, each with its own side. `probabilities` are a teacher's, each with its
    class. `pair` is a second text. `classes` are a multi-label example's, which `label` then only lists. `cells` are
    its whole row.
    """

    text: str
    label: str | None
    origin: str
    tree: Tree | None = None
    weight: float = 1.0
    group: str = ""
    sentence_sides: tuple[tuple[str, str], ...] = ()
    probabilities: tuple[tuple[str, float], ...] = ()
    pair: str = ""
    classes: tuple[str, ...] | None = None
    cells: Mapping[str, object] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def from_tree(cls, tree: Tree, origin: str) -> Self:
        """The example that a tree stands for, with its text as people would type it."""
        return cls(join_words(tree.words)[0], tree.label, origin, tree)

    @property
    def passage(self) -> Passage:
        """What a model reads."""
        return Passage(self.text, self.pair)

    def with_classes(self, names: Iterable[str]) -> Self:
        """The example with these classes as its label."""
        classes = tuple(filter(None, map(str.strip, names)))
        return replace(self, label="; ".join(classes), classes=classes)

    def all_labels(self) -> Iterator[str]:
        """The text's label or classes, or the labels of all its nodes."""
        if self.classes is not None:
            return iter(self.classes)
        labels = self.tree.labels if self.tree else (self.label,)
        return (label for label in labels if label is not None)


@dataclass(frozen=True)
class Corpus:
    """Examples by split ("train", "validation", "test"), and the classes in order if the source names them."""

    splits: dict[str, list[Example]]
    labels: Sequence[str] | None = None
    problem: str = SINGLE_LABEL


def label_key(label: str) -> str:
    """What the spellings of one label share: "Positive" and " positive", or "1" and "1.0"."""
    number = label_number(label)
    if number is None:
        return re.sub(r"[\s_]+", " ", label.strip().casefold())
    # Adding 0 turns -0.0 into 0.0.
    return repr(number + 0)


def find_labels(examples: Iterable[Example]) -> list[str]:
    """The classes, each in its commonest spelling: from negative to positive if they have an order, else sorted."""
    counts: Counter[str] = Counter()
    for example in examples:
        counts.update(example.all_labels())
    spellings: dict[str, str] = {}
    for label, _ in counts.most_common():
        spellings.setdefault(label_key(label), label)
    labels = sorted(spellings.values())
    values = infer_label_values(labels)
    if values is None:
        return labels
    return [label for _, label in sorted(zip(values, labels, strict=True))]


def rename_labels(examples: Iterable[Example], names: Sequence[str] | Mapping[str, str]) -> list[Example]:
    """Spell every label as `names` does, or map it to a new name. An unknown label is an error."""
    pairs = names.items() if isinstance(names, Mapping) else zip(names, names, strict=True)
    known = {label_key(old): new for old, new in pairs}
    renamed = []
    for example in examples:
        new_names = {}
        for label in dict.fromkeys(example.all_labels()):
            if label_key(label) not in known:
                raise InputError(f"{example.origin}: unknown label {label!r}. Expected one of: {', '.join(names)}.")
            new_names[label] = known[label_key(label)]
        if example.classes is not None:
            renamed.append(example.with_classes(dict.fromkeys(new_names.values())))
            continue
        tree = example.tree.relabel(new_names) if example.tree else None
        renamed.append(replace(example, label=new_names.get(example.label or ""), tree=tree))
    return renamed


def usable(examples: Sequence[Example]) -> list[Example]:
    """The examples that have a text, and a label or a tree. A warning names the others."""
    kept = []
    skipped = []
    for example in examples:
        if example.text.strip() and (example.label is not None or example.tree):
            kept.append(example)
        else:
            skipped.append(example)
    if not kept:
        raise InputError(f"{examples[0].origin}: neither this row nor any other has both a text and a label.")
    if skipped:
        places = [example.origin for example in skipped[:_MOST_NAMED]]
        if len(skipped) > _MOST_NAMED:
            places.append("...")
        logger.warning("Leaving out %d row(s) with a blank text or label: %s", len(skipped), "; ".join(places))
    return kept
