"""Every warning that a result can carry. A code never changes; its text may."""

from dataclasses import dataclass

from ..tokenization_tree.texts import MAX_TEXT_LENGTH


@dataclass(frozen=True)
class Notice:
    """A warning: a code for programs, and a text for people."""

    code: str
    text: str


BLANK_TEXT = Notice("blank_text", "The text is blank.")
MULTILINGUAL_MODEL = "sentibert-multilingual"
NOT_ENGLISH = Notice(
    "other_language",
    f"The text does not look like English, which is all that this model knows. Use {MULTILINGUAL_MODEL}.",
)
ENGLISH_TREES = Notice("english_trees", "Trees were learned from English alone, so in other languages they are rough.")
MISSING_PAIR = Notice(
    "missing_pair",
    'This model was trained on pairs of texts, but got one alone. Give {"text": ..., "text_pair": ...}.',
)
UNEXPECTED_PAIR = Notice("unexpected_pair", "This model was not trained on pairs, so a second text may mislead it.")
UNTRAINED_TREES = Notice(
    "untrained_trees",
    "This model's trees are untrained: it never saw a tree, so its phrases are arbitrary. Training from "
    "sentibert-roberta, which has a parser, is the better start.",
)
UNTRAINED_PHRASE_LABELS = Notice(
    "untrained_phrase_labels",
    "This model's phrase labels are untrained: it learned its classes from whole texts alone, so the labels of "
    "phrases and sentences are rough guesses.",
)
UNTRAINED_WEIGHTS = Notice(
    "untrained_weights",
    "This model's last locator is not fitted, so each word's weight is arbitrary. Fit it with "
    "`sentitrace train --fit_effects`.",
)
STALE_EFFECTS = Notice(
    "stale_effects",
    "This model has changed since its word effects were fitted, so they are left out. Fit them again with "
    "`sentitrace train --fit_effects`, or ask for exact ones.",
)
STALE_OPINIONS = Notice(
    "stale_opinions",
    "This model's encoder has changed since it learned opinions, so they are left out. Fit them again with "
    "`sentitrace train --fit_opinions`.",
)


def is_remark(warning: str) -> bool:
    """Whether a warning only says how to read a sound result, so that nothing is to be done about it."""
    return code_of(warning) == ENGLISH_TREES.code


def text_too_long(length: int) -> Notice:
    """The warning that stands in for the result of a text over the limit."""
    return Notice("text_too_long", f"The text has {length:,} characters; the limit is {MAX_TEXT_LENGTH:,}. Split it.")


def pair_too_long(length: int, limit: int) -> Notice:
    """The same, for a pair whose second text leaves the encoder no room for the first."""
    return Notice("text_too_long", f"With its second text, a window has {length:,} tokens; the limit is {limit:,}.")


# How each warning begins in results that were stored without codes.
_STORED_OPENINGS = {
    "The text is blank": "blank_text",
    "The text has ": "text_too_long",
    "The text does not look like English": "other_language",
    "Trees were learned from English": "english_trees",
    "This model's trees are untrained": "untrained_trees",
    "This model's phrase labels are untrained": "untrained_phrase_labels",
    "This model has changed since its word effects": "stale_effects",
}


def code_of(warning: str) -> str:
    """The code of a warning that was stored without one."""
    for opening, code in _STORED_OPENINGS.items():
        if warning.startswith(opening):
            return code
    return "other"
