"""Reads users' text and JSON Lines files as streams, in the encodings that people save them in."""

import codecs
import io
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from modeling_bart_pointer.errors import InputError

BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
PASSAGE_FIELDS = ("passages", "sentences")


def decode_lines(binary: IO[bytes], name: str) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends. A line that is not UTF-8 is read as Windows-1252."""
    buffered = io.BufferedReader(binary)  # type: ignore[type-var]
    head = buffered.peek(4)
    encoding = next((encoding for mark, encoding in BYTE_ORDER_MARKS if head.startswith(mark)), "utf-8-sig")
    number = 0
    text = io.TextIOWrapper(buffered, encoding=encoding, errors="surrogateescape")
    try:
        for number, line in enumerate(text, 1):
            if "\0" in line:
                raise InputError(f"{name}, line {number}: this is binary data, not text. Save it as UTF-8 text.")
            yield number, _repair(line.removesuffix("\n"))
    except UnicodeError as error:
        raise InputError(f"{name}, near line {number + 1}: the encoding is damaged or unknown. Save it as UTF-8.") from error
    finally:
        if not binary.closed:
            text.detach().detach()  # type: ignore[attr-defined]  # the stream is the caller's to close


def _repair(line: str) -> str:
    try:
        line.encode()
    except UnicodeEncodeError:
        return line.encode(errors="surrogateescape").decode("cp1252")
    return line


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a file, or of standard input for "-"."""
    with ExitStack() as stack:
        try:
            binary = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise InputError(f"Cannot read '{path}': {error.strerror}. Give the path of a text file.") from error
        yield from decode_lines(binary, display_name(path))


def display_name(path: str | Path) -> str:
    return "standard input" if path == "-" else str(path)


def parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise InputError(f"{where}: the JSON is nested too deeply. A document is a flat list of strings.") from None
    except ValueError as error:
        raise InputError(f"{where}: this is not valid JSON ({getattr(error, 'msg', error)}). Mend or remove it.") from None


def passages_of(record: Any, where: str, field: str | None = None) -> list[str]:
    """The passages of a record: itself if it is a list, else its `field`, `passages` or `sentences`."""
    if isinstance(record, dict):
        names = (field,) if field else PASSAGE_FIELDS
        field = next((name for name in names if name in record), None)
        if field is None:
            found = ", ".join(map(repr, list(record)[:10])) or "none"
            raise InputError(f"{where}: there is no {names[0]!r} field; it has {found}. Name the one with the passages.")
        record = record[field]
    if not isinstance(record, list) or not all(isinstance(passage, str) for passage in record):
        raise InputError(f'{where}: the passages must be a list of strings, as in {{"passages": ["One.", "Two."]}}.')
    return record


def read_json_lines(path: str | Path) -> Iterator[tuple[str, Any]]:
    """Each record of a JSON Lines file, after where it stands. The first bad line stops the reading."""
    for number, line in read_lines(path):
        if line.strip():
            where = f"{display_name(path)}, line {number}"
            yield where, parse_json(line, where)
