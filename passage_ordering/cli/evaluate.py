"""`passage-order evaluate`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.console import Console

from modeling_bart_pointer import InputError

from .common import BeamSize, Device, Precision, load_orderer

if TYPE_CHECKING:
    from ..orderer import Orderer


def evaluate(
    dataset: Annotated[str, typer.Option(help="A dataset's folder, a JSON Lines file or a Hub name.")],
    model: Annotated[
        list[str] | None, typer.Option(help="A folder, a Hub name, 'default', 'large' or 'random'. Repeat to compare.")
    ] = None,
    predictions: Annotated[
        list[str] | None, typer.Option(help="JSON Lines of anyone's orders. Repeat it to compare files.")
    ] = None,
    task: Annotated[
        Literal["order", "shuffle", "ratings"],
        typer.Option(help="Order shuffled documents, tell each from its shuffles, or agree with people's ratings."),
    ] = "order",
    permutations: Annotated[
        int | None, typer.Option(min=1, help="Draw this many shuffles a document. Default: its own, or else 20.")
    ] = None,
    seed: Annotated[int, typer.Option(help="For the shuffles that are drawn.")] = 0,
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
    from ..evaluation.ratings import load_ratings, run_ratings, summarize_ratings
    from ..evaluation.shuffle_test import make_trials, run_trials, summarize_trials
    from ..evaluation.summary import summarize
    from ..evaluation.systems import load_cases, read_predictions, run_model, write_predictions
    from ..methods.registry import is_method

    models = model or ([] if predictions else ["default"])

    def load(name: str) -> "Orderer":
        return load_orderer(name, "auto" if is_method(name) else precision, device)  # a precision is BART's alone

    if task != "order":
        if predictions or heads or plot or save_predictions:
            raise InputError(f"--task {task} takes none of --predictions, --heads, --plot and --save-predictions.")
        if task == "shuffle":
            trials = make_trials(load_cases(dataset, split, column, max_samples).chosen, permutations, seed)
            figures = {"split": split, **summarize_trials([(x, run_trials(x, load(x), trials)) for x in models])}
        else:
            texts = load_ratings(dataset, column, max_samples)
            scores = [(name, run_ratings(name, load(name), texts, permutations, seed)) for name in models]
            figures = summarize_ratings(scores, texts)
        _show({"dataset": dataset, "task": task, **figures}, [report.scoring_table(figures)], output_format)
        return
    if permutations:
        raise InputError("--permutations is for the shuffle test. Add --task shuffle.")
    if (save_predictions or heads) and len(models) != 1:
        raise InputError("--save-predictions and --heads take one model. Give --model once.")
    if plot:
        report.check_plot(plot)
    cases = load_cases(dataset, split, column, max_samples)
    from_files = [read_predictions(path, cases) for path in predictions or []]

    systems = []
    analysis: dict[str, Any] = {}
    for name in models:
        orderer = load(name)
        if heads:
            from ..evaluation.heads import analyse_heads

            analysis = analyse_heads(name, orderer, cases.chosen, beam_size)
        systems.append(run_model(name, orderer, cases.chosen, beam_size))
    summary = {"dataset": dataset, "task": task, "split": split, **summarize(systems + from_files, cases.chosen)}
    summary["systems"][0].update(analysis)

    _show(summary, report.tables(summary), output_format)
    if save_predictions:
        write_predictions(save_predictions, systems[0], cases.chosen)
    if plot:
        report.plot(summary, plot)


def _show(summary: dict[str, Any], tables: Iterable[Any], output_format: str) -> None:
    if output_format == "json":
        print(json.dumps(summary))
    else:
        Console(width=None if sys.stdout.isatty() else 200).print(*tables)
