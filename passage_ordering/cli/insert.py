"""`passage-order insert`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from modeling_bart_pointer import InputError
from modeling_bart_pointer.checks import check_length

from ..files.form import Arranged, Options
from ..revision import Insertion
from .common import Device, Model, Precision, say
from .file_options import Field, File, Format, Output, Unit
from .output import choose_format, write_documents
from .processes import shared
from .stream import open_stream

if TYPE_CHECKING:
    from ..orderer import Orderer


def insert(
    file: File,
    passage: Annotated[str, typer.Argument(help="The new passage.")],
    output_format: Format = None,
    output: Output = None,
    unit: Unit = None,
    field: Field = None,
    model: Model = None,
    precision: Precision = "auto",
    device: Device = None,
) -> None:
    """Put a new passage where it reads best in a text, whose order is kept."""
    if not passage.strip():
        raise InputError("The new passage is empty. Give its text, in quotes, after the file's name.")

    def task(orderer: "Orderer", documents: list[Any]) -> list[Insertion]:
        return [orderer.insert(passages, passage) for passages in documents]

    with shared(task, model, precision, device) as work, open_stream(file, Options(unit, field), output) as stream:
        output_format = choose_format(stream.form, output_format, output)
        entry = stream.form.only_entry()
        check_length([*entry.passages, passage], f"With the new one, {entry.where}")
        (result,) = work([entry.passages])
        items = list(entry.items)
        items.insert(result.position, stream.form.new_item(passage, entry))
        document = (Arranged(entry, items), result.passages, asdict(result))
        write_documents(stream.form, [document], output_format, stream.out)
        say(f"The new passage is at position {result.position}, counted from 0.")
        stream.note_truncated(result, len(items))
