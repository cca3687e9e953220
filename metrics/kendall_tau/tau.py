"""Kendall's tau for orders. It is apart from the `evaluate` module, which takes seconds to import."""

from bisect import bisect
from collections.abc import Sequence


def kendall_tau(prediction: Sequence[int], reference: Sequence[int]) -> float:
    """1 - 2 * inversions / pairs, for two orders of the same items. One item counts as 1."""
    if len(reference) < 2:
        return 1.0
    rank = {item: position for position, item in enumerate(reference)}
    seen: list[int] = []
    inversions = 0
    for item in prediction:
        place = bisect(seen, rank[item])
        inversions += len(seen) - place
        seen.insert(place, rank[item])
    return 1 - 4 * inversions / (len(reference) * (len(reference) - 1))
