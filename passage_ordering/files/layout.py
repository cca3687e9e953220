"""A text cut into passages, with what it takes to join them again."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Piece:
    text: str  # the passage
    raw: str  # as the file has it, after its marker
    marker: str = ""  # a list item's bullet or number, with the spaces around it


@dataclass
class Layout:
    unit: str
    pieces: list[Piece]
    gap: str = "\n"
    head: list[str] = field(default_factory=list)  # lines that stay where they are, as do the next two
    tail: list[str] = field(default_factory=list)
    rules: dict[int, list[str]] = field(default_factory=dict)  # by the position that they stand above
    numbers: list[str] = field(default_factory=list)  # markers that count the positions, and so do not travel
    new_marker: str = ""
    hint: str = ""  # another way to read it

    def render(self, pieces: list[Piece]) -> str:
        markers = [*self.numbers, self.new_marker] if self.numbers else [piece.marker for piece in pieces]
        parts = []
        for position, (piece, marker) in enumerate(zip(pieces, markers, strict=False)):
            parts += [*self.rules.get(position, []), marker + _shift(piece.raw, len(marker) - len(piece.marker))]
        return "\n".join([*self.head, self.gap.join(parts), *self.tail]) + "\n"


def _shift(raw: str, by: int) -> str:
    """An item's indented lines follow its marker's width, or they would no longer be nested under "10."."""
    return raw.replace("\n" + " " * max(1, 1 - by), "\n" + " " * max(1, 1 + by))
