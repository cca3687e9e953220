"""Passages by the `date` of their source, then by their `position` in it."""

import logging
import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from pathlib import Path
from typing import Any

import numpy as np

from modeling_bart_pointer.document import Document
from modeling_bart_pointer.errors import InputError

from .scoring import ScoringMethod, field_of
from .search import Objective
from .storage import Stored

UNKNOWN = math.inf  # so it sorts last
NO_METADATA = "chronological orders by each passage's `date` and `position`. These have neither, so every order ties."


class Chronological(ScoringMethod):
    """A score is minus the number of pairs that stand against their dates, or their positions in one source."""

    READS = ("date", "source", "position")

    def __init__(self) -> None:
        self.warned = False

    def objective(self, document: Document) -> Objective:
        dates, sources, positions = map(np.array, zip(*self._ranks(document), strict=True))
        together = (dates[:, None] == dates) & (sources[:, None] == sources)
        earlier, later = ((dates[:, None] < dates) | together & (positions[:, None] < positions)).nonzero()

        def whole(orders: np.ndarray) -> np.ndarray:
            return np.array([-(place[earlier] > place[later]).sum() for place in orders.argsort(1)], float)

        return Objective(np.zeros((len(dates) + 1,) * 2), whole)

    def best_orders(self, document: Document, count: int) -> list[list[int]]:
        """The one order that always takes the earliest passage that the constraints allow."""
        ranks = self._ranks(document)
        sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(ranks)), ()))
        for a, b in document.constraints.pairs:
            sorter.add(b, a)
        sorter.prepare()
        ready: list[tuple[Any, int]] = []
        order = []
        while sorter.is_active():
            for index in sorter.get_ready():
                heappush(ready, (ranks[index], index))
            order.append(heappop(ready)[1])
            sorter.done(order[-1])
        return [order]

    def _ranks(self, document: Document) -> list[tuple[float, str, float]]:
        """Each passage's date, source and position. One with no date takes the earliest of its source."""
        ranks = [(_date(x), _source(x), _position(x)) for x in document.passages]
        if not self.warned and all(date == position == UNKNOWN for date, _, position in ranks):
            logging.getLogger(__name__).warning(NO_METADATA)
            self.warned = True
        earliest = {source: date for date, source, _ in sorted(ranks, reverse=True) if source}
        return [(earliest.get(source, date) if date == UNKNOWN else date, source, at) for date, source, at in ranks]


def _source(passage: Any) -> str:
    return "" if (source := field_of(passage, "source")) is None else str(source)


def _date(passage: Any) -> float:
    if (value := field_of(passage, "date")) is None:
        return UNKNOWN
    text = str(value).strip()
    if parts := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)( .+)?)?)?", text):
        text = f"{parts[1]}-{int(parts[2] or 1):02}-{int(parts[3] or 1):02}{parts[4] or ''}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(
            f"A passage has the date {value!r}. Write the year first, as in 1999-09-01 or 1999-09-01T14:30+02:00."
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _position(passage: Any) -> float:
    if (value := field_of(passage, "position")) is None:
        return UNKNOWN
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"A passage has the position {value!r}. Give its number in its source.") from None


def fit(documents: Sequence[Document]) -> Stored:
    return Stored({})


def load(folder: Path, settings: dict[str, Any], device: str | None) -> Chronological:
    return Chronological()
