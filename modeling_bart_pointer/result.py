"""What ordering a document returns."""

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
