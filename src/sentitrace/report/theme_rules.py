"""The --themes file, in which the user names themes, merges them and hides them."""

import logging
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..common.errors import InputError
from ..inference.terms import spellings, term_words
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
        self._terms = list(hidden)
        self._hidden: set[str] = set()
        for term in hidden:
            self._hidden |= spellings(term)
        self._names: dict[str, str] = {}
        for name, terms in named.items():
            self._terms += terms
            for term in terms:
                if self._name_of(term) not in (None, name):
                    raise InputError(f"--themes: {term!r} stands under both {self._name_of(term)!r} and {name!r}.")
                self._names |= dict.fromkeys(spellings(term), name)
        # "Sound" = ["bass"] takes in the theme "sound" too, rather than standing beside it.
        for name in named:
            self._names = dict.fromkeys(spellings(name), name) | self._names

    def _name_of(self, term: str) -> str | None:
        return self._names.get("".join(term_words(term)))

    def _hides(self, term: str) -> bool:
        return "".join(term_words(term)) in self._hidden

    def mentions(self, term: str) -> bool:
        """Whether any rule is about a term."""
        return self._name_of(term) is not None or self._hides(term)

    def apply(self, theme: str, target: str | None) -> str | None:
        """The user's name for an opinion's theme; None to hide it. A rule about its target comes first."""
        term = target if target is not None and self.mentions(target) else theme
        name = self._name_of(term) or theme
        return None if self._hides(term) or self._hides(name) else name

    def warn_of_unused(self, found: Iterable[str]) -> None:
        """Point out the terms that are none of the themes and targets `found`, since they may be misspelled."""
        known = {"".join(term_words(term)) for term in (*found, *self._names.values())}
        unused = [term for term in self._terms if not spellings(term) & known]
        if unused:
            logger.warning("--themes: there is no theme or target called %s.", ", ".join(map(repr, unused)))


NO_RULES = ThemeRules({}, [])


def read_theme_rules(path: Path) -> ThemeRules:
    """Read a --themes file."""
    data = read_bytes(path)
    if len(data) > MAX_FILE_SIZE:
        raise InputError(f"{path}: a themes file may have {MAX_FILE_SIZE:,} bytes.")
    try:
        entries = tomllib.loads(decode(data, path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}. {_EXAMPLE}") from None
    named = {}
    hidden = []
    for name, value in entries.items():
        terms = [value] if isinstance(value, str) else value
        if not isinstance(terms, list) or not all(
            isinstance(term, str) and term_words(term) for term in [name, *terms]
        ):
            raise InputError(f"{path}: {name!r:.60} needs a list of themes. {_EXAMPLE}")
        if name.lower() == "hide":
            hidden += terms
        else:
            named[name.strip()] = terms
    return ThemeRules(named, hidden)
