"""`passage-order fit` and `passage-order describe`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from modeling_bart_pointer import InputError
from modeling_bart_pointer.document import make_document

from ..atomic import check_vacant
from ..files.detection import open_form
from ..files.form import Options
from .common import messages, say
from .file_options import Field, Unit


def _switch(method: str, text: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=method, show_default=False, **limits)


def fit(
    context: typer.Context,
    method: Annotated[str, typer.Argument(help="entity-grid, lsa, content-model, classy, chronological or random.")],
    dataset: Annotated[str, typer.Argument(help="Documents in true order: JSON Lines, a folder or a Hub name.")],
    output: Annotated[Path, typer.Option(help="A new or empty folder, to give to --model or Orderer.")],
    column: Annotated[str | None, typer.Option(help="The passages' column. Default: passages or sentences.")] = None,
    max_samples: Annotated[int | None, typer.Option(min=1, help="Use this many documents, evenly spread.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="Default: 0.")] = None,
    coreference: Annotated[bool | None, _switch("entity-grid", "Link names and pronouns. Default: on.")] = None,
    syntax: Annotated[bool | None, _switch("entity-grid", "Tell subjects and objects apart. Default: on.")] = None,
    salience: Annotated[bool | None, _switch("entity-grid", "Count repeated entities apart. Default: on.")] = None,
    transition_length: Annotated[int | None, _switch("entity-grid", "The longest. Default: 3.", min=2, max=4)] = None,
    dimensions: Annotated[int | None, _switch("lsa", "Default: 100.", min=1)] = None,
    unit: Annotated[
        Literal["pair", "passage", "document"] | None,
        _switch("lsa", "Where words count as occurring together. Default: a pair of adjacent passages."),
    ] = None,
    topics: Annotated[int | None, _switch("content-model", "The most topics. Default: tuned.", min=1)] = None,
    as_published: Annotated[
        bool | None, _switch("content-model", "Only the paper's smoothing of emissions.", "--as-published")
    ] = None,
    same_document_weight: Annotated[float | None, _switch("classy", "Default: 1.6.", min=0.001, max=1000)] = None,
) -> None:
    """Fit a classic method on your documents."""
    from ..evaluation.systems import load_cases
    from ..methods.fitting import check_method, fit_method

    general = ("method", "dataset", "output", "column", "max_samples")
    switches = {name: value for name, value in context.params.items() if name not in general and value is not None}
    check_method(method, list(switches))
    check_vacant(output)
    cases = load_cases(dataset, "train", column, max_samples).chosen
    documents = [make_document(case.with_metadata(case.true), f"Row {case.row + 1}") for case in cases]
    with messages.status(f"Fitting {method}"):
        settings = fit_method(method, documents, output, **switches)
    say(f"Wrote {method} to '{output}', from {settings['documents']:,} documents.")
    if skipped := len(documents) - settings["documents"]:
        say(f"Skipped {skipped:,} that have fewer than two different passages.")
    if settings.get("held_out_accuracy") is not None:
        say(f"The settings chosen won {settings['held_out_accuracy']:.1%} of shuffles of held-out training documents.")


def describe(
    folder: Annotated[Path, typer.Argument(help="A fitted entity-grid or content-model.")],
    file: Annotated[str | None, typer.Argument(help="For an entity grid: one document, as `order` takes it.")] = None,
    unit: Unit = None,
    field: Field = None,
) -> None:
    """Print a text's entity grid, or each topic's top words in a content model."""
    from ..methods.registry import load_method

    if not (folder / "method.json").is_file():
        raise InputError(f"'{folder}' has no method.json. Give a folder that `passage-order fit` wrote.")
    document = None
    if file is not None:
        with open_form(file, Options(unit, field)) as form:
            document = make_document(form.only_entry().passages, file)
            say("\n".join(form.notes))
    method: Any = load_method(folder)
    if document and hasattr(method, "grid"):
        print(method.grid(document))
    elif not document and hasattr(method, "top_words"):
        print("topic  passages  words")
        for topic, (passages, words) in enumerate(method.top_words(), 1):
            print(f"{topic:5}  {passages:8,}  {' '.join(words)}")
    else:
        raise InputError("Give an entity-grid's folder and a text file, or a content-model's folder alone.")
