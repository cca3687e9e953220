"""Tells a file's form from its name and its opening."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from modeling_bart_pointer import InputError

from ..extras import require
from ..text_files import display_name, lines
from .form import Form, Options
from .json_files import looks_like_json, open_json
from .source import Source
from .table import TableForm
from .table_header import looks_like_table
from .text import TextForm

FAMILIES = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "JSON"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "CSV"),
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
}


@contextmanager
def open_form(path: str | Path, options: Options) -> Iterator[Form]:
    """Open a file, or standard input for "-"."""
    name, suffix = display_name(path), Path(path).suffix.lower()
    family = FAMILIES.get(suffix)
    if options.unit and (family or options.field or options.group):
        raise InputError(f"--unit cuts plain text and Markdown, but {name} has fields or columns. Leave it out.")
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise InputError(f"Cannot read '{path}': {error.strerror}. Give the path of a file.") from error
        binary = lines.buffered(stream)
        if binary.peek(5).startswith(b"PAR1\x15") or (family == "Parquet" and binary.peek(1)):
            require("parquet", "pyarrow")
            from .parquet import open_parquet

            yield open_parquet(stream if stream.seekable() else binary, name, options)
        else:
            yield _of_text(Source(binary, name, suffix), family, options)


def _of_text(source: Source, family: str | None, options: Options) -> Form:
    if not options.unit:
        if family == "JSON" or looks_like_json(source, options):
            return open_json(source, options)
        if family == "CSV" or options.field or options.group or looks_like_table(source):
            return TableForm(source, options)
    if options.source:
        raise InputError(f"{source.name} is text, so it names no sources. --keep-source-order needs CSV or JSON.")
    return TextForm(source, options.unit)
