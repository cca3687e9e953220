"""The shuffle test: the share of (original, shuffle) pairs in which the original scores higher."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from modeling_bart_pointer import InputError
from modeling_bart_pointer.checks import check_length

from .shuffles import SHUFFLES, draw_shuffles, wins_and_ties
from .summary import bootstrap, compare
from .systems import Case, progress

if TYPE_CHECKING:
    from ..orderer import Orderer

Trial = tuple[Case, list[list[int]]]


def make_trials(cases: Sequence[Case], count: int | None = None, seed: int = 0) -> list[Trial]:
    """Each document with its own `permutations`, or with seeded ones if it has none or a `count` is asked for."""
    trials = []
    for case in cases:
        check_length(case.true, f"Row {case.row + 1}")
        own = None if count else case.permutations
        if own and not (isinstance(own, list) and all(_is_order(order, len(case.true)) for order in own)):
            raise InputError(
                f"Row {case.row + 1}: each of its `permutations` must hold each number from 0 to "
                f"{len(case.true) - 1} once. Mend them, or draw new ones with --permutations."
            )
        if shuffles := own or draw_shuffles(case.true, count or SHUFFLES, seed):
            trials.append((case, shuffles))
    if not trials:
        raise InputError("No document has two different passages, so there is nothing to shuffle.")
    return trials


def _is_order(order: Any, size: int) -> bool:
    return isinstance(order, list) and all(type(x) is int for x in order) and sorted(order) == list(range(size))


def run_trials(name: str, orderer: "Orderer", trials: Sequence[Trial]) -> np.ndarray:
    """(documents, 3): wins, ties and pairs."""
    counts = []
    for case, shuffles in progress(name, trials):
        passages = case.with_metadata(case.true)
        # One that reads the same as the original ties, whatever the rounding.
        changed = [order for order in shuffles if [passages[index] for index in order] != passages]
        wins, ties = wins_and_ties(orderer.score_orders(passages, [range(len(passages)), *changed]))
        counts.append([wins, ties + len(shuffles) - len(changed), len(shuffles)])
    return np.array(counts)


def summarize_trials(systems: Sequence[tuple[str, np.ndarray]]) -> dict[str, Any]:
    """Documents are resampled, and not pairs, since the pairs of one document rise and fall together."""

    def figures(counts: np.ndarray) -> dict[str, np.ndarray]:
        wins, ties, pairs = np.array([weights @ counts for weights in bootstrap(len(counts))]).T
        return {"accuracy": wins / pairs, "ties": ties / pairs}

    first = systems[0][1]
    sizes = {"documents": len(first), "pairs": int(first[:, 2].sum())}
    return {**sizes, **compare([(name, figures(counts)) for name, counts in systems])}
