"""`passage-order order`."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any

import typer

from modeling_bart_pointer import InputError, Ordering
from modeling_bart_pointer.checks import check_search
from modeling_bart_pointer.document import make_document

from ..files.form import Arranged, Entry, Options
from .common import BeamSize, Device, Model, Precision, say
from .file_options import Field, File, Format, Group, Output, Unit
from .order_report import Report
from .output import choose_format, is_same_file, write_documents, writing
from .processes import shared
from .stream import open_stream

if TYPE_CHECKING:
    from ..orderer import Orderer


def _known(help_text: str, *names: str, metavar: str | None = None) -> Any:
    panel = "What you know of the order (positions in the input count from 0)"
    return typer.Option(*names, help=help_text, metavar=metavar, rich_help_panel=panel)


def order(
    file: File,
    output_format: Format = None,
    output: Output = None,
    report: Annotated[str | None, typer.Option(help="Also write a page that shows the result, as HTML.")] = None,
    unit: Unit = None,
    field: Field = None,
    group: Group = None,
    first: Annotated[list[str] | None, _known("The opening: 2, or 2,0 for several.", metavar="N[,N]")] = None,
    last: Annotated[list[str] | None, _known("The ending, in the same way.", metavar="N[,N]")] = None,
    before: Annotated[list[str] | None, _known("A comes somewhere before B. Repeatable.", metavar="A,B")] = None,
    keep_source_order: Annotated[
        bool, _known("Passages of one source keep their order.", "--keep-source-order")
    ] = False,
    source_field: Annotated[
        str | None, _known("Names each passage's source. Default: source.", "--source-field", "--source-column")
    ] = None,
    position_field: Annotated[
        str | None, _known("Its place in that source. Default: position.", "--position-field", "--position-column")
    ] = None,
    alternatives: Annotated[int, typer.Option(min=0, help="How many of the next best orders to give.")] = 0,
    votes: Annotated[int, typer.Option(min=1, help="How many shuffles the model reads. Each costs a pass.")] = 1,
    model: Model = None,
    precision: Precision = "auto",
    device: Device = None,
    beam_size: BeamSize = None,
) -> None:
    """Put a file's passages in order."""
    keep_source_order = keep_source_order or bool(source_field or position_field)
    known: dict[str, Any] = {
        "first": [position for run in first or [] for position in _positions("--first", run)],
        "last": [position for run in last or [] for position in _positions("--last", run)],
        "before": [pair for run in before or [] for pair in pairwise(_positions("--before", run, least=2))],
        "keep_source_order": keep_source_order,
    }
    search: dict[str, Any] = {"beam_size": beam_size, "alternatives": alternatives, "votes": votes}
    check_search(**search)
    if is_same_file(report, file) or is_same_file(report, output):
        raise InputError(f"--report would replace '{report}', the input or the output. Choose another name.")
    options = Options(unit, field, group, (source_field or "source") if keep_source_order else None, position_field)

    def task(orderer: "Orderer", documents: list[Any]) -> list[Ordering]:
        return orderer.order_many(documents, **known, **search)

    def check(entry: Entry) -> None:
        make_document(entry.passages, entry.where, **known)

    with shared(task, model, precision, device) as work, open_stream(file, options, output) as stream:
        output_format = choose_format(stream.form, output_format, output)
        pages = Report()

        def arranged(results: Iterator[tuple[Entry, Ordering]]) -> Iterator[Any]:
            for entry, result in results:
                if report:
                    pages.add(entry.where, result)
                if output_format != "json":
                    _tell_alternatives(entry, result)
                added = {"indices": result.indices, "truncated": result.truncated}
                yield (
                    Arranged(entry, [entry.items[i] for i in result.indices], added),
                    result.passages,
                    result.to_dict(),
                )

        with ExitStack() as stack:
            page = stack.enter_context(writing(report)) if report else None
            write_documents(stream.form, arranged(stream.results(work, check)), output_format, stream.out)
            if page:
                page.write(pages.render())


def _positions(flag: str, text: str, least: int = 1) -> list[int]:
    parts = re.split(r"\s*[,:\s]\s*", text.strip())
    if len(parts) < least or not all(re.fullmatch(r"[0-9]{1,9}", part) for part in parts):
        raise InputError(f"{flag} is {text!r}. Give positions in the input, counted from 0, as in {flag} 2,0.")
    return list(map(int, parts))


def _tell_alternatives(entry: Entry, result: Ordering) -> None:
    if result.alternatives:
        orders = [(result.indices, result.confidence), *((a.indices, a.confidence) for a in result.alternatives)]
        lines = [f"  {indices}" + ("" if sure is None else f" {sure:.1%}") for indices, sure in orders]
        say("\n".join([f"{entry.where}: the best order, then the next best:", *lines]))
