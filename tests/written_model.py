"""Stands in for a model in a job, with opinions that a test can foresee, and makes reports with it."""

import csv
import re
from dataclasses import replace

from sentitrace import Explanation
from sentitrace.common.label_values import SIDES, side_of
from sentitrace.inference import notices
from sentitrace.inference.backend import ModelInfo
from sentitrace.inference.brief import Brief
from sentitrace.inference.language import language_notice
from sentitrace.inference.parts import Aspect, Opinion, Phrase, Sentence, TextSpan, Word
from sentitrace.languages import is_foreign
from sentitrace.prediction.job import PredictionJob
from sentitrace.tokenization_tree.texts import as_passage

POLARITIES = {"awful": -0.8, "poor": -0.4, "good": 0.4, "superb": 0.8}
# A thing under None has no heading, and is its own topic.
TOPICS = {"speaker": "sound", "bass": "sound", "wifi": "connectivity", "price": "price", "strap": None, "straps": None}
TOPICS |= {"fee": None}
INFO = ModelInfo(
    labels=SIDES,
    label_values=(-1, 0, 1),
    window_size=64,
    has_trees=True,
    has_opinions=True,
    topics=("connectivity", "fees", "overall", "price", "sound"),
)


def _polarity(words):
    return max(-1, min(1, sum(word.effect for word in words)))


def _span(word):
    return TextSpan(text=word.text, start=word.start, end=word.end)


def _opinions(words):
    """Each word of opinion is about the last thing before it in the sentence, or else about the whole."""
    opinions, thing = [], None
    for word in words:
        if word.text.lower() in TOPICS:
            thing = word
        elif word.effect:
            topic = "overall" if thing is None else TOPICS[thing.text.lower()] or thing.text.lower()
            verdict = {"sentiment": side_of(word.effect), "polarity": word.effect, "score": 0.8}
            opinions.append(Opinion(target=thing and _span(thing), expression=_span(word), topic=topic, **verdict))
    return opinions


def _add_tree(words, phrases):
    """Branches to the right. Returns the root's index."""
    index = len(phrases)
    phrases.append(None)
    children = [_add_tree(part, phrases) for part in (words[:1], words[1:])] if len(words) > 1 else []
    verdict = {"label": side_of(_polarity(words)), "polarity": _polarity(words), "probabilities": {}}
    phrases[index] = Phrase(start=words[0].start, end=words[-1].end, children=children, **verdict)
    return index


def explain(text, terms=()):
    if not text.strip():
        return Explanation(text=text, warnings=[notices.BLANK_TEXT.text], warning_codes=[notices.BLANK_TEXT.code])
    words = []
    for match in re.finditer(r"&#?\w+;|\w+|\S", text):
        words.append(Word(text=match[0], start=match.start(), end=match.end(), effect=POLARITIES.get(match[0], 0)))
    sentences, phrases, opinions, aspects, own = [], [], [], [], []
    for word in words:
        own.append(word)
        if word.text in ".!?" or word is words[-1]:
            root = _add_tree(own, phrases)
            verdict = {"label": phrases[root].label, "polarity": phrases[root].polarity}
            sentences.append(Sentence(start=own[0].start, end=word.end, root=root, **verdict))
            opinions += _opinions(own)
            for term in (word for word in own if word.text in terms):
                aspects.append(Aspect(term=term.text, start=term.start, end=term.end, phrase=root, **verdict))
            own = []
    side = side_of(_polarity(words))
    verdict = {"label": side, "sentiment": side, "polarity": _polarity(words), "score": 1.0, "confidence": 1.0}
    parts = {"words": words, "sentences": sentences, "phrases": phrases, "opinions": opinions, "aspects": aspects}
    return Explanation(text=text, probabilities={name: float(name == side) for name in SIDES}, **verdict, **parts)


class WrittenModel:
    info = INFO

    def __call__(self, texts, terms, brief=False):
        results = [self._with_notice(explain(as_passage(text).text, terms)) for text in texts]
        return list(map(Brief.of, results)) if brief else results

    def _with_notice(self, result):
        notice = language_notice(self.info)
        if notice is None or not is_foreign(result.text):
            return result
        return replace(result, warnings=[notice.text], warning_codes=[notice.code])


class EnglishModel(WrittenModel):
    info = replace(INFO, languages=("en",))


class MultilingualModel(WrittenModel):
    info = replace(INFO, languages=("multilingual",))


def score(folder, rows, output="scored.jsonl", model=None, **options):
    """Runs `predict` on some rows, given as dicts. Returns the output's path; the page is report.html beside it."""
    with (folder / "reviews.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    options = {"report": folder / "report.html", "model_name": "written-model"} | options
    PredictionJob(folder / "reviews.csv", folder / output, **options).run(model or WrittenModel())
    return folder / output
