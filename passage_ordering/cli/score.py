"""`passage-order score`."""

import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from modeling_bart_pointer import InputError
from modeling_bart_pointer.document import text_of

from ..files.form import Entry, Options
from ..revision import Review
from .common import Device, Model, Precision
from .file_options import Field, File, Group, Unit
from .output import is_same_file, json_line
from .processes import shared
from .stream import open_stream

if TYPE_CHECKING:
    from ..orderer import Orderer


def score(
    file: File,
    output_format: Annotated[
        Literal["text", "json"], typer.Option("--format", help="json: an object a document.")
    ] = "text",
    output: Annotated[str | None, typer.Option("--output", "-o", help="A file to write, whole or not at all.")] = None,
    unit: Unit = None,
    field: Field = None,
    group: Group = None,
    model: Model = None,
    precision: Precision = "auto",
    device: Device = None,
) -> None:
    """Rate a text as it stands, and point to the passages that look misplaced."""
    if is_same_file(file, output):
        raise InputError(f"--output would replace '{file}' with its score. Choose another name.")

    def task(orderer: "Orderer", documents: list[Any]) -> list[Review]:
        return [orderer.review(passages) for passages in documents]

    with shared(task, model, precision, device) as work, open_stream(file, Options(unit, field, group), output) as run:
        for entry, review in run.results(work):
            run.out.write(json_line(entry, asdict(review)) if output_format == "json" else _describe(entry, review))


def _describe(entry: Entry, review: Review) -> str:
    lines = [f"{entry.where}: scores {review.score:.2f}; the best order found scores {review.best_score:.2f}."]
    for move in review.misplaced:
        opening = textwrap.shorten(text_of(entry.passages[move.index])[:200], 60, placeholder=" ...")
        lines.append(f"  Passage {move.index} would read better at {move.position} ({move.gain:+.2f}): {opening!r}")
    if not review.misplaced:
        lines.append("  No single passage looks misplaced.")
    return "\n".join(lines) + "\n"
