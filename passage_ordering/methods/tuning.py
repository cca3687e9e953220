"""Chooses a method's settings by the shuffle test on training documents that are held out in turn."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from typing import TypeVar

import numpy as np

from ..evaluation.shuffles import draw_shuffles, wins_and_ties

FOLDS = 5
ENOUGH = 200  # held-out documents, after which no more folds are used

Item = TypeVar("Item")
Setting = TypeVar("Setting")


def true_and_shuffled(texts: Sequence[str], seed: int) -> np.ndarray:
    """(orders, passages): the true order, and then its shuffles."""
    return np.array([range(len(texts)), *draw_shuffles(texts, seed=seed)])


def folds(items: Sequence[Item], seed: int) -> Iterator[tuple[list[Item], list[Item]]]:
    """The items to fit on and those held out, for each fold. There are none if the items are too few."""
    fold_of, held = np.random.default_rng(seed).permutation(len(items)) % FOLDS, 0
    for fold in range(FOLDS if len(items) >= FOLDS else 0):
        if held < ENOUGH:
            test = list(compress(items, fold_of == fold))
            yield list(compress(items, fold_of != fold)), test
            held += len(test)


def choose(
    settings: Sequence[Setting],
    items: Sequence[Item],
    trial: Callable[[list[Item], list[Item]], Callable[[Setting], Iterable[np.ndarray]]],
    seed: int,
) -> tuple[Setting, float | None]:
    """The best setting and its accuracy. The first wins a tie, and is taken if nothing can be held out.

    `trial(train, test)(setting)` fits on `train`, and scores each of `test` in true order and then shuffled.
    """
    wins, pairs = np.zeros(len(settings)), np.zeros(len(settings))
    for train, test in folds(items, seed):
        run = trial(train, test)
        for index, setting in enumerate(settings):
            for scores in run(setting):
                wins[index] += wins_and_ties(scores)[0]
                pairs[index] += len(scores) - 1
    best = int(wins.argmax())
    return settings[best], float(wins[best] / pairs[best]) if pairs[best] else None
