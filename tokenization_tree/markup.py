"""The text that the encoder reads: markup resolved and white space evened out, with the way back to the original."""

import html
import re
import unicodedata
from dataclasses import dataclass
from html.entities import html5

import regex

from .lines import line_starts
from .trees import Span

# Only known tags are markup, and only with attributes that have values, so "<3" and "a <b and c> d" stay text.
_BLOCK_TAGS = "blockquote|body|br|div|h[1-6]|hr|html|li|ol|p|pre|table|td|th|tr|ul"
_INLINE_TAGS = "a|b|code|em|font|i|img|s|small|span|strike|strong|sub|sup|u"
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]{0,2000}+)?\s*/?"
# Marks of direction tell how to show a text, and nothing of what it says.
_DIRECTION = r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
# In Thai, Lao, Myanmar, Khmer, Chinese and Japanese, a zero-width space only tells where a line may break.
_BREAK_HINT = r"(?<=[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u9fff])\u200b+"
_ORDINARY = rf"[^\s<&\u200b{_DIRECTION}]"
_PIECE = re.compile(
    rf"(?P<block></?(?:{_BLOCK_TAGS}){_ATTRIBUTES}>)|(?P<inline></?(?:{_INLINE_TAGS}){_ATTRIBUTES}>)"
    r"|(?P<entity>&(?:#[0-9]{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,31});)|(?P<space>\s+)"
    rf"|(?P<hint>{_BREAK_HINT}|(?<=\S)[{_DIRECTION}]+|[{_DIRECTION}]++(?=\S))|[{_DIRECTION}]+"
    rf"|{_ORDINARY}++(?: {_ORDINARY}++)*+|.",
    re.IGNORECASE,
)
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n|\r\r|\u2029")
# Lone surrogates, left by broken exports, make tokenizers raise.
_PLAIN = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"'}) | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")


@dataclass(frozen=True)
class PlainText:
    """Text without markup, with single spaces, straight quotes and composed letters.

    Attributes:
        text: What the encoder reads.
        starts: For each character of `text`, where it starts in the original.
        ends: For each character of `text`, where it ends in the original.
        paragraphs: The offsets in `text` at which a paragraph, an item of a list or a line of its own starts.
    """

    text: str
    starts: list[int]
    ends: list[int]
    paragraphs: set[int]

    def original(self, span: Span) -> Span:
        """The offsets in the original of a non-empty span of `text`."""
        return self.starts[span[0]], self.ends[span[1] - 1]


def _resolve_entity(entity: str) -> str:
    """One character, or the entity as it is. Two could fall into two words, whose offsets would then overlap."""
    resolved = html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], "")
    return resolved if len(resolved) == 1 else entity


def resolve_markup(original: str) -> PlainText:
    """Drop HTML tags and resolve entities, keeping track of where each character came from.

    Marks of direction and hints to break a line are dropped too, and count as part of the character that they touch.
    """
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    paragraphs = set()
    own_lines = line_starts(original)
    needs_space = ends_paragraph = False
    leading_marks = (0, 0)
    for match in _PIECE.finditer(original):
        kind, (start, end) = match.lastgroup, match.span()
        piece = _resolve_entity(match[0]) if kind == "entity" else match[0]
        if kind == "inline":
            continue
        if kind == "hint":
            if ends and ends[-1] == start:
                ends[-1] = end
            else:
                leading_marks = (start, end)
            continue
        if kind == "block" or piece.isspace():
            needs_space = True
            ends_paragraph |= kind == "block" or _PARAGRAPH_END.search(piece) is not None
            ends_paragraph |= not own_lines.isdisjoint(range(start, end + 1))
            continue
        if needs_space and pieces:
            pieces.append(" ")
            starts.append(start)
            ends.append(start)
            if ends_paragraph:
                paragraphs.add(len(starts))
        needs_space = ends_paragraph = False
        pieces.append(piece)
        starts.append(leading_marks[0] if leading_marks[1] == start else start)
        starts.extend(range(start + 1, start + len(piece)))
        ends.extend(range(end - len(piece) + 1, end + 1))
    return _composed(PlainText("".join(pieces).translate(_PLAIN), starts, ends, paragraphs))


def _composed(plain: PlainText) -> PlainText:
    """Join the letters that a file spells in parts, as macOS does Korean syllables and accents.

    Tokenizers were made from whole letters, and read the parts as other words.
    """
    if unicodedata.is_normalized("NFC", plain.text):
        return plain
    letters = []
    starts: list[int] = []
    ends: list[int] = []
    paragraphs = set()
    for match in regex.finditer(r"\X", plain.text):
        start, end = match.span()
        letter = min(unicodedata.normalize("NFC", match[0]), match[0], key=len)
        if not plain.paragraphs.isdisjoint(range(start, end)):
            paragraphs.add(len(starts))
        # The first character stands for all those that were joined.
        second = end - len(letter) + 1
        letters.append(letter)
        starts += [plain.starts[start], *plain.starts[second:end]]
        ends += plain.ends[second - 1 : end]
    return PlainText("".join(letters), starts, ends, paragraphs)
