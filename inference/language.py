"""What a model has to say about a text in another language, and a rough test for one.

The test needs no library, since it travels with checkpoints. The package has a better one, in `sentitrace.languages`.
"""

import re
from collections.abc import Callable

from .backend import ModelInfo
from .notices import ENGLISH_TREES, NOT_ENGLISH, Notice

# Tells whether a text is in another language than English.
LanguageTest = Callable[[str], bool]


def language_notice(info: ModelInfo) -> Notice | None:
    """What a model's results carry if their text is not English."""
    if info.languages == ("en",):
        return NOT_ENGLISH
    return ENGLISH_TREES if info.is_multilingual and info.has_trees else None


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words that are common in the language and not in the others' everyday use.
_ENGLISH = _word_set(
    "the and is was are were it this that of to for with not but you my we they have had very at i be would great "
    "good bad from our your so"
)
_FOREIGN = _word_set(
    "el los las una muy pero por que con del es fue está estaba y gracias mucho bueno buena todo nada para en de la "
    "le les une est était très pas mais avec pour dans et je nous vous ce c'est qui du au sont der das und ist nicht "
    "sehr ein eine ich wir mit für aber auch zu zimmer sind hat gut il gli che di è non molto sono della questo ma "
    "anche un não muito uma com mas foi bom boa em os ao eu het een niet zeer van heel erg ik zijn maar voor och är "
    "inte mycket det att og ikke yang dan tidak sangat ini saya untuk dengan tetapi nie jest bardzo się çok bir ve bu "
    "và không rất"
)
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_NOT_WORDS = re.compile(r"https?://\S+|[@#]\w+")
_LAST_LATIN, _EXTENDED_LATIN = "\u024f", range(0x1E00, 0x1F00)
_SAMPLE = 5000


def is_plainly_not_english(text: str) -> bool:
    """Whether most letters are of another script, or other languages' commonest words far outnumber English ones."""
    words = _WORD.findall(_NOT_WORDS.sub("", text[:_SAMPLE]).lower())
    letters = "".join(words)
    foreign_letters = sum(letter > _LAST_LATIN and ord(letter) not in _EXTENDED_LATIN for letter in letters)
    if foreign_letters >= 2 and 2 * foreign_letters > len(letters):
        return True
    distinct_english = len(_ENGLISH.intersection(words))
    distinct_foreign = len(_FOREIGN.intersection(words))
    all_foreign = sum(word in _FOREIGN for word in words)
    return distinct_foreign >= max(2, 3 * distinct_english) and 8 * all_foreign >= len(words)
