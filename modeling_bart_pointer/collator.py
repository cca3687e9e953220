"""Turns documents in their true order into shuffled training batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .checks import check_passages
from .configuration_bart_pointer import BartPointerConfig
from .errors import InputError
from .tokenization import Layout, invert, lay_out, pad, to_batch, tokenize

IGNORE = -100


@dataclass
class Example:
    """A shuffled document. `label[k]` is where the k-th passage of the true order now stands."""

    layout: Layout
    label: list[int]


@dataclass
class PassageOrderingCollator:
    """A `data_collator` that shuffles each document afresh every time it is seen.

    Rows are lists of passages in their true order, or mappings that hold one under `column`.
    Shuffles come from torch's generator, so `transformers.set_seed` repeats them.
    """

    tokenizer: Any
    config: BartPointerConfig
    column: str = "passages"

    def __call__(self, rows: Sequence[Mapping[str, Any] | Sequence[str]]) -> dict[str, Tensor]:
        examples = []
        for row in rows:
            if isinstance(row, Mapping) and self.column not in row:
                raise InputError(
                    f"A row has no {self.column!r} column, only {list(row)}. Name yours with column=, and give "
                    "transformers.Trainer remove_unused_columns=False."
                )
            passages = check_passages(row[self.column] if isinstance(row, Mapping) else row)
            if not passages:
                raise InputError("A training document has no passages. Filter such rows out.")
            shuffle = torch.randperm(len(passages)).tolist()
            examples.append(make_example(passages, shuffle, self.tokenizer, self.config))
        return collate(examples, self.config)


def make_example(
    passages: Sequence[str], shuffle: Sequence[int], tokenizer: Any, config: BartPointerConfig, limit: int | None = None
) -> Example:
    """The document as `[passages[i] for i in shuffle]`, each passage cut to `limit` tokens."""
    tokens = tokenize([passages[i] for i in shuffle], tokenizer, limit or config.max_passage_tokens)
    return Example(lay_out(tokens, config), invert(shuffle))


def collate(examples: Sequence[Example], config: BartPointerConfig) -> dict[str, Tensor]:
    batch = to_batch([example.layout for example in examples], config)
    return {**batch, "labels": pad((example.label for example in examples), IGNORE)}
