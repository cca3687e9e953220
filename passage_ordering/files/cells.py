"""Reads CSV records so that a damaged one costs no other, and writes cells that no spreadsheet will run."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from modeling_bart_pointer import InputError

from .source import MAX_CHARACTERS, Line

ONE_COLUMN = "\0"  # as a separator: no line that is text has it
FORMULA = re.compile(r"\s*+[=+\-@]\s*+\S")
NUMBER = re.compile(r"\s*+[+-][\d.,]++(?:[eE][+-]?\d+)?%?\s*")


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that opens with = + - or @, unless an apostrophe comes first."""
    return "'" + cell if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell


@dataclass(frozen=True)
class Dialect:
    separator: str
    padded: bool = False  # with a space after each separator

    def split(self, line: str) -> list[str]:
        """One line's cells, as well as can be told."""
        try:
            return self._parse(iter([line]))
        except csv.Error:
            return line.split(self.separator)

    def records(self, lines: Iterator[Line], name: str) -> Iterator[tuple[int, list[str] | InputError]]:
        """Each record's cells, after the number of its first line."""
        again: list[Line] = []
        while first := again.pop() if again else next(lines, None):
            taken: list[Line] = []
            try:
                yield first[0], self._parse(_noting(chain([first], lines), taken))
            except csv.Error:
                # An open quote has taken other rows. It ended at the last of them, which may itself span lines.
                again = [taken.pop()] if len(taken) > 1 else []
                yield from ((number, self._alone(line, f"{name}, line {number}")) for number, line in taken)

    def _alone(self, line: str | InputError, where: str) -> list[str] | InputError:
        if isinstance(line, InputError):
            return line
        try:
            return self._parse(iter([line]))
        except csv.Error as error:
            if self.separator in ("\t", ONE_COLUMN):  # often written with no quoting, so a quote is just text
                return line.split(self.separator)
            return InputError(f'{where}: the quoting is damaged ({error}). Quote the cell, and double each " in it.')

    def _parse(self, lines: Iterator[str]) -> list[str]:
        limit = csv.field_size_limit(MAX_CHARACTERS)
        try:
            return next(csv.reader(lines, delimiter=self.separator, skipinitialspace=self.padded, strict=True))
        finally:
            csv.field_size_limit(limit)


def _noting(lines: Iterator[Line], taken: list[Line]) -> Iterator[str]:
    for number, line in lines:
        taken.append((number, line))
        if isinstance(line, InputError):
            raise csv.Error
        yield line + "\n"
