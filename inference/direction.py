"""Text that runs from right to left: telling it, ordering its words, and keeping it apart from our own figures."""

from collections.abc import Sequence

import regex

_RIGHTWARD = r"\p{Bidi_Class=L}"
_LEFTWARD = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_FIRST_LETTER = regex.compile(rf"(?=\p{{L}})(?:{_RIGHTWARD}|(?P<leftward>{_LEFTWARD}))")
# Arabic digits and invisible marks move their neighbours as letters do.
_REORDERS = regex.compile(rf"{_LEFTWARD}|\p{{Bidi_Class=AN}}")
# Arabic often holds names in Latin letters, and the reverse is rare, so less than half of the words will do.
_LEFTWARD_SHARE = 1 / 3
_LEFT_TO_RIGHT_MARK = "\u200e"
_LEFT_TO_RIGHT_ISOLATE, _RIGHT_TO_LEFT_ISOLATE, _END_OF_ISOLATE = "\u2066", "\u2067", "\u2069"


def _word_direction(word: str) -> bool | None:
    """Whether a word runs from right to left; None if it has no letter."""
    letter = _FIRST_LETTER.search(word)
    return None if letter is None else letter["leftward"] is not None


def is_right_to_left(text: str) -> bool:
    """Whether a text as a whole runs from right to left, as Arabic and Hebrew do."""
    if not _REORDERS.search(text):
        return False
    directions = [direction for direction in map(_word_direction, text.split()) if direction is not None]
    return any(directions) and sum(directions) >= _LEFTWARD_SHARE * len(directions)


def word_directions(words: Sequence[str], right_to_left: bool) -> list[bool]:
    """Whether each word of a line runs from right to left, by Unicode's bidirectional algorithm with words as units.

    A number goes with the letters before it. Marks and spaces go against the line only between two words that do.
    """
    directions = [right_to_left] * len(words)
    last_against = None
    for index, word in enumerate(words):
        direction = _word_direction(word)
        if direction is None and last_against is not None and any(map(str.isdigit, word)):
            direction = not right_to_left
        if direction == right_to_left:
            last_against = None
        elif direction is not None:
            first = index if last_against is None else last_against
            directions[first : index + 1] = [direction] * (index + 1 - first)
            last_against = index
    return directions


def from_the_left(directions: Sequence[bool], right_to_left: bool) -> list[int]:
    """The indices of a line's words as they stand on the page, given `word_directions`."""
    order: list[int] = []
    stretch_start = 0
    for index, direction in enumerate(directions):
        if direction == right_to_left:
            order.append(index)
            stretch_start = index + 1
        else:
            order.insert(stretch_start, index)
    return order[::-1] if right_to_left else order


def fenced(text: str) -> str:
    """A word or a label, which a number may follow without changing sides with it."""
    return text + _LEFT_TO_RIGHT_MARK if _REORDERS.search(text) else text


def isolated(text: str, right_to_left: bool) -> str:
    """Text that runs in a direction of its own, and moves nothing around it. Its own controls must be escaped first."""
    if right_to_left and text:
        return _RIGHT_TO_LEFT_ISOLATE + text + _END_OF_ISOLATE
    return _LEFT_TO_RIGHT_ISOLATE + text + _END_OF_ISOLATE if _REORDERS.search(text) else text
