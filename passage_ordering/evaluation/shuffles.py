"""Shuffles of a document, and how many of them its true order beats. Fitting and evaluation both use them."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import islice, permutations

import numpy as np

from modeling_bart_pointer.result import indices_in

SHUFFLES = 20
TIE = 1e-9  # scores this close differ only by rounding, as those of a text and its reverse under a symmetric method


def draw_shuffles(texts: Sequence[str], count: int = SHUFFLES, seed: int = 0) -> list[list[int]]:
    """`count` orders that differ from the text and from each other, or all that a short text has.

    They depend on the seed and the text alone, and not on the document's place in its dataset.
    """
    size = len(texts)
    rng = np.random.default_rng(int(hashlib.sha256(ascii((seed, list(texts))).encode()).hexdigest(), 16))
    drawn: Iterable[Sequence[int]]
    if size <= 5:
        drawn = rng.permutation(np.array(list(permutations(range(size))), int)).tolist()
    else:
        drawn = (rng.permutation(size).tolist() for _ in range(20 * count))
    found = {tuple(texts): None}
    for order in drawn:
        found[tuple(texts[index] for index in order)] = None
        if len(found) > count:
            break
    return [indices_in(texts, shuffled) for shuffled in islice(found, 1, None)]


def wins_and_ties(scores: Sequence[float] | np.ndarray) -> tuple[int, int]:
    """How many of the later scores the first one beats, and how many it equals."""
    true, others = scores[0], np.array(scores[1:])
    tied = np.isclose(others, true, rtol=TIE, atol=TIE)
    return int((~tied & (others < true)).sum()), int(tied.sum())
