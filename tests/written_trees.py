"""Explanations with the tree and the polarities that a test wants, in place of a model's."""

from sentitrace import Explanation
from sentitrace.inference.parts import Phrase, Sentence, Word


def _side(polarity):
    return "neutral" if polarity == 0 else "positive" if polarity > 0 else "negative"


def explanation(tree):
    """A node is (polarity, left, right), (polarity, word), or a word without an opinion."""
    words, phrases = [], []

    def add(node):
        polarity, *below = (0, node) if isinstance(node, str) else node
        index, start = len(phrases), words[-1].end + 1 if words else 0
        phrases.append(None)
        children = [add(child) for child in below] if len(below) == 2 else []
        if not children:
            words.append(Word(text=below[0], start=start, end=start + len(below[0]), effect=polarity))
        verdict = {"label": _side(polarity), "polarity": polarity, "probabilities": {}}
        phrases[index] = Phrase(start=start, end=words[-1].end, **verdict, children=children)
        return index

    root = phrases[add(tree)]
    verdict = {"label": root.label, "polarity": root.polarity}
    return Explanation(
        text=" ".join(word.text for word in words),
        **verdict,
        score=1.0,
        sentiment=root.label,
        words=words,
        sentences=[Sentence(start=0, end=root.end, **verdict, root=0)],
        phrases=phrases,
    )


def remark(thing, opinion, polarity):
    """The tree of "the THING is OPINION"."""
    return (polarity, (0, "the", thing), (polarity, "is", (polarity, opinion)))
