"""Tiny reviews with marked opinions, and opinions written by hand in the place of a model's."""

import json
import random

from sentitrace.inference.parts import Opinion, TextSpan

TOPICS = {"soup": "food", "film": "plot"}
SIDES = {"good": "positive", "bad": "negative", "dull": "negative"}


def review(draws, topics=TOPICS):
    """One or two remarks such as "the soup was good." or "it is dull."."""
    text, opinions = "", []
    for _ in range(draws.randint(1, 2)):
        thing, word = draws.choice([*topics, None]), draws.choice(list(SIDES))
        target = None if thing is None else [len(text) + 4, len(text) + 4 + len(thing)]
        text += "it is " if thing is None else f"the {thing} was "
        expression = [len(text), len(text) + len(word)]
        text += f"{word}. "
        opinions.append(
            {"target": target, "expression": expression, "side": SIDES[word], "topic": topics.get(thing, "overall")}
        )
    return {"text": text.strip(), "opinions": opinions}


def write_reviews(path, count=200, topics=TOPICS):
    draws = random.Random(0)
    rows = [review(draws, topics) for _ in range(count)] + [{"text": "it is the soup.", "opinions": []}] * 10
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def opinion(target, expression, topic, polarity=-0.9, text=None):
    """With `text`, the spans are where those words first stand in it."""

    def span(words):
        start = text.index(words) if text else 0
        return TextSpan(text=words, start=start, end=start + len(words))

    return Opinion(
        target=span(target) if target else None,
        expression=span(expression),
        sentiment="negative" if polarity < 0 else "positive",
        polarity=polarity,
        score=0.8,
        topic=topic,
    )
