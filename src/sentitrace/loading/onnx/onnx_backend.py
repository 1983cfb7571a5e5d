"""The backend that runs a model's graphs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...common.errors import InputError
from ...inference.backend import ModelInfo, WindowOutput
from ...inference.parsing import Parse, parse_windows
from ...inference.unpadding import window_outputs
from ...tokenization_tree.features import pad_rows
from ...tokenization_tree.windows import Window
from . import CLASSIFIER, ENCODER, LONG_WINDOW, PARSER, WORD_HEADS
from .manifest import DIGEST_KEY, Manifest
from .session import Session, thread_count

Arrays = dict[str, np.ndarray]

# A core is at full speed with this many tokens. More only adds padding, and leaves its cache.
_TOKENS_PER_THREAD = 256


def window_arrays(windows: Sequence[Window], padding_id: int) -> Arrays:
    """What the graphs read of a batch of windows. `sentence_spans` is in words, like the nodes."""
    rows = [window.features() for window in windows]
    arrays = pad_rows(rows, padding_id)
    arrays.setdefault("token_type_ids", np.zeros_like(arrays["input_ids"]))
    sentences = [{"node_spans": window.sentences} for window in windows]
    return arrays | {"sentence_spans": pad_rows(sentences, padding_id)["node_spans"]}


def tree_arrays(trees: Sequence[Parse]) -> Arrays:
    """What the classifier's graph reads of a batch's trees."""
    return pad_rows([{"node_spans": tree.spans, "node_children": tree.children} for tree in trees], 0)


class OnnxBackend:
    """Runs the graphs in `folder`, which `manifest` describes.

    With several cores, two batches run at once and share the other threads. Threads gain little on the small steps
    above the encoder, and nothing on Python's, so one batch alone would leave cores idle.
    """

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        threads = thread_count()
        lanes = min(threads, 2)
        self._info = replace(manifest.info, batch_tokens=_TOKENS_PER_THREAD * threads // lanes, batches_at_once=lanes)
        self._padding_id = manifest.padding_id
        names = [ENCODER, CLASSIFIER]
        if self._info.has_trees:
            names.append(PARSER)
        if self._info.has_effects or self._info.has_opinions:
            names.append(WORD_HEADS)
        self._graphs = {name: Session(folder / name, threads - lanes + 1) for name in names}
        for name, graph in self._graphs.items():
            if graph.metadata.get(DIGEST_KEY) != manifest.digest:
                raise ValueError(f"{name} belongs to another model")

    @property
    def info(self) -> ModelInfo:
        """The model's, when it was converted."""
        return self._info

    def run(self, windows: Sequence[Window], *, effects: bool = False, opinions: bool = False) -> list[WindowOutput]:
        """Run the short windows as one batch, and each long one by itself."""
        short = [window for window in windows if len(window.input_ids) < LONG_WINDOW]
        together = iter(self._run(short, effects, opinions) if short else ())
        outputs = []
        for window in windows:
            is_short = len(window.input_ids) < LONG_WINDOW
            outputs += [next(together)] if is_short else self._run([window], effects, opinions)
        return outputs

    def _run(self, windows: Sequence[Window], effects: bool, opinions: bool) -> list[WindowOutput]:
        arrays = window_arrays(windows, self._padding_id)
        length, limit = arrays["input_ids"].shape[1], self._info.max_tokens
        if limit is not None and length > limit:
            raise InputError(f"The input has {length} tokens, but the encoder reads at most {limit}.")
        arrays |= self._graphs[ENCODER](arrays)
        if self._info.has_trees:
            arrays |= self._graphs[PARSER](arrays)
            arrays |= tree_arrays(self._trees(windows, arrays["span_scores"]))
        arrays |= self._graphs[CLASSIFIER](arrays)
        if effects or opinions:
            arrays |= self._graphs[WORD_HEADS](arrays)
        if not effects:
            arrays.pop("effects", None)
        outputs = window_outputs(windows, arrays)
        return outputs if opinions else [replace(output, opinions=None) for output in outputs]

    def _trees(self, windows: Sequence[Window], span_scores: np.ndarray) -> list[Parse]:
        """Each window's given tree, or else its parse."""
        trees = parse_windows(windows, span_scores)
        for row, window in enumerate(windows):
            if window.tree is not None:
                trees[row] = Parse(list(window.tree.spans), window.tree.children)
        return trees
