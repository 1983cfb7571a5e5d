"""What a model makes of a text once some of its words are gone."""

from collections.abc import Iterable, Sequence
from itertools import islice

import torch

from ..modeling.window_reader import Window, WindowReader, text_probabilities
from ..tokenization_tree.trees import Span

_TEXTS_AT_ONCE = 2048


def delete_words(text: str, words: Sequence[Span], deleted: Iterable[int]) -> str:
    """The stretch of `text` that `words` cover, without those at the `deleted` indices.

    The rest keep their spacing, so "not good, sadly" without "good" is "not, sadly".
    """
    gone, kept = set(deleted), ""
    for index, (start, end) in enumerate(words):
        if index in gone:
            continue
        gap = text[words[index - 1][1] : start] if kept else ""
        would_fuse = index - 1 in gone and kept[-1:].isalnum() and text[start].isalnum()
        kept += (gap or " " * would_fuse) + text[start:end]
    return kept


def predict(reader: WindowReader, texts: Iterable[list[Window]], batch_size: int) -> torch.Tensor:
    """Each text's probabilities, texts × classes. For one without words, all classes are equally likely."""
    classes = reader.model.config.num_labels
    rows, texts = [], iter(texts)
    while chunk := list(islice(texts, _TEXTS_AT_ONCE)):
        reader.run((window for windows in chunk for window in windows), batch_size)
        rows += [text_probabilities(windows) if windows else torch.full([classes], 1 / classes) for windows in chunk]
    return torch.stack(rows) if rows else torch.empty(0, classes)


def predict_without(
    reader: WindowReader, cases: Iterable[tuple[str, Sequence[Span], Iterable[int]]], batch_size: int
) -> torch.Tensor:
    """The probabilities, cases × classes, for each set of arguments to `delete_words`."""
    return predict(reader, (reader.windows(delete_words(*case)) for case in cases), batch_size)


def readings(probabilities: torch.Tensor, label_values: Sequence[float] | None) -> torch.Tensor:
    """What effects push on: polarity (... × 1), or without an order the probabilities themselves."""
    # Not a matrix product, which autocast would round.
    return probabilities if label_values is None else (probabilities * torch.tensor(label_values)).sum(-1, keepdim=True)


def leave_one_out(reader: WindowReader, texts: Sequence[tuple[str, list[Window]]], batch_size: int) -> None:
    """Give windows that have been run their exact effects: how far each word's absence moves the window's reading."""
    windows = [(text, window) for text, own in texts for window in own]
    cases = ((text, window.words, [index]) for text, window in windows for index in range(len(window.words)))
    without = predict_without(reader, cases, batch_size).split([len(window.words) for _, window in windows])
    for (_, window), probabilities in zip(windows, without, strict=True):
        change = text_probabilities([window]) - probabilities
        window.output["effects"] = readings(change, reader.model.config.label_values)
