"""The classes that a run trains."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..common.errors import InputError
from ..common.label_values import evenly_spaced
from ..configuration.configuration_base import LabelValues
from ..corpora.examples import Corpus, label_key
from ..modeling.modeling_base import SentiTracePreTrainedModel

MAX_CLASSES = 1000


@dataclass(frozen=True)
class Classes:
    """Class names and, if the user gave their order, each one's place from -1 to 1."""

    labels: list[str]
    given_values: list[float] | None = None

    @property
    def label_values(self) -> LabelValues:
        """The config's field of that name."""
        return "infer" if self.given_values is None else self.given_values


def choose_classes(corpus: Corpus, label_order: Sequence[str] | None) -> Classes:
    """Those of --label_order, or else the data's."""
    if label_order:
        labels = _split_label_order(label_order)
        distinct = set(map(label_key, labels))
        if len(labels) < 2 or len(distinct) < len(labels):
            raise InputError(f"--label_order needs two or more distinct labels, but has {labels}.")
        return Classes(labels, evenly_spaced(len(labels)))
    labels = list(corpus.labels or ())
    if not 2 <= len(labels) <= MAX_CLASSES:
        raise InputError(
            f"Training needs from 2 to {MAX_CLASSES:,} classes, but the data has {len(labels):,}: {labels[:3]}. "
            "Check the label column."
        )
    return Classes(labels)


def _split_label_order(words: Sequence[str]) -> list[str]:
    """If there is a comma, only commas part the labels, so that a label may hold a space."""
    joined = " ".join(words)
    labels = joined.split(",") if "," in joined else words
    return [label.strip() for label in labels]


def adopt_classes(model: SentiTracePreTrainedModel, classes: Classes) -> None:
    """Give a trained model a run's classes. Its classifier stays if they differ only in spelling and order."""
    keys = [label_key(label) for label in classes.labels]
    model_keys = [label_key(label) for label in model.config.labels]
    if sorted(keys) != sorted(model_keys):
        model.replace_classifier(classes.labels, classes.label_values)
        return
    places = [keys.index(key) for key in model_keys]
    values = model.config.label_values
    if classes.given_values is not None:
        values = [classes.given_values[place] for place in places]
    model.config.set_labels([classes.labels[place] for place in places], values)
