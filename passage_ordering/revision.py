"""Small changes to a text that is in order, or nearly: placing a new passage, and finding misplaced ones."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from math import log
from typing import Any

from modeling_bart_pointer.constraints import Constraints
from modeling_bart_pointer.document import Document
from modeling_bart_pointer.result import Ordering

from .methods.protocol import Method

SCORED_PASSAGES = 4096  # candidates times their length: all places up to 64 passages, then a shortlist
LEAST_CANDIDATES = 8


@dataclass(frozen=True, kw_only=True)
class Insertion:
    """A text with a new passage at `position` of `passages`."""

    position: int
    passages: list[Any]
    truncated: list[int] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Move:
    """Taking out the passage at `index` and putting it back at `position` adds `gain` to the score."""

    index: int
    position: int
    gain: float


@dataclass(frozen=True, kw_only=True)
class Review:
    """A text's score, that of the best order found, and the passages that look misplaced, worst first."""

    score: float
    best_score: float
    misplaced: list[Move]
    truncated: list[int] = field(default_factory=list)


def insert(method: Method, document: Document) -> Insertion:
    """Place the document's last passage among the others, which keep their order."""
    new = len(document.texts) - 1
    document = replace(document, constraints=Constraints(frozenset(pairwise(range(new)))))
    (found,) = method.order([document])
    places = _likely_places(found, new)[: _candidates(document)]
    scores = method.score(document, [_moved(range(new + 1), new, place) for place in places])
    position = places[scores.index(max(scores))]
    passages = [document.passages[index] for index in _moved(range(new + 1), new, position)]
    return Insertion(position=position, passages=passages, truncated=found.truncated)


def _likely_places(found: Ordering, new: int) -> list[int]:
    """Every place, with the search's own first, and the rest by the pairwise evidence or else by nearness."""
    searched = found.indices.index(new)
    costs: Sequence[float] = [abs(place - searched) for place in range(new + 1)]
    if found.precedence:
        row = found.precedence[new][:new]
        costs = list(accumulate((log(p + 1e-9) - log(1 - p + 1e-9) for p in row), initial=0.0))
    return sorted(range(new + 1), key=lambda place: (place != searched, costs[place]))


def review(method: Method, document: Document) -> Review:
    """A passage is misplaced if the best order moves it, and moving it alone raises the score."""
    given = range(len(document.texts))
    (found,) = method.order([document])
    rank = {index: place for place, index in enumerate(found.indices)}
    staying = _longest_rising(found.indices)
    moves = []
    for index in set(given) - set(staying):
        earlier = bisect(staying, rank[index], key=rank.__getitem__)
        after = staying[earlier - 1] if earlier else -1
        moves.append((index, after + (after < index)))
    moves = sorted(moves, key=lambda move: -abs(move[0] - move[1]))[: _candidates(document)]

    score, best, *scores = method.score(document, [given, found.indices, *(_moved(given, *move) for move in moves)])
    tried = [Move(index=i, position=to, gain=own - score) for (i, to), own in zip(moves, scores, strict=True)]
    misplaced = sorted((move for move in tried if move.gain > 0), key=lambda move: -move.gain)
    return Review(score=score, best_score=max(score, best, *scores), misplaced=misplaced, truncated=found.truncated)


def _candidates(document: Document) -> int:
    return max(LEAST_CANDIDATES, SCORED_PASSAGES // max(1, len(document.texts)))


def _moved(order: Sequence[int], index: int, position: int) -> list[int]:
    rest = [other for other in order if other != index]
    return [*rest[:position], index, *rest[position:]]


def _longest_rising(order: Sequence[int]) -> list[int]:
    """The most passages that `order` leaves in their given order."""
    runs: list[list[int]] = []  # for each length, the run that ends lowest
    for index in order:
        length = bisect(runs, index, key=lambda run: run[-1])
        runs[length : length + 1] = [[*(runs[length - 1] if length else []), index]]
    return runs[-1] if runs else []
