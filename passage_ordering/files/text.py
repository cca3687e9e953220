"""Plain text and Markdown: one document, cut into lines, paragraphs, list items or sentences."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TextIO

from modeling_bart_pointer import InputError
from modeling_bart_pointer.checks import check_length

from .blocks import FENCE, Block, count_title, find_blocks, raw_lines
from .form import Arranged, Entry, Form
from .layout import Layout, Piece
from .lists import MARKER, as_list
from .prose import is_running_prose, is_wrapped, sentences, unwrap
from .source import Source

UNITS = ("lines", "paragraphs", "list", "sentences")
MAX_LINES = 200_000
MAX_PROSE = 2_000_000  # characters to cut into sentences: 2,000 for each that a document may have


class TextForm(Form):
    family = "text"

    def __init__(self, source: Source, unit: str | None) -> None:
        self.layout = layout = lay_out(list(islice(source.whole(), MAX_LINES + 1)), unit, source.name)
        self.newline = source.newline
        noun = "list items" if layout.unit == "list" else layout.unit
        count = len(layout.pieces)
        super().__init__(source.name, f"{count:,} {noun if count != 1 else noun[:-1]}")
        if not unit:
            self.notes[0] += f" {layout.hint or '--unit overrides this.'}"
        if kept := sum(bool(line.strip()) for line in layout.head + layout.tail):
            self.notes.append(f"Lines above or below the passages, such as a title, are not ordered: {kept:,}.")

    def entries(self) -> Iterator[Entry]:
        layout = self.layout
        around = {"above": "\n".join(layout.head).strip("\n"), "below": "\n".join(layout.tail).strip("\n")}
        fields = {name: text for name, text in around.items() if text}
        yield Entry(self.name, [piece.text for piece in layout.pieces], layout.pieces, fields)

    def new_item(self, text: str, entry: Entry) -> Piece:
        text = unwrap(text.splitlines())  # a line break would make two passages of it
        return Piece(text, text, self.layout.new_marker)

    def write(self, documents: Iterable[Arranged], out: TextIO) -> None:
        out.writelines(self.layout.render(document.items) for document in documents)

    def shown(self, items: list[Any]) -> dict[str, Any]:
        return {"passages": [piece.text for piece in items]}


def lay_out(lines: list[str], unit: str | None, name: str) -> Layout:
    if unit is not None and unit not in UNITS:
        raise InputError(f"unit is {unit!r}. Use one of: {', '.join(UNITS)}.")
    if len(lines) > MAX_LINES:
        raise InputError(f"{name} is too long: the limit is {MAX_LINES:,} lines. Order it in parts.")
    blocks = [] if unit == "lines" else find_blocks(lines)
    head: list[str] = []
    tail: list[str] = []
    if [block.kind for block in blocks] == ["code"] and FENCE.fullmatch(blocks[0].lines[0]):  # copied with its fence
        head, lines, tail = blocks[0].lines[:1], blocks[0].lines[1:-1], blocks[0].lines[-1:]
        blocks = find_blocks(lines)

    title = count_title(blocks)
    if any(block.kind == "prose" for block in blocks):
        layout = _cut(blocks[title:], unit, name)
        head += raw_lines(blocks[:title])
    else:
        layout = Layout("lines", [Piece(line, line) for line in lines if line.strip()])
    layout.head, layout.tail = head + layout.head, layout.tail + tail
    check_length(layout.pieces, name)
    return layout


def _cut(blocks: list[Block], unit: str | None, name: str) -> Layout:
    if unit in (None, "list") and (layout := as_list(blocks, forced=bool(unit))):
        return layout
    if unit == "list":
        raise InputError(f"{name} has no line that opens with a bullet or a number. Choose another --unit.")
    prose = [block for block in blocks if block.kind == "prose"]
    unit = unit or _detect(prose)
    if unit == "sentences" and sum(len(line) for block in prose for line in block.lines) > MAX_PROSE:
        raise InputError(
            f"{name} is too long to cut into sentences: the limit is {MAX_PROSE:,} characters. "
            "Order it in parts, or choose another --unit."
        )
    layout = _assemble(blocks, unit)
    if unit == "lines" and len(prose) > 1:
        layout.hint = "If blank lines divide the passages, give --unit paragraphs."
    return layout


def _detect(prose: list[Block]) -> str:
    """Lines, unless something shows otherwise."""
    if len(prose) == 1:
        return "sentences" if len(prose[0].lines) == 1 or is_running_prose(prose[0].lines) else "lines"
    plain = [block.lines for block in prose if not _holds_list(block)]
    if all(len(lines) == 1 for lines in plain):
        return "paragraphs" if any(block.spaced for block in prose[1:]) else "lines"
    regular = len(plain) > 2 and all(len(lines) > 1 for lines in plain)  # not the odd blank line
    return "paragraphs" if regular or is_wrapped(plain) else "lines"


def _holds_list(block: Block) -> bool:
    return sum(bool(MARKER.match(line)) for line in block.lines) > 1 and all(map(_is_nested, block.lines[1:]))


def _is_nested(line: str) -> bool:
    return line[0].isspace() or bool(MARKER.match(line))


def _assemble(blocks: list[Block], unit: str) -> Layout:
    """A heading travels with the passage below it. Code, and a list after a colon, go with the one above."""
    layout = Layout(unit, [], gap="\n\n" if unit == "paragraphs" else "\n", head=[""] * blocks[0].spaced)
    groups: list[list[Block]] = []
    waiting: list[Block] = []
    for block in blocks:
        if block.kind == "rule" and not waiting:
            layout.rules.setdefault(len(groups), []).extend(block.lines)
        elif groups and not waiting and len(groups) not in layout.rules and _goes_with(block, groups[-1], unit):
            groups[-1].append(block)
        elif block.kind != "prose":
            waiting.append(block)
        else:
            for lines in _parts(block, unit):
                groups.append([*waiting, Block("prose", lines, block.spaced)])
                waiting = []
    layout.tail = [line for rule in layout.rules.pop(len(groups), []) for line in ("", rule)] + raw_lines(waiting)

    if unit == "sentences" and not layout.rules and all(len(group) == 1 for group in groups):
        unspaced = len(groups) > 1 and not any(" " in group[0].lines[0] for group in groups)  # as in Chinese
        layout.gap = "" if unspaced and not groups[0][0].lines[0].isascii() else " "
    for group in groups:
        text = "\n".join(unwrap(block.lines) if block.kind == "prose" else "\n".join(block.lines) for block in group)
        layout.pieces.append(Piece(text, "\n".join(raw_lines(group)).lstrip("\n")))
    return layout


def _goes_with(block: Block, above: list[Block], unit: str) -> bool:
    if block.kind != "prose" or unit != "paragraphs":
        return block.kind == "code"
    introduced = any(each.lines[-1].rstrip().endswith(":") for each in (above[0], above[-1]))
    return introduced and _is_nested(block.lines[0]) and not above[0].lines[0][0].isspace()


def _parts(block: Block, unit: str) -> list[list[str]]:
    if unit == "paragraphs":
        return [block.lines]
    if unit == "lines":
        return [[line] for line in block.lines]
    return [[sentence.strip()] for sentence in sentences(unwrap(block.lines)) if sentence.strip()]
