"""CSV and TSV with a passage a row."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from modeling_bart_pointer import InputError

from .cells import ONE_COLUMN, as_text, from_text
from .columns import need_name
from .form import Arranged, Options
from .rows import Row, RowsForm
from .source import Line, Source
from .table_header import find_header


class TableForm(RowsForm):
    family = "CSV"

    def __init__(self, source: Source, options: Options) -> None:
        header = find_header(source, options)
        self.dialect, self.newline = header.dialect, source.newline
        self.encoding = "utf-8" if source.plain_utf8 else "utf-8-sig"  # without the mark, Excel garbles UTF-8
        self.separator = self.dialect.separator.replace(ONE_COLUMN, "\t" if source.suffix == ".tsv" else ",")

        self.top: list[str] = []  # the title and the header
        lines: Iterator[Line] = source.lines
        for number, line in source.lines:
            if number == header.line and not any(header.cells):
                lines = chain([(number, line)], lines)
                break
            if isinstance(line, InputError):
                raise line
            self.top.append(line)
            if number == header.line:
                break

        given = [cell.strip() for cell in header.cells]
        for wanted in filter(None, (options.field, options.group)):
            if not wanted.isdigit():
                need_name(given, wanted, "one of these", source.name)  # or one that two columns have
        counts = Counter(given)
        self.names = [_name(name, place, counts[name]) for place, name in enumerate(given, 1)]
        kind = "TSV" if self.separator == "\t" else "CSV"
        super().__init__(source.name, kind, self._rows(lines, source.name), options, self.names)

    def _rows(self, lines: Iterator[Line], name: str) -> Iterator[Row | InputError]:
        width = len(self.names)
        for number, cells in self.dialect.records(lines, name):
            where = f"{name}, line {number}"
            if isinstance(cells, InputError):
                yield cells
            elif "".join(cells[width:]).strip():
                yield InputError(
                    f"{where}: there are {len(cells)} cells, and the table has {width} columns. "
                    f"Put quotes around a cell that has {self.separator!r} in it."
                )
            elif "".join(cells).strip(self.separator + " \t\n"):
                yield Row(where, dict(zip(self.names, map(from_text, cells), strict=False)))

    def write(self, documents: Iterable[Arranged], out: TextIO) -> None:
        writer = csv.writer(out, delimiter=self.separator, lineterminator="\n")
        marked = 0
        rows = ([row.values.get(name, "") for name in self.names] for each in documents for row in each.items)
        top = self.top
        if top and top[0].strip('" ').lower() == f"sep={self.separator}":  # a word to Excel, and not a row
            out.write(top[0] + "\n")
            top = top[1:]
        for cells in chain(map(self.dialect.split, top), rows):
            safe = list(map(as_text, cells))
            marked += sum(map(str.__ne__, cells, safe))
            writer.writerow(safe)
        if marked:
            self.notes.append(f"Cells that a spreadsheet would run as a formula now open with ': {marked:,}.")


def _name(given: str, place: int, count: int) -> str:
    """A column with no name goes by its number. A name used twice is padded, and so still matches as ambiguous."""
    if not given:
        return str(place)
    return given + "_" * place if count > 1 else given
