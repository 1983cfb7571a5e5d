"""What a row of a flat table shows of an explanation."""

from dataclasses import dataclass, replace
from typing import Self

from .explanation import Explanation
from .nodes import Nodes
from .phrase_tree import PhraseTree


@dataclass(frozen=True, kw_only=True)
class Brief(Explanation):
    """An explanation with its two strongest phrases in the place of its trees.

    `phrases`, `attention_to_children` and `layers` are empty, so a sentence's `root` and an aspect's `phrase` lead
    nowhere. It is for our own tables, and is never handed to a user.
    """

    most_positive_phrase: str | None = None
    most_negative_phrase: str | None = None

    @classmethod
    def of(cls, result: Explanation, nodes: Nodes | None = None) -> Self:
        """The brief of an explanation, or of a brief. `nodes` stand for the phrases of one that has none yet."""
        if isinstance(result, cls):
            return result
        tree = PhraseTree(result, nodes)
        kept = vars(replace(result, phrases=[], attention_to_children=[], layers=[]))
        return cls(**kept, most_positive_phrase=tree.strongest(1), most_negative_phrase=tree.strongest(-1))
