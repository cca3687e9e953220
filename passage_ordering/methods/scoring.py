"""What the classic methods share: a document is rearranged, so that the order it came in cannot matter."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from modeling_bart_pointer.constraints import Constraints
from modeling_bart_pointer.document import Document
from modeling_bart_pointer.result import Alternative, Ordering

from .search import Objective, search


def field_of(passage: Any, key: str) -> Any:
    """A passage's metadata, or None if it has none under `key`."""
    value = passage.get(key) if isinstance(passage, Mapping) else None
    return None if value != value or value == "" else value  # tables leave NaN or "" in an empty cell


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


class ScoringMethod(ABC):
    """A method that rates orders, and leaves finding the best to the shared search."""

    READS: tuple[str, ...] = ()  # the metadata that a score may depend on

    @abstractmethod
    def objective(self, document: Document) -> Objective:
        """The scores of orders of two passages or more."""

    def best_orders(self, document: Document, count: int) -> list[list[int]]:
        return search(self.objective(document), document.constraints, count)

    def order(
        self, documents: Sequence[Document], beam_size: int | None = None, alternatives: int = 0
    ) -> list[Ordering]:
        return [self._order(document, alternatives) for document in documents]

    def score(self, document: Document, orders: Sequence[Sequence[int]]) -> list[float]:
        if len(document.texts) < 2 or not len(orders):
            return [0.0] * len(orders)
        keys = self._keys(document)
        shown, rearranged = _rearrange(replace(document, constraints=Constraints()), keys)
        slots = replace(rearranged, texts=[keys[index] for index in shown])
        # Identical passages are numbered by their place in each order, and not by their place in the input.
        numbered = [slots.settle(order) for order in np.argsort(shown)[np.array(orders)].tolist()]
        return self.objective(rearranged)(np.array(numbered)).tolist()

    def _keys(self, document: Document) -> list[str]:
        return [
            fingerprint(text, *(str(field_of(passage, key)) for key in self.READS))
            for passage, text in zip(document.passages, document.texts, strict=True)
        ]

    def _order(self, document: Document, alternatives: int) -> Ordering:
        if len(document.texts) < 2:
            return Ordering(indices=list(range(len(document.texts))), passages=list(document.passages))
        keys = self._keys(document)
        shown, rearranged = _rearrange(document, keys)
        twins = replace(document, texts=keys)
        # Orders that only swap identical passages are one order, so a few more are asked for.
        count = 1 + alternatives * (1 if len(set(keys)) == len(keys) else 24)
        found: dict[tuple[str, ...], list[int]] = {}
        for order in self.best_orders(rearranged, count):
            found.setdefault(tuple(keys[shown[k]] for k in order), twins.settle([shown[k] for k in order]))
        best, *others = list(found.values())[: 1 + alternatives]
        return Ordering(
            indices=best,
            passages=[document.passages[index] for index in best],
            alternatives=[Alternative(indices=order) for order in others],
        )


def _rearrange(document: Document, keys: list[str]) -> tuple[list[int], Document]:
    """The document sorted by `keys`, after where each of its passages came from."""
    # Identical passages are told apart by what the constraints say of each.
    ties: list[list[tuple[bool, str]]] = [[] for _ in keys]
    for a, b in document.constraints.pairs:
        ties[a].append((False, keys[b]))
        ties[b].append((True, keys[a]))
    shown = sorted(range(len(keys)), key=lambda index: (keys[index], sorted(ties[index])))
    place = {index: position for position, index in enumerate(shown)}
    constraints = Constraints(frozenset((place[a], place[b]) for a, b in document.constraints.pairs))
    return shown, Document([document.passages[i] for i in shown], [document.texts[i] for i in shown], constraints)
