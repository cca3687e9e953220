"""`passage-order evaluate`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from rich.console import Console

from modeling_bart_pointer import InputError

from .common import BeamSize, Device, Precision, load_orderer


def evaluate(
    dataset: Annotated[str, typer.Option(help="A dataset's folder, a JSON Lines file or a Hub name.")],
    model: Annotated[
        list[str] | None, typer.Option(help="A folder, a Hub name or 'default'. Repeat it to compare models.")
    ] = None,
    predictions: Annotated[
        list[str] | None, typer.Option(help="JSON Lines of anyone's orders. Repeat it to compare files.")
    ] = None,
    split: Annotated[str, typer.Option(help="The dataset's split.")] = "test",
    column: Annotated[
        str | None, typer.Option(help="The column in true order. Default: passages or sentences.")
    ] = None,
    max_samples: Annotated[int | None, typer.Option(min=1, help="Use this many documents, evenly spread.")] = None,
    heads: Annotated[bool, typer.Option("--heads", help="For an ensemble: each head alone, and the oracle.")] = False,
    output_format: Annotated[Literal["table", "json"], typer.Option("--format", help="What to print.")] = "table",
    plot: Annotated[Path | None, typer.Option(help="Draw the figures by length: .png, .svg or .pdf.")] = None,
    save_predictions: Annotated[Path | None, typer.Option(help="Write the model's orders as JSON Lines.")] = None,
    precision: Precision = "auto",
    device: Device = None,
    beam_size: BeamSize = None,
) -> None:
    """Score models or predictions on a dataset. With neither, score the built-in model."""
    from ..evaluation import report
    from ..evaluation.summary import summarize
    from ..evaluation.systems import load_cases, read_predictions, run_model, write_predictions

    models = model or ([] if predictions else ["default"])
    if (save_predictions or heads) and len(models) != 1:
        raise InputError("--save-predictions and --heads take one model. Give --model once.")
    if plot:
        report.check_plot(plot)
    cases = load_cases(dataset, split, column, max_samples)
    from_files = [read_predictions(path, cases) for path in predictions or []]

    systems = []
    analysis: dict[str, Any] = {}
    for name in models:
        orderer = load_orderer(name, precision, device)
        if heads:
            from ..evaluation.heads import analyse_heads

            analysis = analyse_heads(name, orderer, cases.chosen, beam_size)
        systems.append(run_model(name, orderer, cases.chosen, beam_size))
    summary = {"dataset": dataset, "split": split, **summarize(systems + from_files, cases.chosen)}
    summary["systems"][0].update(analysis)

    if output_format == "json":
        print(json.dumps(summary))
    else:
        Console(width=None if sys.stdout.isatty() else 200).print(*report.tables(summary))
    if save_predictions:
        write_predictions(save_predictions, systems[0], cases.chosen)
    if plot:
        report.plot(summary, plot)
