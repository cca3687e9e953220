"""The perfect match. It is apart from the `evaluate` module, which takes seconds to import."""

from collections.abc import Sequence


def perfect_match(prediction: Sequence[int], reference: Sequence[int]) -> float:
    """1 if the two orders are the same, else 0."""
    return float(list(prediction) == list(reference))
