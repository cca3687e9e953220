"""What the caller knows of the order. Every kind of constraint becomes pairs of "a precedes b"."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

from .errors import InputError

Pair = tuple[int, int]


@dataclass(frozen=True)
class Constraints:
    """Pairs of positions in the input, with no cycle among them.

    So a search that places a passage only after its predecessors never meets a dead end.
    """

    pairs: frozenset[Pair] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.pairs)

    def allow(self, order: Sequence[int]) -> bool:
        place = {index: position for position, index in enumerate(order)}
        return all(place[a] < place[b] for a, b in self.pairs)


def make_constraints(
    passages: Sequence[Any],
    first: int | Iterable[int] | None = None,
    last: int | Iterable[int] | None = None,
    before: Iterable[Pair] | None = None,
    keep_source_order: bool = False,
) -> Constraints:
    """Check the arguments of `order`, and refuse a contradiction by naming its cycle."""
    size = len(passages)
    reasons: dict[Pair, str] = {}
    opening, closing = _run("first", first, size), _run("last", last, size)
    if opening:
        reasons |= dict.fromkeys(pairwise(opening), "first")
        reasons |= dict.fromkeys(((opening[-1], other) for other in set(range(size)) - set(opening)), "first")
    if closing:
        reasons |= dict.fromkeys(pairwise(closing), "last")
        reasons |= dict.fromkeys(((other, closing[0]) for other in set(range(size)) - set(closing)), "last")
    reasons |= dict.fromkeys(_pairs(before, size), "before")
    if keep_source_order:
        reasons |= dict.fromkeys(_source_pairs(passages), "keep_source_order")

    sorter: TopologicalSorter[int] = TopologicalSorter()
    for a, b in reasons:
        sorter.add(b, a)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1]
        steps = ", ".join(f"{a} before {b} ({reasons[a, b]})" for a, b in pairwise(cycle))
        raise InputError(
            f"The constraints contradict each other, in the cycle {' -> '.join(map(str, cycle))}: they put {steps}. "
            "Remove one of them."
        ) from None
    return Constraints(frozenset(reasons))


def _index(name: str, value: Any, size: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) < size:
        fix = f"Use a position in the input, from 0 to {size - 1}." if size else "There are no passages to point at."
        raise InputError(f"{name} has {value!r}. {fix}")
    return int(value)


def _is_series(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)


def _run(name: str, value: Any, size: int) -> list[int]:
    if value is None:
        return []
    run = [_index(name, item, size) for item in (value if _is_series(value) else [value])]
    if len(set(run)) < len(run):
        raise InputError(f"{name} is {run}, which names a passage twice. Name each once.")
    return run


def _pairs(before: Any, size: int) -> Iterable[Pair]:
    if before is None:
        return
    for item in before if _is_series(before) or isinstance(before, Set) else [before]:
        pair = list(item) if _is_series(item) else []
        if len(pair) != 2:
            raise InputError(f"before has {item!r}. Give a list of pairs of positions, as in before=[(2, 0)].")
        yield _index("before", pair[0], size), _index("before", pair[1], size)


def _source_pairs(passages: Sequence[Any]) -> Iterable[Pair]:
    """Passages of one `source` stay in the order of their `position`, or else in the input's."""
    sources = defaultdict(list)
    for index, passage in enumerate(passages):
        if isinstance(passage, Mapping) and passage.get("source") not in (None, ""):
            sources[str(passage["source"])].append(index)
    if passages and not sources:
        raise InputError(
            'keep_source_order needs passages that name their source, as in {"text": "One.", "source": "a.txt"}.'
        )
    for source, members in sources.items():
        positions = [passages[index].get("position") for index in members]
        if any(position is not None for position in positions):
            if not all(isinstance(position, Real) and position == position for position in positions):
                raise InputError(f"Give every passage of the source {source!r} a number as its `position`, or none.")
            members = [index for _, index in sorted(zip(positions, members, strict=True))]
        yield from pairwise(members)
