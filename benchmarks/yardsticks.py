"""What `speed.py` times us against, in plain transformers. They are given tokens, so tokenising is free for them.

Their weights are the backbones' own: the time does not depend on training.
"""

import copy
import warnings
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

Documents = list[list[str]]
Job = Callable[[], object]
BATCH_TOKENS = 2048
WINDOW = 1024


def batches(rows: list[list[int]], pad: int, alone: bool) -> Iterator[dict[str, torch.Tensor]]:
    """Sorted by length, so that little is padding."""
    rows = sorted(rows, key=len, reverse=True)
    while rows:
        size = 1 if alone else max(1, BATCH_TOKENS // len(rows[0]))
        taken, rows = rows[:size], rows[size:]
        ids = torch.tensor([row + [pad] * (len(taken[0]) - len(row)) for row in taken])
        yield {"input_ids": ids, "attention_mask": (ids != pad).long()}


class Bart:
    def __init__(self, name: str = "facebook/bart-base") -> None:
        self.tokenizer, self.model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
        encoder = self.model.encoder
        quantization: Any = torch.ao.quantization
        with warnings.catch_warnings(action="ignore"):
            int8 = quantization.quantize_dynamic(encoder, {torch.nn.Linear})
        self.encoders = {"fp32": encoder, "bf16": copy.deepcopy(encoder).bfloat16(), "int8": int8}

    def _batches(self, texts: list[str], alone: bool) -> list[dict[str, torch.Tensor]]:
        """A longer text is read in several windows."""
        whole = self.tokenizer(texts, verbose=False)["input_ids"]
        rows = [row[start : start + WINDOW] for row in whole for start in range(0, len(row), WINDOW)]
        return list(batches(rows, self.tokenizer.pad_token_id, alone))

    def bare_encoder(self, documents: Documents, precision: str, alone: bool) -> Job:
        ready = self._batches([" ".join(passages) for passages in documents], alone)
        return lambda: [self.encoders[precision](**batch).last_hidden_state.shape for batch in ready]

    def authors_way(self, documents: Documents, alone: bool) -> Job:
        """fp32, and a cached decoder pass for each token. The decoder attends to a vector for each passage."""
        ready = self._batches(["</s><s>".join(passages) for passages in documents], alone)
        passages = max(map(len, documents))

        def run() -> None:
            for batch in ready:
                memory, cache = self.model.encoder(**batch).last_hidden_state[:, :passages], None
                for column in batch["input_ids"].split(1, dim=1):
                    output = self.model.decoder(column, encoder_hidden_states=memory, past_key_values=cache)
                    cache = output.past_key_values

        return run


class Bert:
    def __init__(self, name: str = "google-bert/bert-base-uncased") -> None:
        self.tokenizer, self.model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    def pairwise_way(self, documents: Documents, alone: bool) -> Job:
        """fp32, and a pass for each unordered pair. Alone, a document's pairs still share batches."""
        rows = [self.tokenizer(list(combinations(passages, 2)), truncation=True)["input_ids"] for passages in documents]
        groups = rows if alone else [[row for own in rows for row in own]]
        ready = [batch for group in groups for batch in batches(group, self.tokenizer.pad_token_id, alone=False)]
        return lambda: [self.model(**batch).pooler_output for batch in ready]
