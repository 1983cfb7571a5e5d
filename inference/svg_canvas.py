"""An SVG picture that is written from the top down, within a width.

Blue is positive and orange negative, which people with any common colour vision tell apart. Signs repeat the colours.
"""

import html
import unicodedata

import regex

from ..tokenization_tree.scripts import ATTACHED, LEADING_VOWEL, UNSPACED, graphemes, is_unspaced
from .direction import is_right_to_left, isolated
from .wording import fill_lines, visible

POSITIVE, NEGATIVE, NEUTRAL = "#0072b2", "#bf5000", "#6b6b6b"
INK, FAINT_INK = "#1a1a1a", "#555"
MARGIN = 14
TEXT_SIZE, SMALL_SIZE = 14, 11
BADGE_HEIGHT = 18
CENTRED = 'text-anchor="middle"'
_BOLD_STRETCH = 1.15
_NARROW_ARABIC = "اأإآل،"
_WIDE_ARABIC = "سشصض"
# A line may end after a space or, in a script without spaces, before a character.
_LINE_BREAK = regex.compile(rf"(?<= )|(?<=[^{LEADING_VOWEL}\p{{Ps}}\p{{Pi}}])(?={UNSPACED})(?!{ATTACHED})")


def escape_text(text: str) -> str:
    """`text` as it can stand in SVG or HTML."""
    return html.escape(visible(text))


def colour_of(value: float | None, least: float = 0) -> str:
    """The colour of a polarity or an effect; grey up to `least`."""
    if value is None or abs(value) <= least:
        return NEUTRAL
    return POSITIVE if value > 0 else NEGATIVE


def _letter_width(letter: str) -> float:
    category = unicodedata.category(letter)
    if category in ("Mn", "Me", "Cf"):
        return 0
    if letter in " iljI.,:;'’|" or letter in _NARROW_ARABIC:
        return 0.32
    if letter in "ftr!()[]-/เ" or category == "Mc":
        return 0.41
    if unicodedata.east_asian_width(letter) in "WF":
        # An emoji is wider than the square of a Chinese character.
        return 1.2 if category in ("So", "Sk", "Cn") else 1
    if letter in "mwMW@%…—" or letter in _WIDE_ARABIC:
        return 0.98
    return 0.62 if letter.islower() or letter.isdigit() or is_unspaced(letter) else 0.76


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """SVG cannot measure text, and the reader's font is unknown, so this allows for the widest of the usual ones."""
    return size * sum(map(_letter_width, visible(text)))


def shorten(text: str, room: float, size: float = TEXT_SIZE) -> str:
    """`text`, or as much of its start as fits with an ellipsis."""
    if text_width(text, size) <= room:
        return text
    used = text_width("…", size)
    kept = ""
    for character in graphemes(text):
        used += text_width(character, size)
        if used > room:
            break
        kept += character
    return f"{kept}…"


def badge_width(text: str) -> float:
    """The width of `Canvas.badge`."""
    return text_width(text, SMALL_SIZE) + 10


def _pieces(text: str, room: float, size: float) -> list[str]:
    """The stretches that no line break may part, each with the space after it, and shortened to fit a line."""
    pieces = []
    for piece in filter(None, _LINE_BREAK.split(text)):
        word = piece.removesuffix(" ")
        pieces.append(shorten(word, room, size) + piece[len(word) :])
    return pieces


class Canvas:
    """The elements so far.

    Attributes:
        right: The x that nothing may pass.
        bottom: The y at which the next thing goes.
    """

    def __init__(self, width: int) -> None:
        self.width = width
        self.right = width - MARGIN
        self.bottom: float = MARGIN
        self.elements: list[str] = []

    def text(self, x: float, y: float, text: str, size: int = TEXT_SIZE, style: str = "") -> None:
        """Text on the baseline `y`."""
        self._add_text(x, y, escape_text(text), size, style)

    def word(self, middle: float, y: float, text: str, right_to_left: bool) -> None:
        """A word of the user's. Its direction decides which way a bracket faces."""
        style = CENTRED
        if is_unspaced(text):
            # It is fitted to our estimate of its width, so that no font leaves a gap between two words.
            style += f' textLength="{text_width(text):.0f}" lengthAdjust="spacingAndGlyphs"'
        self._add_text(middle, y, isolated(escape_text(text), right_to_left), TEXT_SIZE, style)

    def _add_text(self, x: float, y: float, escaped: str, size: int, style: str) -> None:
        attributes = f'x="{x:.0f}" y="{y:.0f}"'
        if size != TEXT_SIZE:
            attributes += f' font-size="{size}"'
        if style:
            attributes += f" {style}"
        self.elements.append(f"<text {attributes}>{escaped}</text>")

    def box(self, left: float, top: float, width: float, height: float, colour: str, opacity: float = 1) -> None:
        """A filled box, unless it would be too faint to see."""
        if opacity >= 0.02:
            place = f'x="{left:.0f}" y="{top:.0f}" width="{width:.0f}" height="{height:.0f}"'
            self.elements.append(f'<rect {place} rx="3" fill="{colour}" opacity="{opacity:.2f}"/>')

    def badge(self, left: float, top: float, width: float, text: str, colour: str) -> None:
        """White text on a colour."""
        self.box(left, top, width, BADGE_HEIGHT, colour)
        self.text(left + width / 2, top + 13, text, SMALL_SIZE, f'{CENTRED} fill="#fff"')

    def add_tooltip(self, first_element: int, tip: str) -> None:
        """Give one tooltip to the elements from that index on."""
        grouped = "".join(self.elements[first_element:])
        self.elements[first_element:] = [f"<g><title>{escape_text(tip)}</title>{grouped}</g>"]

    def paragraph(
        self, text: str, left: float = MARGIN, size: int = 12, ink: str = INK, bold: bool = False, quote: str = ""
    ) -> None:
        """Text at the bottom, wrapped; and then a `quote` of the user's, which runs in its own direction."""
        room = (self.right - left) / (_BOLD_STRETCH if bold else 1)
        style = f'fill="{ink}" font-weight="bold"' if bold else f'fill="{ink}"'
        ours, theirs = _pieces(text, room, size), _pieces(quote, room, size)
        widths = [text_width(piece, size) for piece in ours + theirs]
        right_to_left = is_right_to_left(quote)
        # The space that ends a line takes no room.
        for line in fill_lines(widths, room + text_width(" ", size)):
            opening = "".join(ours[line.start : line.stop])
            quoted = "".join(theirs[index - len(ours)] for index in line if index >= len(ours))
            escaped = escape_text(opening) + isolated(escape_text(quoted.rstrip(" ")), right_to_left)
            self._add_text(left, self.bottom + size + 1, escaped.rstrip(" "), size, style)
            self.bottom += 1.45 * size

    def rule(self) -> None:
        """A line between two parts."""
        self.elements.append(f'<path d="M{MARGIN} {self.bottom + 7:.0f}H{self.right}" stroke="#ddd"/>')
        self.bottom += 16

    def to_svg(self, description: str) -> str:
        """One SVG element, which shrinks with a narrower page."""
        height = f"{self.bottom + MARGIN:.0f}"
        size = f'width="{self.width}" height="{height}"'
        font = f'font-family="sans-serif" font-size="{TEXT_SIZE}" fill="{INK}"'
        # A page in Arabic would otherwise hand down its direction, and move every text to the other side of its x.
        style = f'{font} direction="ltr" style="max-width: 100%; height: auto"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape_text(description)}" {size} '
            f'viewBox="0 0 {self.width} {height}" {style}><rect {size} fill="#fff"/>{"".join(self.elements)}</svg>'
        )
