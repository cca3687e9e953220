"""JSON Lines, which streams, and a file that is one JSON value."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from modeling_bart_pointer import InputError

from ..text_files import parse_json, passage_field
from .columns import TEXT_NAMES, plain
from .form import Arranged, Form, Options, no_passages
from .records import Records, RecordsForm, is_document
from .rows import Row, RowsForm
from .source import HEAD, Source

MAX_DEPTH = 100
# How JSON opens, and prose such as `[1] Smith` or `["Hello," she said]` does not.
OPENING = re.compile(
    r"""\s*+(?=[\[{])(?:\[{20}|[\s\[]*+(?:$|\{\s*+(?:"|$)|"(?:[^"\\]++|\\.)*+"\s*+(?:,|\]\s*[,\]]|\]?\s*$)))"""
)
LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # to some readers


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=str).translate(LINE_ENDS)


def looks_like_json(source: Source, options: Options) -> bool:
    """By the first line. Where a field is named, that line may be a bad one."""
    return any(OPENING.match(line) for _, line in source.head[: None if options.field else 1])


def open_json(source: Source, options: Options) -> Form:
    name = source.name
    head = [_parse(line, name) for _, line in source.head]
    sound = [record for record in head if isinstance(record, dict | list)]
    if _is_one_value(source, head, len(sound)):
        return _open_value(source, options)
    records = (
        (where, _parse(line, where) if isinstance(line, str) else line)
        for number, line in source.lines
        if isinstance(line, InputError) or line.strip()
        for where in [f"{name}, line {number}"]
    )
    if _are_rows(sound, options):
        return JsonRows(name, "JSON Lines", records, options, _Writer(lines=True))
    if len(sound) == HEAD and isinstance(sound[0], dict) and not any(is_document(record, options) for record in sound):
        passage_field(sound[0], name, options.field)  # one refusal of a wrong name, not an error for every line
    return JsonDocuments(name, "JSON Lines, a document a line", records, options, _Writer(lines=True))


def _is_one_value(source: Source, head: list[Any], sound: int) -> bool:
    first = source.head[0][1].strip()
    named_lines = source.suffix in (".jsonl", ".ndjson")
    if len(head) == 1:
        is_list = isinstance(head[0], list) and not all(isinstance(item, str) for item in head[0])
        return is_list or not named_lines
    if not isinstance(head[0], InputError) or sound >= len(head) / 2:
        return False
    return first in ("[", "{") or not named_lines


def _open_value(source: Source, options: Options) -> Form:
    name, spread = source.name, len(source.head) > 1
    value = _parse("\n" * (source.head[0][0] - 1) + "\n".join(source.whole()), name)
    if isinstance(value, InputError):
        cause = value.__cause__ and value.__cause__.__cause__
        line = f", line {cause.lineno}" if isinstance(cause, json.JSONDecodeError) else ""
        raise InputError(name + line + str(value).removeprefix(name))
    if value in ([], {}):
        raise no_passages(name)
    if isinstance(value, list) and not any(isinstance(item, str) for item in value):
        records = ((f"{name}, item {number}", item) for number, item in enumerate(value, 1))
        writer = _Writer(spread=spread, listed=True)
        if any(is_document(item, options) for item in value):
            return JsonDocuments(name, "a JSON list of documents", records, options, writer)
        if options.field or options.group or not all(isinstance(item, dict) and "text" in item for item in value):
            return JsonRows(name, "a JSON list", records, options, writer)
    return JsonDocuments(name, "JSON, one document", iter([(name, value)]), options, _Writer(spread=spread))


def _are_rows(records: list[Any], options: Options) -> bool:
    """Whether each record is a passage. A string under `passages` is a mistake, not that."""
    if any(is_document(record, options) for record in records):
        return False
    names = {plain(options.field)} if options.field else set(TEXT_NAMES) - {"passages", "sentences"}
    texts = (key for record in records for key, value in record.items() if isinstance(value, str))
    return bool(options.group) or any(plain(key) in names for key in texts)


def _parse(text: str, where: str) -> Any:
    """The value or its error. What is nested almost too deeply to read could not be written again."""
    try:
        value = parse_json(text, where)
    except InputError as error:
        return error
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [each for each in level if isinstance(each, dict | list)]
        if not level:
            return value
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
    return InputError(f"{where}: the JSON is nested too deeply; the limit is {MAX_DEPTH} levels. Mend or remove it.")


class _Writer:
    """Writes values as `lines`, `listed` in one array, or alone. JSON that was `spread` over lines is indented."""

    def __init__(self, lines: bool = False, listed: bool = False, spread: bool = False) -> None:
        self.several, self.listed, self.indent = lines or listed, listed, 2 if spread else None

    def write(self, values: Iterable[Any], out: TextIO) -> None:
        for value in [list(values)] if self.listed else values:
            out.write(to_json(value, self.indent) + "\n")


class JsonDocuments(RecordsForm):
    family = "JSON"

    def __init__(self, name: str, description: str, records: Records, options: Options, writer: _Writer) -> None:
        super().__init__(name, description, records, options, writer.several)
        self.writer = writer

    def write(self, documents: Iterable[Arranged], out: TextIO) -> None:
        self.writer.write(map(self._value, documents), out)

    def _value(self, document: Arranged) -> Any:
        record = document.entry.record
        if isinstance(record, dict):
            return {**record, self.key(record): document.items, **document.added}
        return document.items


class JsonRows(RowsForm):
    family = "JSON"

    def __init__(self, name: str, kind: str, records: Records, options: Options, writer: _Writer) -> None:
        super().__init__(name, kind, self._rows(records), options)
        self.writer = writer

    def _rows(self, records: Records) -> Iterator[Row | InputError]:
        for where, record in records:
            if isinstance(record, dict):
                yield Row(where, record)
            elif isinstance(record, InputError):
                yield record
            else:
                yield InputError(f'{where}: a passage must be a string, or an object such as {{"text": "One."}}.')

    def write(self, documents: Iterable[Arranged], out: TextIO) -> None:
        self.writer.write((row.values for document in documents for row in document.items), out)

    def shown(self, items: list[Any]) -> dict[str, Any]:
        return {"passages": [row.values for row in items]}
