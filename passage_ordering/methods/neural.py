"""What the neural baselines share: arranging a document by hash, the beam search, and their folder."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import inf
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerFast

from modeling_bart_pointer.document import Document
from modeling_bart_pointer.ordering import predicting
from modeling_bart_pointer.result import Alternative, Ordering
from modeling_bart_pointer.search import Stepper, beam_search, make_rules
from modeling_bart_pointer.tokenization import invert, tokenize

from .storage import read_arrays, write_method

TOKENIZER = "tokenizer.json"
BATCH_TOKENS = 8192
SCORED_PASSAGES = 2048  # in one pass, when many orders of a document are scored

Tokens = list[list[int]]  # a document: each passage's tokens


class Reading(Stepper):
    """A batch of documents that a network has read. It serves any number of searches."""

    pair_logits: Tensor | None = None  # (B, N, N) for "i precedes j", if the network has them
    precedence: Tensor | None = None  # what the search adds for each pair

    @abstractmethod
    def score(self, orders: Tensor) -> Tensor:
        """(K,) for orders (K, N) of a batch's only document."""


class Network(nn.Module, ABC):
    """A baseline's weights. `settings` is what `method.json` needs to rebuild it."""

    name: str
    settings: dict[str, Any]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def read(self, documents: Sequence[Tokens]) -> Reading: ...

    def check_size(self, size: int, name: str) -> None:
        """Refuse a document of more passages than the network can take."""


@dataclass
class Arranged:
    shown: list[int]  # the network's passage k is the caller's shown[k]
    tokens: Tokens
    truncated: list[int]


class NeuralMethod:
    def __init__(self, network: Network, tokenizer: Any) -> None:
        self.network, self.tokenizer = network, tokenizer

    @property
    def device(self) -> torch.device:
        return self.network.device

    def order(
        self, documents: Sequence[Document], beam_size: int | None = None, alternatives: int = 0
    ) -> list[Ordering]:
        width = beam_size or self.network.settings["beam_size"]
        arranged = self.arrange([document.texts for document in documents])
        results: dict[int, Ordering] = {}
        with predicting(self.network):
            for keys in _batches(arranged, max(width, 2 * alternatives + 1)):
                batch = self._order([documents[k] for k in keys], [arranged[k] for k in keys], width, alternatives)
                results.update(zip(keys, batch, strict=True))
        return [
            results.get(key) or _result(document, own, [own.shown])
            for key, (document, own) in enumerate(zip(documents, arranged, strict=True))
        ]

    def score(self, document: Document, orders: Sequence[Sequence[int]]) -> list[float]:
        if len(document.texts) < 2 or not len(orders):
            return [0.0] * len(orders)
        (arranged,) = self.arrange([document.texts])
        number, free = invert(arranged.shown), Document(document.passages, document.texts)
        rows = torch.tensor([[number[i] for i in free.settle(order)] for order in orders], device=self.device)
        with predicting(self.network):
            reading = self.network.read([arranged.tokens])
            blocks = rows.split(max(1, SCORED_PASSAGES // len(number)))
            return [score for block in blocks for score in reading.score(block).tolist()]

    def arrange(self, documents: Sequence[Sequence[str]]) -> list[Arranged]:
        """Number each document's passages by a hash of their text, so the order they came in cannot matter."""
        for number, texts in enumerate(documents):
            self.network.check_size(len(texts), f"documents[{number}]" if len(documents) > 1 else "The document")
        limit = self.network.settings["max_passage_tokens"]
        tokenized = iter(tokenize([text for texts in documents for text in texts], self.tokenizer, limit))
        arranged = []
        for texts in documents:
            own = list(islice(tokenized, len(texts)))
            keys = [hashlib.sha256(ascii(text).encode()).digest() for text in texts]
            shown = sorted(range(len(texts)), key=keys.__getitem__)
            arranged.append(Arranged(shown, [own[i][0] for i in shown], [i for i, (_, cut) in enumerate(own) if cut]))
        return arranged

    def _order(
        self, documents: list[Document], arranged: list[Arranged], width: int, alternatives: int
    ) -> Iterator[Ordering]:
        """The documents have the same number of passages."""
        reading, size = self.network.read([own.tokens for own in arranged]), len(arranged[0].shown)
        numbers = [invert(own.shown) for own in arranged]
        pairs = [[(n[a], n[b]) for a, b in x.constraints.pairs] for x, n in zip(documents, numbers, strict=True)]
        rules = make_rules(pairs, size, self.device)
        passages = torch.ones(len(documents), size, dtype=torch.bool, device=self.device)
        found = [beam_search(reading, passages, size, width, reading.precedence, rules)]
        if alternatives:  # a search of their own, so that asking for them never changes the result
            wider = max(width, 2 * alternatives + 1)
            found.append(beam_search(reading, passages, size, wider, reading.precedence, rules))
        for key, (document, own, number) in enumerate(zip(documents, arranged, numbers, strict=True)):
            beams = [found[0].orders[key, 0], *(found[-1].orders[key][found[-1].scores[key] > -inf])]
            orders = dict.fromkeys(tuple(document.settle([own.shown[k] for k in beam.tolist()])) for beam in beams)
            chances = None if reading.pair_logits is None else reading.pair_logits[key][number][:, number].sigmoid()
            yield _result(document, own, list(orders)[: 1 + alternatives], chances)

    def save(self, folder: Path) -> None:
        self.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER), pretty=False)
        arrays = {name: weight.cpu().numpy() for name, weight in self.network.state_dict().items()}
        write_method(folder, self.network.name, self.network.settings, arrays)


def restore(network: Network, folder: Path, settings: Mapping[str, Any], device: torch.device) -> NeuralMethod:
    """Give a new network the weights and the tokenizer that `NeuralMethod.save` wrote."""
    network.load_state_dict({name: torch.from_numpy(x) for name, x in read_arrays(folder, settings).items()})
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / TOKENIZER))
    return NeuralMethod(network.to(device).eval(), tokenizer)


def _result(
    document: Document, arranged: Arranged, orders: Sequence[Sequence[int]], precedence: Tensor | None = None
) -> Ordering:
    best, *others = map(list, orders)
    return Ordering(
        indices=best,
        passages=[document.passages[index] for index in best],
        truncated=arranged.truncated,
        alternatives=[Alternative(indices=order) for order in others],
        precedence=None if precedence is None else precedence.tolist(),
    )


def _batches(arranged: Sequence[Arranged], width: int) -> Iterator[list[int]]:
    """Group the documents that have an order to find by their number of passages."""
    groups: dict[int, list[int]] = {}
    for key, own in enumerate(arranged):
        if len(own.shown) > 1:
            groups.setdefault(len(own.shown), []).append(key)
    for size, keys in groups.items():
        longest = max(len(passage) for key in keys for passage in arranged[key].tokens)
        step = max(1, BATCH_TOKENS // (size * max(longest, width)))
        yield from (keys[start : start + step] for start in range(0, len(keys), step))
