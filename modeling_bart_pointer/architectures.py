"""The two values of `decoder_input`: how passages become vectors, and what the decoder is fed.

B: documents, N: passages, C: the pointer's classes, R: rows of a search, S: steps, D: width.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from .heads import PairwiseHead


@dataclass
class Encoded:
    """A batch after the encoder."""

    vectors: Tensor  # (B, C, D)
    classes: Tensor  # (B, C): True for passages and, where there is one, the end marker after them
    counts: Tensor  # (B,): passages
    longest: int  # the most passages in a document
    pair_logits: Tensor | None = None  # (B, N, N): i precedes j
    spans: tuple[Tensor, Tensor, Tensor] | None = None  # packed tokens; each class's start and length in them
    widest: int = 1  # the most decoder inputs that a passage takes

    @property
    def passages(self) -> Tensor:
        """(B, C): True for passages."""
        return torch.arange(self.classes.size(1), device=self.counts.device) < self.counts[:, None]

    def documents_of(self, rows: Tensor) -> Tensor:
        """(R, 1): the document that each row belongs to."""
        return torch.arange(len(rows), device=rows.device)[:, None] // (len(rows) // len(self.counts))


@dataclass
class Chunk:
    """The decoder's next input."""

    embeddings: Tensor  # (R, L, D)
    mask: Tensor  # (R, L)
    ends: Tensor | None = None  # (R, S): the columns whose states point at the next passage; default: all


def _sizes(slots: Tensor, shape: tuple[int, int]) -> Tensor:
    """(B, C): the tokens of each class."""
    return torch.bincount(slots, minlength=shape[0] * shape[1]).view(shape)


class PassageInput(nn.Module):
    """A passage is the normalised mean of its tokens' states, and the decoder is fed that vector."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(config.hidden_size)
        self.start = nn.Parameter(torch.zeros(config.hidden_size))
        self.pairwise = PairwiseHead(config)

    def pool(self, states: Tensor, tokens: Tensor, slots: Tensor, shape: tuple[int, int]) -> Encoded:
        """Gather packed states by their `slots`, which index a flattened (B, C), or are -1."""
        inside = slots >= 0
        sizes = _sizes(slots[inside], shape)
        sums = torch.zeros(sizes.numel(), states.size(1), device=states.device)
        sums = sums.index_add(0, slots[inside], states[inside].float()).unflatten(0, shape)
        vectors = self.norm((sums / sizes.clamp(min=1)[..., None]).to(self.norm.weight.dtype))
        return Encoded(vectors, sizes > 0, (sizes > 0).sum(1), shape[1], pair_logits=self.pairwise(vectors))

    def chunk(self, embed: Any, encoded: Encoded, placed: Tensor, opening: bool) -> Chunk:
        """The input for the passages `placed` (R, S; negative for none), after the opening if asked."""
        embeddings, mask = encoded.vectors[encoded.documents_of(placed), placed.clamp(min=0)], placed >= 0
        if opening:
            embeddings = torch.cat([self.start.expand(len(placed), 1, -1), embeddings], dim=1)
            mask = nn.functional.pad(mask, (1, 0), value=True)
        return Chunk(embeddings, mask)


class TokenInput(nn.Module):
    """The paper's design: a passage is the state at its `</s>`, and the decoder is fed its tokens."""

    def pool(self, states: Tensor, tokens: Tensor, slots: Tensor, shape: tuple[int, int]) -> Encoded:
        sizes = _sizes(slots, shape)
        ends = sizes.flatten().cumsum(0).view(shape)
        counts, spans = (sizes > 0).sum(1) - 1, (tokens, ends - sizes, sizes)
        return Encoded(states[ends - 1], sizes > 0, counts, shape[1] - 1, spans=spans, widest=int(sizes.max()))

    def chunk(self, embed: Any, encoded: Encoded, placed: Tensor, opening: bool) -> Chunk:
        assert encoded.spans is not None
        tokens, starts, sizes = encoded.spans
        documents = encoded.documents_of(placed)
        if opening:  # `<s> </s>`, which is also the end marker's text
            placed = torch.cat([encoded.counts[documents], placed], dim=1)
        starts = starts[documents, placed.clamp(min=0)]
        sizes = sizes[documents, placed.clamp(min=0)] * (placed >= 0)
        ends = sizes.cumsum(1)
        # Within a search, a GPU pads to the longest passage rather than wait to learn the length.
        length = encoded.widest if placed.size(1) == 1 and not placed.is_cpu else max(1, int(ends.max()))
        columns = torch.arange(length, device=placed.device).repeat(len(placed), 1)
        step = torch.searchsorted(ends, columns, right=True).clamp(max=placed.size(1) - 1)
        mask = columns < ends[:, -1:]
        source = (starts - (ends - sizes)).gather(1, step) + columns
        return Chunk(embed(tokens[source * mask]), mask, (ends - 1).clamp(min=0))
