"""The search shared by the methods that only score: exact for short documents, local beyond.

It draws no random numbers and reads no clock, so the same objective always gives the same order.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np

from modeling_bart_pointer.constraints import Constraints

EXHAUSTIVE = 8  # up to this many passages, every order is scored
DYNAMIC = 16  # up to this many, a sum of links is maximised over subsets
STARTS = 8  # greedy orders that the local search starts from
LONGEST_RUN = 3  # passages that it moves together
BUDGET = 4_000_000  # candidate orders times the passages that it reads to score each, for one kind of score
EPSILON = 1e-12


@dataclass(frozen=True)
class Objective:
    """Scores orders of one document's n passages.

    Attributes:
        links: (n + 1, n + 1), the gain when j follows i. Index n is the start as a row, and the end as a column.
        whole: From orders (k, n) to scores (k,), if a score is not the sum of its links, which then only guide.
    """

    links: np.ndarray
    whole: Callable[[np.ndarray], np.ndarray] | None = None

    def __call__(self, orders: np.ndarray) -> np.ndarray:
        if self.whole:
            return self.whole(orders)
        path = np.pad(orders, ((0, 0), (1, 1)), constant_values=orders.shape[1])
        return self.links[path[:, :-1], path[:, 1:]].sum(1)


def free_ends(links: np.ndarray) -> np.ndarray:
    """Links (n, n) between passages, with nothing gained by opening or closing the document."""
    return np.pad(links, (0, 1))


def search(objective: Objective, constraints: Constraints, count: int = 1) -> list[list[int]]:
    """Up to `count` allowed orders, best first. Past `EXHAUSTIVE` passages, runners-up are its neighbours."""
    size = len(objective.links) - 1
    precedes = np.zeros((size, size), bool)
    for pair in constraints.pairs:
        precedes[pair] = True
    if size <= EXHAUSTIVE:
        orders = _all_orders(size)
        places = orders.argsort(1)
        earlier, later = precedes.nonzero()
        return _best(objective, orders[(places[:, earlier] < places[:, later]).all(1)], count).tolist()
    if size <= DYNAMIC and not objective.whole:
        best = _over_subsets(objective.links, precedes)
    else:
        best = _locally(objective, precedes)
    if count == 1:
        return [best.tolist()]
    reach = 1 if size > 100 else size  # there are size * reach neighbours to score
    near = [_moved(best, at, 1, _gaps(best, at, 1, precedes, reach)) for at in range(size)]
    return _best(objective, np.concatenate([best[None], np.unique(np.concatenate(near), axis=0)]), count).tolist()


def _best(objective: Objective, orders: np.ndarray, count: int) -> np.ndarray:
    return orders[np.argsort(-objective(orders).round(10), kind="stable")[:count]]


@cache
def _all_orders(size: int) -> np.ndarray:
    return np.array(list(permutations(range(size))))


def _over_subsets(links: np.ndarray, precedes: np.ndarray) -> np.ndarray:
    """Held and Karp's recurrence. `best[placed, last]` is the best path through a set of passages, held as bits."""
    size = len(precedes)
    subsets, bits = np.arange(1 << size), 1 << np.arange(size)
    best = np.full((1 << size, size + 1), -np.inf)
    best[0, size] = 0
    for count in range(size):
        layer = subsets[np.bitwise_count(subsets) == count]
        for index, (bit, needed) in enumerate(zip(bits, bits @ precedes, strict=True)):
            placed = layer[layer & (bit | needed) == needed]
            best[placed | bit, index] = (best[placed] + links[:, index]).max(1)
    order, left = [size], len(subsets) - 1
    while left:
        order.append(int((best[left] + links[:, order[-1]]).argmax()))
        left ^= 1 << order[-1]
    return np.array(order[:0:-1])


def _locally(objective: Objective, precedes: np.ndarray) -> np.ndarray:
    """Improve greedy orders by their links, which is cheap, and then the best of them by the whole score."""
    links = objective.links
    openers = np.flatnonzero(~precedes.any(0))
    openers = openers[np.argsort(-links[-1, openers], kind="stable")[:STARTS]]
    orders = np.array([_greedy(links, precedes, opener) for opener in openers.tolist()])
    for stage in [Objective(links), objective] if objective.whole else [objective]:
        orders, left = _best(stage, orders, STARTS), BUDGET
        for order in orders:
            left = _climb(stage, order, precedes, left)
    return _best(objective, orders, 1)[0]


def _greedy(links: np.ndarray, precedes: np.ndarray, opener: int) -> list[int]:
    order, waits_for = [opener], precedes.sum(0)
    while len(order) < len(precedes):
        waits_for -= precedes[order[-1]]
        waits_for[order[-1]] = -1
        ready = np.flatnonzero(waits_for == 0)
        order.append(ready[links[order[-1], ready].argmax()])
    return order


def _climb(objective: Objective, order: np.ndarray, precedes: np.ndarray, budget: int) -> int:
    """Move short runs of `order` to their best places until none gains. Returns what is left of the budget."""
    size, improved = len(order), True
    while improved:
        improved = False
        for length in range(1, LONGEST_RUN + 1):
            for at in range(size - length + 1):
                if budget <= 0:
                    return 0
                gaps = _gaps(order, at, length, precedes, size)
                if not len(gaps):
                    continue
                gains = _gains(objective, order, at, length, gaps)
                budget -= size * len(gaps) if objective.whole else max(len(gaps) // 8, 100)
                if gains.max() > EPSILON:
                    order[:] = _moved(order, at, length, gaps[[gains.argmax()]])[0]
                    improved = True
    return budget


def _gaps(order: np.ndarray, at: int, length: int, precedes: np.ndarray, reach: int) -> np.ndarray:
    """The other positions, at most `reach` away, at which the run `order[at : at + length]` may start."""
    run = order[at : at + length]
    earlier = np.flatnonzero(precedes[:, run][order[:at]].any(1))
    later = np.flatnonzero(precedes[run][:, order[at + length :]].any(0))
    lowest = earlier[-1] + 1 if len(earlier) else 0
    highest = at + later[0] if len(later) else len(order) - length
    gaps = np.arange(max(lowest, at - reach), min(highest, at + reach) + 1)
    return gaps[gaps != at]


def _moved(order: np.ndarray, at: int, length: int, gaps: np.ndarray) -> np.ndarray:
    """(gaps, n): the order with the run starting at each of `gaps`."""
    run = order[at : at + length]
    pool = np.concatenate([order[:at], order[at + length :], run])
    position = np.arange(len(order))
    offset = position - gaps[:, None]
    return pool[np.where(offset < 0, position, np.where(offset < length, offset - length, position - length))]


def _gains(objective: Objective, order: np.ndarray, at: int, length: int, gaps: np.ndarray) -> np.ndarray:
    if objective.whole:
        scores = objective(_moved(order, at, length, np.append(gaps, at)))
        return scores[:-1].round(10) - scores[-1].round(10)
    links, edge = objective.links, [len(order)]
    rest = np.concatenate([edge, order[:at], order[at + length :], edge])
    fits = links[rest[:-1], order[at]] + links[order[at + length - 1], rest[1:]] - links[rest[:-1], rest[1:]]
    return fits[gaps] - fits[at]
