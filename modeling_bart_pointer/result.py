"""What ordering a document returns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Ordering:
    """A document in reading order.

    Attributes:
        indices: Positions in the input, in reading order: `passages[k] == input[indices[k]]`.
        passages: The input's passages, whole and unchanged, in reading order.
        truncated: Positions in the input of the passages that the model read only in part.
    """

    indices: list[int]
    passages: list[str]
    truncated: list[int] = field(default_factory=list)


def indices_in(original: Sequence[str], reordered: Sequence[str]) -> list[int]:
    """Where each of `reordered` stands in `original`. Identical passages pair up in order."""
    places = defaultdict(list)
    for index in reversed(range(len(original))):
        places[original[index]].append(index)
    return [places[passage].pop() for passage in reordered]
