"""Finds a table's separator and its header, which may stand under a title or be missing."""

import re
from collections import Counter
from dataclasses import dataclass

from .cells import ONE_COLUMN, Dialect
from .columns import TEXT_NAMES, is_prose, number_in, plain
from .form import Options
from .prose import ends_sentence
from .source import Source

SEPARATORS = ",\t;|"
LONGEST_HEADER = 100_000  # characters


@dataclass(frozen=True)
class Header:
    dialect: Dialect
    line: int  # its number, or that of the first row if there is no header
    cells: list[str]  # blank if there is none


def find_header(source: Source, options: Options) -> Header:
    lines = [(number, line[:LONGEST_HEADER]) for number, line in source.head]
    declared = re.fullmatch(r'"?sep=(.)"?\s*', lines[0][1], re.IGNORECASE)
    if declared and len(lines) > 1:
        lines = lines[1:]
    wanted = (plain(options.field),) if options.field and not options.field.isdigit() else TEXT_NAMES
    separators = declared[1] if declared else ""
    return _named(lines, wanted, separators) or _by_shape(lines, separators or SEPARATORS)


def looks_like_table(source: Source) -> bool:
    """Whether a file with no telling name opens with a header of several columns, and rows to match."""
    lines = [(number, line[:LONGEST_HEADER]) for number, line in source.head[:2]]
    header = _named(lines[:1], TEXT_NAMES, SEPARATORS)
    if header is None or len(lines) < 2 or header.dialect.padded:
        return False
    return 1 < len(header.cells) == len(header.dialect.split(lines[1][1]))


def _dialect(line: str, separator: str) -> Dialect:
    return Dialect(separator, padded=0 < line.count(separator + " ") == line.count(separator))


def _named(lines: list[tuple[int, str]], wanted: tuple[str, ...], separators: str) -> Header | None:
    """The widest line with a wanted name: a title may be such a name too. Any mark in it may be the separator."""
    found = []
    for place, (number, line) in enumerate(lines):
        if not any(name in plain(line) for name in wanted):
            continue
        marks = separators or SEPARATORS + "".join(dict.fromkeys(re.findall(r"""[^\w\s"'().?/-]""", line)))[:10]
        for separator in dict.fromkeys(marks):
            dialect = _dialect(line, separator)
            cells = dialect.split(line)
            ranks = [wanted.index(name) for name in map(plain, cells) if name in wanted]
            if not ranks or (place and any(map(_is_data, cells))):
                continue
            below = [row for _, row in lines[place + 1 :]]
            if len(cells) == 1:
                dialect = Dialect(ONE_COLUMN)
            elif below and not any(separator in row or len(row) == LONGEST_HEADER for row in below):
                continue
            found.append(((-sum(map(bool, cells)), min(ranks), number), Header(dialect, number, cells)))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def _is_data(cell: str) -> bool:
    """Stricter than `is_prose`, since "No." and "Is it of use?" can be names."""
    words = len(cell.split())
    return words > 6 or (words > 1 and ends_sentence(cell.replace("?", ""))) or number_in(cell) is not None


def _by_shape(lines: list[tuple[int, str]], separators: str) -> Header:
    """The separator that gives most rows the same width. The first such row is a header if it holds only names."""
    best, dialect, width = 0, Dialect(ONE_COLUMN), 1
    for separator in separators:
        widths = Counter(len(Dialect(separator).split(line)) for _, line in lines)
        common, count = widths.most_common(1)[0]
        if common > 1 and count > max(best, len(lines) / 2):
            best, dialect, width = count, Dialect(separator), common
    rows = [(number, cells) for number, line in lines if len(cells := dialect.split(line)) == width]
    filled = Counter(sum(map(bool, cells)) for _, cells in rows).most_common(1)[0][0]
    for number, cells in rows:
        if sum(map(bool, cells)) >= filled and not any(is_prose(c) or number_in(c) is not None for c in cells):
            return Header(dialect, number, cells)
        if sum(map(bool, cells)) >= min(2, filled):
            return Header(dialect, number, [""] * width)
    return Header(dialect, lines[0][0], [""] * width)
