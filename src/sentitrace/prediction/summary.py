"""The counts with which a run ends."""

from collections import Counter

from ..inference.explanation import Explanation


class Summary:
    """Counts the results that it is given."""

    def __init__(self) -> None:
        self.rows = 0
        self.counts = Counter[str]()

    def add(self, result: Explanation) -> None:
        """Count a row."""
        self.rows += 1
        self.counts[result.sentiment or result.label or "without a label"] += 1
        if result.label and result.warnings:
            self.counts["with warnings"] += 1

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.most_common())
        return f"{self.rows:,} rows; {counts}"
