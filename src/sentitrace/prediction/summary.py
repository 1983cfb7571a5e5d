"""The counts with which a run ends."""

from collections import Counter

from ..inference.explanation import Explanation


class Summary:
    """Counts the results that it is given, of which each row has `per_row`."""

    def __init__(self, per_row: int = 1) -> None:
        self.per_row = per_row
        self.texts = 0
        self.counts = Counter[str]()

    def add(self, result: Explanation) -> None:
        """Count a text."""
        self.texts += 1
        self.counts[result.sentiment or result.label or "without a label"] += 1
        if result.label and result.warnings:
            self.counts["with warnings"] += 1

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.most_common())
        texts = f", {self.texts:,} texts" if self.per_row > 1 else ""
        return f"{self.texts // self.per_row:,} rows{texts}; {counts}"
