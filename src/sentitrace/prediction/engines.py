"""What explains a job's texts, and the engine that does so in this process."""

from collections.abc import Callable, Generator, Iterable, Sequence

from ..inference.explainer import Explainer
from ..tokenization_tree.texts import Passage
from .progress_file import as_lines

# Takes chunks of texts, the aspects' terms, and whether a `Brief` will do. Gives the texts' lines for the progress
# file, in order.
Engine = Callable[[Iterable[list[Passage]], Sequence[str], bool], Generator[bytes, None, None]]


def local_engine(explainer: Explainer) -> Engine:
    """Explain one chunk after another."""

    def explain(chunks: Iterable[list[Passage]], terms: Sequence[str], brief: bool) -> Generator[bytes, None, None]:
        for texts in chunks:
            yield as_lines(explainer(texts, terms, brief=brief))

    return explain
