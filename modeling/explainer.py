"""The one path from texts to explanations, shared by the custom pipeline and `sentitrace.load`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch

from ..tokenization_tree.padding import pad_texts
from ..tokenization_tree.processing_tree import ReadText, TreeProcessor, as_text
from ..tokenization_tree.trees import Span, top_down
from ..tokenization_tree.windows import Features, split_windows
from .explanation import Explanation, Phrase, Sentence, Word, polarity_of, sentiment_of
from .spans import span_mask
from .window_batch import combine_windows

DEFAULT_BATCH_SIZE = 32


@dataclass
class _Window:
    """A window's features, its words' offsets in the text, and its row of the model's output, padding included."""

    features: Features
    words: list[Span]
    output: dict[str, torch.Tensor]

    @property
    def size(self) -> int:
        """The number of the text's own tokens."""
        return self.features["word_spans"][-1][1] - self.features["word_spans"][0][0]

    def offsets(self, start: int, end: int) -> dict[str, Any]:
        """The character offsets of a range of words."""
        return {"start": self.words[start][0], "end": self.words[end - 1][1]}

    def word_weights(self) -> torch.Tensor:
        """TraceNet's weights as layers × words. Words that share a subword share its weight equally."""
        weights = self.output["item_weights"].float()
        covered = span_mask(torch.tensor(self.features["word_spans"]), weights.shape[-1])
        return weights @ (covered / covered.sum(0).clamp(min=1)).T


class Explainer:
    """Explains texts with a model of either kind."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model
        self.processor = TreeProcessor(tokenizer, model.config.window_size)
        self.labels = model.config.labels
        self.label_values = model.config.label_values

    def __call__(self, texts: Iterable[object], batch_size: int = DEFAULT_BATCH_SIZE) -> list[Explanation]:
        """Explain each text, in the order given."""
        read: list[tuple[str, list[_Window], str]] = []
        for text in map(as_text, texts):
            try:
                read.append((text, self._windows(self.processor.read(text)), "The text is blank."))
            except ValueError as refusal:
                read.append((text, [], str(refusal)))
        self._run([window for _, windows, _ in read for window in windows], batch_size)
        warnings = self._model_warnings()
        return [
            self._assemble(text, windows, warnings) if windows else Explanation(text=text, warnings=[reason])
            for text, windows, reason in read
        ]

    def _windows(self, text: ReadText) -> list[_Window]:
        if not text.words:
            return []
        windows, end = [], 0
        for features in split_windows(text.features, self.processor.window_size):
            start, end = end, end + len(features["word_spans"])
            windows.append(_Window(features, text.words[start:end], {}))
        return windows

    @torch.no_grad()
    def _run(self, windows: Sequence[_Window], batch_size: int) -> None:
        """Fill in each window's output, batching windows of similar length."""
        ordered = sorted(windows, key=lambda window: len(window.features["input_ids"]))
        was_training = self.model.training
        self.model.eval()
        try:
            for start in range(0, len(ordered), batch_size):
                chunk = ordered[start : start + batch_size]
                batch = pad_texts([[window.features] for window in chunk], self.processor.tokenizer.pad_token_id or 0)
                batch = {name: tensor.to(self.model.device) for name, tensor in batch.items()}
                output = {name: tensor.cpu() for name, tensor in self.model(**batch, return_dict=True).items()}
                for row, window in enumerate(chunk):
                    window.output = {name: tensor[row] for name, tensor in output.items()}
        finally:
            self.model.train(was_training)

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

    def _verdict(self, probabilities: list[float]) -> dict[str, Any]:
        return {
            "label": self.labels[probabilities.index(max(probabilities))],
            "polarity": self.label_values and polarity_of(probabilities, self.label_values),
            "probabilities": dict(zip(self.labels, probabilities, strict=True)),
        }

    def _assemble(self, text: str, windows: list[_Window], warnings: list[str]) -> Explanation:
        sizes = torch.tensor([window.size for window in windows])
        logits = torch.stack([window.output["logits"] for window in windows])
        probabilities = combine_windows(logits, sizes, torch.zeros_like(sizes), 1)[0].exp().tolist()

        layers = []
        if "item_weights" in windows[0].output:
            shares = zip(windows, sizes / sizes.sum(), strict=True)
            layers = torch.cat([window.word_weights() * share for window, share in shares], 1).tolist()
        words = [
            Word(text=text[start:end], start=start, end=end, weight=layers[-1][index] if layers else None)
            for index, (start, end) in enumerate(span for window in windows for span in window.words)
        ]
        phrases: list[Phrase] = []
        sentences: list[Sentence] = []
        for window in windows:
            places = self._add_tree(window, phrases) if "node_logits" in window.output else {}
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
            warnings=list(warnings),
            _layer_weights=layers,
        )

    def _add_tree(self, window: _Window, phrases: list[Phrase]) -> dict[Span, int]:
        """Append a window's nodes to `phrases`, and return where each span of words went."""
        count = 2 * len(window.words) - 1
        spans, children = window.output["node_spans"][:count].tolist(), window.output["node_children"].tolist()
        probabilities = window.output["node_logits"][:count].float().softmax(-1).tolist()
        places = {node: place for place, node in enumerate(top_down(spans), start=len(phrases))}
        for node in places:
            below = [places[child] for child in children[node] if child >= 0]
            phrases.append(Phrase(**window.offsets(*spans[node]), **self._verdict(probabilities[node]), children=below))
        return {tuple(spans[node]): place for node, place in places.items()}
