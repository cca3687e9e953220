"""B-TSort (Prabhumoye et al. 2020): BERT says which of each two passages comes first, and a topological sort follows.

The sort is the shared search, with each pair that an order reverses costing the strength of BERT's verdict.
So where the verdicts hold no cycle, it finds the one order that reverses none, and it breaks a cycle where
they are weakest. Nothing depends on the passages' numbers.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import comb
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSequenceClassification
from transformers.initialization import no_init_weights

from modeling_bart_pointer.arrangement import GPU_BATCH_TOKENS
from modeling_bart_pointer.errors import InputError
from modeling_bart_pointer.tokenization import pad

from ..precision import choose_device
from .neural import Network, NeuralMethod, Reading, Tokens, restore

SETTINGS = ("encoder", "template", "max_passage_tokens", "beam_size")
MOST_PASSAGES = 64
REMEMBERED_PAIRS = 50_000
CPU_BATCH_TOKENS = 256

Pair = tuple[Sequence[int], Sequence[int]]


class BTSort(Network):
    """`settings["template"]` spells a pair. Each piece is 0 or 1 for a passage or a list of markers, and its type."""

    name = "b-tsort"

    def __init__(self, settings: Mapping[str, Any], classifier: Any) -> None:
        super().__init__()
        self.settings, self.classifier = {key: settings[key] for key in SETTINGS}, classifier
        # So that ordering a text and then scoring it reads it once. None while the weights may still change.
        self.remembered: dict[Pair, float] | None = None

    def check_size(self, size: int, name: str) -> None:
        if size > MOST_PASSAGES:
            raise InputError(
                f"{name} has {size:,} passages, which make {comb(size, 2):,} pairs. b-tsort reads each pair with "
                f"BERT, and its limit is {MOST_PASSAGES} passages. Order it in parts, or use another method."
            )

    def forward(self, documents: Sequence[Tokens], orders: Sequence[Sequence[int]]) -> Tensor:
        """The mean over the documents of the log loss on their passages, taken two at a time as they stand."""
        pairs, labels, weights = [], [], []
        for document, order in zip(documents, orders, strict=True):
            for k in range(0, len(document) - 1, 2):
                pairs.append((document[k], document[k + 1]))
                labels.append(float(order.index(k) < order.index(k + 1)))
                weights.append(1 / (len(document) // 2) / len(documents))
        logits = self._judge(pairs)
        labelled, weighted = logits.new_tensor(labels), logits.new_tensor(weights)
        return nn.functional.binary_cross_entropy_with_logits(logits, labelled, weighted, reduction="sum")

    def read(self, documents: Sequence[Tokens]) -> Reading:
        """One pass for each pair of passages that differ, unless its verdict is remembered."""
        cells = {
            (key, i, j): (a, b)
            for key, document in enumerate(documents)
            for (i, a), (j, b) in combinations(enumerate(map(tuple, document)), 2)
            if a != b
        }
        known = {} if self.remembered is None else self.remembered
        if new := [pair for pair in dict.fromkeys(cells.values()) if pair not in known]:
            known.update(zip(new, self._judge(new).tolist(), strict=True))
        if self.remembered is not None and len(known) > REMEMBERED_PAIRS:
            self.remembered = {}
        size = max(map(len, documents))
        logits = torch.zeros(len(documents), size, size)
        if cells:
            logits[tuple(torch.tensor(list(cells)).T)] = torch.tensor([known[pair] for pair in cells.values()])
        return Verdicts((logits - logits.transpose(1, 2)).to(self.device))

    def _judge(self, pairs: Sequence[Pair]) -> Tensor:
        """Logits for "the first comes first"."""
        rows = [self._spell(pair) for pair in pairs]
        by_length = sorted(range(len(rows)), key=lambda key: len(rows[key][0]))
        budget = CPU_BATCH_TOKENS if self.device.type == "cpu" else GPU_BATCH_TOKENS
        parts = []
        for block in _blocks([rows[key] for key in by_length], budget):
            inputs = {
                "input_ids": pad((tokens for tokens, _ in block), self.classifier.config.pad_token_id or 0),
                "attention_mask": pad(([1] * len(tokens) for tokens, _ in block), 0),
            }
            if getattr(self.classifier.config, "type_vocab_size", 0) > 1:
                inputs["token_type_ids"] = pad((types for _, types in block), 0)
            parts.append(self.classifier(**{key: x.to(self.device) for key, x in inputs.items()}).logits[:, 0])
        return torch.cat(parts).float()[torch.tensor(by_length).argsort()]

    def _spell(self, pair: Pair) -> Pair:
        """The tokens and their types."""
        pieces = [(pair[x] if isinstance(x, int) else x, kind) for x, kind in self.settings["template"]]
        return [token for piece, _ in pieces for token in piece], [kind for piece, kind in pieces for _ in piece]


def _blocks(rows: Sequence[Pair], budget: int) -> Iterator[Sequence[Pair]]:
    """Runs of rows, which rise in length, that take at most `budget` tokens once padded."""
    start = 0
    for end, (tokens, _) in enumerate(rows):
        if end > start and (end + 1 - start) * len(tokens) > budget:
            yield rows[start:end]
            start = end
    yield rows[start:]


class Verdicts(Reading):
    """There is no pointer, so its logits are all 0 and the pairs decide."""

    def __init__(self, pair_logits: Tensor) -> None:
        self.pair_logits, self.precedence = pair_logits, pair_logits.clamp(max=0)
        self.log_chances = nn.functional.logsigmoid(pair_logits)

    def open(self, left: Tensor) -> Tensor:
        return self.log_chances.new_zeros(left.shape)

    def advance(self, parents: Tensor, placed: Tensor, left: Tensor) -> Tensor:
        return self.open(left)

    def score(self, orders: Tensor) -> Tensor:
        """The log-probability of all the pairs. It differs from the search's score by a constant."""
        return self.log_chances[0][orders[:, :, None], orders[:, None]].triu(1).sum((1, 2))


def load(folder: Path, settings: dict[str, Any], device: str | None) -> NeuralMethod:
    config = AutoConfig.for_model(**settings["encoder"])
    with no_init_weights():
        classifier = AutoModelForSequenceClassification.from_config(config, trust_remote_code=False)
    network = BTSort(settings, classifier)
    network.remembered = {}
    return restore(network, folder, settings, choose_device(device))
