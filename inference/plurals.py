"""An English noun's singular and plural. Travelling code can ask no library for them."""

# Endings that do more than take an "s": the singular's, and the plural's.
_ENDINGS = (
    *((ending, f"{ending}es") for ending in ("ss", "x", "ch", "sh", "zz", "bus", "tus", "rus", "nus", "pus", "ias")),
    *((ending, f"{ending}es") for ending in ("lens", "gas", "tomato", "potato", "hero", "echo", "mango", "buffalo")),
    *((f"{letter}y", f"{letter}ies") for letter in "bcdfghklmnprstuvxz"),
    ("ife", "ives"),
    ("lf", "lves"),
    ("rf", "rves"),
    ("af", "aves"),
    ("sis", "ses"),
    ("quiz", "quizzes"),
    ("man", "men"),
    ("child", "children"),
    ("person", "people"),
    ("mouse", "mice"),
    ("foot", "feet"),
    ("tooth", "teeth"),
    ("index", "indices"),
    ("matrix", "matrices"),
    ("medium", "media"),
)
# A word that ends like this is no plural, though its last letter is "s".
_SINGULAR_ENDINGS = ("ss", "news")


def number_forms(noun: str) -> set[str]:
    """A lower-case noun in both numbers. Some forms are no words, which is harmless in a search."""
    forms = {noun, f"{noun}s"}
    if noun.endswith("s") and not noun.endswith(_SINGULAR_ENDINGS):
        forms.add(noun.removesuffix("s"))
    for singular, plural in _ENDINGS:
        if noun.endswith(singular):
            forms.add(noun.removesuffix(singular) + plural)
        if noun.endswith(plural):
            forms.add(noun.removesuffix(plural) + singular)
    return forms - {""}
