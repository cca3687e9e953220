"""The one search. B: documents, K: beams, C: the pointer's classes, N: passages.

An order's score is the sum of the pointer's log-probabilities of its steps, each among the passages
left, plus a weight times the pairwise head's log-probability of every pair standing as it does.
No step reads a tensor's value, so a GPU never waits for the host.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

IMPOSSIBLE = float("-inf")


class Stepper(Protocol):
    """A decoder with its cache. Each call is one pass, and returns the logits of the passages `left`."""

    def open(self, left: Tensor) -> Tensor:
        """Logits (B, 1, C) for the first passage."""

    def advance(self, parents: Tensor, placed: Tensor, left: Tensor) -> Tensor:
        """Logits (B, K, C) once beam `parents` (B, K) has placed `placed` (B, K; -1 for nothing)."""


@dataclass
class Found:
    """The best orders, best first. Where a document has fewer than K, the spare beams score -inf."""

    orders: Tensor  # (B, K, N): -1 past a document's end
    scores: Tensor  # (B, K)
    logits: Tensor  # (B, K, N, C): the pointer's, at each step of each order


def log_probabilities(logits: Tensor, among: Tensor) -> Tensor:
    return logits.masked_fill(~among, torch.finfo(logits.dtype).min).log_softmax(-1)


def step_scores(logits: Tensor, left: Tensor, precedence: Tensor | None) -> Tensor:
    """What placing each passage next adds to the score: (B, K, C), given those `left` (B, K, C)."""
    scores = log_probabilities(logits, left)
    if precedence is not None:
        scores = scores + left.to(precedence.dtype) @ precedence.transpose(1, 2)
    return scores.masked_fill(~left, IMPOSSIBLE)


def weigh_pairs(pair_logits: Tensor | None, weight: float) -> Tensor | None:
    """(B, N, N): what "i precedes j" adds to the score."""
    if pair_logits is None or not weight:
        return None
    off_diagonal = 1 - torch.eye(pair_logits.size(1), device=pair_logits.device)
    return weight * torch.nn.functional.logsigmoid(pair_logits) * off_diagonal


def make_rules(pairs: Sequence[Iterable[tuple[int, int]]], classes: int, device: torch.device) -> Tensor | None:
    """(B, C, C): 1 where a document's constraints put i before j. None if there are none."""
    cells = [(document, a, b) for document, own in enumerate(pairs) for a, b in own]
    if not cells:
        return None
    rules = torch.zeros(len(pairs), classes, classes)
    rules[tuple(torch.tensor(cells).T)] = 1
    return rules.to(device)


def placeable(left: Tensor, rules: Tensor | None) -> Tensor:
    """Those of the passages `left` (B, K, C) that need wait for no other."""
    return left if rules is None else left & (left.to(rules.dtype) @ rules == 0)


def left_before_each_step(orders: Tensor, passages: Tensor) -> Tensor:
    """(B, S, C): the `passages` (B, C) not yet placed at each step of `orders` (B, S)."""
    placed = orders[..., None] == torch.arange(passages.size(1), device=orders.device)
    return passages[:, None] & (placed.cumsum(1) == placed)


def score_orders(logits: Tensor, orders: Tensor, passages: Tensor, precedence: Tensor | None) -> Tensor:
    """(B,): the scores of `orders` (B, S; negative past the end), given their steps' logits (B, S, C)."""
    scores = step_scores(logits, left_before_each_step(orders, passages), precedence)
    return scores.gather(2, orders.clamp(min=0)[..., None]).squeeze(2).masked_fill(orders < 0, 0).sum(1)


def beam_search(
    stepper: Stepper,
    passages: Tensor,
    steps: int,
    beam_size: int,
    precedence: Tensor | None = None,
    rules: Tensor | None = None,
) -> Found:
    """Search the orders of `passages` (B, C), which marks at most `steps` for each document."""
    size, classes = passages.shape
    counts = passages.sum(1, keepdim=True)
    documents = torch.arange(size, device=passages.device)[:, None]
    left = passages[:, None]
    scores = torch.zeros(size, 1, device=passages.device)
    # A finished document keeps each beam once, at no cost, through class 0.
    stay = torch.where(torch.arange(classes, device=passages.device) == 0, 0, IMPOSSIBLE)

    trail = []
    logits = stepper.open(left)
    for step in range(steps):
        finished = counts <= step
        gains = step_scores(logits, left, precedence)
        if rules is not None:
            gains = gains.masked_fill(~placeable(left, rules), IMPOSSIBLE)
        gains = torch.where(finished[..., None], stay, gains)
        width = min(beam_size, scores.size(1) * (steps - step))
        scores, best = (scores[..., None] + gains).flatten(1).topk(width)
        parents, placed = best // classes, (best % classes).masked_fill(finished, -1)
        trail.append((parents, placed, logits))
        left = left[documents, parents].scatter(2, placed.clamp(min=0)[..., None], False)
        # The last passage has no rival, so it needs no decoder pass.
        logits = stepper.advance(parents, placed, left) if step < steps - 2 else scores.new_zeros(left.shape)
    return _retrace(trail, scores, documents)


def _retrace(trail: list[tuple[Tensor, Tensor, Tensor]], scores: Tensor, documents: Tensor) -> Found:
    """Follow each final beam back through its parents."""
    if scores.size(1) == 1:
        return Found(torch.stack([x for _, x, _ in trail], 2), scores, torch.stack([x for _, _, x in trail], 2))
    beams = torch.arange(scores.size(1), device=scores.device).expand_as(scores)
    orders, steps = [], []
    for parents, placed, logits in reversed(trail):
        orders.append(placed.gather(1, beams))
        beams = parents.gather(1, beams)
        steps.append(logits[documents, beams])
    return Found(torch.stack(orders[::-1], 2), scores, torch.stack(steps[::-1], 2))
