"""What explains a job's texts, and the engine that does so in this process."""

from collections.abc import Callable, Generator, Iterable, Sequence

from ..inference.explainer import Explainer
from .progress_file import as_lines

# Takes chunks of texts, and the aspects' terms. Gives each chunk's lines for the progress file, in order.
Engine = Callable[[Iterable[list[str]], Sequence[str]], Generator[bytes, None, None]]


def local_engine(explainer: Explainer) -> Engine:
    """Explain one chunk after another."""

    def explain(chunks: Iterable[list[str]], terms: Sequence[str]) -> Generator[bytes, None, None]:
        for texts in chunks:
            yield as_lines(explainer(texts, terms))

    return explain
