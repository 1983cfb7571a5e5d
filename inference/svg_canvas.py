"""An SVG picture that is written from the top down, within a width.

Blue is positive and orange negative, which people with any common colour vision tell apart. Signs repeat the colours.
"""

import html
import unicodedata

from .wording import fill_lines, visible

POSITIVE, NEGATIVE, NEUTRAL = "#0072b2", "#bf5000", "#6b6b6b"
INK, FAINT_INK = "#1a1a1a", "#555"
MARGIN = 14
TEXT_SIZE, SMALL_SIZE = 14, 11
BADGE_HEIGHT = 18
CENTRED = 'text-anchor="middle"'
_BOLD_STRETCH = 1.15


def escape_text(text: str) -> str:
    """`text` as it can stand in SVG or HTML."""
    return html.escape(visible(text))


def colour_of(value: float | None, least: float = 0) -> str:
    """The colour of a polarity or an effect; grey up to `least`."""
    if value is None or abs(value) <= least:
        return NEUTRAL
    return POSITIVE if value > 0 else NEGATIVE


def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if letter in " iljI.,:;'’|":
        return 0.32
    if letter in "ftr!()[]-/":
        return 0.41
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.2
    if letter in "mwMW@%…—":
        return 0.98
    return 0.62 if letter.islower() or letter.isdigit() else 0.76


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    """SVG cannot measure text, and the reader's font is unknown, so this allows for the widest of the usual ones."""
    return size * sum(map(_letter_width, visible(text)))


def shorten(text: str, room: float, size: float = TEXT_SIZE) -> str:
    """`text`, or as much of its start as fits with an ellipsis."""
    if text_width(text, size) <= room:
        return text
    used = text_width("…", size)
    length = 0
    while (used := used + text_width(text[length], size)) <= room:
        length += 1
    return f"{text[:length]}…"


def badge_width(text: str) -> float:
    """The width of `Canvas.badge`."""
    return text_width(text, SMALL_SIZE) + 10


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
        attributes = f'x="{x:.0f}" y="{y:.0f}"'
        if size != TEXT_SIZE:
            attributes += f' font-size="{size}"'
        if style:
            attributes += f" {style}"
        self.elements.append(f"<text {attributes}>{escape_text(text)}</text>")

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

    def paragraph(self, text: str, left: float = MARGIN, size: int = 12, ink: str = INK, bold: bool = False) -> None:
        """Text at the bottom, wrapped."""
        room = (self.right - left) / (_BOLD_STRETCH if bold else 1)
        style = f'fill="{ink}" font-weight="bold"' if bold else f'fill="{ink}"'
        words = [shorten(word, room, size) for word in text.split(" ")]
        widths = [text_width(word, size) for word in words]
        for line in fill_lines(widths, room, gap=text_width(" ", size)):
            self.text(left, self.bottom + size + 1, " ".join(words[line.start : line.stop]), size, style)
            self.bottom += 1.45 * size

    def rule(self) -> None:
        """A line between two parts."""
        self.elements.append(f'<path d="M{MARGIN} {self.bottom + 7:.0f}H{self.right}" stroke="#ddd"/>')
        self.bottom += 16

    def to_svg(self, description: str) -> str:
        """One SVG element, which shrinks with a narrower page."""
        height = f"{self.bottom + MARGIN:.0f}"
        size = f'width="{self.width}" height="{height}"'
        style = f'font-family="sans-serif" font-size="{TEXT_SIZE}" fill="{INK}" style="max-width: 100%; height: auto"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape_text(description)}" {size} '
            f'viewBox="0 0 {self.width} {height}" {style}><rect {size} fill="#fff"/>{"".join(self.elements)}</svg>'
        )
