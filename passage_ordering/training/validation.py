"""Validation across processes. Each document is taken by one process, and counts once."""

from statistics import fmean
from typing import Any

from accelerate import Accelerator
from accelerate.utils import gather_object

from modeling_bart_pointer import BartForPassageOrdering, InputError
from modeling_bart_pointer.arrangement import arrange, batch_by_length
from modeling_bart_pointer.checks import MAX_PASSAGES
from modeling_bart_pointer.collator import Example, collate
from modeling_bart_pointer.ordering import predicting

from ..corpora import Corpus
from ..evaluation.measures import measure

FIGURES = ("kendall_tau", "pmr", "loss")


def validation_documents(corpus: Corpus) -> list[list[str]]:
    """The documents that have an order to find, read before training so that a bad one shows early."""
    documents = [passages for index in range(len(corpus)) if (passages := corpus.passages(index))]
    if not documents or max(map(len, documents)) > MAX_PASSAGES:
        raise InputError(f"The validation documents of '{corpus.name}' must have 1 to {MAX_PASSAGES:,} passages.")
    return documents


def _summed_loss(model: BartForPassageOrdering, tokenizer: Any, documents: list[list[str]]) -> float:
    prepared = arrange(documents, tokenizer, model.config)
    total = 0.0
    with predicting(model):
        for batch in batch_by_length({i: document.layout for i, document in enumerate(prepared)}, model.device):
            inputs = collate([Example(prepared[i].layout, prepared[i].given_order) for i in batch], model.config)
            total += len(batch) * float(model(**{key: x.to(model.device) for key, x in inputs.items()}).loss)
    return total


def validate(
    accelerator: Accelerator,
    model: BartForPassageOrdering,
    tokenizer: Any,
    sets: dict[str, list[list[str]]],
    loss: bool,
) -> dict[str, Any]:
    """Each dataset's figures, and their plain means. The loss takes a second pass, so it is on request."""
    by_dataset = {}
    for name, documents in sets.items():
        mine = documents[accelerator.process_index :: accelerator.num_processes]
        with accelerator.autocast():
            results = model.order_many(mine, tokenizer)  # it rearranges by hash: the true order is not seen
            summed = _summed_loss(model, tokenizer, mine) if loss else 0.0
        rows = gather_object([measure(result.passages, true) for result, true in zip(results, mine, strict=True)])
        figures = {key: fmean(row[key] for row in rows) for key in ("kendall_tau", "pmr")}
        if loss:
            figures["loss"] = sum(gather_object([summed])) / len(rows)
        by_dataset[name] = {**figures, "samples": len(rows)}
    each = by_dataset.values()
    means = {f"eval_{key}": fmean(figures[key] for figures in each) for key in FIGURES if loss or key != "loss"}
    return {**means, "eval_samples": sum(figures["samples"] for figures in each), "eval_by_dataset": by_dataset}
