"""The networks on top of BART. B: documents, N: passages, Q: decoder states, D: width."""

from typing import Any

import torch
from torch import Tensor, nn

from .search import log_probabilities

DEEP_LAYERS = 4
PAIR_BLOCK = 2**20  # the most hidden values of the pairwise head to hold at once: they stay in the cache


class HiddenLinear(nn.Linear):
    """A layer that GELU follows. It starts wider than BART's, which would fade a signal over four layers."""


def perceptron(width: int) -> nn.Module:
    """The deep pointer's projection."""
    hidden = [layer for _ in range(DEEP_LAYERS - 1) for layer in (HiddenLinear(width, width), nn.GELU())]
    return nn.Sequential(*hidden, nn.Linear(width, width))


class Pointer(nn.Module):
    """Scores each passage as the next one (Calizzano, Ostendorff and Rehm 2021)."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        width = config.hidden_size
        deep = config.pointer_type == "deep"
        self.query = perceptron(width) if deep else nn.Linear(width, width)
        self.key = perceptron(width) if deep else nn.Linear(width, width)
        self.scale = width**-0.5
        self.head_weights: nn.Parameter | None = None
        self.gate: nn.Module | None = None
        if config.pointer_type == "ensemble":
            self.head_weights = nn.Parameter(torch.ones(config.pointer_heads))
        if config.head_combination == "probabilities":
            self.gate = nn.Linear(width, config.pointer_heads)
            self.scale = (width // config.pointer_heads) ** -0.5  # each head is a whole pointer

    def forward(self, states: Tensor, keys: Tensor, among: Tensor) -> Tensor:
        """Logits (B, Q, N) `among` these, from decoder states (B, Q, D) and `self.key` of the passage vectors."""
        queries = self.query(states) * self.scale
        if self.head_weights is None:
            return (queries @ keys.transpose(1, 2)).float()
        heads = len(self.head_weights)
        queries = queries * self.head_weights.repeat_interleave(queries.size(-1) // heads)
        if self.gate is None:  # a weighted sum of the heads' products is one product with each head's slice weighted
            return (queries @ keys.transpose(1, 2)).float()
        logits = torch.einsum("bqhd,bnhd->bqhn", queries.unflatten(-1, (heads, -1)), keys.unflatten(-1, (heads, -1)))
        shares = self.gate(states).float().log_softmax(-1)
        return (log_probabilities(logits.float(), among[:, :, None]) + shares[..., None]).logsumexp(2)


class PairwiseHead(nn.Module):
    """Logits for "passage i precedes passage j", as f(i, j) - f(j, i), so both directions agree."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.earlier = nn.Linear(config.hidden_size, config.pairwise_dim)
        self.later = nn.Linear(config.hidden_size, config.pairwise_dim, bias=False)
        self.out = nn.Linear(config.pairwise_dim, 1, bias=False)

    def forward(self, vectors: Tensor) -> Tensor:
        """Logits (B, N, N) from passage vectors (B, N, D)."""
        earlier, later = self.earlier(vectors), self.later(vectors)
        blocks = earlier.split(max(1, PAIR_BLOCK // later.numel()), dim=1)
        f = torch.cat([self.out(nn.functional.gelu(block[:, :, None] + later[:, None])) for block in blocks], dim=1)
        f = f.squeeze(-1).float()
        return f - f.transpose(1, 2)
