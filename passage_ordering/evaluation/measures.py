"""How close one predicted order is to the true one."""

from bisect import bisect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from modeling_bart_pointer.result import indices_in

if TYPE_CHECKING:  # the same files, under the names that they have in a checkout
    from metrics.kendall_tau.tau import kendall_tau
    from metrics.pmr.match import perfect_match
else:
    from ..metrics.kendall_tau.tau import kendall_tau
    from ..metrics.pmr.match import perfect_match

Order = Sequence[int]


def position_accuracy(prediction: Order, reference: Order) -> float:
    return sum(a == b for a, b in zip(prediction, reference, strict=True)) / len(reference)


def longest_common_subsequence(prediction: Order, reference: Order) -> float:
    """The largest share of the passages that stand in their true relative order, gaps allowed."""
    rank = {item: position for position, item in enumerate(reference)}
    tails: list[int] = []
    for item in prediction:
        place = bisect(tails, rank[item])
        tails[place : place + 1] = [rank[item]]
    return len(tails) / len(reference)


MEASURES: dict[str, Callable[[Order, Order], float]] = {
    "kendall_tau": kendall_tau,
    "pmr": perfect_match,
    "position_accuracy": position_accuracy,
    "lcs": longest_common_subsequence,
    "first_accuracy": lambda prediction, reference: float(prediction[0] == reference[0]),
    "last_accuracy": lambda prediction, reference: float(prediction[-1] == reference[-1]),
}


def measure(predicted: Sequence[str], true: Sequence[str]) -> dict[str, float]:
    """Every measure for one document. Identical passages are interchangeable: they pair up in order."""
    prediction = indices_in(true, predicted)
    return {name: function(prediction, range(len(true))) for name, function in MEASURES.items()}
