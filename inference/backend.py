"""The boundary between running a network and making an explanation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..common.problems import SINGLE_LABEL
from ..tokenization_tree.windows import Window
from .notices import Notice

# As the Hub's cards say it.
MULTILINGUAL = "multilingual"


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """What a model is and can give. Code above a backend asks this, and never the model's type.

    Attributes:
        labels: The class names, in the order of the probabilities.
        label_values: Each class's place from -1 to 1; None if the classes have no order.
        problem: One of `common/problems.py`'s kinds, which says what a regression's probabilities are.
        target_range: A regression's lowest and highest value; empty for classes.
        reads_pairs: Whether it was trained on texts that each come with a second one.
        window_size: The most tokens, special ones included, in a window of text.
        max_tokens: The most that the encoder can read at all, which limits a given tree; None for no limit.
        batch_tokens: The number of padded tokens past which a larger batch is no faster; None for no such number.
        batches_at_once: How many threads should call `run` at a time. With 1, it is called on the caller's own.
        languages: The languages that the model knows, such as "en" or `MULTILINGUAL`; empty if it does not say.
        has_trees: Whether it gives a tree of labelled phrases.
        has_effects: Whether it has an effect head that was fitted on the model as it is now.
        has_opinions: Whether it has an opinion head, likewise.
        topics: The headings that such a head knows.
        has_gradients: Whether its answers come from a torch model of ours, whose gradients can be taken.
        layer_count: How many layers of word weights it gives.
        notices: What every result of this model should warn of.
        identity: A digest that differs between backends whose answers differ.
    """

    labels: tuple[str, ...]
    label_values: tuple[float, ...] | None
    problem: str = SINGLE_LABEL
    target_range: tuple[float, ...] = ()
    reads_pairs: bool = False
    window_size: int
    max_tokens: int | None = None
    batch_tokens: int | None = None
    batches_at_once: int = 1
    languages: tuple[str, ...] = ()
    has_trees: bool = False
    has_effects: bool = False
    has_opinions: bool = False
    topics: tuple[str, ...] = ()
    has_gradients: bool = False
    layer_count: int = 0
    notices: tuple[Notice, ...] = ()
    identity: str = ""

    @property
    def is_multilingual(self) -> bool:
        """Whether the model was made for text in many languages."""
        return MULTILINGUAL in self.languages


@dataclass(frozen=True, kw_only=True)
class TreeOutput:
    """A window's tree, with its nodes numbered as in `Tree`.

    Attributes:
        spans: nodes × 2; each node's words, end exclusive.
        children: nodes × 2; -1 for a word.
        probabilities: nodes × classes.
        attention: nodes × 3, to the left child, the node itself and the right child; None if the model has none.
    """

    spans: np.ndarray
    children: np.ndarray
    probabilities: np.ndarray
    attention: np.ndarray | None = None


@dataclass(frozen=True, kw_only=True)
class OpinionOutput:
    """What the opinion head says of each word.

    Attributes:
        expression_tags: words × 3; the probabilities of being outside an expression, of beginning one and of going on.
        target_tags: words × 3; likewise, for a target.
        links: words × (1 + words); the probability that the word's expression has no target, or each word in it.
        sides: words × 3; the logits of negative, neutral and positive.
        expression_topics: words × (topics + 1); the logits of each topic, and of none of them.
        target_topics: What the word adds to those as part of a target.
    """

    expression_tags: np.ndarray
    target_tags: np.ndarray
    links: np.ndarray
    sides: np.ndarray
    expression_topics: np.ndarray
    target_topics: np.ndarray


@dataclass(frozen=True, kw_only=True)
class WindowOutput:
    """What a model makes of one window, without padding.

    Attributes:
        probabilities: classes.
        log_weight: The log of how much it counts beside its text's other windows; None if they count by length.
        tree: Its tree, if the model has trees.
        item_weights: layers × tokens, if the model has layers.
        effects: words × 1, on polarity; or words × classes, if the classes have no order. None unless asked for.
        opinions: None unless asked for.
    """

    probabilities: np.ndarray
    log_weight: float | None = None
    tree: TreeOutput | None = None
    item_weights: np.ndarray | None = None
    effects: np.ndarray | None = None
    opinions: OpinionOutput | None = None


class Backend(Protocol):
    """Runs a network."""

    @property
    def info(self) -> ModelInfo:
        """What the model is and can give now. Training it changes that."""

    def run(self, windows: Sequence[Window], *, effects: bool = False, opinions: bool = False) -> list[WindowOutput]:
        """Run windows as one batch. Ask only for what `info` says the model has."""
