"""What a data set's labels mean, where they say so themselves."""

from collections.abc import Sequence

from ..common.label_values import infer_label_values, label_number

_STARS = (1, 5)
# The ends of the scales that people number sentiment on. So is any that runs from -n to n.
_USUAL_SCALES = ((0, 1), (0, 4), _STARS, (1, 10))


def are_stars(labels: Sequence[str]) -> bool:
    """Whether numbered labels are written as "4 stars" is."""
    return all("star" in label.lower() for label in labels)


def _scale(labels: Sequence[str], numbers: Sequence[float], class_count: int) -> tuple[float, float] | None:
    """The ends of the scale. Numbers such as 4 and 5, or 1 to 3, may be all of one or only a part."""
    low, high = min(numbers), max(numbers)
    if are_stars(labels) and _STARS[0] <= low and high <= _STARS[1]:
        return _STARS
    if (low, high) in _USUAL_SCALES or -low == high != 0:
        return low, high
    counts_from_zero = sorted(numbers) == list(range(class_count))
    counts_from_one = sorted(numbers) == list(range(1, class_count + 1))
    if counts_from_zero or (counts_from_one and high > _STARS[1]):
        return low, high
    return None


def label_places(labels: Sequence[str], class_count: int) -> list[float] | None:
    """Each label's place from -1 to 1, or None if that is unclear. `class_count` is the model's."""
    numbers = [number for number in map(label_number, labels) if number is not None]
    if not numbers or len(numbers) < len(labels):
        return infer_label_values(labels)
    scale = _scale(labels, numbers, class_count)
    if scale is None:
        return None
    low, high = scale
    return [2 * (number - low) / (high - low) - 1 for number in numbers]
