"""The one way from texts to explanations, which `Analyzer`, the pipeline, the endpoint and every command take."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from ..tokenization_tree.text_reader import Tokenizer
from ..tokenization_tree.texts import MAX_TEXT_LENGTH, Passage, as_passage
from ..tokenization_tree.windows import Window
from .aspects import AspectFinder
from .assembly import assemble
from .backend import Backend, WindowOutput
from .brief import Brief
from .deletion import leave_one_out
from .explanation import Explanation
from .language import LanguageTest, is_plainly_not_english, language_notice
from .notices import BLANK_TEXT, MISSING_PAIR, STALE_EFFECTS, UNEXPECTED_PAIR, Notice, pair_too_long, text_too_long
from .predictor import DEFAULT_BATCH_SIZE, Predictor


@dataclass(frozen=True)
class _Input:
    """A text and its windows, or else the reason that it has none."""

    passage: Passage
    windows: Sequence[Window] = ()
    refusal: Notice | None = None


class Explainer(Predictor):
    """Explains texts with any backend. `is_foreign` tells which of them are not in English."""

    def __init__(
        self,
        backend: Backend,
        tokenizer: Tokenizer,
        batch_size: int = DEFAULT_BATCH_SIZE,
        is_foreign: LanguageTest = is_plainly_not_english,
    ) -> None:
        super().__init__(backend, tokenizer, batch_size)
        self._is_foreign = is_foreign

    def __call__(
        self, texts: Iterable[object], aspects: Iterable[str] | None = None, *, exact: bool = False, brief: bool = False
    ) -> list[Explanation]:
        """Explain each text, in the order given. The network reads a repeated text once.

        With `brief`, each result is a `Brief`, which is quicker to make and to store. The other options are those of
        `Analyzer`.
        """
        add_aspects = AspectFinder(() if aspects is None else aspects, self.info)
        places = defaultdict(list)
        for place, text in enumerate(texts):
            places[as_passage(text)].append(place)
        inputs = [self._read(passage) for passage in places]
        windows = [item.windows for item in inputs]
        if exact:
            finished = self._run_exactly(windows)
            notices = [notice for notice in self.info.notices if notice != STALE_EFFECTS]
        else:
            finished = self.finished_texts(windows, effects=self.info.has_effects, opinions=self.info.has_opinions)
            notices = list(self.info.notices)
        # Aspects are read off the phrases.
        skips_phrases = brief and not add_aspects.terms
        results = {}
        for index, outputs in finished:
            # Each place gets a result of its own, since a caller may change its lists.
            for place in places[inputs[index].passage]:
                result = add_aspects(self._explain(inputs[index], outputs, notices, exact, skips_phrases))
                results[place] = Brief.of(result) if brief else result
        return [results[place] for place in range(len(results))]

    def _read(self, passage: Passage) -> _Input:
        length = max(map(len, passage))
        if length > MAX_TEXT_LENGTH:
            return _Input(passage, refusal=text_too_long(length))
        windows = self.reader.windows(*passage)
        if not windows:
            return _Input(passage, refusal=BLANK_TEXT)
        longest, limit = max(len(window.input_ids) for window in windows), self.info.max_tokens
        if passage.pair and limit is not None and longest > limit:
            return _Input(passage, refusal=pair_too_long(longest, limit))
        return _Input(passage, windows)

    def _run_exactly(self, texts: Sequence[Sequence[Window]]) -> Iterator[tuple[int, list[WindowOutput]]]:
        """As `finished_texts`, with effects that are measured by leaving out each word."""
        windows = list(chain.from_iterable(texts))
        outputs = self.run(windows, opinions=self.info.has_opinions)
        effects = leave_one_out(self, windows, outputs)
        measured = (replace(output, effects=exact) for output, exact in zip(outputs, effects, strict=True))
        return enumerate(list(islice(measured, len(text))) for text in texts)

    def _explain(
        self, item: _Input, outputs: Sequence[WindowOutput], notices: Sequence[Notice], exact: bool, brief: bool
    ) -> Explanation:
        text, pair = item.passage
        if item.refusal is not None:
            return Explanation(text=text, warnings=[item.refusal.text], warning_codes=[item.refusal.code])
        if (notice := language_notice(self.info)) and self._is_foreign(text):
            notices = [*notices, notice]
        if self.info.reads_pairs != bool(pair):
            notices = [*notices, UNEXPECTED_PAIR if pair else MISSING_PAIR]
        return assemble(self.info, item.windows, outputs, notices, exact=exact, brief=brief)
