"""The one path from texts to explanations, shared by the custom pipeline and `sentitrace.load`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

import torch

from ..tokenization_tree.processing_tree import as_text
from ..tokenization_tree.trees import Span, top_down
from .effect_head import word_states
from .explanation import Explanation, Phrase, Sentence, Word, polarity_of, sentiment_of
from .language import is_plainly_not_english
from .window_batch import WindowBatch
from .window_reader import DEFAULT_BATCH_SIZE, Window, WindowReader, text_probabilities, window_shares

# Gives each window of some texts, once it has been run, an output named "effects".
MeasureEffects = Callable[[WindowReader, Sequence[tuple[str, list[Window]]], int], None]


class Explainer(WindowReader):
    """Explains texts with a model of either kind."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__(model, tokenizer)
        self.labels = model.config.labels
        self.label_values = model.config.label_values

    def __call__(
        self, texts: Iterable[object], batch_size: int = DEFAULT_BATCH_SIZE, measure: MeasureEffects | None = None
    ) -> list[Explanation]:
        """Explain each text, in the order given. `measure` takes the place of the effect head."""
        read: list[tuple[str, list[Window], str]] = []
        for text in map(as_text, texts):
            try:
                read.append((text, self.windows(text), "The text is blank."))
            except ValueError as refusal:
                read.append((text, [], str(refusal)))
        warnings = self._model_warnings()
        uses_head = measure is None and self.model.effect_head is not None
        if uses_head and not self.model.effect_head.describes(self.model):
            uses_head = False
            warnings.append(
                "This model has changed since its word effects were fitted, so they are left out. Fit them again "
                "with `sentitrace train --fit_effects`, or ask for exact ones."
            )
        self.run((window for _, own, _ in read for window in own), batch_size, self._effects if uses_head else None)
        if measure is not None:
            measure(self, [(text, windows) for text, windows, _ in read], batch_size)
        return [
            self._assemble(text, windows, warnings) if windows else Explanation(text=text, warnings=[reason])
            for text, windows, reason in read
        ]

    def _effects(
        self, batch: WindowBatch, hidden_states: Sequence[torch.Tensor], logits: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        states = word_states(hidden_states, batch.word_tokens)
        return {"effects": self.model.effect_head(states, logits.float().softmax(-1), batch.word_mask)}

    def _model_warnings(self) -> list[str]:
        if self.model.config.model_type != "sentibert":
            return []
        warnings = []
        if not self.model.span_scorer.is_trained.all():
            warnings.append(
                "This model's trees are untrained: it never saw a tree, so its phrases are arbitrary. Training from "
                "sentibert-roberta, which has a parser, is the better start."
            )
        if not self.model.classifier.knows_phrases.all():
            warnings.append(
                "This model's phrase labels are untrained: it learned its classes from whole texts alone, so the "
                "labels of phrases and sentences are rough guesses."
            )
        return warnings

    def _text_warnings(self, text: str) -> list[str]:
        is_foreign = self.model.config.language == "en" and is_plainly_not_english(text)
        return ["The text does not look like English, which is all that this model knows."] if is_foreign else []

    def _verdict(self, probabilities: list[float]) -> dict[str, Any]:
        return {
            "label": self.labels[probabilities.index(max(probabilities))],
            "polarity": self.label_values and polarity_of(probabilities, self.label_values),
            "probabilities": dict(zip(self.labels, probabilities, strict=True)),
        }

    def _assemble(self, text: str, windows: list[Window], warnings: list[str]) -> Explanation:
        probabilities = text_probabilities(windows).tolist()
        # A window's part in the label is also its words' part in the effects and weights.
        shares = list(zip(windows, window_shares(windows), strict=True))
        layers, effects = [], []
        if "item_weights" in windows[0].output:
            layers = torch.cat([own.by_word(own.output["item_weights"]) * share for own, share in shares], 1).tolist()
        if "effects" in windows[0].output:
            column = 0 if self.label_values else probabilities.index(max(probabilities))
            for window, share in shares:
                effects += (window.output["effects"][: len(window.words), column].float() * share).tolist()
        words = [
            Word(
                text=text[start:end],
                start=start,
                end=end,
                effect=effects[index] if effects else None,
                weight=layers[-1][index] if layers else None,
            )
            for index, (start, end) in enumerate(span for window in windows for span in window.words)
        ]
        phrases: list[Phrase] = []
        sentences: list[Sentence] = []
        attention: list[list[float]] = []
        for window in windows:
            places = self._add_tree(window, phrases, attention) if "node_logits" in window.output else {}
            end = 0
            for _, sentence in groupby(window.features["sentence_ids"]):
                start, end = end, end + len(list(sentence))
                root = places.get((start, end))
                label, polarity = (None, None) if root is None else (phrases[root].label, phrases[root].polarity)
                sentences.append(Sentence(**window.offsets(start, end), label=label, polarity=polarity, root=root))
        return Explanation(
            text=text,
            **self._verdict(probabilities),
            score=max(probabilities),
            sentiment=self.label_values and sentiment_of(probabilities, self.label_values),
            words=words,
            sentences=sentences,
            phrases=phrases,
            warnings=[*warnings, *self._text_warnings(text)],
            _attention_to_children=attention,
            _layer_weights=layers,
        )

    def _add_tree(self, window: Window, phrases: list[Phrase], attention: list[list[float]]) -> dict[Span, int]:
        """Append a window's nodes to `phrases` and `attention`, and return where each span of words went."""
        count = 2 * len(window.words) - 1
        spans, children = window.output["node_spans"][:count].tolist(), window.output["node_children"].tolist()
        probabilities = window.output["node_logits"][:count].float().softmax(-1).tolist()
        places = {node: place for place, node in enumerate(top_down(spans), start=len(phrases))}
        if "attention_to_children" in window.output:
            attention += window.output["attention_to_children"][list(places)].float().tolist()
        for node in places:
            below = [places[child] for child in children[node] if child >= 0]
            phrases.append(Phrase(**window.offsets(*spans[node]), **self._verdict(probabilities[node]), children=below))
        return {tuple(spans[node]): place for node, place in places.items()}
