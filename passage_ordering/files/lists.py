"""A text that is a numbered or bulleted list."""

import re
from itertools import pairwise

from .blocks import Block, find_blocks
from .layout import Layout, Piece
from .prose import is_wrapped, unwrap

# A larger number is more likely a year, which belongs to the passage.
MARKER = re.compile(r"(?P<indent>\s*+)(?:[-*+–•◦▪‣●·]|\(?(?P<label>[0-9]{1,3}|1000|[a-zA-Z])[.)])\s+(?=\S)")


def as_list(blocks: list[Block], forced: bool) -> Layout | None:
    """Each top-level item with all that is nested in it. Unless `forced`, None if the text is more than a list."""
    lines = [(line, block.kind) for block in blocks for line in block.raw]
    marks = {n: mark for n, (line, kind) in enumerate(lines) if kind == "prose" and (mark := MARKER.match(line))}
    if not marks:
        return None
    top = min(marks.values(), key=_depth)
    starts = [n for n, mark in marks.items() if _is_peer(mark, top)]
    texts = [line for line, _ in lines]

    def is_outside(n: int) -> bool:
        line, kind = lines[n]
        if kind in ("heading", "rule"):
            return True
        return kind == "prose" and not texts[n - 1] and n not in marks and _is_flush(line, top)

    end = next((n for n in range(starts[-1], len(lines)) if is_outside(n)), len(lines))
    end -= not texts[end - 1]
    items = [texts[start:stop] for start, stop in pairwise([*starts, end])]
    markers = [marks[start] for start in starts]
    counts = _counts(markers)
    if not forced:
        loose = [n for n in range(starts[0], end) if lines[n][1] == "prose" and n not in marks]
        runs_on = any(_is_flush(texts[n], top) for n in loose)
        if (
            (len(items) < 2 and (starts[0] > 1 or end < len(lines) or runs_on))
            or any(map(is_outside, range(starts[0], end)))
            or not (_is_aside(texts[: starts[0]]) and _is_aside(texts[end:]))
            or (runs_on and not counts and not is_wrapped([[line for line in item if line] for item in items]))
            or (not counts and any((mark["label"] or "").isalpha() for mark in markers))  # initials
        ):
            return None

    pieces = []
    for marker, (first, *rest) in zip(markers, items, strict=True):
        body = [first[marker.end() :], *rest]
        pieces.append(Piece(unwrap(body), "\n".join(body).rstrip("\n"), marker[0]))
    return Layout(
        "list",
        pieces,
        gap="\n\n" if len(items) > 1 and not items[0][-1] else "\n",
        head=texts[: starts[0]],
        tail=texts[end:],
        numbers=[marker[0] for marker in markers] if counts else [],
        new_marker=_next_marker(markers),
    )


def _depth(mark: re.Match[str]) -> int:
    return len(mark["indent"].expandtabs(4))


def _is_peer(mark: re.Match[str], top: re.Match[str]) -> bool:
    """Numbers may be aligned on the right. Bullets or letters under a number are nested, indented or not."""
    kinds = [(label := each["label"]) and label.isdigit() for each in (mark, top)]
    return kinds[0] == kinds[1] and _depth(mark) <= _depth(top) + 1


def _is_flush(line: str, top: re.Match[str]) -> bool:
    return bool(line) and not line[: len(top["indent"]) + 1].isspace()


def _is_aside(lines: list[str]) -> bool:
    """Whether these are no more than an introduction or a closing remark."""
    prose = [block.lines for block in find_blocks(lines) if block.kind == "prose"]
    return not prose or (len(prose) == 1 and (len(prose[0]) == 1 or is_wrapped(prose)))


def _value(mark: re.Match[str]) -> int:
    label = mark["label"] or "0"
    return int(label) if label.isdigit() else ord(label)


def _counts(markers: list[re.Match[str]]) -> bool:
    """Whether the markers run 1, 2, 3. Numbers in any other order are labels, and travel with their items."""
    return bool(markers[0]["label"]) and all(_value(b) == _value(a) + 1 for a, b in pairwise(markers))


def _next_marker(markers: list[re.Match[str]]) -> str:
    last = max(markers, key=_value)
    label = last["label"]
    if not label or (len(markers) > 1 and len(set(map(_value, markers))) == 1):
        return last[0]
    return last[0].replace(label, str(int(label) + 1) if label.isdigit() else chr(ord(label) + 1))
