"""`passage-order order`."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cache, partial
from itertools import chain, islice
from typing import Annotated, Any, Literal

import typer

from modeling_bart_pointer import InputError, Ordering
from modeling_bart_pointer.checks import check_document

from ..text_files import display_name, parse_json, passage_field, passages_of, read_lines
from .common import BeamSize, Device, Model, Precision, load_orderer, messages, say

CHUNK = 128  # documents in memory at a time

Lines = Iterator[tuple[str, str]]
OrderMany = Callable[[list[list[str]]], list[Ordering]]


def order(
    file: Annotated[
        str, typer.Argument(help="Text with a passage a line, or .jsonl with a document a line. - is standard input.")
    ],
    output_format: Annotated[
        Literal["text", "json"] | None,
        typer.Option("--format", help="json: an object with indices and passages. Default: the input's form."),
    ] = None,
    field: Annotated[
        str | None, typer.Option(help="In JSON Lines, the passages' field. Default: passages or sentences.")
    ] = None,
    model: Model = None,
    precision: Precision = "auto",
    device: Device = None,
    beam_size: BeamSize = None,
) -> None:
    """Print a file's passages in order."""
    lines, name = read_lines(file), display_name(file)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{name} is empty. Give a file with a passage on each line.")
    lines = chain([first], lines)
    orderer = cache(partial(load_orderer, model, precision, device))

    def order_many(documents: list[list[str]]) -> list[Ordering]:
        return orderer().order_many(documents, beam_size=beam_size)

    if field or file.lower().endswith((".jsonl", ".ndjson")) or _is_json_document(first[1]):
        _order_records(lines, order_many, field, output_format)
    elif file.lower().endswith((".json", ".csv", ".tsv", ".parquet")):
        raise InputError(
            f"{name} is in a form that cannot be read. Save it as text, a passage a line, or as JSON Lines."
        )
    else:
        _order_text(lines, order_many, name, output_format)


def _is_json_document(line: str) -> bool:
    try:
        return bool(passages_of(parse_json(line, ""), ""))
    except InputError:
        return False


def _order_text(lines: Lines, order_many: OrderMany, name: str, output_format: str | None) -> None:
    (result,) = order_many([check_document((line for _, line in lines), name)])
    print(_to_json(asdict(result)) if output_format == "json" else "\n".join(result.passages))
    if result.truncated:
        count = f"{len(result.truncated)} of the {len(result.passages)} passages"
        say(f"The model read only part of {count}; all are printed whole. --format json lists them as `truncated`.")


def _order_records(lines: Lines, order_many: OrderMany, field: str | None, output_format: str | None) -> None:
    """Stream JSON Lines. A bad line is reported, and costs no other."""
    bad = done = in_part = 0

    def sound_records() -> Iterator[tuple[Any, list[str]]]:
        nonlocal bad
        try:
            for where, line in lines:
                try:
                    record = parse_json(line, where)
                    yield record, check_document(passages_of(record, where, field), where)
                except InputError as error:
                    say(f"Error: {error}", "red")
                    bad += 1
        except InputError as error:  # the rest of the file is not text
            say(f"Error: {error} Nothing after it was read.", "red")
            bad += 1

    records = sound_records()
    while chunk := list(islice(records, CHUNK)):
        for (record, _), result in zip(chunk, order_many([passages for _, passages in chunk]), strict=True):
            print(_render(record, result, field, output_format))
            in_part += bool(result.truncated)
        sys.stdout.flush()
        done += len(chunk)
        if messages.is_terminal and not sys.stdout.isatty():
            messages.print(f"Ordered {done:,} documents", end="\r")
    if in_part:
        say(f"The model read {in_part:,} of the {done:,} documents only in part; all are printed whole.")
    if bad:
        raise InputError(f"Ordered {done:,} documents, and left out the {bad:,} named above.")


def _render(record: Any, result: Ordering, field: str | None, output_format: str | None) -> str:
    if output_format == "text":
        return "\n".join(result.passages) + "\n"
    if not isinstance(record, dict):
        return _to_json(asdict(result) if output_format == "json" else result.passages)
    key = passage_field(record, "", field)
    if output_format == "json":
        return _to_json({**{name: value for name, value in record.items() if name != key}, **asdict(result)})
    return _to_json({**record, key: result.passages, "indices": result.indices, "truncated": result.truncated})


def _to_json(value: Any) -> str:
    # Some readers take these three for line ends.
    return json.dumps(value, ensure_ascii=False).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)})
