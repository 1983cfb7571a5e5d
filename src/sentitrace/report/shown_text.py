"""A text as the page shows it, and where each of the original's offsets falls in that."""

import html
import re
from bisect import bisect_right
from html.entities import html5

from ..inference.wording import visible

# Other tags stay as the writer typed them. The last choice finds whatever may need an escape, or two UTF-16 units.
_SPECIAL = re.compile(
    r"(?P<line_break><br\s*/?>|</?p>)|(?P<entity>&(?:#[0-9]{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,31});)"
    r"|[^\t\n\r -~\xa0-\u2027\u2070-\ud7ff]",
    re.IGNORECASE,
)


def _replacement(match: re.Match[str]) -> str:
    piece = match[0]
    if match.lastgroup == "line_break":
        return "\n"
    if match.lastgroup == "entity" and (piece[1] == "#" or piece[1:] in html5):
        piece = html.unescape(piece)
    return visible(piece)


class ShownText:
    """Resolves entities and line breaks, and writes control characters out as escapes.

    Attributes:
        text: What the page shows.
    """

    def __init__(self, original: str) -> None:
        self._ends = [0]
        self._shifts = [0]
        self.text = _SPECIAL.sub(self._replace, original)

    def _replace(self, match: re.Match[str]) -> str:
        replacement = _replacement(match)
        units = len(replacement.encode("utf-16-le")) // 2
        self._ends.append(match.end())
        self._shifts.append(self._shifts[-1] + units - len(match[0]))
        return replacement

    def offset(self, original: int) -> int:
        """An offset of the original as one of `text`, in the UTF-16 units that JavaScript counts."""
        return original + self._shifts[bisect_right(self._ends, original) - 1]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Likewise, for both ends of a span."""
        return self.offset(start), self.offset(end)
