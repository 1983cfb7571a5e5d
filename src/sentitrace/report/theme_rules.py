"""The --themes file, in which the user names themes, merges them and hides them."""

import logging
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from ..common.errors import InputError
from ..inference.terms import closed_up, spellings, term_words
from ..tables.decoding import decode, read_bytes

logger = logging.getLogger(__name__)

MAX_FILE_SIZE = 1_000_000
_EXAMPLE = 'The file is TOML, with a line such as "Wi-Fi" = ["connectivity", "setup"] or hide = ["delivery"].'


class ThemeRules:
    """What the user wants done with themes. A term is a theme, or the words of a target, in any spelling.

    Args:
        named: The terms that each of the user's themes gathers.
        hidden: The terms to hide, which may be the user's own themes.
    """

    def __init__(self, named: Mapping[str, Sequence[str]], hidden: Sequence[str]) -> None:
        self._hidden: set[str] = set()
        for term in hidden:
            self._hidden |= spellings(term)
        self._names: dict[str, str] = {}
        for name, terms in named.items():
            # "Sound" = ["bass"] takes in the theme "sound" too, rather than standing beside it.
            for term in [*terms, name]:
                other = self._names.get(closed_up(term), name)
                if other != name:
                    raise InputError(f"--themes: {term!r} stands under both {other!r} and {name!r}.")
                self._names |= dict.fromkeys(spellings(term), name)
        own_names = set(map(closed_up, named))
        self._sought = [
            *chain.from_iterable(named.values()),
            *(term for term in hidden if closed_up(term) not in own_names),
        ]

    def term_for(self, target: str) -> str | None:
        """The target or else its last word, if a rule is about that."""
        if not (self._names or self._hidden):
            return None
        for term in [target, *term_words(target)[-1:]]:
            if closed_up(term) in self._names or closed_up(term) in self._hidden:
                return term
        return None

    def rename(self, term: str) -> str | None:
        """The user's name for a theme or a target; None to hide it."""
        name = self._names.get(closed_up(term), term)
        return None if self._hidden & {closed_up(term), closed_up(name)} else name

    def warn_of_unused(self, found: Iterable[str]) -> None:
        """Point out the terms that are none of the themes and targets `found`, since they may be misspelled."""
        known = set(map(closed_up, found))
        unused = [term for term in self._sought if not spellings(term) & known]
        if unused:
            logger.warning("--themes: there is no theme or target called %s.", ", ".join(map(repr, unused)))


NO_RULES = ThemeRules({}, [])


def read_theme_rules(path: Path) -> ThemeRules:
    """Read a --themes file."""
    data = read_bytes(path)
    if len(data) > MAX_FILE_SIZE:
        raise InputError(f"{path}: a themes file may have {MAX_FILE_SIZE:,} bytes.")
    text = decode(data, path)
    try:
        entries = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}. {_EXAMPLE}") from None
    named = {}
    hidden = []
    for name, value in entries.items():
        terms = [value] if isinstance(value, str) else value
        if not isinstance(terms, list) or not all(
            isinstance(term, str) and term_words(term) for term in [name, *terms]
        ):
            raise InputError(f"{path}: {name!r:.60} needs a list of themes. {_EXAMPLE}")
        if ";" in name:
            raise InputError(f"{path}: {name!r:.60} has a semicolon, which separates themes in a table's cell.")
        if name.lower() == "hide":
            hidden += terms
        else:
            named[name.strip()] = terms
    return ThemeRules(named, hidden)
