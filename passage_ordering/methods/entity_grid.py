"""The entity grid (Barzilay and Lapata 2008): a text is coherent if its entities change roles in the usual ways."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from modeling_bart_pointer.document import Document

from ..extras import require
from .coreference import by_coreference, by_noun
from .mentions import OTHER, check_parser, mentions_in
from .scoring import ScoringMethod
from .search import Objective
from .storage import Stored, check_shape, read_arrays
from .tuning import choose, true_and_shuffled

SYMBOLS = "-XOS"
EDGE = len(SYMBOLS)  # the role of every entity before the first passage and after the last
BASE = EDGE + 1
PENALTIES = (0.01, 0.001, 0.0001, 0.1, 1.0)  # the SVM's C


@dataclass(frozen=True)
class Grid:
    entities: list[str]
    roles: np.ndarray  # (passages, entities)
    salient: np.ndarray  # (entities,): 1 for those mentioned twice or more

    def __str__(self) -> str:
        """An entity a line and a passage a column, since a text has far more entities than passages."""
        width, cell = max(map(len, self.entities), default=0), len(str(len(self.roles))) + 1
        lines = [" " * width + "".join(f"{number + 1:>{cell}}" for number in range(len(self.roles)))]
        for entity, roles in zip(self.entities, self.roles.T, strict=True):
            lines.append(entity.ljust(width) + "".join(SYMBOLS[role].rjust(cell) for role in roles))
        return "\n".join(lines)


@dataclass(frozen=True)
class Switches:
    coreference: bool = True
    syntax: bool = True
    salience: bool = True
    transition_length: int = 3

    def grid(self, document: Document) -> Grid:
        mentions = [mentions_in(text) for text in document.texts]
        rows = by_coreference(mentions, document.passages) if self.coreference else by_noun(mentions)
        columns = {entity: n for n, entity in enumerate(dict.fromkeys(entity for row in rows for entity, _ in row))}
        roles, counts = np.zeros((len(rows), len(columns)), np.int16), np.zeros(len(columns), int)
        for index, row in enumerate(rows):
            for entity, role in row:
                roles[index, columns[entity]] = max(roles[index, columns[entity]], role if self.syntax else OTHER)
                counts[columns[entity]] += 1
        return Grid(list(columns), roles, ((counts > 1) & self.salience).astype(np.int16))

    @property
    def lengths(self) -> range:
        return range(2, self.transition_length + 1)

    def features(self, grid: Grid, orders: np.ndarray) -> np.ndarray:
        """(orders, transitions): each transition's share of all those of its length."""
        blocks = []
        for length in self.lengths:
            codes = _transitions(grid, _windows(orders, length))  # (orders, windows, entities)
            blocks.append([np.bincount(own.ravel(), minlength=2 * BASE**length) / (own.size or 1) for own in codes])
        return np.hstack(blocks)


def _windows(orders: np.ndarray, length: int) -> np.ndarray:
    """(orders, windows, length). Passage n is the edge of the text."""
    return sliding_window_view(np.pad(orders, ((0, 0), (1, 1)), constant_values=orders.shape[1]), length, axis=1)


def _transitions(grid: Grid, windows: np.ndarray) -> np.ndarray:
    """From windows (..., length) to (..., entities): the digits of an entity's salience and its roles in a window."""
    roles = np.pad(grid.roles, ((0, 1), (0, 0)), constant_values=EDGE)
    codes = grid.salient
    for step in range(windows.shape[-1]):
        codes = codes * BASE + roles[windows[..., step]]
    return codes


@dataclass
class EntityGrid(ScoringMethod):
    """A score is the ranking SVM's: `features @ weights`, summed here a window at a time."""

    switches: Switches
    weights: np.ndarray
    READS = ("coreference",)

    def grid(self, document: Document) -> Grid:
        return self.switches.grid(document)

    def objective(self, document: Document) -> Objective:
        grid, size = self.grid(document), len(document.texts)
        ends = np.cumsum([2 * BASE**length for length in self.switches.lengths])
        pairs, *longer = np.split(self.weights, ends[:-1])

        roles = np.pad(grid.roles, ((0, 1), (0, 0)), constant_values=EDGE)
        table = pairs.reshape(2, BASE, BASE)
        entities = len(grid.entities) or 1
        links = sum(table[grid.salient, roles, role] @ (roles == role).T for role in range(BASE))
        by_pairs = Objective(np.asarray(links) / (entities * (size + 1)))

        def whole(orders: np.ndarray) -> np.ndarray:
            scores = by_pairs(orders)
            for length, weights in enumerate(longer, 3):
                windows, shape = _windows(orders, length), (size + 1,) * length
                # Candidate orders have most of their windows in common.
                distinct, where = np.unique(np.ravel_multi_index(tuple(windows.T), shape).T, return_inverse=True)
                parts = np.array_split(np.stack(np.unravel_index(distinct, shape), 1), 1 + len(distinct) // 256)
                gains = np.concatenate([weights[_transitions(grid, part)].sum(1) for part in parts])
                scores += gains[where].mean(1) / entities
            return scores

        return Objective(by_pairs.links, whole if longer else None)


def fit(
    documents: Sequence[Document],
    coreference: bool = True,
    syntax: bool = True,
    salience: bool = True,
    transition_length: int = 3,
    seed: int = 0,
) -> Stored:
    """Learn to prefer each document to 20 shuffles of it."""
    require("classic", "sklearn")
    switches = Switches(coreference, syntax, salience, transition_length)
    features = [switches.features(switches.grid(x), true_and_shuffled(x.texts, seed)) for x in documents]

    penalty, accuracy = choose(PENALTIES, features, lambda train, test: partial(_trial, train, test), seed)
    settings = {**asdict(switches), "svm_c": penalty, "held_out_accuracy": accuracy}
    return Stored(settings, {"weights": _rank(features, penalty)})


def _trial(train: list[np.ndarray], test: list[np.ndarray], penalty: float) -> list[np.ndarray]:
    weights = _rank(train, penalty)
    return [own @ weights for own in test]


def _rank(features: list[np.ndarray], penalty: float) -> np.ndarray:
    """A ranking SVM is a linear SVM on the differences between the better and the worse of each pair."""
    from sklearn.svm import LinearSVC

    better = np.concatenate([own[0] - own[1:] for own in features])
    scale = np.sqrt((better**2).mean(0))
    scale += 0.1 * scale.max() or 1  # rare transitions are scaled up, but not without limit
    signs = np.repeat([1, -1], len(better))
    svm = LinearSVC(C=penalty, fit_intercept=False, dual=False).fit(np.concatenate([better, -better]) / scale, signs)
    return svm.coef_[0] / scale


def load(folder: Path, settings: dict[str, Any], device: str | None) -> EntityGrid:
    check_parser()
    switches = Switches(**{switch.name: settings[switch.name] for switch in fields(Switches)})
    weights = read_arrays(folder, settings)["weights"]
    check_shape("weights", weights, sum(2 * BASE**length for length in switches.lengths))
    return EntityGrid(switches, weights)
