"""The one search. B: documents, K: beams, C: the pointer's classes, N: passages.

An order's score is the sum of the pointer's log-probabilities of its steps, each among the passages
left, plus a weight times the pairwise head's log-probability of every pair standing as it does.
"""

from typing import Protocol

import torch
from torch import Tensor

IMPOSSIBLE = float("-inf")


class Stepper(Protocol):
    """A decoder with its cache. Each call is one pass, and returns the next step's logits."""

    def open(self) -> Tensor:
        """Logits (B, 1, C) for the first passage."""

    def advance(self, parents: Tensor, placed: Tensor) -> Tensor:
        """Logits (B, K, C) once beam `parents` (B, K) has placed `placed` (B, K; -1 for nothing)."""


def step_scores(logits: Tensor, left: Tensor, precedence: Tensor | None) -> Tensor:
    """What placing each passage next adds to the score: (B, K, C), given those `left` (B, K, C)."""
    scores = logits.masked_fill(~left, torch.finfo(logits.dtype).min).log_softmax(-1)
    if precedence is not None:
        scores = scores + left.to(precedence.dtype) @ precedence.transpose(1, 2)
    return scores.masked_fill(~left, IMPOSSIBLE)


def weigh_pairs(pair_logits: Tensor | None, weight: float) -> Tensor | None:
    """(B, N, N): what "i precedes j" adds to the score."""
    if pair_logits is None or not weight:
        return None
    off_diagonal = 1 - torch.eye(pair_logits.size(1), device=pair_logits.device)
    return weight * torch.nn.functional.logsigmoid(pair_logits) * off_diagonal


def left_before_each_step(orders: Tensor, passages: Tensor) -> Tensor:
    """(B, S, C): the `passages` (B, C) not yet placed at each step of `orders` (B, S)."""
    placed = orders[..., None] == torch.arange(passages.size(1), device=orders.device)
    return passages[:, None] & (placed.cumsum(1) == placed)


def score_orders(logits: Tensor, orders: Tensor, passages: Tensor, precedence: Tensor | None) -> Tensor:
    """(B,): the scores of `orders` (B, S; negative past the end), given their steps' logits (B, S, C)."""
    scores = step_scores(logits, left_before_each_step(orders, passages), precedence)
    return scores.gather(2, orders.clamp(min=0)[..., None]).squeeze(2).masked_fill(orders < 0, 0).sum(1)


def beam_search(stepper: Stepper, passages: Tensor, precedence: Tensor | None, beam_size: int) -> tuple[Tensor, Tensor]:
    """The best orders found (B, K, N; -1 past the end) and their scores (B, K), best first.

    `passages` (B, C) marks each document's passages. Where a document has fewer than K orders, the
    spare beams score -inf.
    """
    size, classes = passages.shape
    counts = passages.sum(1, keepdim=True)
    steps = int(counts.max())
    documents = torch.arange(size, device=passages.device)[:, None]
    left = passages[:, None]
    orders = counts.new_empty(size, 1, 0)
    scores = torch.zeros(size, 1, device=passages.device)
    # A finished document keeps each beam once, at no cost, through class 0.
    stay = torch.full((classes,), IMPOSSIBLE, device=passages.device)
    stay[0] = 0

    logits = stepper.open()
    for step in range(steps):
        finished = counts <= step
        gains = torch.where(finished[..., None], stay, step_scores(logits, left, precedence))
        width = min(beam_size, scores.size(1) * (steps - step))
        scores, best = (scores[..., None] + gains).flatten(1).topk(width)
        parents, placed = best // classes, (best % classes).masked_fill(finished, -1)
        orders = torch.cat([orders[documents, parents], placed[..., None]], dim=2)
        left = left[documents, parents].scatter(2, placed.clamp(min=0)[..., None], False)
        # The last passage has no rival, so it needs no decoder pass.
        logits = stepper.advance(parents, placed) if step < steps - 2 else torch.zeros_like(left, dtype=scores.dtype)
    return orders, scores
