"""Reads users' text and JSON Lines files as streams."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from modeling_bart_pointer import InputError

if TYPE_CHECKING:  # the same files, under the names that they have in a checkout
    from dataset_scripts import lines
else:
    from .dataset_scripts import lines

PASSAGE_FIELDS = ("passages", "sentences")


def read_lines(path: str | Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after where it stands. "-" is standard input."""
    name = display_name(path)
    with ExitStack() as stack:
        try:
            binary = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            yield from ((f"{name}, line {n}", line) for n, line in lines.decode_lines(binary, name) if line.strip())
        except OSError as error:
            raise InputError(f"Cannot read '{path}': {error.strerror}. Give the path of a text file.") from error
        except lines.SourceError as error:
            raise InputError(str(error)) from error


def display_name(path: str | Path) -> str:
    return "standard input" if path == "-" else str(path)


def parse_json(text: str, where: str) -> Any:
    try:
        return lines.parse_json(text)
    except lines.SourceError as error:
        raise InputError(f"{where}: {error}. Mend or remove it.") from error


def read_json_lines(path: str | Path) -> Iterator[tuple[str, Any]]:
    """Each record, after where it stands. The first bad line stops the reading."""
    return ((where, parse_json(line, where)) for where, line in read_lines(path))


def passage_field(record: dict[str, Any], where: str, field: str | None = None) -> str:
    """The key of a record's passages: `field` if given, else `passages` or `sentences`."""
    names = (field,) if field else PASSAGE_FIELDS
    for name in names:
        if name in record:
            return name
    found = ", ".join(map(repr, list(record)[:10])) or "none"
    raise InputError(f"{where}: there is no {names[0]!r} field; it has {found}. Name the one with the passages.")


def passages_of(record: Any, where: str, field: str | None = None) -> list[str]:
    """The passages of a record, which is a list of them or an object that holds one."""
    passages = record[passage_field(record, where, field)] if isinstance(record, dict) else record
    if not isinstance(passages, list) or not all(isinstance(passage, str) for passage in passages):
        raise InputError(f'{where}: the passages must be a list of strings, as in {{"passages": ["One.", "Two."]}}.')
    return passages
