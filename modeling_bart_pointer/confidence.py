"""How likely an order is to be right. R: orders, S: steps, C: the pointer's classes.

A step's probabilities are a softmax, over the passages that may come next, of two weighted pieces of
evidence. Their product over the steps is a distribution over whole orders.
"""

import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .search import log_probabilities, weigh_pairs

WORD = re.compile(r"[^\W\d_]{3,}")
SAMPLE_CHARACTERS = 4000
FADE = 0.2  # confidence falls to chance over this much of the share of known words


def evidence(logits: Tensor, left: Tensor, pair_logits: Tensor | None) -> Tensor:
    """(R, S, C, 2): the pointer's log-probability, and the mean one of preceding each other passage left."""
    pointer = log_probabilities(logits, left).masked_fill(~left, 0)
    pairs = torch.zeros_like(pointer)
    if (precedence := weigh_pairs(pair_logits, 1.0)) is not None:
        pairs = left.to(precedence.dtype) @ precedence.transpose(1, 2) / (left.sum(-1, keepdim=True) - 1).clamp(min=1)
    return torch.stack([pointer, pairs], -1)


def step_log_probabilities(evidence: Tensor, weights: Tensor, among: Tensor) -> Tensor:
    """(R, S, C), for `weights` (R or 1, 2)."""
    return log_probabilities((evidence * weights[:, None, None]).sum(-1), among)


def known_share(texts: Sequence[str], tokenizer: Any) -> float:
    """The share of the letters that stand in words which are one token each.

    Words that start with a capital may be names, and count only if there is no other.
    """
    each = max(40, SAMPLE_CHARACTERS // len(texts))
    words = WORD.findall(" ".join(text[:each] for text in texts))
    words = [word for word in words if not word[0].isupper()] or [word.lower() for word in words]
    find = tokenizer.backend_tokenizer.token_to_id
    # Byte-level vocabularies spell the space before a word as U+0120.
    return sum(len(word) for word in words if find("\u0120" + word) is not None) / max(1, sum(map(len, words)))


def fitness(texts: Sequence[str], tokenizer: Any, config: Any) -> float:
    """From 1 for text in the model's language to 0 for text whose words it does not know."""
    if not config.min_known_words:
        return 1.0
    return min(1.0, max(0.0, 1 + (known_share(texts, tokenizer) - config.min_known_words) / FADE))
