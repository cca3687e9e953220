"""From lists of strings to results. `model.order`, the pipeline and the toolkit all come here."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import torch

from .checks import check_count
from .result import Ordering, indices_in
from .tokenization import Layout, invert, lay_out, normalize, to_batch, tokenize

CPU_BATCH_TOKENS = 2048
GPU_BATCH_TOKENS = 16384


@dataclass
class Document:
    """The caller's passages, and the arrangement that the model is shown."""

    passages: list[str]
    shown: list[int]  # the model's passage k is passages[shown[k]]
    layout: Layout

    @property
    def given_order(self) -> list[int]:
        """The caller's order, in the model's numbering."""
        return invert(self.shown)

    def result(self, order: Sequence[int]) -> Ordering:
        """Translate the model's order. Identical passages keep the order that they came in."""
        texts = [self.passages[self.shown[k]] for k in order]
        truncated = sorted(self.shown[k] for k in self.layout.truncated)
        return Ordering(indices=indices_in(self.passages, texts), passages=texts, truncated=truncated)


def _sort_key(passage: str) -> tuple[bytes, str]:
    return hashlib.sha256(normalize(passage).encode()).digest(), passage


def prepare(documents: Sequence[list[str]], tokenizer: Any, config: Any) -> list[Document]:
    """Arrange each document by a hash of its passages, so the order they came in cannot matter.

    To the model that is a random shuffle like those it was trained on; sorting the text is not.
    """
    texts = [passage for passages in documents for passage in passages]
    tokenized = iter(tokenize(texts, tokenizer, config.max_passage_tokens))
    prepared = []
    for passages in documents:
        tokens = list(islice(tokenized, len(passages)))
        shown = sorted(range(len(passages)), key=list(map(_sort_key, passages)).__getitem__)
        prepared.append(Document(passages, shown, lay_out([tokens[i] for i in shown], config)))
    return prepared


def batch_by_length(layouts: Mapping[int, Layout], device: torch.device, beam_size: int = 1) -> Iterator[list[int]]:
    """Group the keys of documents that are alike in length."""
    budget = CPU_BATCH_TOKENS if device.type == "cpu" else GPU_BATCH_TOKENS
    batch: list[int] = []
    used = 0
    for key in sorted(layouts, key=lambda key: (layouts[key].passage_ids[-1], len(layouts[key].input_ids))):
        cost = max(len(layouts[key].input_ids), beam_size * layouts[key].passage_ids[-1])
        if batch and used + cost > budget:
            yield batch
            batch, used = [], 0
        batch.append(key)
        used += cost
    if batch:
        yield batch


@contextmanager
def predicting(model: Any) -> Iterator[None]:
    """No dropout and no gradients, and the model's mode is put back afterwards."""
    was_training = model.training
    if was_training:
        model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        if was_training:
            model.train()


def _inputs(model: Any, documents: Iterable[Document]) -> dict[str, torch.Tensor]:
    batch = to_batch([document.layout for document in documents], model.config)
    return {key: value.to(model.device) for key, value in batch.items()}


def order_documents(
    model: Any, documents: Sequence[list[str]], tokenizer: Any, beam_size: int | None
) -> list[Ordering]:
    """Order documents that have been checked; the results are in the order of `documents`."""
    beam_size = model.config.beam_size if beam_size is None else beam_size
    check_count("beam_size", beam_size)
    prepared = prepare(documents, tokenizer, model.config)
    orders = [list(range(len(passages))) for passages in documents]
    layouts = {index: document.layout for index, document in enumerate(prepared) if len(document.passages) > 1}
    with predicting(model):
        for batch in batch_by_length(layouts, model.device, beam_size):
            found, _ = model.search(**_inputs(model, (prepared[index] for index in batch)), beam_size=beam_size)
            for index, order in zip(batch, found[:, 0].tolist(), strict=True):
                orders[index] = order[: len(documents[index])]
    return [document.result(order) for document, order in zip(prepared, orders, strict=True)]


def score_document(model: Any, passages: list[str], tokenizer: Any) -> float:
    """The search's score for the passages as they stand. The encoder is not shown their order."""
    if len(passages) < 2:
        return 0.0
    (document,) = prepare([passages], tokenizer, model.config)
    orders = torch.tensor([document.given_order], device=model.device)
    with predicting(model):
        return float(model.score_orders(**_inputs(model, [document]), orders=orders))
