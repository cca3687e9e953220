"""What ordering a document returns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from .report import fragment, page


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """Another order of the same passages, and the probability that it is the right one."""

    indices: list[int]
    confidence: float | None = None


@dataclass(frozen=True, kw_only=True)
class Ordering:
    """A document in reading order. Two results are equal if their first three fields are.

    Attributes:
        indices: Positions in the input, in reading order: `passages[k] == input[indices[k]]`.
        passages: The input's passages, whole and unchanged, in reading order.
        truncated: Positions in the input of the passages that the model read only in part.
        confidence: The probability that the whole order is right. None from a method that has none.
        step_confidences: The probability that each passage is right, given those before it.
        alternatives: The next best orders, if they were asked for.
        precedence: `precedence[i][j]` is the probability that input `i` precedes input `j`, if the model says.
    """

    indices: list[int]
    passages: list[Any]
    truncated: list[int] = field(default_factory=list)
    confidence: float | None = field(default=None, compare=False)
    step_confidences: list[float] | None = field(default=None, compare=False)
    alternatives: list[Alternative] = field(default_factory=list, compare=False)
    precedence: list[list[float]] | None = field(default=None, compare=False, repr=False)

    @property
    def texts(self) -> list[str]:
        """The passages' text in reading order, whether they are strings or dicts."""
        return [passage if isinstance(passage, str) else passage["text"] for passage in self.passages]

    def to_dict(self) -> dict[str, Any]:
        """The fields for JSON, without `precedence`, whose size is the square of the document's."""
        fields = {name: value for name, value in vars(self).items() if name != "precedence"}
        return {**fields, "alternatives": [asdict(alternative) for alternative in self.alternatives]}

    def to_html(self) -> str:
        """A self-contained page with the order before and after, and all that is known of it. Save it as UTF-8."""
        return page(self)

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        return fragment(self)


def indices_in(original: Sequence[str], reordered: Sequence[str]) -> list[int]:
    """Where each of `reordered` stands in `original`. Identical passages pair up in order."""
    places = defaultdict(list)
    for index in reversed(range(len(original))):
        places[original[index]].append(index)
    return [places[passage].pop() for passage in reordered]
