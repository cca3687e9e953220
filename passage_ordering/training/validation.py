"""Validation across processes. Each document is taken by one process, and counts once."""

from statistics import fmean
from typing import Any

from accelerate import Accelerator
from accelerate.utils import gather_object

from modeling_bart_pointer import InputError
from modeling_bart_pointer.checks import MAX_PASSAGES

from ..corpora import Corpus
from ..evaluation.measures import measure
from .trainee import Trainee

FIGURES = ("kendall_tau", "pmr", "loss")


def validation_documents(corpus: Corpus) -> list[list[str]]:
    """The documents that have an order to find, read before training so that a bad one shows early."""
    documents = [passages for index in range(len(corpus)) if (passages := corpus.passages(index))]
    if not documents or max(map(len, documents)) > MAX_PASSAGES:
        raise InputError(f"The validation documents of '{corpus.name}' must have 1 to {MAX_PASSAGES:,} passages.")
    return documents


def validate(
    accelerator: Accelerator, trainee: Trainee, sets: dict[str, list[list[str]]], loss: bool
) -> dict[str, Any]:
    """Each dataset's figures, and their plain means. The loss takes a second pass, so it is on request."""
    by_dataset = {}
    for name, documents in sets.items():
        mine = list(map(trainee.readable, documents[accelerator.process_index :: accelerator.num_processes]))
        with accelerator.autocast():
            results = trainee.order(mine)
            summed = trainee.summed_loss(mine) if loss else 0.0
        rows = gather_object([measure(result.passages, true) for result, true in zip(results, mine, strict=True)])
        figures = {key: fmean(row[key] for row in rows) for key in ("kendall_tau", "pmr")}
        if loss:
            figures["loss"] = sum(gather_object([summed])) / len(rows)
        by_dataset[name] = {**figures, "samples": len(rows)}
    each = by_dataset.values()
    means = {f"eval_{key}": fmean(figures[key] for figures in each) for key in FIGURES if loss or key != "loss"}
    return {**means, "eval_samples": sum(figures["samples"] for figures in each), "eval_by_dataset": by_dataset}
