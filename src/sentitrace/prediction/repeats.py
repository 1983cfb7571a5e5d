"""Keeps a file's repeated texts from the model, and gives each the result of the first."""

import hashlib
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator

from ..tokenization_tree.texts import Passage
from .progress_file import ProgressFile

# Each takes about 200 bytes. Past this many, the text that was last seen longest ago is forgotten.
REMEMBERED_TEXTS = 200_000


def _digest(passage: Passage) -> bytes:
    both = f"{len(passage.text)} {passage.text}{passage.pair}"
    return hashlib.blake2b(both.encode(errors="surrogatepass"), digest_size=16).digest()


def _with_earlier_places(texts: Iterable[Passage]) -> Iterator[tuple[Passage, int | None]]:
    """Each text, and the index of an earlier one that is the same to the letter, if one is remembered."""
    places = OrderedDict[bytes, int]()
    for index, text in enumerate(texts):
        digest = _digest(text)
        first = places.setdefault(digest, index)
        places.move_to_end(digest)
        if len(places) > REMEMBERED_TEXTS:
            places.popitem(last=False)
        yield text, None if first == index else first


class Repeats:
    """Stands between a job's texts, its engine and its progress file. The engine may read any way ahead."""

    def __init__(self, progress: ProgressFile) -> None:
        self._progress = progress
        # For each text that was read and is not yet stored: the one that it repeats, or None if the engine has it.
        self._waiting = deque[int | None]()

    def new_texts(self, texts: Iterable[Passage]) -> Iterator[Passage]:
        """Those of all the job's texts that the engine is to explain."""
        done = self._progress.done
        for index, (text, earlier) in enumerate(_with_earlier_places(texts)):
            if index >= done:
                self._waiting.append(earlier)
                if earlier is None:
                    yield text

    def store(self, lines: bytes) -> None:
        """Store the engine's next lines, with the repeats that stand before, among and after them."""
        self._progress.add(self._with_repeats(lines))

    def _with_repeats(self, lines: bytes) -> Iterator[bytes | int]:
        for line in lines.splitlines(keepends=True):
            yield from self._next_repeats()
            self._waiting.popleft()
            yield line
        yield from self._next_repeats()

    def _next_repeats(self) -> Iterator[int]:
        while self._waiting and (earlier := self._waiting[0]) is not None:
            self._waiting.popleft()
            yield earlier
