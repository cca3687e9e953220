"""Reads records from JSON Lines, a JSON list, CSV, TSV and Parquet."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .documents import Broken, Item
from .errors import SourceError
from .lines import parse_json
from .sources import Member

TABLES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")
SEPARATORS = ",\t;|"
HEADER_WITHIN = 10  # lines; a title may stand above the header
LONGEST_CELL = 2**30

Rows = Iterator[tuple[str, Any]]  # where a record stands, and the record or its SourceError


class Record(dict[str, Any]):
    """A record whose names match in any case. Its methods raise SourceError with the cause."""

    def find(self, *names: str) -> Any:
        """The value under the first of `names` that is there, or None."""
        return next((self[key] for key in map(_plain, names) if self.get(key) is not None), None)

    def text(self, *names: str) -> str:
        value = self.find(*names)
        if not isinstance(value, str):
            raise SourceError(f"there is no text under {' or '.join(map(repr, names))}; it has {', '.join(self)}")
        return value

    def texts(self, *names: str) -> list[str]:
        value = self.find(*names)
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise SourceError(f"there is no list of strings under {' or '.join(map(repr, names))}")
        return value

    def identifier(self, *names: str) -> str:
        value = self.find(*names)
        return "" if value is None else str(value).strip()


def _plain(name: str) -> str:
    return re.sub(r"[\s_]+", "", name).lower()


def read_rows(member: Member, columns: Sequence[str]) -> Rows:
    """A table's records. In CSV, the header is the first line that names one of `columns`."""
    if member.path.suffix == ".parquet":
        return _parquet_rows(member)
    if member.path.suffix in (".csv", ".tsv"):
        return _csv_rows(member, columns)
    return json_rows(member.lines(), member.name)


def convert_rows(rows: Rows, convert: Callable[[Record], Item]) -> Iterator[Item]:
    for where, row in rows:
        try:
            if isinstance(row, SourceError):
                raise row
            if not isinstance(row, dict):
                raise SourceError("a record must be a JSON object")
            yield convert(Record({_plain(key): value for key, value in row.items()}))
        except SourceError as error:
            yield Broken(f"{where}: {error}")


def read_json(lines: Iterator[tuple[int, str]], name: str) -> Any:
    """A file that is one JSON value, and so is read whole."""
    try:
        return parse_json("\n".join(line for _, line in lines))
    except SourceError as error:
        line = getattr(error.__cause__, "lineno", 1)
        raise SourceError(f"{name}, line {line}: {error}. Mend the file, or download it again.") from error


def json_rows(lines: Iterator[tuple[int, str]], name: str) -> Rows:
    for number, line in lines:
        if number == 1 and re.match(r"\s*\[\s*(\{|$)", line):
            for index, row in enumerate(read_json(chain([(number, line)], lines), name), 1):
                yield f"{name}, record {index}", row
        elif line.strip():
            try:
                row = parse_json(line)
            except SourceError as error:
                row = error
            yield f"{name}, line {number}", row


def _csv_rows(member: Member, columns: Sequence[str]) -> Rows:
    lines = (line + "\n" for _, line in member.lines())
    wanted = set(map(_plain, columns))
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        first = "\t" if member.path.suffix == ".tsv" else ","
        for separator in first + SEPARATORS:
            header = next(csv.reader([line[:100_000]], delimiter=separator))
            if wanted & set(map(_plain, header)):
                yield from _csv_body(lines, separator, header, member.name, number)
                return
    raise SourceError(f"{member.name} has no column named {' or '.join(columns)}. Check its header line.")


def _csv_body(lines: Iterator[str], separator: str, header: list[str], name: str, skipped: int) -> Rows:
    limit = csv.field_size_limit(LONGEST_CELL)
    # Tab-separated files are often written with no quoting, so a cell there may open with a bare quote.
    reader = (
        csv.reader(lines, delimiter=separator, strict=True) if separator != "\t" else _TabReader(lines, len(header))
    )
    try:
        while True:
            where = f"{name}, line {skipped + reader.line_num + 1}"
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                yield where, SourceError(f"the quoting is damaged ({error})")
                continue
            if not any(cell.strip() for cell in cells):
                continue
            if len(cells) < len(header) or any(cells[len(header) :]):
                yield where, SourceError(f"there are {len(cells)} cells, and the header has {len(header)}")
            else:
                yield where, dict(zip(header, cells, strict=False))
    finally:
        csv.field_size_limit(limit)


class _TabReader:
    """Reads a line with all its cells as it stands, unless it is properly quoted."""

    def __init__(self, lines: Iterator[str], width: int) -> None:
        self.lines, self.width, self.line_num = lines, width, 0

    def __next__(self) -> list[str]:
        line = next(self.lines)
        bare = line.removesuffix("\n").split("\t")
        whole = len(bare) == self.width and line.count('"') % 2 == 0
        reader = csv.reader([line] if whole else chain([line], self.lines), delimiter="\t", strict=True)
        try:
            return next(reader)
        except csv.Error:
            if whole:
                return bare
            raise
        finally:
            self.line_num += reader.line_num


def _parquet_rows(member: Member) -> Rows:
    try:
        batches = pq.ParquetFile(member.stream, pre_buffer=False, buffer_size=1 << 20).iter_batches(256)
        for number, row in enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1):
            yield f"{member.name}, row {number}", row
    except pa.ArrowException as error:
        raise SourceError(f"{member.name} is not a sound Parquet file ({error}). Download it again.") from error
