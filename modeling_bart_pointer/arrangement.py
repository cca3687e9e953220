"""What the encoder is shown of a caller's document, and how documents are put into batches."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import torch
from torch import Tensor

from .errors import InputError
from .tokenization import Layout, invert, lay_out, normalize, to_batch, tokenize

CPU_BATCH_TOKENS = 8192
GPU_BATCH_TOKENS = 16384


@dataclass
class Arranged:
    """A document in the model's numbering."""

    shown: list[int]  # the model's passage k is the caller's shown[k]
    layout: Layout

    @property
    def given_order(self) -> list[int]:
        """The caller's order, in the model's numbering."""
        return invert(self.shown)

    @property
    def truncated(self) -> list[int]:
        return sorted(self.shown[k] for k in self.layout.truncated)


def by_hash(texts: Sequence[str], salt: str = "") -> list[int]:
    keys = [(hashlib.sha256((salt + normalize(text)).encode()).digest(), text) for text in texts]
    return sorted(range(len(texts)), key=keys.__getitem__)


def arrange(documents: Sequence[Sequence[str]], tokenizer: Any, config: Any, votes: int = 1) -> list[Arranged]:
    """Arrange each document by a hash of its passages, so the order they came in cannot matter.

    To the model that is a random shuffle like those it was trained on; sorting the text is not. Each
    further vote appends another shuffle as windows of its own, which a passage's vector averages over.
    """
    if votes > 1 and config.decoder_input == "tokens":
        raise InputError("votes needs a model with decoder_input='passages'. Leave it out for this one.")
    tokenized = iter(tokenize([text for texts in documents for text in texts], tokenizer, config.max_passage_tokens))
    arranged = []
    for texts in documents:
        tokens, shown = list(islice(tokenized, len(texts))), by_hash(texts)
        layout = lay_out([tokens[i] for i in shown], config)
        for vote in range(1, votes):
            again = by_hash([texts[i] for i in shown], f"{vote} ")
            more = lay_out([tokens[shown[k]] for k in again], config)
            layout.input_ids += more.input_ids
            layout.position_ids += more.position_ids
            layout.passage_ids += [again[k] if k >= 0 else k for k in more.passage_ids]
        arranged.append(Arranged(shown, layout))
    return arranged


def batch_by_length(layouts: Mapping[int, Layout], device: torch.device, beam_size: int = 1) -> Iterator[list[int]]:
    """Group the keys of documents that are alike in length."""
    budget = CPU_BATCH_TOKENS if device.type == "cpu" else GPU_BATCH_TOKENS
    sizes = {key: (max(layout.passage_ids), len(layout.input_ids)) for key, layout in layouts.items()}
    batch: list[int] = []
    used = 0
    for key in sorted(sizes, key=sizes.__getitem__):
        passages, tokens = sizes[key]
        cost = max(tokens, beam_size * passages)
        if batch and used + cost > budget:
            yield batch
            batch, used = [], 0
        batch.append(key)
        used += cost
    if batch:
        yield batch


def model_inputs(model: Any, documents: Sequence[Arranged]) -> dict[str, Tensor]:
    batch = to_batch([document.layout for document in documents], model.config)
    return {key: value.to(model.device) for key, value in batch.items()}
