"""The computation, apart from transformers' classes, so that a faster copy of the weights can run it too.

B: documents, T: tokens, N: passages, C: the pointer's classes, R: orders.
"""

from typing import Any

import torch
from torch import Tensor

from .architectures import Encoded
from .errors import ModelError
from .layers import CachedDecoder, run_encoder
from .search import Found, beam_search, left_before_each_step, score_orders, weigh_pairs

MOST_DRAFTED = 64  # passages; in longer documents too few guesses hold
DRAFT_STEPS = 5


class Network:
    """The passes of a module that has these attributes."""

    config: Any
    model: Any  # BART's `encoder` and `decoder`
    passages: Any
    pointer: Any

    def encode(self, input_ids: Tensor, attention_mask: Tensor, passage_ids: Tensor, position_ids: Tensor) -> Encoded:
        real = attention_mask.bool()
        size, classes = len(input_ids), int(passage_ids.max()) + 1
        slots = passage_ids + classes * torch.arange(size, device=input_ids.device)[:, None]
        tokens = input_ids[real]
        states = run_encoder(self.model.encoder, tokens, position_ids[real])
        return self.passages.pool(states, tokens, slots.masked_fill(passage_ids < 0, -1)[real], (size, classes))

    def search(self, encoded: Encoded, beam_size: int = 1, rules: Tensor | None = None) -> Found:
        precedence = weigh_pairs(encoded.pair_logits, self.config.pairwise_weight)
        lone = beam_size == 1 and len(encoded.counts) == 1 and encoded.counts.is_cpu
        drafted = lone and encoded.pair_logits is not None and encoded.longest <= MOST_DRAFTED
        stepper = (Drafting if drafted else Decoding)(self, encoded)
        found = beam_search(stepper, encoded.passages, encoded.longest, beam_size, precedence, rules)
        if not found.scores[:, 0].isfinite().all():
            raise ModelError("The model gave scores that are not numbers. Use fp32, or weights that are not damaged.")
        return found

    def score_orders(self, encoded: Encoded, orders: Tensor) -> Tensor:
        """The search's scores (R,) for `orders` (R, N), one a document or many of a single one, in one pass."""
        precedence = weigh_pairs(encoded.pair_logits, self.config.pairwise_weight)
        return score_orders(Decoding(self, encoded).follow(orders), orders, encoded.passages, precedence)


class Decoding:
    """The decoder and the pointer over one encoded batch: the search's `Stepper`."""

    def __init__(self, network: Network, encoded: Encoded) -> None:
        self.network, self.encoded = network, encoded
        self.decoder = CachedDecoder(network.model.decoder, encoded.vectors, encoded.classes)
        self.keys = network.pointer.key(encoded.vectors)
        self.beams = 1

    def open(self, left: Tensor) -> Tensor:
        return self.feed(self.encoded.counts.new_empty(len(self.keys), 0), left, opening=True)

    def follow(self, orders: Tensor) -> Tensor:
        """Logits (R, N, C) for each step of `orders` (R, N): one a document, or many of a single one."""
        left = left_before_each_step(orders, self.encoded.passages)
        placed = orders[:, :-1].masked_fill(orders[:, 1:] < 0, -1)
        return self.feed(placed, left.view(len(self.keys), -1, left.size(2)), opening=True).reshape(left.shape)

    def advance(self, parents: Tensor, placed: Tensor, left: Tensor) -> Tensor:
        if parents.size(1) > 1:
            first_rows = self.beams * torch.arange(len(parents), device=parents.device)[:, None]
            self.decoder.select((first_rows + parents).flatten())
            self.beams = parents.size(1)
        return self.feed(placed.reshape(-1, 1), left, opening=False)

    def feed(self, placed: Tensor, left: Tensor, opening: bool) -> Tensor:
        """One pass: the logits after the opening, if asked, and after each of `placed` (R, S)."""
        chunk = self.network.passages.chunk(self.network.model.decoder.embed_tokens, self.encoded, placed, opening)
        states = self.decoder(chunk.embeddings, chunk.mask)
        if chunk.ends is not None:
            states = states.gather(1, chunk.ends[..., None].expand(-1, -1, states.size(-1)))
        return self.network.pointer(states.reshape(len(self.keys), -1, states.size(-1)), self.keys, left)


class Drafting(Decoding):
    """The same steps for a greedy search of one document, in fewer passes.

    A pass costs a CPU about the same for one passage as for several. So each also covers the steps that
    the pairwise head expects, and the next is needed only when the search chooses otherwise.
    """

    def open(self, left: Tensor) -> Tensor:
        return self._draft([], left)

    def advance(self, parents: Tensor, placed: Tensor, left: Tensor) -> Tensor:
        if self.guesses[:1] == [int(placed)]:
            del self.guesses[0]
            return self.ahead.pop(0)
        self.decoder.forget(len(self.guesses))
        return self._draft([int(placed)], left)

    def _draft(self, placed: list[int], left: Tensor) -> Tensor:
        assert self.encoded.pair_logits is not None
        wins = (self.encoded.pair_logits.sigmoid() * left).sum(2).masked_fill(~left[0], -1)
        expected = wins.argsort(descending=True)[:, : min(DRAFT_STEPS, int(left.sum()) - 1)]
        self.guesses: list[int] = expected[0, :-1].tolist()
        fed = expected.new_tensor([placed + self.guesses])
        self.ahead: list[Tensor] = list(
            self.feed(fed, left_before_each_step(expected, left[0]), not placed).split(1, 1)
        )
        return self.ahead.pop(0)
