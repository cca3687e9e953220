"""Parquet, with a document a row or a passage a row. Other columns are copied, and so keep their types."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from modeling_bart_pointer import InputError
from modeling_bart_pointer.errors import first_line

from ..text_files import PASSAGE_FIELDS
from .columns import find_name, listed
from .form import Arranged, Entry, Form, Options
from .records import RecordsForm
from .rows import Row, RowsForm

BATCH = 1024  # rows


def open_parquet(stream: IO[bytes], name: str, options: Options) -> Form:
    try:
        seekable = stream if stream.seekable() else io.BytesIO(stream.read())
        file = pq.ParquetFile(seekable, pre_buffer=False, buffer_size=1 << 20)
        schema = file.schema_arrow
    except (pa.ArrowException, OSError) as error:
        raise _damaged(name, error) from error
    lists = [column.name for column in schema if hasattr(column.type, "value_field")]
    for wanted in [options.field] if options.field else PASSAGE_FIELDS:
        if found := find_name(lists, wanted, name):
            return ParquetDocuments(file, name, replace(options, field=found))
    if len(set(schema.names)) < len(schema.names):
        raise InputError(f"{name}: its columns are ambiguous: {listed(schema.names)}. Rename those that repeat.")
    return ParquetRows(file, name, options)


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name} cannot be read as Parquet ({first_line(error)}). Save or download it again.")


def _rows(file: pq.ParquetFile, name: str) -> Iterator[Row]:
    number = 0
    try:
        for batch in file.iter_batches(BATCH):
            for index, values in enumerate(batch.to_pylist()):
                number += 1
                yield Row(f"{name}, row {number}", values, (batch, index))
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise _damaged(name, error) from error


def _table(rows: list[Row], schema: pa.Schema) -> pa.Table:
    batches = [
        row.raw[0].slice(row.raw[1], 1) if row.raw else pa.RecordBatch.from_pylist([row.values], schema) for row in rows
    ]
    return pa.Table.from_batches(batches, schema).combine_chunks()


def _in_batches(values: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(values)
    return iter(lambda: list(islice(rest, BATCH)), [])


def _write(tables: Iterator[pa.Table], out: TextIO, name: str) -> None:
    try:
        first = next(tables)
        with pq.ParquetWriter(out.buffer, first.schema) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
    except pa.ArrowException as error:
        raise InputError(
            f"The result does not fit {name}'s columns ({first_line(error)}). Use --format json."
        ) from error


class ParquetDocuments(RecordsForm):
    family = "Parquet"

    def __init__(self, file: pq.ParquetFile, name: str, options: Options) -> None:
        records = ((row.where, row) for row in _rows(file, name))
        super().__init__(name, f"Parquet, a document a row under {options.field!r}", records, options, bulk=True)
        self.schema = file.schema_arrow

    def entry(self, record: Any, where: str) -> Entry:
        return replace(super().entry(record.values, where), record=record)

    def write(self, documents: Iterable[Arranged], out: TextIO) -> None:
        _write(map(self._arranged, _in_batches(documents)), out, self.name)

    def _arranged(self, documents: list[Arranged]) -> pa.Table:
        table = _table([document.entry.record for document in documents], self.schema)
        place = self.schema.get_field_index(self.options.field)
        column = self.schema.field(place)
        table = table.set_column(place, column, pa.array([document.items for document in documents], column.type))
        for name in documents[0].added:
            positions = pa.array([document.added[name] for document in documents], pa.list_(pa.int64()))
            table = table.drop_columns([name] * (name in table.column_names)).append_column(name, positions)
        return table


class ParquetRows(RowsForm):
    family = "Parquet"

    def __init__(self, file: pq.ParquetFile, name: str, options: Options) -> None:
        self.schema = file.schema_arrow
        super().__init__(name, "Parquet", _rows(file, name), options, self.schema.names)

    def write(self, documents: Iterable[Arranged], out: TextIO) -> None:
        rows = (row for document in documents for row in document.items)
        _write((_table(batch, self.schema) for batch in _in_batches(rows)), out, self.name)
